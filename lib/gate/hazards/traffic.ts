import { type DataMap, formatPath } from '../../core/data';
import { type KubeObject, objectName } from '../../kubernetes/objects';
import { podOf } from '../../kubernetes/pod-template';
import { indexOf, needsOf, selectorOf } from './cluster-index';
import { differenceAt, mapsAt, specOf } from './difference';
import type { Hazard, HazardContext } from './index';

const PORTS = ['spec', 'ports'];
const MATCH_LABELS = "Keep the Service's selector and the pods' labels in step.";
const MATCH_PORTS = "Keep the Service's targetPort and the container's port in step.";
const MOVE_CLIENTS = 'Add the new entry point beside the old one, move the clients, then remove the old one.';

export function outage(field: string | undefined, message: string, hint: string): Hazard {
  return { type: 'outage', ...(field !== undefined && { field }), message, hint };
}

/** Changes to a Service that cut its clients off. */
export function serviceOutages(before: KubeObject, after: KubeObject, cluster: HazardContext): Hazard[] {
  if (differenceAt(before, after, ['spec']) === undefined) return [];
  return [
    ...lostPods(before, after, cluster),
    ...lostIngresses(before, after, cluster),
    ...lostExternalAccess(before, after),
  ];
}

/** Changes to a workload's pods, or its removal, that leave a Service with nothing behind it. */
export function servicesLeftWithoutPods(
  before: KubeObject,
  after: KubeObject | undefined,
  cluster: HazardContext,
): Hazard[] {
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
      return need ? [outage('spec.ports', message, 'Keep the port, or change the Ingress too.')] : [];
    });
}

function lostExternalAccess(before: KubeObject, after: KubeObject): Hazard[] {
  const [was, is] = [specOf(before).type, specOf(after).type];
  if (was === 'LoadBalancer' && is !== was) {
    return [outage('spec.type', 'the load balancer is deleted, and its address is released', MOVE_CLIENTS)];
  }
  if (was !== 'NodePort' && was !== 'LoadBalancer') return [];
  if (is !== 'NodePort' && is !== 'LoadBalancer') return [outage('spec.type', 'its node ports close', MOVE_CLIENTS)];
  const ports = mapsAt(after, PORTS);
  return mapsAt(before, PORTS).flatMap(({ name, nodePort }) => {
    // A port that names no node port keeps the one it had under that name.
    const isKept = ports.some((port) => port.nodePort === nodePort || (!port.nodePort && port.name === name));
    return nodePort && !isKept ? [outage('spec.ports', `node port ${nodePort} closes`, MOVE_CLIENTS)] : [];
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
