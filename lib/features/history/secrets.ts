import { type DataMap, isMap, ownValue } from '../../core/data';
import { HIDDEN } from '../../secrets/values';

/** Old values with all hidden that newer ones hide: a value may have been committed before it was marked as secret. */
export function hideLike(values: DataMap, newer: DataMap | undefined): DataMap {
  return hide(values, newer) as DataMap;
}

function hide(value: unknown, newer: unknown): unknown {
  if (newer === HIDDEN) return HIDDEN;
  // Items move, so each is hidden like any of the newer ones.
  if (Array.isArray(value) && Array.isArray(newer)) {
    const hiding = newer.filter((item) => JSON.stringify(item).includes(HIDDEN));
    return value.map((item) => hiding.reduce(hide, item));
  }
  if (!isMap(value) || !isMap(newer)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, hide(item, ownValue(newer, key))]));
}
