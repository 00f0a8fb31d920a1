import { type DataMap, isMap, ownValue, setOwn } from '../../core/data';

/** A copy that shares nothing with the original, even where that holds one value in two places. */
export function copyData<T>(value: T): T {
  if (Array.isArray(value)) return value.filter((item) => item !== undefined).map(copyData) as T;
  if (!isMap(value)) return value;
  const copy: DataMap = {};
  for (const [key, child] of Object.entries(value))
    if (child !== undefined) setOwn<unknown>(copy, key, copyData(child));
  return copy as T;
}

/** Equality of JSON data, whatever the order of keys. */
export function isSame(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((x, i) => isSame(x, b[i]));
  if (!isMap(a) || !isMap(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => isSame(a[key], ownValue(b, key)));
}
