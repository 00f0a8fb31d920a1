import { displaySource } from '../../../core/call-site';
import { type DataMap, type FieldPath, formatPath, ownValue } from '../../../core/data';
import { fail } from '../../../core/errors';
import { nodeOf } from '../../../core/schema-node';
import type { DefaultsLayer, ResolvedFleet } from '../../../resolve/model';
import {
  findUnstorable,
  type StoredDefaults,
  type StoredEntry,
  writeStoredDefaults,
} from '../../../resolve/releases/stored-defaults';
import { holdsWritten, readValues } from '../../../resolve/values/read-values';
import type { SharedValues } from '../../../resolve/values/shared-values';
import { knownTo, splitMarked } from '../../../resolve/values/split-values';

/** Today's defaults, as a release of the working copy holds them. */
export function defaultsToFreeze(fleet: ResolvedFleet, template: string): StoredDefaults {
  const shared = sharedOf(fleet, template);
  return collect(fleet, shared, shared.files.values, ({ values }) => asFrozen(values, shared));
}

/** Today's defaults, for the releases that have read them until now. Each still gives them its own types. */
export function defaultsOfOldReleases(fleet: ResolvedFleet, template: string): StoredDefaults {
  const shared = sharedOf(fleet, template);
  const schemas = [...shared.rollout.schemas, ...shared.formerSchemas()].map(({ schema }) => schema);
  const withheld: FieldPath[] = [];
  const defaults = collect(fleet, shared, [], ({ values }) => {
    const { open, paths } = splitMarked(values, schemas);
    withheld.push(...paths);
    return open;
  });
  return { ...defaults, withheld };
}

/**
 * Whether a release of the working copy's code has today's defaults. One that holds none reads today's, and so does one
 * on a cluster that it does not know. With `isComplete`, such a cluster must have no defaults of its own.
 */
export function hasTodaysDefaults(
  own: StoredDefaults | undefined,
  fleet: ResolvedFleet,
  template: string,
  { isComplete = false } = {},
): boolean {
  const shared = sharedOf(fleet, template);
  const held = own ?? shared.files.ofOldReleases?.stored;
  const textOf = (entries: readonly StoredEntry[]): string => {
    const frozen = entries.map(({ selector, values }) => ({ selector, values: asFrozen(values, shared) }));
    return writeStoredDefaults({ fleet: frozen.filter(hasValues), template: {}, clusters: {} });
  };
  if (textOf([{ selector: [], values: held?.template ?? {} }]) !== textOf(shared.files.values)) return false;
  if (held === undefined) return true;
  return (
    textOf(held.fleet) === textOf(shared.fleet) &&
    clustersOf(fleet, shared).every(([name, today]) => {
      const then = ownValue(held.clusters, name) ?? (isComplete ? [] : today);
      return textOf(then) === textOf(today);
    })
  );
}

function sharedOf(fleet: ResolvedFleet, template: string): SharedValues {
  return (
    fleet.sharedValues.get(template) ??
    fail(`the template "${template}" has errors`, { hint: 'Run "cdk8s-fleet check".' })
  );
}

/** The clusters that run the template, with their defaults. Any other counts as new once it gets an instance. */
function clustersOf({ clusters }: ResolvedFleet, shared: SharedValues): [string, readonly DefaultsLayer[]][] {
  return clusters
    .filter(({ instances }) => instances.some(({ stage }) => stage.rollout === shared.rollout))
    .map(({ name }) => [name, shared.clusters.get(name) ?? []]);
}

function asFrozen(values: Readonly<DataMap>, { rollout }: SharedValues): DataMap {
  const root = nodeOf(rollout.template.values);
  const typed = holdsWritten(values) ? (readValues(values, root) as DataMap) : values;
  return knownTo(root, splitMarked(typed, [root.schema]).open);
}

function hasValues({ values }: StoredEntry): boolean {
  return Object.keys(values).length > 0;
}

function collect(
  fleet: ResolvedFleet,
  shared: SharedValues,
  ofTemplate: readonly DefaultsLayer[],
  valuesOf: (entry: DefaultsLayer) => DataMap,
): StoredDefaults {
  const store = (entries: readonly DefaultsLayer[]): StoredEntry[] =>
    entries.map((entry) => {
      const values = valuesOf(entry);
      const path = findUnstorable(values, ['values']);
      if (path === undefined) return { selector: entry.selector, values };
      return fail('a release cannot hold this default, since it is not plain data', {
        ...displaySource(fleet.folder, entry.locate(path)),
        field: formatPath(path),
        hint: "Give text, numbers, dates, lists or maps, and make the object of them in the template's code.",
      });
    });
  return {
    fleet: store(shared.fleet),
    template: store(ofTemplate)[0]?.values ?? {},
    clusters: Object.fromEntries(clustersOf(fleet, shared).map(([name, entries]) => [name, store(entries)])),
  };
}
