import type { NamespaceDiscovery } from '../../config/discovery';
import { isMap, ownValue } from '../../core/data';
import { fail } from '../../core/errors';
import { hasErrors } from '../../core/problem';
import { entriesOf, ownFileOf } from '../../project/entries';
import { resolveProject } from '../../project/resolve-project';
import { readSource } from '../../project/source-edits';
import type { ResolvedFleet } from '../../resolve/model';
import { labelsToStore } from './labels';
import type { Ledger, OwnFile } from './ledger';
import { type Found, findNamespaces } from './namespace-candidates';

/** Brings the instances' files in line with the namespaces of the clusters, bar those that are `gone`. */
export async function discoverInstances(
  ledger: Ledger,
  sources: readonly NamespaceDiscovery[],
  gone: ReadonlySet<string>,
): Promise<void> {
  if (sources.length === 0) return;
  const fleet = resolveProject(ledger.draft.edited(), ledger.draft);
  const found: Found[] = [];
  const lost = new Map<string, OwnFile>();
  for (const source of sources) found.push(...(await findNamespaces(ledger, fleet, source, gone, lost)));
  for (const { id, source } of found) if (lost.get(id)?.source === source.name) lost.delete(id);

  const byHand = instancesByHand(fleet, sources);
  const taken = new Map<string, Found>();
  for (const one of found) {
    const mark = { source: one.source.name, id: one.id };
    const own = ledger.owned.get(one.id);
    const isHeld = own !== undefined && !ledger.isOrphan(own) && !lost.has(one.id);
    const holder = taken.get(one.id)?.source.name ?? (isHeld ? own.source : mark.source);
    if (own === undefined && byHand.has(one.id)) ledger.record(mark, 'declared', `as ${byHand.get(one.id)}, by hand`);
    else if (holder !== mark.source) {
      ledger.refuse(mark, `${one.id} belongs to the source "${holder}"`, 'Narrow the selector of one of them.');
    } else {
      taken.set(one.id, one);
      lost.delete(one.id);
      writeInstance(ledger, one);
    }
  }
  for (const own of lost.values()) ledger.drop(own);
  undoFaulty(ledger, taken);
}

/** The ids that instances written by hand stand for: their own, and that of the namespace that they are in. */
function instancesByHand(fleet: ResolvedFleet, sources: readonly NamespaceDiscovery[]): Map<string, string> {
  const ids = new Map<string, string>();
  for (const placed of entriesOf(fleet).values()) {
    if (placed.declared.origin?.discoveredBy || !sources.some(({ template }) => template === placed.template)) continue;
    const namespace = fleet.resolveInstance(placed, [])?.namespace ?? placed.name;
    ids.set(`${placed.cluster.name}/${placed.template.name}/${namespace}`, placed.id).set(placed.id, placed.id);
  }
  return ids;
}

function writeInstance(ledger: Ledger, { source, cluster, namespace: { name, labels: live }, id }: Found): void {
  const mark = { source: source.name, id };
  // An instance may not contradict the labels of its cluster.
  const copied = (source.copyLabels ?? []).filter((key) => ownValue(cluster.view.labels, key) === undefined);
  const file = ledger.owned.get(id)?.file ?? ownFileOf({ cluster: cluster.name, template: source.template.name, name });
  try {
    const values = source.values?.({ name, labels: live, cluster: cluster.view }) ?? {};
    if (!isMap(values)) fail('`values` gave no map', { hint: 'Return a plain object, and not a promise.' });
    const given = Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
    ledger.write(mark, file, { namespace: name, labels: labelsToStore(live, copied, source.labels), values: given });
  } catch (thrown) {
    ledger.reportThrown(source.name, thrown, '`values`', id);
    ledger.record(mark, 'failed');
  }
}

/** One namespace with a wrong label must not hold up all the others. */
function undoFaulty(ledger: Ledger, taken: ReadonlyMap<string, Found>): void {
  const { draft } = ledger;
  const fleet = resolveProject(draft.edited(), draft);
  const edited = draft.edits.overlay;
  for (const placed of entriesOf(fleet).values()) {
    const [source, file] = [taken.get(placed.id)?.source.name, placed.declared.origin?.file];
    if (source === undefined || file === undefined || !edited.has(file)) continue;
    const problems = fleet.problems.filter((problem) => problem.instance === placed.id);
    fleet.resolveInstance(placed, problems);
    if (!hasErrors(problems)) continue;
    draft.edits.write(file, readSource(draft.project.root, file));
    const advice = "It was skipped: fix the namespace's labels, the source's `values` or the fleet's `defaults`.";
    ledger.report(
      source,
      problems.map(({ file: _unwritten, line: _line, ...problem }) => ({ ...problem, hint: advice })),
    );
    ledger.record({ source, id: placed.id }, 'failed');
  }
}
