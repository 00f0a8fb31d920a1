import { copyData, type DataMap, isMap, ownValue, setOwn } from '../../../core/data';
import type { ImportedEntry } from '../model';

/** The parts of an entry, each under the id of its path, such as `['namespace']` or `['values', 'image', 'tag']`. */
export type Settings = ReadonlyMap<string, unknown>;

const SEPARATOR = '\0';

export function idOf(...path: string[]): string {
  return path.join(SEPARATOR);
}

export function pathOf(id: string): string[] {
  return id.split(SEPARATOR);
}

/** A copy with another value in place of one and all below it. Undefined leaves it out. */
export function withSetting(settings: Settings, id: string, value: unknown): Settings {
  const changed = new Map([...settings].filter(([other]) => !other.startsWith(id + SEPARATOR)));
  if (value === undefined) changed.delete(id);
  else changed.set(id, value);
  return changed;
}

export function entryOf(name: string, settings: Settings): ImportedEntry {
  const entry = { name, values: {}, patches: [] };
  for (const [id, value] of settings) put(entry, pathOf(id), copyData(value));
  return entry;
}

function put(map: DataMap, [key = '', ...rest]: readonly string[], value: unknown): void {
  const old = ownValue(map, key);
  if (rest.length === 0) setOwn(map, key, isMap(old) && isMap(value) ? { ...value, ...old } : value);
  else {
    const child = isMap(old) ? old : {};
    setOwn(map, key, child);
    put(child, rest, value);
  }
}
