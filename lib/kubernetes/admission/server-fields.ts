import type { PodSpec, ServiceSpec } from 'kubernetes-types/core/v1';
import { type DataMap, isMap } from '../../core/data';
import { CannotRun } from '../cel';
import { groupKindOf, type KubeObject } from '../objects';

const METADATA = unknown('uid', 'creationTimestamp', 'generation', 'managedFields', 'resourceVersion');
const STATUS = unknown('status');
const ADDRESSES = unknown('clusterIP', 'clusterIPs', 'ipFamilies');
const NODE_PORT = unknown('nodePort');
const STORAGE_CLASS = unknown('storageClassName');
const INGRESS_CLASS = unknown('ingressClassName');
const SELECTOR = unknown('selector');
const PRIORITY = unknown('priority', 'preemptionPolicy');

/** By `Kind.group`: the spec with what the server allocates, or takes from the cluster's default classes. */
const SPECS: Readonly<Record<string, (spec: DataMap) => object>> = {
  'Ingress.networking.k8s.io': (spec) => ({ ...INGRESS_CLASS, ...spec }),
  'Job.batch': (spec) => ({ ...SELECTOR, ...spec }),
  PersistentVolumeClaim: (spec) => ({ ...STORAGE_CLASS, ...spec }),
  Pod: (spec) => ((spec as Partial<PodSpec>).priorityClassName ? { ...spec, ...PRIORITY } : spec),
  Service(spec) {
    const { type, ports, allocateLoadBalancerNodePorts } = spec as ServiceSpec;
    if (type === 'ExternalName') return spec;
    const isOpen = type === 'NodePort' || allocateLoadBalancerNodePorts;
    return { ...ADDRESSES, ...spec, ...(isOpen && { ports: ports?.map((port) => ({ ...NODE_PORT, ...port })) }) };
  },
};

/** Marks the fields that the server fills in before a policy runs. To take them as absent would refuse good objects. */
export function withServerFields(object: KubeObject): object {
  const { metadata, spec } = object;
  const filled = isMap(spec) ? SPECS[groupKindOf(object)]?.(spec) : undefined;
  return { ...STATUS, ...object, metadata: { ...METADATA, ...metadata }, spec: filled ?? spec };
}

function unknown(...names: string[]): Record<string, CannotRun> {
  return Object.fromEntries(names.map((name) => [name, new CannotRun(`it reads ${name}, which the server fills in`)]));
}
