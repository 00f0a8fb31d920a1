import { type DataMap, type FieldPath, formatPath, valueAt } from '../../core/data';
import { fail, failOnErrors, problemsOf } from '../../core/errors';
import { Field } from '../../core/field';
import { error, type Problem } from '../../core/problem';
import { checkSettings } from '../../core/settings';
import { listSome, quote } from '../../core/text';
import { type KubeObject, objectName } from '../objects';
import { applyJsonPatch } from './json-patch';
import { type Patch, type PatchTarget, patchSchema } from './patch';
import { applyStrategicMerge } from './strategic-merge';

const IDENTITY: readonly FieldPath[] = [['apiVersion'], ['kind'], ['metadata', 'name']];

/** Sees what the patch at `position` makes of one object. It must not keep the objects, which are changed later. */
export type PatchWatcher = (position: number, before: KubeObject, after: KubeObject | undefined) => void;

/**
 * Applies an instance's patches in order, and changes neither argument. The result has the indexes of `objects`, with
 * undefined for an object that a patch deleted. Throws one `FleetError` with the problems of all the patches.
 */
export function applyPatches(
  objects: KubeObject[],
  patches: readonly Patch[],
  watcher?: PatchWatcher,
): (KubeObject | undefined)[] {
  const results: (KubeObject | undefined)[] = [...objects];
  const problems: Problem[] = [];
  for (const [position, entry] of patches.entries()) {
    const field = `patches[${position}]`;
    if (!checkSettings(patchSchema, entry, Field.into(problems).at('patches').at(position))) continue;
    if (!results.some((object) => isTarget(object, entry.target))) problems.push(noMatch(results, entry.target, field));
    for (const [index, object] of results.entries()) {
      if (object === undefined || !isTarget(object, entry.target)) continue;
      try {
        results[index] = applyPatch(object, entry.patch, `${field}.patch`);
        watcher?.(position, object, results[index]);
      } catch (thrown) {
        problems.push(...problemsOf(thrown).map((problem) => ({ ...problem, object: objectName(object) })));
      }
    }
  }
  failOnErrors(problems);
  return results;
}

/** One patch on one object. It gives nothing if the patch deletes the object. */
export function applyPatch(object: KubeObject, patch: Patch['patch'], field: string): KubeObject | undefined {
  const isMerge = !Array.isArray(patch);
  const result = isMerge ? applyStrategicMerge(object, patch as DataMap, field) : applyJsonPatch(object, patch, field);
  if (isMerge && result === undefined) return undefined;
  for (const path of IDENTITY) {
    const value = valueAt(result, path);
    if (typeof value !== 'string' || value === '') {
      fail(`the patch leaves the object with no ${formatPath(path)}`, {
        field,
        hint: "Keep apiVersion, kind and metadata.name. To delete the object, use the patch { $patch: 'delete' }.",
      });
    }
    // kustomize ignores these fields in a patch with a target, so a copied patch often holds a placeholder.
    if (isMerge && value !== valueAt(object, path)) {
      fail(`a merge patch cannot change ${formatPath(path)}, found ${quote(value)}`, {
        field,
        hint: 'Leave the field out, or change it with a JSON patch.',
      });
    }
  }
  return result as KubeObject;
}

export function isTarget(object: KubeObject | undefined, target: PatchTarget): boolean {
  if (object === undefined) return false;
  const { apiVersion, kind, metadata } = object;
  const actual: DataMap = { apiVersion, kind, name: metadata.name, namespace: metadata.namespace };
  return Object.entries(target).every(([key, wanted]) => wanted === undefined || wanted === actual[key]);
}

function noMatch(objects: readonly (KubeObject | undefined)[], target: PatchTarget, field: string): Problem {
  const names = objects.flatMap((object) => {
    if (object === undefined) return [];
    return target.apiVersion === undefined ? objectName(object) : `${objectName(object)} (${object.apiVersion})`;
  });
  return error(`the target ${quote(target)} matches no object`, {
    field: `${field}.target`,
    hint:
      names.length === 0 ? 'Remove the patch: the instance has no objects.' : `Target one of: ${listSome(names, 20)}.`,
  });
}
