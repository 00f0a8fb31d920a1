import { type DataMap, type FieldPath, formatPath, isMap, ownValue } from '../core/data';
import { mergeKeysOf } from './merge-keys';
import type { KubeObject } from './objects';

/** A field that differs. It may hold secrets. */
export interface Difference {
  readonly field: FieldPath;
  /** The field with list items named by their keys. */
  readonly path: string;
  readonly action: 'added' | 'changed' | 'removed' | 'reordered';
  readonly before?: unknown;
  readonly after?: unknown;
}

type Owner = Pick<KubeObject, 'apiVersion' | 'kind'>;

/** Lists whose order has no effect. */
const UNORDERED = new Set(['finalizers', 'imagePullSecrets', 'ownerReferences', 'volumes']);

/** The fields that differ between two versions of an object, or of other data. */
export function diffValues(before: unknown, after: unknown, owner: Owner = { apiVersion: '', kind: '' }): Difference[] {
  const found: Difference[] = [];
  const isSame = cachedEquality();

  function compare(old: unknown, now: unknown, field: FieldPath, path: string): void {
    // A new map is listed field by field, so that it reads the same as in an instance that had the map already.
    if (areBoth(isMap, old, now)) compareMaps((old ?? {}) as DataMap, (now ?? {}) as DataMap, field, path);
    else if (!areBoth(Array.isArray, old, now) || !compareLists(old, now, field, path)) record(old, now, field, path);
  }

  function record(old: unknown, now: unknown, field: FieldPath, path: string): void {
    const action = old === undefined ? 'added' : now === undefined ? 'removed' : 'changed';
    found.push({ field, path, action, before: old, after: now });
  }

  function compareMaps(old: DataMap, now: DataMap, field: FieldPath, path: string): void {
    const keys = Object.keys(now).filter((key) => !isSame(ownValue(old, key), now[key]));
    for (const key of Object.keys(old)) if (!Object.hasOwn(now, key) && old[key] !== undefined) keys.push(key);
    for (const key of keys.sort()) {
      const step = formatPath([key]);
      const joined = path === '' || step.startsWith('[') ? path + step : `${path}.${step}`;
      compare(ownValue(old, key), ownValue(now, key), [...field, key], joined);
    }
  }

  /** Returns false for a list that is better shown whole. */
  function compareLists(oldList: unknown, newList: unknown, field: FieldPath, path: string): boolean {
    const [old, now] = [(oldList ?? []) as unknown[], (newList ?? []) as unknown[]];
    const keyed = keyItems(old, now, mergeKeysOf(owner, field) ?? ['name']);
    if (keyed === undefined) {
      if (old.length !== now.length || !old.every(isMap) || !now.every(isMap)) return false;
      now.forEach((item, index) => {
        compareMaps(old[index] as DataMap, item, [...field, index], `${path}[${index}]`);
      });
      return true;
    }
    const [oldItems, newItems] = keyed;
    [...new Set([...newItems.keys(), ...oldItems.keys()])].forEach((key, index) => {
      const [from, to] = [oldItems.get(key), newItems.get(key)];
      if (!from || !to) record(from, to, [...field, index], `${path}[${key}]`);
      else if (!isSame(from, to)) compareMaps(from, to, [...field, index], `${path}[${key}]`);
    });
    const oldOrder = [...oldItems.keys()].filter((key) => newItems.has(key));
    const newOrder = [...newItems.keys()].filter((key) => oldItems.has(key));
    const hasMoved = (_: string, index: number): boolean => oldOrder[index] !== newOrder[index];
    if (oldOrder.some(hasMoved) && !UNORDERED.has(String(field.at(-1)))) {
      const [from, to] = [oldOrder.filter(hasMoved), newOrder.filter(hasMoved)];
      found.push({ field, path, action: 'reordered', before: from, after: to });
    }
    return true;
  }

  if (!isSame(before, after)) compare(before, after, [], '');
  return found;
}

/** Whether both values have the type, or one is absent and the other has the type and is not empty. */
function areBoth(isOfType: (value: unknown) => boolean, a: unknown, b: unknown): boolean {
  if (a !== undefined && b !== undefined) return isOfType(a) && isOfType(b);
  const present = a ?? b;
  return isOfType(present) && Object.keys(present as object).length > 0;
}

/** Indexes both lists by the fewest merge keys that tell their items apart, such as `name=main`. */
function keyItems(
  old: readonly unknown[],
  now: readonly unknown[],
  keys: readonly string[],
): [Map<string, DataMap>, Map<string, DataMap>] | undefined {
  const hasKey = (item: unknown): item is DataMap =>
    isMap(item) && /^(?:string|number)$/.test(typeof item[keys[0] ?? '']);
  if (!old.every(hasKey) || !now.every(hasKey)) return undefined;
  for (let used = 1; used <= keys.length; used++) {
    const keyOf = (item: DataMap): string =>
      keys.flatMap((key, index) => (index < used && item[key] !== undefined ? `${key}=${item[key]}` : [])).join(',');
    const oldItems = new Map(old.map((item) => [keyOf(item), item]));
    const newItems = new Map(now.map((item) => [keyOf(item), item]));
    if (oldItems.size === old.length && newItems.size === now.length) return [oldItems, newItems];
  }
  return undefined;
}

/**
 * Deep equality as YAML sees it: a key set to undefined is absent, and -0 is 0. It remembers which pairs differ,
 * because the diff asks again at every level on its way down. `util.isDeepStrictEqual` does neither, and makes the diff
 * of a Deployment four times as slow.
 */
function cachedEquality(): (a: unknown, b: unknown) => boolean {
  const differing = new Map<object, object>();
  function isSame(a: unknown, b: unknown): boolean {
    if (a === b) return true;
    if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false;
    if (differing.get(a) !== b && haveSameItems(a as DataMap, b as DataMap)) return true;
    differing.set(a, b);
    return false;
  }
  function haveSameItems(a: DataMap, b: DataMap): boolean {
    if (Array.isArray(a) || Array.isArray(b)) {
      return Array.isArray(a) && Array.isArray(b) && a.length === b.length && a.every((it, at) => isSame(it, b[at]));
    }
    let unmatched = 0;
    for (const key in a) {
      if (!isSame(a[key], b[key])) return false;
      if (a[key] !== undefined) unmatched++;
    }
    for (const key in b) if (b[key] !== undefined) unmatched--;
    return unmatched === 0;
  }
  return isSame;
}
