import { isMap, valueAt } from '../../core/data';
import { groupKindOf, type KubeObject } from '../../kubernetes/objects';
import { isCustom, mapsAt, specOf } from './difference';
import type { Hazard } from './index';

const RETENTION = 'persistentVolumeClaimRetentionPolicy';
const DELETIONS = new Map([
  ['Namespace', 'deleting the Namespace deletes everything in it'],
  ['PersistentVolumeClaim', "deleting the claim deletes its data, unless its volume's reclaim policy is Retain"],
  ['PersistentVolume', 'deleting the volume takes its data from the cluster, and destroys it if the policy is Delete'],
  ['VolumeSnapshot.snapshot.storage.k8s.io', 'deleting the snapshot deletes its data, unless its class says Retain'],
  ['CustomResourceDefinition.apiextensions.k8s.io', 'deleting the CRD deletes every object of its kind'],
]);

/** The data that goes with a deleted object. */
export function lossOnRemoval(object: KubeObject): Hazard[] {
  const message = deletesClaims(object, 'whenDeleted')
    ? 'deleting the StatefulSet deletes its claims, since whenDeleted is Delete'
    : (DELETIONS.get(groupKindOf(object)) ?? operatorLoss(object));
  const hint = 'Back the data up. To keep the object, first sync a change that protects it from pruning.';
  return message === undefined ? [] : [{ type: 'data-loss', message, hint }];
}

/** The claims that go with the replicas of a StatefulSet. */
export function lossOnUpdate(before: KubeObject, after: KubeObject): Hazard[] {
  if (!deletesClaims(after, 'whenScaled')) return [];
  const [was, is] = [specOf(before).replicas ?? 1, specOf(after).replicas ?? 1];
  if (!(Number(is) < Number(was))) return [];
  const message = `scaling from ${was} to ${is} deletes the claims of the removed pods, since whenScaled is Delete`;
  return [
    { type: 'data-loss', field: 'spec.replicas', message, hint: `Back the data up, or set ${RETENTION} to Retain.` },
  ];
}

/** Operators differ in whether a resource's claims outlive it, and the output does not say. */
function operatorLoss(object: KubeObject): string | undefined {
  return isCustom(object) && asksForVolume(object.spec)
    ? 'its operator may delete the volumes that it asks for'
    : undefined;
}

/** The usual spellings: a claim template, or a `storage` map with a size. */
function asksForVolume(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(asksForVolume);
  if (!isMap(value)) return false;
  // A pod's ephemeral volumes go with each pod anyway.
  return Object.entries(value).some(([key, child]) => {
    if (key === 'ephemeral' || !child) return false;
    if (/^volumeClaimTemplates?$/.test(key)) return Object.keys(child).length > 0;
    return (/^(?:storage|volume|persistence)$/.test(key) && hasSize(child)) || asksForVolume(child);
  });
}

function hasSize(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(value).some(([key, child]) => (/^(?:size|storage)$/.test(key) ? !!child : hasSize(child)));
}

function deletesClaims(object: KubeObject, when: string): boolean {
  if (object.kind !== 'StatefulSet' || valueAt(object, ['spec', RETENTION, when]) !== 'Delete') return false;
  return mapsAt(object, ['spec', 'volumeClaimTemplates']).length > 0;
}
