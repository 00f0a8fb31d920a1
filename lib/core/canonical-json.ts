import { types } from 'node:util';
import type { DataMap } from './data';

/**
 * JSON with sorted keys, for any value that a schema can produce. A type that JSON lacks becomes the nearest one that it
 * has: a bigint, NaN or RegExp as a string, a Set as a list, a Map as a list of pairs. Functions give undefined.
 */
export function canonicalJson(value: unknown, parents: unknown[] = []): string | undefined {
  if (typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value))) return `"${value}"`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (parents.includes(value)) return '"[circular]"';
  parents.push(value);
  const json = objectJson(value, parents);
  parents.pop();
  return json;
}

function objectJson(value: object, parents: unknown[]): string | undefined {
  const map = value as DataMap;
  if (typeof map.toJSON === 'function') return canonicalJson(map.toJSON(), parents);
  if (Array.isArray(value) || types.isSet(value) || types.isMap(value)) {
    return `[${Array.from(value as Iterable<unknown>, (item) => canonicalJson(item, parents) ?? 'null').join(',')}]`;
  }
  if (types.isRegExp(value)) return JSON.stringify(String(value));
  const entries: string[] = [];
  for (const key of Object.keys(map).sort()) {
    const json = canonicalJson(map[key], parents);
    if (json !== undefined) entries.push(`${JSON.stringify(key)}:${json}`);
  }
  return `{${entries.join(',')}}`;
}
