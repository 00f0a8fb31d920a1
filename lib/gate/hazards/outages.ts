import { valueAt } from '../../core/data';
import { listSome } from '../../core/text';
import { groupKindOf, type KubeObject, objectName } from '../../kubernetes/objects';
import { indexOf, needsOf } from './cluster-index';
import { differenceAt, mapAt, mapsAt, specOf } from './difference';
import { entriesOf } from './immutable-fields';
import type { Hazard, HazardContext } from './index';
import { outage, serviceOutages, servicesLeftWithoutPods } from './traffic';

const TEMPLATE = ['spec', 'template'];
const POD = [...TEMPLATE, 'spec'];
const SCALED = new Set(['Deployment.apps', 'StatefulSet.apps', 'ReplicaSet.apps', 'ReplicationController']);
const SERVING = new Set([...SCALED, 'DaemonSet.apps', 'Service']);
const NEEDED = new Set(['ConfigMap', 'Secret', 'ServiceAccount', 'PersistentVolumeClaim', 'Service']);

/** Updates that the server accepts, and that take something down. */
export function outagesOnUpdate(before: KubeObject, after: KubeObject, cluster: HazardContext): Hazard[] {
  const kind = groupKindOf(after);
  if (kind === 'Service') return serviceOutages(before, after, cluster);
  if (kind === 'ConfigMap' || kind === 'Secret') return lostKeys(before, after, cluster);
  const hazards = servicesLeftWithoutPods(before, after, cluster);
  if (SERVING.has(kind)) hazards.push(...lostAccount(before, after, cluster));
  if (SCALED.has(kind)) hazards.push(...lostReplicas(before, after));
  if (valueAt(after, ['spec', 'strategy', 'type']) === 'Recreate' && restartsPods(before, after)) {
    const message = 'with Recreate, every pod stops before a new one starts';
    hazards.push(outage('spec.strategy', message, 'Sync at a quiet time, or use RollingUpdate.'));
  }
  return hazards;
}

/** What stops working when an object is deleted. An instance that goes as a whole is the deletion guard's concern. */
export function outagesOnRemoval(object: KubeObject, cluster: HazardContext): Hazard[] {
  const kind = groupKindOf(object);
  const index = indexOf(cluster);
  const users = NEEDED.has(kind) ? index.usersOf(object) : [];
  if (users.length > 0)
    return [outage(undefined, `it is deleted, but ${stillUsedBy(users)}`, 'Keep it until nothing uses it.')];

  const successor = SERVING.has(kind) && index.siblingsOf(object).find((it) => isSuccessor(it, object, cluster));
  if (successor) {
    const effect =
      kind === 'Service' ? 'its DNS name and address go at once' : 'its pods stop before the new ones are ready';
    const hint = 'Keep the old name, or add the new object in one sync and remove the old one in the next.';
    return [outage(undefined, `it is replaced by ${objectName(successor)}, so ${effect}`, hint)];
  }
  if (kind === 'Service' && specOf(object).type === 'LoadBalancer') {
    return [outage(undefined, 'the load balancer is deleted, and its address is released', 'Move its clients first.')];
  }
  return servicesLeftWithoutPods(object, undefined, cluster);
}

/** A dropped `serviceAccountName` whose account is not in the output any more. */
function lostAccount(before: KubeObject, after: KubeObject, cluster: HazardContext): Hazard[] {
  const name = keptAccount(before, after);
  if (name === undefined || name === 'default') return [];
  if (indexOf(cluster).find('ServiceAccount', after.metadata.namespace, name)) return [];
  const message = `the server keeps the ServiceAccount ${name} on the pods, and none can start once that is deleted`;
  return [outage('spec.template.spec.serviceAccountName', message, 'Set serviceAccountName to "default".')];
}

function isSuccessor(candidate: KubeObject, removed: KubeObject, { added }: HazardContext): boolean {
  const isAlike =
    SERVING.has(groupKindOf(candidate)) && (candidate.kind === 'Service') === (removed.kind === 'Service');
  return isAlike && (added?.includes(candidate) ?? true);
}

function lostReplicas(before: KubeObject, after: KubeObject): Hazard[] {
  const [was, is] = [specOf(before).replicas, specOf(after).replicas ?? undefined];
  if (is === 0 && was !== 0) {
    return [
      outage('spec.replicas', 'it is scaled to zero, so all of its pods stop', 'Check that nothing depends on it.'),
    ];
  }
  if (is !== undefined || !(Number(was) > 1)) return [];
  const message = 'without replicas the server drops to 1 pod, until an autoscaler scales it up again';
  const hint =
    'Before the sync, apply the object\'s name and replicas alone with "kubectl apply --server-side --field-manager=handover".';
  return [outage('spec.replicas', message, hint)];
}

function lostKeys(before: KubeObject, after: KubeObject, cluster: HazardContext): Hazard[] {
  const kept = entriesOf(after);
  const lost: unknown[] = Object.keys(entriesOf(before)).filter((key) => !Object.hasOwn(kept, key));
  if (lost.length === 0) return [];
  const needsLostKey = (user: KubeObject): boolean =>
    needsOf(user).some(
      ({ kind, name, part }) => kind === after.kind && name === after.metadata.name && lost.includes(part),
    );
  const users = indexOf(cluster).usersOf(after).filter(needsLostKey);
  if (users.length === 0) return [];
  return [outage('data', `a key is removed, but ${stillUsedBy(users)}`, 'Keep the key until nothing uses it.')];
}

function stillUsedBy(users: readonly KubeObject[]): string {
  return `${listSome(users.map(objectName), 3)} still ${users.length === 1 ? 'needs' : 'need'} it`;
}

/** Whether applying the change replaces running pods. Jobs, CronJobs and ReplicaSets leave theirs alone. */
export function restartsPods(before: KubeObject | undefined, after: KubeObject | undefined): boolean {
  if (before === undefined || after === undefined) return false;
  const kind = groupKindOf(after);
  if (kind === 'Pod') return imagesOf(before) !== imagesOf(after);
  if (kind !== 'Deployment.apps' && kind !== 'StatefulSet.apps' && kind !== 'DaemonSet.apps') return false;
  return rollsOut(before, after) && differenceAt(before, withKeptAccount(before, after), TEMPLATE) !== undefined;
}

/** The account that pods go on using although the field is dropped: the server has copied it to `serviceAccount`. */
function keptAccount(before: KubeObject, after: KubeObject): string | undefined {
  const [was, is] = [mapAt(before, POD), mapAt(after, POD)];
  if (is.serviceAccountName || is.serviceAccount || was.serviceAccount) return undefined;
  return typeof was.serviceAccountName === 'string' ? was.serviceAccountName || undefined : undefined;
}

function withKeptAccount(before: KubeObject, after: KubeObject): KubeObject {
  const serviceAccountName = keptAccount(before, after);
  if (serviceAccountName === undefined) return after;
  const template = { ...mapAt(after, TEMPLATE), spec: { ...mapAt(after, POD), serviceAccountName } };
  return { ...after, spec: { template } };
}

function rollsOut(before: KubeObject, after: KubeObject): boolean {
  const { paused, replicas, updateStrategy } = specOf(after);
  if (paused === true || replicas === 0 || specOf(before).replicas === 0) return false;
  const partition = valueAt(updateStrategy, ['rollingUpdate', 'partition']);
  if (typeof partition === 'number' && typeof replicas === 'number' && partition >= replicas) return false;
  return valueAt(updateStrategy, ['type']) !== 'OnDelete';
}

function imagesOf(pod: KubeObject): string {
  return mapsAt(pod, ['spec', 'containers'])
    .map(({ image }) => image)
    .join(' ');
}
