import type { Cluster } from '../../config/cluster';
import { ownValue } from '../../core/data';
import { quote } from '../../core/text';
import { resolveProject } from '../../project/resolve-project';
import type { DiscoveryMark } from '../../resolve/files/discovery-mark';
import type { ResolvedFleet } from '../../resolve/model';
import { type Candidate, type ClusterSource, findCandidates } from './cluster-candidates';
import { labelsToStore } from './labels';
import type { Ledger, OwnFile } from './ledger';

const COLLISION_HINT = 'Narrow a selector, or give the source a `clusterName`, such as one that adds the namespace.';

/** Brings the clusters' files in line with their sources. It gives the names of those that are gone. */
export async function discoverClusters(
  ledger: Ledger,
  fleet: ResolvedFleet,
  sources: readonly ClusterSource[],
): Promise<Set<string>> {
  const { byName, trusted } = await findCandidates(ledger, sources);
  const { draft, owned } = ledger;
  const overlay = new Map([...owned.values()].map(({ file }) => [file, null]));
  const byHand = definitionsOf(resolveProject({ ...draft.project, overlay }, draft));
  const current = definitionsOf(fleet);
  const lost = new Map([...owned].filter(([, own]) => own.isCluster && trusted.has(own.source)));

  for (const [name, candidates] of byName) {
    const own = owned.get(name);
    const holder = candidates.find(({ source, listed }) => source.name === own?.source && listed.object === own.object);
    const isFree = own === undefined || ledger.isOrphan(own) || (ledger.prune && lost.has(name));
    const winner = holder ?? (isFree && candidates.length === 1 ? candidates[0] : undefined);
    for (const loser of candidates.filter((one) => one !== winner)) {
      const rival =
        own && (holder || !isFree) ? own : markOf(name, candidates.find((one) => one !== loser) as Candidate);
      const message = `${quote(loser.listed.object)} would be the cluster "${name}", and so is ${quote(rival.object)} of the source "${rival.source}"`;
      const hint = !holder && !isFree && lost.has(name) ? 'That one is gone: --prune replaces it.' : COLLISION_HINT;
      ledger.refuse(markOf(name, loser), message, hint);
    }
    if (winner === undefined) continue;
    lost.delete(name);
    const mark = markOf(name, winner);
    const { context, isReady } = winner.listed;
    const twin =
      context && [...byHand.values()].find((one) => one.name !== name && (one.context ?? one.name) === context);
    if (own === undefined && twin) ledger.record(mark, 'declared', `its context is that of "${twin.name}"`);
    else if (isReady) writeCluster(ledger, mark, winner, byHand.get(name), current.get(name));
    else if (own) ledger.record(mark, 'unchanged', 'it is not ready, and stays as it was');
    else ledger.record(mark, 'waiting', 'it is added once it is ready');
  }
  for (const own of lost.values()) dropCluster(ledger, own, byHand.has(own.id));
  return new Set([...lost.keys()].filter((name) => !byHand.has(name)));
}

function definitionsOf({ clusters, unmanaged }: ResolvedFleet): Map<string, Cluster> {
  return new Map([...clusters, ...unmanaged].map(({ name, definition }) => [name, definition]));
}

function markOf(id: string, { source, listed }: Candidate): DiscoveryMark {
  return { source: source.name, id, object: listed.object };
}

function writeCluster(
  ledger: Ledger,
  mark: DiscoveryMark,
  found: Candidate,
  byHand?: Cluster,
  current?: Cluster,
): void {
  const { source, listed } = found;
  const labels = labelsToStore(listed.labels, 'copyLabels' in source ? source.copyLabels : undefined, source.labels);
  const { engine, hub } = { ...ledger.draft.project.fleet.delivery, ...(byHand?.delivery || {}) };
  const needsDestination = engine === 'argo' && hub && hub !== mark.id && (listed.destination ?? mark.id) !== mark.id;
  const settings = {
    // A source never takes away the manifests of a cluster that a person declared.
    managed: source.managed !== false || (byHand !== undefined && current?.managed !== false),
    context: listed.context === mark.id ? undefined : listed.context,
    kubernetesVersion: listed.kubernetesVersion,
    delivery: needsDestination ? { destination: { name: listed.destination } } : undefined,
    labels,
  };
  const overruled = Object.keys(labels).filter(
    (key) => (ownValue(byHand?.labels ?? {}, key) ?? labels[key]) !== labels[key],
  );
  const note = `joined to the one declared by hand${overruled.length > 0 ? `, whose labels win: ${overruled.join(', ')}` : ''}`;
  ledger.write(mark, `clusters/${mark.id}/cluster.discovered.yaml`, settings, byHand && note);
}

function dropCluster(ledger: Ledger, own: OwnFile, isDeclared: boolean): void {
  if (isDeclared) ledger.drop(own, 'the cluster stays in the fleet, since it is also declared by hand');
  else if (ledger.prune && ledger.withOtherFiles.has(own.id)) {
    const message = `the cluster "${own.id}" is gone, and stays because clusters/${own.id}/ holds instances written by hand`;
    ledger.refuse(own, message, 'Move or remove them, and run this again.');
  } else {
    for (const held of ledger.owned.values()) if (held.cluster === own.id) ledger.drop(held);
  }
}
