import { valueAt } from '../../core/data';
import { groupKindOf, type KubeObject } from '../../kubernetes/objects';
import { differenceAt, mapAt, mapsAt, specOf } from './difference';

const TEMPLATE = ['spec', 'template'];
const POD = [...TEMPLATE, 'spec'];

/** Whether applying the change replaces running pods. Jobs, CronJobs and ReplicaSets leave theirs alone. */
export function restartsPods(before: KubeObject | undefined, after: KubeObject | undefined): boolean {
  if (before === undefined || after === undefined) return false;
  const kind = groupKindOf(after);
  if (kind === 'Pod') return imagesOf(before) !== imagesOf(after);
  if (kind !== 'Deployment.apps' && kind !== 'StatefulSet.apps' && kind !== 'DaemonSet.apps') return false;
  return rollsOut(before, after) && differenceAt(before, withKeptAccount(before, after), TEMPLATE) !== undefined;
}

/** The account that pods go on using although the field is dropped: the server has copied it to `serviceAccount`. */
export function keptAccount(before: KubeObject, after: KubeObject): string | undefined {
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
