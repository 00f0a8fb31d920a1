import { type DataMap, type FieldPath, isMap, ownValue, valueAt } from '../../core/data';
import type { KubeObject } from '../../kubernetes/objects';
import { parseQuantity } from '../../kubernetes/quantity';
import { storedValue } from './server-defaults';

/** Maps whose keys are the user's. An empty one is the same as none, and an empty string in one is a value. */
const FREE_MAPS = new Set(
  'annotations labels limits matchLabels nodeSelector overhead parameters requests volumeAttributes'.split(' '),
);
const QUANTITIES = new Set(['divisor', 'limits', 'overhead', 'requests', 'sizeLimit']);

/** The first field at or below `path` that the server would store differently for the two objects. */
export function differenceAt(before: KubeObject, after: KubeObject, path: FieldPath): FieldPath | undefined {
  const above = path.slice(0, -1);
  const [a, b] = [mapAt(before, above), mapAt(after, above)];
  const found = inField(a, b, String(path.at(-1)), String(above.at(-1) ?? ''));
  return found && [...above, ...found];
}

/** The map at a path, or an empty one. */
export function mapAt(root: unknown, path: FieldPath): DataMap {
  const value = valueAt(root, path);
  return isMap(value) ? value : {};
}

/** The maps of the list at a path. A hand-edited file can hold anything there. */
export function mapsAt(root: unknown, path: FieldPath): DataMap[] {
  const value = valueAt(root, path);
  return Array.isArray(value) ? value.filter(isMap) : [];
}

export function specOf(object: KubeObject): DataMap {
  return isMap(object.spec) ? object.spec : {};
}

function inField(a: DataMap, b: DataMap, key: string, parent: string): FieldPath | undefined {
  if (a[key] === b[key]) return undefined;
  const found = FREE_MAPS.has(parent)
    ? inValues(ownValue(a, key), ownValue(b, key), QUANTITIES.has(parent) ? 'sizeLimit' : '')
    : inValues(storedValue(a, key, parent), storedValue(b, key, parent), key);
  return found && [key, ...found];
}

function inValues(a: unknown, b: unknown, key: string): FieldPath | undefined {
  if (a === b) return undefined;
  if (Array.isArray(a) && Array.isArray(b)) {
    if (a.length !== b.length) return [];
    for (let index = 0; index < a.length; index++) {
      const found = inValues(a[index], b[index], key);
      if (found) return [index, ...found];
    }
    return undefined;
  }
  if (FREE_MAPS.has(key)) return inMaps(isMap(a) ? a : {}, isMap(b) ? b : {}, key);
  if (isMap(a) && isMap(b)) return inMaps(a, b, key);
  const amount = QUANTITIES.has(key) ? parseQuantity(a) : undefined;
  return amount !== undefined && amount === parseQuantity(b) ? undefined : [];
}

function inMaps(a: DataMap, b: DataMap, parent: string): FieldPath | undefined {
  for (const key in a) {
    const found = inField(a, b, key, parent);
    if (found) return found;
  }
  for (const key in b) {
    const found = Object.hasOwn(a, key) ? undefined : inField(a, b, key, parent);
    if (found) return found;
  }
  return undefined;
}
