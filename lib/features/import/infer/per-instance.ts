import { isDeepStrictEqual } from 'node:util';
import { canonicalJson } from '../../../core/canonical-json';
import { groupBy, isMap } from '../../../core/data';

/** What each instance has at one field, by the index of its original. An instance that lacks the field has no key. */
export type PerInstance<T = unknown> = ReadonlyMap<number, T>;

/** From this many instances on, what only one of them does differently becomes a patch instead of a parameter. */
export const MANY_INSTANCES = 5;

/** Maps each instance's value, and leaves out the instances that give undefined. */
export function mapEach<T, U>(
  values: PerInstance<T>,
  change: (value: T, index: number) => U | undefined,
): Map<number, U> {
  const changed = new Map<number, U>();
  for (const [index, value] of values) {
    const result = change(value, index);
    if (result !== undefined) changed.set(index, result);
  }
  return changed;
}

export function everyInstance<T>(values: PerInstance<T>, test: (value: T, index: number) => boolean): boolean {
  for (const [index, value] of values) if (!test(value, index)) return false;
  return true;
}

export function firstOf<T>(values: PerInstance<T>): T {
  return values.values().next().value as T;
}

export function isConstant(values: PerInstance): boolean {
  const first = firstOf(values);
  return everyInstance(values, (value) => isDeepStrictEqual(value, first));
}

export function allStrings(values: PerInstance): values is PerInstance<string> {
  return everyInstance(values, (value) => typeof value === 'string');
}

/** The most common value (the first, in a tie), how often it occurs, and how many different values there are. */
export function mostCommon<T>(values: Iterable<T>): { value: T; count: number; distinct: number } {
  const groups = groupBy([...values], (value) => canonicalJson(value) ?? '');
  const best = groups.reduce((largest, group) => (group.length > largest.length ? group : largest), []);
  return { value: best[0] as T, count: best.length, distinct: groups.length };
}

/** An entry's values cannot hold `null`, which means "unset", or `__proto__`, which schemas drop. */
export function canBeEntryValue(value: unknown): boolean {
  if (Array.isArray(value)) return value.every(canBeEntryValue);
  if (isMap(value)) return !Object.hasOwn(value, '__proto__') && Object.values(value).every(canBeEntryValue);
  return value !== null;
}
