import type { CelInput, CelList, CelMap, CelValue } from '@bufbuild/cel';
import { type DataMap, isMap, memoize } from '../../core/data';

type Library = typeof import('@bufbuild/cel');
let loaded: Library | undefined;

/** The CEL library, which is slow to load, and which most fleets never need. */
export function cel(): Library {
  loaded ??= require('@bufbuild/cel') as Library;
  return loaded;
}

/** A function by its signature, such as `list.indexOf(dyn)` or `url(string)`. A method gets its target first. */
export type Functions = Readonly<Record<string, (...args: never[]) => CelInput>>;

const standardProgram = memoize((source: string) => cel().plan(cel().celEnv(), cel().parse(source)));

/** Runs standard CEL, such as `a < b` or `duration(a)`, and throws its error. */
export function standard(source: string, a: CelValue, b: CelValue = null): CelValue {
  const result = standardProgram(source)({ a, b });
  if (cel().isCelError(result)) throw result;
  return result;
}

/** Data that has no schema, as the server gives it to a policy: a whole number is an int. An error is thrown when it is read. */
export function fromData(value: unknown): CelValue {
  if (typeof value === 'number') return Number.isInteger(value) ? BigInt(value) : value;
  if (Array.isArray(value)) return cel().celList(value.map(fromData));
  if (!isMap(value)) return (value ?? null) as CelValue;
  const entries = new Fields(value);
  for (const key in value) {
    if (value[key] !== undefined && !(value[key] instanceof Error)) entries.set(key, fromData(value[key]));
  }
  return cel().celMap(entries);
}

class Fields extends Map<string, CelValue> {
  constructor(private readonly data: DataMap) {
    super();
  }

  override get(key: string): CelValue | undefined {
    if (this.data[key] instanceof Error) throw this.data[key];
    return super.get(key);
  }
}

class ComputedMap extends Map<string, CelInput> {
  constructor(private readonly compute: (key: string) => CelInput | undefined) {
    super();
  }

  override get(key: string): CelInput | undefined {
    return this.compute(key);
  }
}

/** A map whose values are worked out when an expression reads them. It has no keys to iterate over. */
export function computedMap(compute: (key: string) => CelInput | undefined): CelMap {
  return cel().celMap(new ComputedMap(compute));
}

/**
 * A value of one of Kubernetes' own types, such as a quantity. The library has no such types but for protobuf messages,
 * so it is a map with one key that no expression can name as a field. Equal contents make equal values.
 */
export function opaque(type: string, content: CelInput): CelMap {
  return cel().celMap(new Map([[`@${type}`, content]]));
}

export function isOpaque(value: CelValue, type: string): boolean {
  return cel().isCelMap(value) && value.size === 1 && value.keys().next().value === `@${type}`;
}

export function contentOf<Content extends CelValue = string>(value: CelValue, type: string): Content {
  if (!isOpaque(value, type)) throw new Error(`found no matching overload: the value is no ${type}`);
  return (value as CelMap).get(`@${type}`) as Content;
}

const unorderedLists = new WeakSet<CelList>();

/** A CRD's sets and keyed lists are equal to the same items in any order. */
export function unorderedList(items: readonly CelValue[]): CelList {
  const list = cel().celList(items);
  unorderedLists.add(list);
  return list;
}

export function areEqual(a: CelValue, b: CelValue): boolean {
  if (typeof a === typeof b && typeof a !== 'object') return a === b;
  const { isCelList, isCelMap } = cel();
  if (isCelList(a) && isCelList(b)) {
    if (a.size !== b.size) return false;
    if (unorderedLists.has(a)) return containsAll(a, b) && containsAll(b, a);
    return [...a].every((item, index) => areEqual(item, b.get(index) as CelValue));
  }
  if (!isCelMap(a) || !isCelMap(b)) return standard('a == b', a, b) === true;
  if (a.size !== b.size) return false;
  const keys = new Set(b.keys());
  return [...a].every(([key, item]) => keys.has(key) && areEqual(item, b.get(key) as CelValue));
}

export function contains(list: Iterable<CelValue>, wanted: CelValue): boolean {
  for (const item of list) if (areEqual(item, wanted)) return true;
  return false;
}

export function containsAll(list: CelList, wanted: CelList): boolean {
  return [...wanted].every((item) => contains(list, item));
}
