// This is a stored format, like the rest of a release.
import { types } from 'node:util';
import { type DataMap, type FieldPath, isMap } from '../../core/data';
import { fail } from '../../core/errors';
import { Written } from '../../formats/written';
import type { Selector } from '../../kubernetes/selector';
import { tryParseSelector } from '../../kubernetes/settings';

export interface StoredEntry {
  readonly selector: Selector;
  readonly values: Readonly<DataMap>;
}

/** The values that a template's instances shared when it was released, without the secret and the hidden ones. */
export interface StoredDefaults {
  readonly fleet: readonly StoredEntry[];
  /** What `release --set` had stored. */
  readonly template: Readonly<DataMap>;
  /** Each cluster that ran the template, even if it had no defaults. */
  readonly clusters: Readonly<Record<string, readonly StoredEntry[]>>;
  /** The values that were left out, where the release's own schema may not mark them. */
  readonly withheld?: readonly FieldPath[];
}

/** What JSON lacks is a map with one of these keys. A user's key that starts with `$` gets a second one. */
const TAGS = new Map<string, (text: string) => unknown>([
  ['$date', (text) => new Date(text)],
  ['$bigint', BigInt],
  ['$number', Number],
  ['$unquoted', (text) => new Written(text)],
]);

/** Keys keep their order, because that of `env` has a meaning. */
export function writeStoredDefaults(defaults: StoredDefaults): string {
  return `${JSON.stringify(encode(defaults), null, 2)}\n`;
}

/** The path of the first value that no file can hold, such as a function. */
export function findUnstorable(value: unknown, path: FieldPath = []): FieldPath | undefined {
  if (Array.isArray(value) || isMap(value)) {
    const paths = Object.entries(value).map(([key, item]) => findUnstorable(item, [...path, key]));
    return paths.find(Boolean);
  }
  const isPlain = typeof value !== 'symbol' && Object(value) !== value;
  return isPlain || value instanceof Written || types.isDate(value) ? undefined : path;
}

function encode(value: unknown): unknown {
  if (value instanceof Written) return { $unquoted: value.text };
  if (types.isDate(value)) return { $date: String(value.toJSON()) };
  if (typeof value === 'bigint') return { $bigint: String(value) };
  if (typeof value === 'number' && !Number.isFinite(value)) return { $number: String(value) };
  if (Array.isArray(value)) return value.map(encode);
  if (!isMap(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key.replace(/^\$/, '$$$$'), encode(item)]));
}

function decode(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(decode);
  if (!isMap(value)) return value;
  const entries = Object.entries(value);
  const read = TAGS.get(entries[0]?.[0] ?? '');
  if (read) return read(String(entries[0]?.[1]));
  return Object.fromEntries(entries.map(([key, item]) => [key.replace(/^\$/, ''), decode(item)]));
}

export function readStoredDefaults(text: string, file: string): StoredDefaults {
  const refuse = (): never => fail('the file is not as "release" wrote it', { file, hint: 'Restore it from git.' });
  let data: unknown;
  try {
    data = decode(JSON.parse(text));
  } catch {
    refuse();
  }
  const { fleet, template, clusters, withheld = [] } = Object(data) as DataMap;
  const hasEntries = isMap(clusters) && [fleet, ...Object.values(clusters)].every(areEntries);
  const hasPaths = Array.isArray(withheld) && withheld.every(Array.isArray);
  return hasEntries && hasPaths && isMap(template) ? (data as StoredDefaults) : refuse();
}

function areEntries(list: unknown): boolean {
  const isEntry = (entry: unknown): boolean =>
    isMap(entry) &&
    isMap(entry.values) &&
    Array.isArray(entry.selector) &&
    (entry.selector.length === 0 || tryParseSelector({ matchExpressions: entry.selector }) !== undefined);
  return Array.isArray(list) && list.every(isEntry);
}
