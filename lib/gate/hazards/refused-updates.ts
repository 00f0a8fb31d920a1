import { formatPath, isMap, valueAt } from '../../core/data';
import type { KubeObject } from '../../kubernetes/objects';
import { podOf } from '../../kubernetes/pod-template';
import { mapAt, mapsAt, specOf } from './difference';
import type { Hazard } from './index';

// Valid objects that conflict with defaults that the server filled in earlier. An apply removes only fields that it set.

function refused(field: string, message: string, hint: string): Hazard[] {
  return [{ type: 'refused-update', field, message, hint }];
}

export function toRecreate(before: KubeObject, after: KubeObject): Hazard[] {
  if (valueAt(after, ['spec', 'strategy', 'type']) !== 'Recreate') return [];
  const { type } = mapAt(before, ['spec', 'strategy']);
  if (type === 'Recreate' || setsRollingUpdate(before, 'strategy')) return [];
  return refused(
    'spec.strategy',
    'the server refuses Recreate beside the rollingUpdate settings that it filled in',
    'First sync a change that sets rollingUpdate, with maxSurge and maxUnavailable at 25%. Then switch.',
  );
}

export function toOnDelete(before: KubeObject, after: KubeObject): Hazard[] {
  if (valueAt(after, ['spec', 'updateStrategy', 'type']) !== 'OnDelete') return [];
  // The server fills in rollingUpdate only along with the type.
  if (valueAt(before, ['spec', 'updateStrategy', 'type']) || setsRollingUpdate(before, 'updateStrategy')) return [];
  return refused(
    'spec.updateStrategy',
    'the server refuses OnDelete beside the rollingUpdate settings that it filled in',
    'First sync a change that sets rollingUpdate, with partition 0. Then switch.',
  );
}

function setsRollingUpdate(object: KubeObject, strategy: string): boolean {
  return isMap(valueAt(object, ['spec', strategy, 'rollingUpdate']));
}

export function filledVolumes(before: KubeObject, after: KubeObject): Hazard[] {
  const pod = podOf(after);
  if (pod?.spec.volumes === undefined) return [];
  const path = [...pod.path, 'volumes'];
  const bare = mapsAt(before, path).filter((volume) => Object.keys(volume).length === 1);
  return mapsAt(after, path).flatMap((volume, index) =>
    Object.keys(volume).length > 1 && !volume.emptyDir && bare.some(({ name }) => name === volume.name)
      ? refused(
          formatPath([...path, index]),
          'the volume had no source, and the server refuses one beside the emptyDir that it filled in',
          'Give the volume a new name.',
        )
      : [],
  );
}

export function exposedHeadless(before: KubeObject, after: KubeObject): Hazard[] {
  const { type, clusterIP } = specOf(after);
  if (specOf(before).clusterIP !== 'None' || clusterIP || (type !== 'NodePort' && type !== 'LoadBalancer')) return [];
  return refused(
    'spec.type',
    `the server keeps the Service headless, and refuses a headless ${type}`,
    'Add a second Service of that type, or delete this one just before the sync.',
  );
}

export function emptyParameters(_before: KubeObject, { parameters }: KubeObject): Hazard[] {
  if (!isMap(parameters) || Object.keys(parameters).length > 0) return [];
  return refused('parameters', 'the server stores no empty map, so it takes this one for a change', 'Leave it out.');
}

export function storedVersion(before: KubeObject, after: KubeObject): Hazard[] {
  const stored = mapsAt(before, ['spec', 'versions']).find(({ storage }) => storage === true)?.name;
  if (stored === undefined || mapsAt(after, ['spec', 'versions']).some(({ name }) => name === stored)) return [];
  return refused(
    'spec.versions',
    `the server refuses to drop ${stored}, the version that it has stored objects in`,
    'Keep it with storage: false, migrate the objects, and take it out of status.storedVersions. Then drop it.',
  );
}
