import { type DataMap, formatPath, valueAt } from '../../core/data';
import { listSome } from '../../core/text';
import { groupKindOf, type KubeObject, objectName } from '../../kubernetes/objects';
import { podOf } from '../../kubernetes/pod-template';
import { indexOf, needsOf, selectorOf } from './cluster-index';
import { differenceAt, isCustom, mapAt, mapsAt, specOf } from './difference';
import { entriesOf } from './immutable-fields';
import type { Hazard, HazardContext } from './index';

const TEMPLATE = ['spec', 'template'];
const POD = [...TEMPLATE, 'spec'];
const SCALED = new Set(['Deployment.apps', 'StatefulSet.apps', 'ReplicaSet.apps', 'ReplicationController']);
const SERVING = new Set([...SCALED, 'DaemonSet.apps', 'Service']);
const NEEDED = new Set(['ConfigMap', 'Secret', 'ServiceAccount', 'PersistentVolumeClaim', 'Service']);
const PORTS = ['spec', 'ports'];
const MATCH_LABELS = "Keep the Service's selector and the pods' labels in step.";
const MATCH_PORTS = "Keep the Service's targetPort and the container's port in step.";
const MOVE_CLIENTS = 'Add the new entry point beside the old one, move the clients, then remove the old one.';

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
    hazards.push(interruption('spec.strategy', message, 'Sync at a quiet time, or use RollingUpdate.'));
  }
  return hazards;
}

/** What stops working when an object is deleted. An instance that goes as a whole counts towards the limits instead. */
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
    return [interruption(undefined, `it is replaced by ${objectName(successor)}, so ${effect}`, hint)];
  }
  if (kind === 'Service' && specOf(object).type === 'LoadBalancer') {
    return [
      interruption(undefined, 'the load balancer is deleted, and its address is released', 'Move its clients first.'),
    ];
  }
  return servicesLeftWithoutPods(object, undefined, cluster);
}

/** Whether deleting the object can stop something, even if it is made again at once. */
export function isRunning(object: KubeObject): boolean {
  return SERVING.has(groupKindOf(object)) || isCustom(object);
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
  return isAlike && (added?.has(candidate) ?? true);
}

function lostReplicas(before: KubeObject, after: KubeObject): Hazard[] {
  const [was, is] = [specOf(before).replicas, specOf(after).replicas ?? undefined];
  if (is === 0 && was !== 0) {
    return [
      interruption(
        'spec.replicas',
        'it is scaled to zero, so all of its pods stop',
        'Check that nothing depends on it.',
      ),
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

function outage(field: string | undefined, message: string, hint: string): Hazard {
  return { type: 'outage', ...(field !== undefined && { field }), message, hint };
}

function interruption(field: string | undefined, message: string, hint: string): Hazard {
  return { ...outage(field, message, hint), mayBeMeant: true };
}

/** Changes to a Service that cut its clients off. */
function serviceOutages(before: KubeObject, after: KubeObject, cluster: HazardContext): Hazard[] {
  if (differenceAt(before, after, ['spec']) === undefined) return [];
  return [
    ...lostPods(before, after, cluster),
    ...lostIngresses(before, after, cluster),
    ...lostExternalAccess(before, after),
  ];
}

/** Changes to a workload's pods, or its removal, that leave a Service with nothing behind it. */
function servicesLeftWithoutPods(before: KubeObject, after: KubeObject | undefined, cluster: HazardContext): Hazard[] {
  const pod = podOf(before)?.path;
  if (pod === undefined) return [];
  const labels = [...pod.slice(0, -1), 'metadata', 'labels'];
  if (after && !differenceAt(before, after, labels) && portsOf(before).join() === portsOf(after).join()) return [];
  const index = indexOf(cluster);
  return index.servicesOf(before).flatMap((service) => {
    const workloads = index.workloadsOf(service);
    if (workloads.length === 0) {
      const message = `${objectName(service)} stays, and selects no pods any more`;
      return [outage(after && formatPath(labels), message, MATCH_LABELS)];
    }
    return mapsAt(service, PORTS)
      .map(targetOf)
      .filter((target) => portsOf(before).includes(target) && isUnserved(target, workloads))
      .map((target) => {
        const message = `${objectName(service)} sends to port ${target}, which its pods no longer have`;
        return outage(after && formatPath([...pod, 'containers']), message, MATCH_PORTS);
      });
  });
}

function lostPods(before: KubeObject, after: KubeObject, cluster: HazardContext): Hazard[] {
  const index = indexOf(cluster);
  const workloads = index.workloadsOf(after);
  if (workloads.length === 0) {
    if (specOf(after).type === 'ExternalName' || !differenceAt(before, after, ['spec', 'selector'])) return [];
    // Pods that an operator makes are not in the output, so a selector that never matched any proves nothing.
    const isSelecting = Object.keys(selectorOf(after)).length > 0;
    const hadPods = index.workloadsOf(before).length > 0 || (isSelecting && index.siblingsOf(after).some(podOf));
    return hadPods ? [outage('spec.selector', 'the new selector matches no pods', MATCH_LABELS)] : [];
  }
  const isRepointed = differenceAt(before, after, ['spec', 'selector']) !== undefined;
  const oldTargets = mapsAt(before, PORTS).map(targetOf);
  return mapsAt(after, PORTS).flatMap((port, at) => {
    const target = targetOf(port);
    const isNewPort =
      oldTargets.length < mapsAt(after, PORTS).length && !mapsAt(before, PORTS).some((it) => it.port === port.port);
    if (isNewPort || (oldTargets.includes(target) && !isRepointed) || !isUnserved(target, workloads)) return [];
    return [outage(`spec.ports[${at}].targetPort`, `its pods have no port ${target}`, MATCH_PORTS)];
  });
}

function lostIngresses(before: KubeObject, after: KubeObject, cluster: HazardContext): Hazard[] {
  const [was = [], is = []] = [before, after].map((it) => mapsAt(it, PORTS).flatMap(({ name, port }) => [name, port]));
  const lost = was.filter((port) => port !== undefined && !is.includes(port));
  if (lost.length === 0 || specOf(after).type === 'ExternalName') return [];
  return indexOf(cluster)
    .usersOf(after)
    .flatMap((ingress) => {
      const need = needsOf(ingress).find(({ name, part }) => name === after.metadata.name && lost.includes(part));
      const message = `${objectName(ingress)} still sends to port ${need?.part}, which is removed`;
      return need ? [outage('spec.ports', message, `Keep the port, or change the ${ingress.kind} too.`)] : [];
    });
}

function lostExternalAccess(before: KubeObject, after: KubeObject): Hazard[] {
  const [was, is] = [specOf(before).type, specOf(after).type];
  if (was === 'LoadBalancer' && is !== was) {
    return [interruption('spec.type', 'the load balancer is deleted, and its address is released', MOVE_CLIENTS)];
  }
  if (was !== 'NodePort' && was !== 'LoadBalancer') return [];
  if (is !== 'NodePort' && is !== 'LoadBalancer')
    return [interruption('spec.type', 'its node ports close', MOVE_CLIENTS)];
  const ports = mapsAt(after, PORTS);
  return mapsAt(before, PORTS).flatMap(({ name, nodePort }) => {
    // A port that names no node port keeps the one it had under that name.
    const isKept = ports.some((port) => port.nodePort === nodePort || (!port.nodePort && port.name === name));
    return nodePort && !isKept ? [interruption('spec.ports', `node port ${nodePort} closes`, MOVE_CLIENTS)] : [];
  });
}

function targetOf({ port, targetPort }: DataMap): unknown {
  return targetPort || port;
}

/** The numbers and names of the ports that a workload's containers declare. */
function portsOf(workload: KubeObject): unknown[] {
  const pod = podOf(workload)?.spec;
  return [...mapsAt(pod, ['containers']), ...mapsAt(pod, ['initContainers'])]
    .flatMap((container) => mapsAt(container, ['ports']))
    .flatMap(({ containerPort, name }) => [containerPort, name]);
}

/** A container can listen on a number that it does not declare, so pods that declare none are trusted. */
function isUnserved(target: unknown, workloads: readonly KubeObject[]): boolean {
  return workloads
    .map(portsOf)
    .every((ports) => !ports.includes(target) && (ports.length > 0 || typeof target === 'string'));
}
