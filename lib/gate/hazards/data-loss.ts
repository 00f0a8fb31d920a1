import { valueAt } from '../../core/data';
import { groupKindOf, type KubeObject } from '../../kubernetes/objects';
import { mapsAt, specOf } from './difference';
import type { Hazard } from './index';

const RETENTION = 'persistentVolumeClaimRetentionPolicy';
const DELETIONS = new Map([
  ['Namespace', 'deleting the Namespace deletes everything in it'],
  ['PersistentVolumeClaim', "deleting the claim deletes its data, unless its volume's reclaim policy is Retain"],
  ['PersistentVolume', 'deleting the volume takes its data from the cluster, and destroys it if the policy is Delete'],
  ['CustomResourceDefinition.apiextensions.k8s.io', 'deleting the CRD deletes every object of its kind'],
]);

/** The data that goes with a deleted object. */
export function lossOnRemoval(object: KubeObject): Hazard[] {
  const message = deletesClaims(object, 'whenDeleted')
    ? 'deleting the StatefulSet deletes its claims, since whenDeleted is Delete'
    : DELETIONS.get(groupKindOf(object));
  const hint = 'Back the data up. To keep the object, first sync a change that protects it from pruning.';
  return message === undefined ? [] : [{ type: 'data-loss', message, hint }];
}

/** The claims that go with the replicas of a StatefulSet. */
export function lossOnUpdate(before: KubeObject, after: KubeObject): Hazard[] {
  if (!deletesClaims(after, 'whenScaled')) return [];
  if (!(Number(specOf(after).replicas ?? 1) < Number(specOf(before).replicas))) return [];
  const message = 'scaling down deletes the claims of the removed pods, since whenScaled is Delete';
  return [
    { type: 'data-loss', field: 'spec.replicas', message, hint: `Back the data up, or set ${RETENTION} to Retain.` },
  ];
}

function deletesClaims(object: KubeObject, when: string): boolean {
  if (object.kind !== 'StatefulSet' || valueAt(object, ['spec', RETENTION, when]) !== 'Delete') return false;
  return mapsAt(object, ['spec', 'volumeClaimTemplates']).length > 0;
}
