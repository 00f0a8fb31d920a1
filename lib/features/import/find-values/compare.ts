import { type FieldPath, isMap, ownValue, valueAt } from '../../../core/data';
import { groupKindOf, type KubeObject, objectKey } from '../../../kubernetes/objects';
import { MARKER, type Objects } from './inputs';

/** For each item of one list, the index of its counterpart in another, if it has one. */
export type Pairing = readonly (number | undefined)[];

/** A named item up to this size, such as an environment variable, is never paired with one of another name. */
const SMALL_ITEM = 6;
/** No patch can add an object, so a missing one costs more than any number of other differences. */
const MISSING_OBJECT_COST = 1e6;

/** How many maps, lists and scalars a value is made of. */
export function sizeOf(value: unknown): number {
  if (typeof value !== 'object' || value === null) return value === undefined ? 0 : 1;
  return Object.values(value).reduce<number>((sum, child) => sum + sizeOf(child), 1);
}

export function pairObjects(ours: readonly (KubeObject | undefined)[], theirs: Objects): Pairing {
  return pair(ours, theirs, objectKey, (a, b) => groupKindOf(a) === groupKindOf(b));
}

function pairItems(ours: readonly unknown[], theirs: readonly unknown[]): Pairing {
  return pair(ours, theirs, identityOf, (a, b) => {
    if (typeof a !== typeof b) return false;
    const name = nameOf(a);
    return name === undefined || MARKER.test(name) || sizeOf(a) > SMALL_ITEM;
  });
}

/** How much a patch would have to change. Zero only if the objects are the same. */
export function distance(ours: Objects, theirs: Objects): number {
  const pairing = pairObjects(ours, theirs);
  const missing = theirs.filter((_, index) => !pairing.includes(index)).length;
  const changed = ours.reduce((sum, object, i) => sum + difference(object, theirs[pairing[i] ?? -1]), 0);
  return missing * MISSING_OBJECT_COST + changed;
}

/** Roughly how many nodes differ between two values. */
export function difference(a: unknown, b: unknown): number {
  if (a === b) return 0;
  let sum = 0;
  if (isMap(a) && isMap(b)) {
    for (const key of Object.keys(a)) sum += difference(a[key], ownValue(b, key));
    for (const key of Object.keys(b)) if (!Object.hasOwn(a, key)) sum += sizeOf(b[key]);
  } else if (Array.isArray(a) && Array.isArray(b)) {
    // A different argument counts as one removed and one added, not as a small change.
    const isOther = (item: unknown, index = -1): boolean =>
      typeof item === 'string' && item !== b[index] && nameOf(item) === undefined && !MARKER.test(item);
    const pairing = pairItems(a, b).map((index, at) => (isOther(a[at], index) ? undefined : index));
    for (const [index, item] of a.entries()) sum += difference(item, b[pairing[index] ?? -1]);
    for (const [index, item] of b.entries()) if (!pairing.includes(index)) sum += sizeOf(item);
    const order = pairing.filter((index) => index !== undefined);
    if (order.some((index, position) => index < (order[position - 1] ?? 0))) sum += 0.5;
  } else sum = a === undefined || b === undefined ? sizeOf(a) + sizeOf(b) + 0.25 : Math.max(sizeOf(a), sizeOf(b));
  return sum;
}

/**
 * Translates a path in `ours` to the matching value in `theirs`, whose lists may be in another order. The items at the
 * `skipped` paths are not paired.
 */
export class Counterparts {
  private readonly pairings = new Map<unknown, Pairing>();

  constructor(
    readonly ours: Objects,
    private readonly theirs: Objects,
    private readonly skipped: ReadonlySet<string> = new Set(),
  ) {}

  at(path: FieldPath): unknown {
    let found: unknown = this.theirs;
    for (const [depth, key] of path.entries()) {
      if (typeof key === 'string') found = isMap(found) ? ownValue(found, key) : undefined;
      else found = Array.isArray(found) ? found[this.pairing(path.slice(0, depth), found)[key] ?? -1] : undefined;
    }
    return found;
  }

  /** The entries of the map or list at a path that only `theirs` has. */
  extras(path: FieldPath): [string | number, unknown][] {
    const found = this.at(path);
    if (Array.isArray(found)) return [...found.entries()].filter(([i]) => !this.pairing(path, found).includes(i));
    const ours = Object(valueAt(this.ours, path)) as object;
    return isMap(found) ? Object.entries(found).filter(([key]) => !Object.hasOwn(ours, key)) : [];
  }

  private pairing(path: FieldPath, theirs: unknown[]): Pairing {
    const list = valueAt(this.ours, path) as unknown[];
    let pairing = this.pairings.get(list);
    if (pairing === undefined) {
      const ours = list.map((item, index) => (this.skipped.has([...path, index].join()) ? undefined : item));
      pairing = path.length === 0 ? pairObjects(ours as Objects, theirs as Objects) : pairItems(ours, theirs);
      this.pairings.set(list, pairing);
    }
    return pairing;
  }
}

/** Pairs items by identity, and then the rest by similarity. */
function pair<T>(
  ours: readonly (T | undefined)[],
  theirs: readonly T[],
  identify: (item: T) => unknown,
  mayPair: (a: T, b: T) => boolean,
): Pairing {
  const free = new Map(theirs.map((item, index) => [index, identify(item)]));
  const pairing = ours.map((item) => {
    const identity = item === undefined ? undefined : identify(item);
    if (identity === undefined) return undefined;
    for (const [index, other] of free) if (other === identity && free.delete(index)) return index;
    return undefined;
  });
  const options: [score: number, ours: number, theirs: number][] = [];
  for (const [i, a] of ours.entries()) {
    if (a === undefined || pairing[i] !== undefined) continue;
    for (const j of free.keys()) if (mayPair(a, theirs[j] as T)) options.push([0, i, j]);
  }
  if (options.length > 1) for (const option of options) option[0] = similarity(ours[option[1]], theirs[option[2]]);
  for (const [, i, j] of options.sort((a, b) => b[0] - a[0]))
    if (pairing[i] === undefined && free.delete(j)) pairing[i] = j;
  return pairing;
}

/** An item's `name`, or the `--flag=` of an argument. */
function nameOf(item: unknown): string | undefined {
  if (typeof item === 'string') return /^[^=]+=/.exec(item)?.[0];
  return isMap(item) && typeof item.name === 'string' ? item.name : undefined;
}

function identityOf(item: unknown): unknown {
  return nameOf(item) ?? (typeof item === 'object' && item !== null ? undefined : item);
}

function similarity(a: unknown, b: unknown): number {
  if (a === b) return 1;
  if (typeof a === 'string' && typeof b === 'string') {
    const length = Math.min(a.length, b.length);
    let [start, end] = [0, 0];
    while (start < length && a[start] === b[start]) start++;
    while (start + end < length && a.at(-1 - end) === b.at(-1 - end)) end++;
    return 0.2 + (0.8 * (start + end)) / Math.max(a.length, b.length);
  }
  if (typeof a !== 'object' || a === null) return typeof a === typeof b ? 0.2 : -0.2;
  return Object.entries(a).reduce((sum, [key, child]) => sum + similarity(child, valueAt(b, [key])), 0);
}
