import type { Cluster } from '../../config/cluster';
import { append, compareText, ownValue } from '../../core/data';
import { sha256Hex } from '../../core/digest';
import { fail } from '../../core/errors';
import { quote } from '../../core/text';
import { settingsForAlias } from '../../delivery';
import type { Listed } from '../../discovery/source';
import { type ClusterDiscovery, sourceOf } from '../../discovery/sources';
import { DNS_LABEL_RULE, isDnsLabel, toNamePart } from '../../kubernetes/names';
import { resolveProject } from '../../project/resolve-project';
import type { DiscoveryMark } from '../../resolve/files/discovery-mark';
import type { ResolvedFleet } from '../../resolve/model';
import { factLinesOf } from './facts';
import { type DiscoveryRun, labelsToStore, type OwnFile } from './run';

interface Candidate {
  readonly source: ClusterDiscovery;
  readonly listed: Listed;
}

interface Candidates {
  /** By the name that they would have in the fleet. */
  readonly byName: ReadonlyMap<string, readonly Candidate[]>;
  /** The sources that gave a complete list that is not empty. Only their files may be pruned. */
  readonly trusted: ReadonlySet<string>;
}

/** Leaves room for templates to make longer names from a cluster's. */
const MAX_STEM = 32;
const COLLISION_HINT = 'Narrow a selector, or give the source a `clusterName`, such as one that adds the namespace.';

/** Brings the clusters' files in line with their sources. It gives the names of those that are gone. */
export async function discoverClusters(
  run: DiscoveryRun,
  fleet: ResolvedFleet,
  sources: readonly ClusterDiscovery[],
): Promise<Set<string>> {
  const { byName, trusted } = await findCandidates(run, sources);
  const { draft, owned } = run;
  const overlay = new Map([...owned.values()].map(({ file }) => [file, null]));
  const byHand = definitionsOf(resolveProject({ ...draft.project, overlay }, draft));
  const current = definitionsOf(fleet);
  const lost = new Map([...owned].filter(([, own]) => own.isCluster && trusted.has(own.source)));

  for (const [name, candidates] of byName) {
    const own = owned.get(name);
    const holder = candidates.find(({ source, listed }) => source.name === own?.source && listed.object === own.object);
    const isFree = own === undefined || run.isOrphan(own) || (run.prune && lost.has(name));
    const winner = holder ?? (isFree && candidates.length === 1 ? candidates[0] : undefined);
    for (const loser of candidates.filter((one) => one !== winner)) {
      const other =
        own && (holder || !isFree) ? own : markOf(name, candidates.find((one) => one !== loser) as Candidate);
      const message = `${quote(loser.listed.object)} would be the cluster "${name}", and so is ${quote(other.object)} of the source "${other.source}"`;
      const hint = !holder && !isFree && lost.has(name) ? 'That one is gone: --prune replaces it.' : COLLISION_HINT;
      run.refuse(markOf(name, loser), message, hint);
    }
    if (winner === undefined) continue;
    lost.delete(name);
    const mark = markOf(name, winner);
    const { context, isReady } = winner.listed;
    const sameContext =
      context && [...byHand.values()].find((one) => one.name !== name && (one.context ?? one.name) === context);
    if (own === undefined && sameContext) run.record(mark, 'declared', `its context is that of "${sameContext.name}"`);
    else if (isReady) writeCluster(run, mark, winner, byHand.get(name), current.get(name));
    else if (own) run.record(mark, 'unchanged', 'it is not ready, and stays as it was');
    else run.record(mark, 'waiting', 'it is added once it is ready');
  }
  for (const own of lost.values()) dropCluster(run, own, byHand.has(own.id));
  return new Set([...lost.keys()].filter((name) => !byHand.has(name)));
}

function definitionsOf({ clusters, unmanaged }: ResolvedFleet): Map<string, Cluster> {
  return new Map([...clusters, ...unmanaged].map(({ name, definition }) => [name, definition]));
}

function markOf(id: string, { source, listed }: Candidate): DiscoveryMark {
  return { source: source.name, id, object: listed.object };
}

function writeCluster(
  run: DiscoveryRun,
  mark: DiscoveryMark,
  found: Candidate,
  byHand?: Cluster,
  current?: Cluster,
): void {
  const { source, listed } = found;
  const labels = labelsToStore(listed.labels, 'copyLabels' in source ? source.copyLabels : undefined, source.labels);
  const delivery = { ...run.draft.project.fleet.delivery, ...(byHand?.delivery || {}) };
  const settings = {
    // A source never takes away the manifests of a cluster that a person declared.
    managed: source.managed !== false || (byHand !== undefined && current?.managed !== false),
    context: listed.context === mark.id ? undefined : listed.context,
    kubernetesVersion: listed.kubernetesVersion,
    delivery: settingsForAlias(delivery, mark.id, listed.destination),
    labels,
  };
  const overruled = Object.keys(labels).filter(
    (key) => (ownValue(byHand?.labels ?? {}, key) ?? labels[key]) !== labels[key],
  );
  const note = `joined to the one declared by hand${overruled.length > 0 ? `, whose labels win: ${overruled.join(', ')}` : ''}`;
  run.write(mark, `clusters/${mark.id}/cluster.discovered.yaml`, settings, byHand && note);
}

function dropCluster(run: DiscoveryRun, own: OwnFile, isDeclared: boolean): void {
  if (isDeclared && run.prune && factLinesOf(run.draft.edits.read(own.file), own.file) !== '') {
    const message = `the cluster "${own.id}" is gone and stays in the fleet, and ${own.file} holds its facts`;
    run.refuse(own, message, `Move them to clusters/${own.id}/cluster.yaml, and run this again.`);
  } else if (isDeclared) run.drop(own, 'the cluster stays in the fleet, since it is also declared by hand');
  else if (run.prune && run.withOtherFiles.has(own.id)) {
    const message = `the cluster "${own.id}" is gone, and stays because clusters/${own.id}/ holds instances written by hand`;
    run.refuse(own, message, 'Move or remove them, and run this again.');
  } else {
    for (const held of run.owned.values()) if (held.cluster === own.id) run.drop(held);
  }
}

async function findCandidates(run: DiscoveryRun, sources: readonly ClusterDiscovery[]): Promise<Candidates> {
  const byName = new Map<string, Candidate[]>();
  const trusted = new Set<string>();
  for (const source of sources) {
    try {
      const all = await run.once(source.name, async () => (await sourceOf(source)?.listClusters?.(source)) ?? []);
      if (all.length === 0) {
        run.reportEmpty(source.name, 'it lists no cluster', run.ownedBy(source.name));
        continue;
      }
      const named = all
        .filter(({ isDeleting }) => !isDeleting)
        .sort((a, b) => compareText(a.object, b.object))
        .map((listed) => [nameOf(source, listed), listed] as const);
      for (const [name, listed] of named) append(byName, name, { source, listed });
      trusted.add(source.name);
      run.hasFound = true;
    } catch (thrown) {
      run.reportFailure(source.name, thrown, '`clusterName`');
    }
  }
  return { byName, trusted };
}

function nameOf({ clusterName }: ClusterDiscovery, { name, namespace, labels, object }: Listed): string {
  if (clusterName === undefined) return validName(name);
  const given = clusterName({ name, namespace, labels });
  if (isDnsLabel(given)) return given;
  return fail(`\`clusterName\` gave ${quote(given)} for ${quote(object)}, which is not a valid name`, {
    hint: DNS_LABEL_RULE,
  });
}

/** Depends on this one name alone, so that no cluster is renamed when another comes or goes. */
function validName(name: string): string {
  const hash = sha256Hex(name).slice(0, 6);
  // The end of an ARN or a path is the part that tells clusters apart.
  const stem = toNamePart(name).slice(-MAX_STEM).replace(/^-+/, '');
  return isDnsLabel(name) ? name : `${stem || 'cluster'}-${hash}`;
}
