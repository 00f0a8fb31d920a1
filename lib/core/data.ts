/** A map of strings, such as labels or annotations. */
export type StringMap = Readonly<Record<string, string>>;

/** A map of anything, as YAML and JSON hold it. */
export type DataMap = Record<string, unknown>;

/** The keys and list indexes that lead to a nested value. */
export type FieldPath = readonly (string | number)[];

/** True for `{}` literals and parsed maps, even from another realm such as jest's, and false for class instances. */
export function isMap(value: unknown): value is DataMap {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** True for a bigint too, which is how an object holds an integer above 2^53. */
export function isInteger(value: unknown): value is number | bigint {
  return typeof value === 'bigint' || Number.isInteger(value);
}

/** `JSON.stringify` for data that may hold a bigint, which it gives as text. */
export function toJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, undefined, indent);
  } catch {
    // A replacer makes it several times slower, and is seldom needed.
    return JSON.stringify(value, (_key, item: unknown) => (typeof item === 'bigint' ? String(item) : item), indent);
  }
}

/** Reads a key that the map itself holds, so that `constructor` and its like are ordinary keys. */
export function ownValue<T>(map: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(map, key) ? map[key] : undefined;
}

/** Sets a key even when it is `__proto__`, which plain assignment would drop. */
export function setOwn<T>(map: Record<string, T>, key: string, value: NoInfer<T>): void {
  if (key !== '__proto__') map[key] = value;
  else Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
}

/** The value at a path, or undefined where the path leads nowhere. */
export function valueAt(root: unknown, path: FieldPath): unknown {
  let value = root;
  for (const key of path) {
    if (typeof value !== 'object' || value === null) return undefined;
    value = ownValue(value as DataMap, String(key));
  }
  return value;
}

/** Formats a path as Kubernetes' messages do: `spec.ports[0].name`, `metadata.labels["a.b/c"]`. */
export function formatPath(path: FieldPath): string {
  let text = '';
  for (const key of path) {
    if (typeof key === 'number') text += `[${key}]`;
    else if (/^[\w$-]+$/.test(key)) text += text === '' ? key : `.${key}`;
    else text += `[${JSON.stringify(key)}]`;
  }
  return text;
}

/** Orders by code unit, so that the result does not depend on the machine's locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Adds an item to the list that a map holds under a key. */
export function append<K, V>(lists: Map<K, V[]>, key: K, item: V): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** The items that share a key, in the order in which each key first appears. */
export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): T[][] {
  const groups = new Map<string, T[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return [...groups.values()];
}

/** Freezes maps and lists in depth, so that one instance's `render` cannot change what another sees. */
export function deepFreeze<T>(value: T): T {
  if (Array.isArray(value) || isMap(value)) {
    for (const child of Object.values(value)) if (typeof child === 'object') deepFreeze(child);
    Object.freeze(value);
  }
  return value;
}

/** A deep copy without undefined values. A value that the original holds in two places is copied twice. */
export function copyData<T>(value: T): T {
  if (Array.isArray(value)) return value.filter((item) => item !== undefined).map(copyData) as T;
  if (!isMap(value)) return value;
  const copy: DataMap = {};
  for (const [key, child] of Object.entries(value))
    if (child !== undefined) setOwn<unknown>(copy, key, copyData(child));
  return copy as T;
}

/** Keeps each result by its argument. With a `WeakMap`, a result lives only as long as its argument. */
export function memoize<K, V>(
  compute: (key: K) => V,
  results: { get(key: K): V | undefined; set(key: K, value: V): unknown } = new Map<K, V>(),
): (key: K) => V {
  return (key) => {
    const known = results.get(key);
    if (known !== undefined) return known;
    const result = compute(key);
    results.set(key, result);
    return result;
  };
}
