import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from '../../../kubernetes/objects';
import { patchBetween } from '../../../kubernetes/patches/diff';
import type { Patch, PatchTarget } from '../../../kubernetes/patches/patch';
import type { Pairing } from './align';
import type { Objects } from './model';

/** Patches that turn rendered objects into their counterparts, and delete those that have none. */
export function patchesBetween(rendered: Objects, wanted: Objects, pairing: Pairing): Patch[] {
  const patches: Patch[] = [];
  const current = [...rendered];
  for (const [index, object] of rendered.entries()) {
    const add = (patch: Patch['patch'], result: KubeObject): void => {
      const before = current[index] as KubeObject;
      patches.push({ target: targetOf(before, current.toSpliced(index, 1)), patch });
      current[index] = result;
    };
    const goal = wanted[pairing[index] ?? -1];
    if (goal === undefined) {
      add({ $patch: 'delete' }, object);
      continue;
    }
    // Only a JSON patch can change these two, and the rest reads better as a merge patch.
    const { apiVersion, metadata } = object;
    for (const step of [{ ...goal, apiVersion, metadata: { ...goal.metadata, name: metadata.name } }, goal]) {
      const before = current[index] as KubeObject;
      if (!isDeepStrictEqual(before, step)) add(patchBetween(before, step), step);
    }
  }
  return patches;
}

/** The fewest fields that pick the object alone. */
function targetOf({ apiVersion, kind, metadata: { name, namespace } }: KubeObject, others: Objects): PatchTarget {
  const sameKind = others.filter((other) => other.kind === kind);
  if (sameKind.length === 0) return { kind };
  if (!sameKind.some(({ metadata }) => metadata.name === name)) return { kind, name };
  return { apiVersion, kind, name, ...(namespace !== undefined && { namespace }) };
}
