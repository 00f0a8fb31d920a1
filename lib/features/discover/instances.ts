import pMap from 'p-map';
import type { NamespaceDiscovery } from '../../config/fleet';
import { isMap, ownValue } from '../../core/data';
import { fail } from '../../core/errors';
import { hasErrors } from '../../core/problem';
import type { Listed } from '../../discovery/source';
import { sourceOf } from '../../discovery/sources';
import { matches, parseSelector } from '../../kubernetes/selector';
import { entriesOf, ownFileOf } from '../../project/entries';
import { resolveProject } from '../../project/resolve-project';
import { readSource } from '../../project/source-edits';
import type { ResolvedCluster, ResolvedFleet } from '../../resolve/model';
import { type DiscoveryRun, labelsToStore, type OwnFile } from './run';

const CLUSTERS_AT_ONCE = 8;

interface Found {
  readonly source: NamespaceDiscovery;
  readonly cluster: ResolvedCluster;
  readonly namespace: Listed;
  readonly id: string;
}

/** Brings the instances' files in line with the namespaces of the clusters, except those that are `gone`. */
export async function discoverInstances(
  run: DiscoveryRun,
  sources: readonly NamespaceDiscovery[],
  gone: ReadonlySet<string>,
): Promise<void> {
  if (sources.length === 0) return;
  const fleet = resolveProject(run.draft.edited(), run.draft);
  const found: Found[] = [];
  const lost = new Map<string, OwnFile>();
  for (const source of sources) found.push(...(await findNamespaces(run, fleet, source, gone, lost)));
  for (const { id, source } of found) if (lost.get(id)?.source === source.name) lost.delete(id);

  const byHand = instancesByHand(fleet, sources);
  const taken = new Map<string, Found>();
  for (const one of found) {
    const mark = { source: one.source.name, id: one.id };
    const own = run.owned.get(one.id);
    const isHeld = own !== undefined && !run.isOrphan(own) && !lost.has(one.id);
    const holder = taken.get(one.id)?.source.name ?? (isHeld ? own.source : mark.source);
    if (own === undefined && byHand.has(one.id)) run.record(mark, 'declared', `as ${byHand.get(one.id)}, by hand`);
    else if (holder !== mark.source) {
      run.refuse(mark, `${one.id} belongs to the source "${holder}"`, 'Narrow the selector of one of them.');
    } else {
      taken.set(one.id, one);
      lost.delete(one.id);
      writeInstance(run, one);
    }
  }
  for (const own of lost.values()) run.drop(own);
  undoInvalid(run, taken);
}

/** The ids that instances written by hand take: their own, and the one that their namespace would give. */
function instancesByHand(fleet: ResolvedFleet, sources: readonly NamespaceDiscovery[]): Map<string, string> {
  const ids = new Map<string, string>();
  for (const placed of entriesOf(fleet).values()) {
    if (placed.declared.origin?.discoveredBy || !sources.some(({ template }) => template === placed.template)) continue;
    const namespace = fleet.resolveInstance(placed, [])?.namespace ?? placed.name;
    ids.set(`${placed.cluster.name}/${placed.template.name}/${namespace}`, placed.id).set(placed.id, placed.id);
  }
  return ids;
}

function writeInstance(run: DiscoveryRun, { source, cluster, namespace: { name, labels: live }, id }: Found): void {
  const mark = { source: source.name, id };
  // An instance may not contradict the labels of its cluster.
  const copied = (source.copyLabels ?? []).filter((key) => ownValue(cluster.view.labels, key) === undefined);
  const file = run.owned.get(id)?.file ?? ownFileOf({ cluster: cluster.name, template: source.template.name, name });
  try {
    const values = source.values?.({ name, labels: live, cluster: cluster.view }) ?? {};
    if (!isMap(values)) fail('`values` gave no map', { hint: 'Return a plain object, and not a promise.' });
    const given = Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
    run.write(mark, file, { namespace: name, labels: labelsToStore(live, copied, source.labels), values: given });
  } catch (thrown) {
    run.reportThrown(source.name, thrown, '`values`', id);
    run.record(mark, 'failed');
  }
}

/** One namespace with a wrong label must not hold up all the others. */
function undoInvalid(run: DiscoveryRun, taken: ReadonlyMap<string, Found>): void {
  const { draft } = run;
  const fleet = resolveProject(draft.edited(), draft);
  const edited = draft.edits.overlay;
  for (const placed of entriesOf(fleet).values()) {
    const [source, file] = [taken.get(placed.id)?.source.name, placed.declared.origin?.file];
    if (source === undefined || file === undefined || !edited.has(file)) continue;
    const problems = fleet.problems.filter((problem) => problem.instance === placed.id);
    fleet.resolveInstance(placed, problems);
    if (!hasErrors(problems)) continue;
    draft.edits.write(file, readSource(draft.project.root, file));
    const hint = "It was skipped: fix the namespace's labels, the source's `values` or the fleet's `defaults`.";
    const skipped = problems.map(({ file: _unwritten, line: _line, ...problem }) => ({ ...problem, hint }));
    run.report(source, skipped);
    run.record({ source, id: placed.id }, 'failed');
  }
}

/** Adds to `lost` the files whose namespace a complete listing lacks, or whose cluster is no longer picked. */
async function findNamespaces(
  run: DiscoveryRun,
  fleet: ResolvedFleet,
  source: NamespaceDiscovery,
  gone: ReadonlySet<string>,
  lost: Map<string, OwnFile>,
): Promise<Found[]> {
  const where = parseSelector(source.where);
  const clusters = fleet.clusters.filter(({ name, view }) => !gone.has(name) && matches(where, view.labels));
  const owned = run.ownedBy(source.name).filter((own) => !own.isCluster && !gone.has(own.cluster));
  const found: Found[] = [];
  const unlisted = new Set<string>();
  const reported = run.problems.length;
  // The results are read in the clusters' order, so that the report does not depend on which answers first.
  const listings = await pMap(clusters, (one) => listNamespaces(source, one), { concurrency: CLUSTERS_AT_ONCE });
  for (const { cluster, namespaces, failure } of listings) {
    for (const namespace of namespaces.filter(({ isDeleting }) => !isDeleting)) {
      found.push({ source, cluster, namespace, id: `${cluster.name}/${source.template.name}/${namespace.name}` });
    }
    if (namespaces.length > 0) continue;
    unlisted.add(cluster.name);
    const kept = owned.filter((own) => own.cluster === cluster.name);
    if (failure) run.reportThrown(source.name, failure.thrown, 'the listing');
    else if (kept.length > 0) run.reportEmpty(source.name, `it lists no namespace on "${cluster.name}"`, kept);
  }
  if (unlisted.size < clusters.length) {
    run.hasFound = true;
    for (const own of owned) if (!unlisted.has(own.cluster)) lost.set(own.id, own);
  } else if (run.problems.length === reported) {
    run.reportEmpty(source.name, clusters.length > 0 ? 'it lists no namespace' : '`where` picks no cluster', owned);
  }
  return found;
}

/** A failure is part of the result, since one cluster that is down must not hold up the others. */
async function listNamespaces(
  source: NamespaceDiscovery,
  cluster: ResolvedCluster,
): Promise<{ cluster: ResolvedCluster; namespaces: Listed[]; failure?: { thrown: unknown } }> {
  const context = cluster.definition.context ?? cluster.name;
  try {
    return { cluster, namespaces: (await sourceOf(source)?.listNamespaces?.(source, context)) ?? [] };
  } catch (thrown) {
    return { cluster, namespaces: [], failure: { thrown } };
  }
}
