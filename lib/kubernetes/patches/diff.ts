import { isDeepStrictEqual } from 'node:util';
import { type DataMap, type FieldPath, isMap, ownValue, setOwn, valueAt } from '../../core/data';
import { FleetError } from '../../core/errors';
import { mergeKeysOf } from '../merge-keys';
import type { KubeObject } from '../objects';
import type { JsonPatchOperation, Patch } from './patch';
import { applyStrategicMerge, interleave } from './strategic-merge';

/** The patch that turns one object into another: a merge patch if one is exact, since it survives edits to the template. */
export function patchBetween(object: KubeObject, goal: KubeObject): Patch['patch'] {
  const isRenamed = object.apiVersion !== goal.apiVersion || object.metadata.name !== goal.metadata.name;
  return (isRenamed ? undefined : exactMerge(object, goal)) ?? operations(object, goal, '');
}

/** Undefined if no merge patch can express the change: a `null` that stays, a key that reads as a directive, items that share a key. */
function exactMerge(object: KubeObject, goal: KubeObject): DataMap | undefined {
  const patch = mergeOfMaps(object, object, goal, []);
  try {
    return isDeepStrictEqual(applyStrategicMerge(object, patch, 'patch'), goal) ? patch : undefined;
  } catch (thrown) {
    if (FleetError.isFleetError(thrown)) return undefined;
    throw thrown;
  }
}

function mergeOfMaps(object: KubeObject, old: DataMap, goal: DataMap, path: FieldPath): DataMap {
  const patch: DataMap = {};
  for (const [key, value] of Object.entries(goal)) {
    const before = ownValue(old, key);
    if (isDeepStrictEqual(before, value)) continue;
    const at = [...path, key];
    const isMerged = Array.isArray(before) && Array.isArray(value) && mergeKeysOf(object, at) !== undefined;
    if (isMerged) Object.assign(patch, mergeOfLists(object, before, value, at));
    else setOwn(patch, key, isMap(before) && isMap(value) ? mergeOfMaps(object, before, value, at) : value);
  }
  for (const key of Object.keys(old)) if (!Object.hasOwn(goal, key)) setOwn(patch, key, null);
  return patch;
}

/** The list's part of its parent's patch. */
function mergeOfLists(object: KubeObject, old: unknown[], goal: unknown[], path: FieldPath): DataMap {
  const field = String(path.at(-1));
  const keys = mergeKeysOf(object, path) ?? [];
  if (keys.length === 0 || !old.every(isMap) || !goal.every(isMap))
    return { [field]: [{ $patch: 'replace' }, ...goal] };
  const stub = (item: DataMap): DataMap =>
    Object.fromEntries(keys.filter((key) => key in item).map((key) => [key, item[key]]));
  const id = (item: DataMap): string => JSON.stringify(stub(item));
  const changes = goal.flatMap((item) => {
    const before = old.find((other) => id(other) === id(item));
    if (before === undefined) return [item];
    return isDeepStrictEqual(before, item) ? [] : [{ ...stub(item), ...mergeOfMaps(object, before, item, path) }];
  });
  const order = goal.map(id);
  const deletions = old
    .filter((item) => !order.includes(id(item)))
    .map((item) => ({ ...stub(item), $patch: 'delete' }));
  const kept = old.map(id).filter((item) => order.includes(item));
  const merged = field === 'env' ? [...new Set([...kept, ...order])] : interleave(kept, changes.map(id));
  return {
    ...(changes.length + deletions.length > 0 && { [field]: [...deletions, ...changes] }),
    ...(!isDeepStrictEqual(merged, order) && { [`$setElementOrder/${field}`]: goal.map(stub) }),
  };
}

function operations(old: unknown, goal: unknown, path: string): JsonPatchOperation[] {
  if (isDeepStrictEqual(old, goal)) return [];
  if (goal === undefined) return [{ op: 'remove', path }];
  if (old === undefined) return [{ op: 'add', path, value: goal }];
  if (isMap(old) && isMap(goal)) {
    return Object.keys({ ...old, ...goal }).flatMap((key) =>
      operations(ownValue(old, key), ownValue(goal, key), `${path}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`),
    );
  }
  const names = (list: unknown[]): unknown[] => list.map((item) => valueAt(item, ['name']));
  const areSameNames = (a: unknown[], b: unknown[]): boolean => !a.includes(undefined) && isDeepStrictEqual(a, b);
  if (!Array.isArray(old) || !Array.isArray(goal) || !areSameNames(names(old), names(goal))) {
    return [{ op: 'replace', path, value: goal }];
  }
  return names(old).flatMap((name, index): JsonPatchOperation[] => {
    const changes = operations(old[index], goal[index], `${path}/${index}`);
    // The test keeps a later change to the template from redirecting the index.
    return changes.length === 0 ? [] : [{ op: 'test', path: `${path}/${index}/name`, value: name }, ...changes];
  });
}
