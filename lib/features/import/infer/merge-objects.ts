import { type DataMap, isMap } from '../../../core/data';
import { mergeKeysOf } from '../../../kubernetes/merge-keys';
import {
  type Draft,
  type DraftPart,
  type FieldLocation,
  identifiesObject,
  keysOf,
  type Leaf,
  type Variable,
} from './draft';
import { type Instance, withoutInstanceName } from './match-objects';
import { nameHintAt } from './name-variables';
import {
  allStrings,
  canBeEntryValue,
  everyInstance,
  firstOf,
  isConstant,
  MANY_INSTANCES,
  mapEach,
  type PerInstance,
} from './per-instance';

/** The matching items of the instances' lists. */
interface Column {
  readonly key: string;
  readonly values: Map<number, unknown>;
}

/** A map of strings becomes one parameter if this many of its keys are missing in some instances. */
const MANY_KEYS = 5;

/** If this many instances have two parts and this many lack both, the parts belong together. */
const BEYOND_CHANCE = 4;

const OFF = /(?:^|[:=])"?(?:false|off|no|none|never|0|null)\b|disable/i;

/** Merges the instances' versions of an object into one draft, field by field. What it leaves out is patched later. */
export class DraftBuilder {
  readonly leaves: Leaf[] = [];
  /** Each switch so far, with the subject of its first part. */
  private readonly switches = new Map<Variable, string>();

  constructor(private readonly instances: readonly Instance[]) {}

  /**
   * Merges an object, field or item. `parents` are the instances that have its parent, and `values` those that also
   * have it. The result is undefined if a patch should add it.
   */
  part(values: PerInstance, parents: PerInstance, location: FieldLocation): DraftPart | undefined {
    if (values.size === parents.size) return { value: this.draft(values, location) };
    // If only one of many instances has the part, or only one lacks it, that instance gets a patch.
    if (parents.size >= MANY_INSTANCES && location.path.length > 0 && !identifiesObject(location)) {
      if (values.size === 1) return undefined;
      if (values.size === parents.size - 1 && isConstant(this.withoutInstanceNames(values)))
        return { value: this.draft(values, location) };
    }
    const optional = this.optional(values, parents, location);
    return optional ?? { when: this.switchFor(values, parents, location), value: this.draft(values, location) };
  }

  /** The switch for a part that only some instances have. Parts that belong together share one. */
  private switchFor(values: PerInstance, parents: PerInstance, location: FieldLocation): Variable {
    const states = mapEach(parents, (_parent, index) => values.has(index));
    const subject = subjectOf(firstOf(values), location);
    const isBeyondChance = Math.min(values.size, parents.size - values.size) >= BEYOND_CHANCE;
    const belongsTo = (other: Variable): boolean =>
      (isBeyondChance || this.switches.get(other) === subject) &&
      everyInstance(states, (state, index) => other.values.get(index) === state);
    const variable = [...this.switches.keys()].find(belongsTo) ?? { kind: 'switch', values: states, uses: [] };
    if (!this.switches.has(variable)) this.switches.set(variable, subject);
    const hint = nameHintAt(location);
    // `test: true` would be a false name for `test: { enable: false }`.
    const turnsOff = location.path.length > 0 && OFF.test(JSON.stringify(firstOf(values)));
    variable.uses.push({ location, hint: turnsOff ? nameHintAt(location, `has ${hint.word}`, hint.rank) : hint });
    return variable;
  }

  /** Makes a scalar, or a `{ name, value }` item, an optional parameter: it exists where the value is set. */
  private optional(values: PerInstance, parents: PerInstance, location: FieldLocation): DraftPart | undefined {
    const name = (firstOf(values) as DataMap | null)?.name;
    const isItem = typeof location.path.at(-1) === 'number';
    const isPair = (item: unknown): boolean =>
      isMap(item) && Object.keys(item).length === 2 && item.name === name && typeof item.value === 'string';
    if (isItem && (name === undefined || !everyInstance(values, isPair))) return undefined;
    const scalars = isItem ? mapEach(values, (item) => (item as DataMap).value) : values;
    if (!everyInstance(scalars, (value) => typeof value !== 'object')) return undefined;
    // An optional value has no default, so a switch is better if most instances would repeat the same value.
    if (values.size > 1 && values.size > parents.size / 2 && isConstant(this.withoutInstanceNames(scalars)))
      return undefined;
    const variable: Variable = { kind: 'optional', values: scalars, uses: [] };
    if (!isItem) return { value: this.leaf(scalars, location, variable) };
    const fields = [
      { key: 'name', value: { type: 'literal', value: name } as const },
      { key: 'value', value: this.leaf(scalars, { ...location, path: [...location.path, 'value'] }, variable) },
    ];
    return { when: variable, value: { type: 'map', fields } };
  }

  private draft(all: PerInstance, location: FieldLocation): Draft {
    const values: PerInstance = mapEach(all, (value) => value ?? undefined);
    if (values.size === 0) return { type: 'literal', value: null };
    if (everyInstance(values, isMap)) return this.map(values as PerInstance<DataMap>, location);
    const columns =
      everyInstance(values, Array.isArray) && alignLists(values as PerInstance<unknown[]>, location, this.instances);
    if (columns) {
      const items = columns.flatMap(({ key, values: own }, at) => {
        const inner = { ...location, path: [...location.path, at], items: [...location.items, key] };
        return this.part(own, values, inner) ?? [];
      });
      return { type: 'list', items };
    }
    const safe = mapEach(values, (value) => (canBeEntryValue(value) ? value : undefined));
    return safe.size === 0 ? { type: 'literal', value: firstOf(values) } : this.leaf(safe, location);
  }

  private map(values: PerInstance<DataMap>, location: FieldLocation): Draft {
    const byKey = new Map<string, Map<number, unknown>>();
    for (const [index, map] of values) {
      for (const [key, value] of Object.entries(map)) {
        if (value !== undefined) byKey.set(key, (byKey.get(key) ?? new Map()).set(index, value));
      }
    }
    const columns = [...byKey.values()];
    const hasManyOptionalKeys = columns.filter(({ size }) => size < values.size).length >= MANY_KEYS;
    if (hasManyOptionalKeys && !identifiesObject(location) && !byKey.has('__proto__') && columns.every(allStrings)) {
      return this.leaf(values, location, { kind: 'text map', values, uses: [] });
    }
    const fields = [...byKey].flatMap(([key, own]) => {
      const part = this.part(own, values, { ...location, path: [...location.path, key] });
      return part === undefined ? [] : { key, ...part };
    });
    return { type: 'map', fields };
  }

  private leaf(values: PerInstance, location: FieldLocation, content?: Variable): Leaf {
    content?.uses.push({ location, hint: nameHintAt(location) });
    const leaf: Leaf = { type: 'leaf', location, values, content };
    this.leaves.push(leaf);
    return leaf;
  }

  private withoutInstanceNames(values: PerInstance): PerInstance {
    return mapEach(values, (value, index) =>
      withoutInstanceName(JSON.stringify(value), this.instances[index] as Instance),
    );
  }
}

/** A key that related parts share, such as a volume and its mount, or a Deployment and its Service. */
function subjectOf(value: unknown, { path, purpose, object }: FieldLocation): string {
  if (path.length === 0) return purpose === '' ? object.kind : purpose;
  const item = Array.isArray(value) ? value[0] : value;
  const name = isMap(item) ? (item as DataMap).name : undefined;
  if (typeof name === 'string') return name;
  const key = path.at(-1);
  return typeof key === 'string' && typeof value === 'string' ? key : `${object.kind}/${purpose}/${path.join('/')}`;
}

/** Matches the items of the instances' lists, in order. Undefined if the whole list should be one value. */
function alignLists(
  lists: PerInstance<unknown[]>,
  location: FieldLocation,
  instances: readonly Instance[],
): Column[] | undefined {
  const [mergeKey = 'name'] = mergeKeysOf(location.object, location.path) ?? [];
  const field = keysOf(location).at(-1);
  const keys = mapEach(lists, (list, index) =>
    list.map((item) => {
      const key = isMap(item) ? item[mergeKey] : String(item).replace(/=.*/s, '');
      if (key === undefined || typeof key === 'object') return '';
      return field === 'env' ? String(key) : withoutInstanceName(String(key), instances[index] as Instance);
    }),
  );
  const columns = (field === 'env' ? undefined : alignByPosition(lists, keys)) ?? alignByKey(lists, keys);
  const longest = [...lists.values()].reduce((most, list) => Math.max(most, list.length), 0);
  const partial = columns.filter(({ values }) => values.size < lists.size);
  // A list of maps is merged item by item, unless the instances share no item and have many different ones.
  if (everyInstance(lists, (list) => list.some(isMap) || list.length === 0)) {
    const unshared = partial.length === columns.length;
    return unshared && columns.length > 2 * longest + 4 ? undefined : columns;
  }
  // A list of scalars is merged only if a few items vary, or a few flags come and go.
  const isFlags = partial.length <= 4 && partial.length < columns.length && partial.every(({ key }) => key[0] === '-');
  const varying = columns.filter(({ values }) => !isConstant(values));
  return (partial.length === 0 ? varying.length <= 4 : isFlags) ? columns : undefined;
}

/** Lists of equal length match by position, as when each has another port, unless an item has moved. */
function alignByPosition(lists: PerInstance<unknown[]>, keys: PerInstance<string[]>): Column[] | undefined {
  const first = firstOf(keys);
  const fits = (own: string[]): boolean =>
    own.length === first.length && own.every((key, at) => key === first[at] || !first.includes(key));
  if (!everyInstance(keys, fits)) return undefined;
  return first.map((key, at) => ({
    key: everyInstance(keys, (own) => own[at] === key) ? key : '',
    values: mapEach(lists, (list) => list[at]),
  }));
}

function alignByKey(lists: PerInstance<unknown[]>, keys: PerInstance<string[]>): Column[] {
  const columns: Column[] = [];
  // Start with the most common order, so that only the exceptions get extra columns.
  const counts = new Map<string, number>();
  const orders = mapEach(keys, (own) => own.join('\n'));
  for (const order of orders.values()) counts.set(order, (counts.get(order) ?? 0) + 1);
  const countOf = (index: number): number => counts.get(orders.get(index) as string) as number;
  for (const [index, own] of [...keys].sort(([a], [b]) => countOf(b) - countOf(a))) {
    let next = 0;
    own.forEach((key, at) => {
      const found = columns.findIndex((column, position) => position >= next && column.key === key);
      if (found < 0) columns.splice(next, 0, { key, values: new Map() });
      else next = found;
      columns[next++]?.values.set(index, lists.get(index)?.[at]);
    });
  }
  return columns;
}
