import { canonicalJson } from '../core/canonical-json';
import { type FieldPath, formatPath, isMap, valueAt } from '../core/data';
import { fail, problemsOf } from '../core/errors';
import type { Problem } from '../core/problem';
import { closest } from '../core/text';
import { type KubeObject, objectName } from '../kubernetes/objects';
import { applyPatch, isTarget } from '../kubernetes/patches';
import type { Patch } from '../kubernetes/patches/patch';
import type { Engine } from './engine';
import { engineNamed } from './index';
import { CLUSTER_LABEL, FLEET_LABEL, type FleetOutline, type SyncTarget } from './layout';
import type { ResolvedDelivery } from './settings';

/** An entry of `delivery.patches`, and whose it is. */
export interface SyncPatch {
  readonly patch: Patch;
  readonly owner: 'fleet' | 'cluster' | { readonly template: string };
  /** In its owner's list. */
  readonly index: number;
}

/** Hears of each object that a patch picks. With problems, the patch has left the object as it was. */
type Listener = (patch: SyncPatch, problems: readonly Problem[]) => void;

const IDENTITY: readonly FieldPath[] = [
  ['kind'],
  ['metadata', 'name'],
  ['metadata', 'namespace'],
  ['metadata', 'labels', FLEET_LABEL],
  ['metadata', 'labels', CLUSTER_LABEL],
];

/** In the order in which they are applied. */
export function patchesOf({ templates }: FleetOutline, { patches }: ResolvedDelivery): SyncPatch[] {
  const of = (owner: SyncPatch['owner'], list: readonly Patch[] = []): SyncPatch[] =>
    list.map((patch, index) => ({ patch, owner, index }));
  return [
    ...of('fleet', patches.fleet),
    ...[...templates].flatMap(([template, { props }]) => of({ template }, props.delivery?.patches)),
    ...of('cluster', patches.cluster),
  ];
}

/** A cluster's sync objects with the patches applied. A template's patches reach only the units of that template. */
export function patchedSyncObjects(fleet: FleetOutline, target: SyncTarget, listener?: Listener): KubeObject[] {
  const patches = patchesOf(fleet, target.delivery);
  const engine = engineNamed(target.delivery.engine);
  const folders = new Map(target.units.map(({ name, folder }) => [name, folder]));
  return engine.syncObjects(target).map((original) => {
    const template = original.kind === engine.syncKind && folders.get(original.metadata.name)?.split('/')[0];
    return patches.reduce((object, entry) => {
      const isOthers = typeof entry.owner === 'object' && entry.owner.template !== template;
      if (isOthers || !isTarget(object, entry.patch.target)) return object;
      try {
        const result = checked(object, applyPatch(object, entry.patch.patch, 'patch'), engine);
        listener?.(entry, []);
        return result;
      } catch (thrown) {
        const problems = problemsOf(thrown).map((problem) => ({ ...problem, object: objectName(object) }));
        listener?.(entry, problems);
        return object;
      }
    }, original);
  });
}

function checked(before: KubeObject, after: KubeObject | undefined, engine: Engine): KubeObject {
  const field = 'patch';
  if (after === undefined) {
    return fail('a patch cannot delete a sync object', {
      field,
      hint: 'For a cluster with none, set delivery: false.',
    });
  }
  for (const path of [...IDENTITY, ...engine.fixedFields]) {
    if (canonicalJson(valueAt(before, path) ?? null) === canonicalJson(valueAt(after, path) ?? null)) continue;
    fail(`a patch cannot change ${formatPath(path)} of a sync object`, {
      field,
      hint: 'Leave it as it is. The gate and "status" rely on it to know what is applied and pruned.',
    });
  }
  // A later version of the engine may have more fields, so only one that is close to a known one is refused.
  const known = engine.specFields[after.kind] ?? [];
  for (const key of Object.keys(isMap(after.spec) ? after.spec : {})) {
    const meant = known.includes(key) ? undefined : closest(key, known);
    if (meant) fail(`${engine.title} has no field spec.${key} here`, { field, hint: `Did you mean "${meant}"?` });
  }
  return after;
}
