import { isDeepStrictEqual } from 'node:util';
import { type DataMap, type FieldPath, formatPath, isMap, valueAt } from '../../core/data';
import { groupKindOf, type KubeObject } from '../../kubernetes/objects';
import { parseQuantity } from '../../kubernetes/quantity';
import { indexOf } from './cluster-index';
import { differenceAt, mapAt, mapsAt, specOf } from './difference';
import type { Hazard, HazardContext } from './index';

/** The dotted paths of the fields that this update must leave alone. */
type ImmutableFields =
  readonly string[] | ((before: KubeObject, after: KubeObject, cluster: HazardContext) => string[]);

const STORAGE = ['spec', 'resources', 'requests', 'storage'];
const SELECTOR = ['spec.selector'];
const VOLUME_SETTINGS =
  'accessModes capacity claimRef mountOptions nodeAffinity persistentVolumeReclaimPolicy storageClassName volumeAttributesClassName';
const IMMUTABLE = new Map<string, ImmutableFields>([
  ['Deployment.apps', SELECTOR],
  ['DaemonSet.apps', SELECTOR],
  ['ReplicaSet.apps', SELECTOR],
  ['StatefulSet.apps', statefulSetFields],
  ['Job.batch', jobFields],
  ['Pod', (before, after) => specFieldsBut(before, after, 'activeDeadlineSeconds schedulingGates tolerations')],
  ['PersistentVolumeClaim', claimFields],
  ['PersistentVolume', (a, b) => [...specFieldsBut(a, b, VOLUME_SETTINGS), ...onceSet(a, 'nodeAffinity')]],
  ['Secret', ['type']],
  ['Service', serviceFields],
  ['ResourceQuota', (a, b) => (scopesOf(a) === scopesOf(b) ? [] : ['spec.scopes'])],
  ['RoleBinding.rbac.authorization.k8s.io', ['roleRef']],
  ['ClusterRoleBinding.rbac.authorization.k8s.io', ['roleRef']],
  ['StorageClass.storage.k8s.io', ['provisioner', 'parameters', 'reclaimPolicy', 'volumeBindingMode']],
  ['VolumeAttributesClass.storage.k8s.io', ['driverName', 'parameters']],
  ['CSIDriver.storage.k8s.io', ['spec.attachRequired', 'spec.volumeLifecycleModes']],
  ['PriorityClass.scheduling.k8s.io', ['value', 'preemptionPolicy']],
  ['IngressClass.networking.k8s.io', ['spec.controller']],
  ['RuntimeClass.node.k8s.io', ['handler']],
  ['EndpointSlice.discovery.k8s.io', ['addressType']],
  ['CustomResourceDefinition.apiextensions.k8s.io', ['spec.scope', 'spec.names.kind']],
]);

const HINTS: Readonly<Record<string, string>> = {
  CustomResourceDefinition: 'Keep the old value. Deleting the CRD to make it again deletes all of its objects.',
  Job: 'Give the Job a new name, so that it runs as a new one.',
  PersistentVolumeClaim: 'Keep the old value, or add a claim with a new name and copy the data to it.',
  StatefulSet: 'Keep the old value, or delete the StatefulSet with --cascade=orphan just before the sync.',
};

/** The hazard for a field that cannot change. It quotes no value, since the object may be a Secret. */
function immutable({ kind }: KubeObject, path: FieldPath, message?: string): Hazard {
  return {
    type: 'immutable-field',
    field: formatPath(path),
    message: message ?? 'the server refuses a change to this field',
    hint: HINTS[kind] ?? 'Keep the old value, give the object a new name, or delete it just before the sync.',
  };
}

/** Changes to fields that are fixed once an object exists. */
export function immutableFields(before: KubeObject, after: KubeObject, cluster: HazardContext): Hazard[] {
  const kind = groupKindOf(after);
  const fields = IMMUTABLE.get(kind) ?? [];
  const updated = kind === 'Pod' ? withOldImages(before, after) : after;
  return (typeof fields === 'function' ? fields(before, after, cluster) : fields).flatMap((field) => {
    const path = field.split('.');
    if (differenceAt(before, updated, path) === undefined) return [];
    return [immutable(after, path)];
  });
}

function statefulSetFields(_before: KubeObject, _after: KubeObject, { kubernetesVersion }: HazardContext): string[] {
  const fields = ['spec.selector', 'spec.serviceName', 'spec.podManagementPolicy', 'spec.volumeClaimTemplates'];
  const minor = Number(kubernetesVersion?.split('.')[1]);
  return minor < 33 ? [...fields, 'spec.revisionHistoryLimit'] : fields;
}

function jobFields(before: KubeObject, after: KubeObject): string[] {
  const [was, is] = [specOf(before), specOf(after)];
  const fields = [
    'backoffLimitPerIndex',
    'completionMode',
    'managedBy',
    'podFailurePolicy',
    'selector',
    'successPolicy',
  ];
  const isElastic = is.completionMode === 'Indexed' && is.completions === is.parallelism;
  // The server sets completions to 1 when parallelism is absent too, and what it has filled in stays.
  const stored = was.completions ?? (was.parallelism === undefined ? 1 : undefined);
  const kept = was.completions === undefined ? stored : undefined;
  const next =
    is.completions ?? kept ?? (was.parallelism !== undefined && is.parallelism === undefined ? 1 : undefined);
  if (!isElastic && stored !== next) fields.push(was.completions === is.completions ? 'parallelism' : 'completions');
  if (was.suspend === true) {
    // Where the pods of a Job that has not started will run can still change.
    const pod = ['spec', 'template', 'spec'];
    const keys = keysBut(mapAt(before, pod), mapAt(after, pod), 'affinity nodeSelector schedulingGates tolerations');
    fields.push(...[...keys, 'affinity.podAffinity', 'affinity.podAntiAffinity'].map((key) => `template.spec.${key}`));
  } else {
    fields.push('template');
  }
  return fields.map((field) => `spec.${field}`);
}

function claimFields(before: KubeObject, after: KubeObject): string[] {
  // The cluster fills in an absent class and volume, and the new text may only state those.
  const fields = specFieldsBut(before, after, 'resources storageClassName volumeAttributesClassName volumeName');
  return [...fields, 'spec.resources.limits', ...onceSet(before, 'storageClassName'), ...onceSet(before, 'volumeName')];
}

function serviceFields(before: KubeObject, after: KubeObject): string[] {
  const [was, is] = [specOf(before), specOf(after)];
  if (was.type !== 'LoadBalancer' || is.type !== 'LoadBalancer') return [];
  const hasCheckPorts = was.healthCheckNodePort && is.healthCheckNodePort;
  return hasCheckPorts ? ['spec.loadBalancerClass', 'spec.healthCheckNodePort'] : ['spec.loadBalancerClass'];
}

function withOldImages(before: KubeObject, after: KubeObject): KubeObject {
  const spec = { ...specOf(after) };
  for (const list of ['containers', 'initContainers']) {
    spec[list] = mapsAt(after, ['spec', list]).map((container, index) => ({
      ...container,
      image: valueAt(before, ['spec', list, index, 'image']),
    }));
  }
  return { ...after, spec };
}

function onceSet(before: KubeObject, key: string): string[] {
  const value = specOf(before)[key];
  return isMap(value) || (typeof value === 'string' && (value !== '' || key === 'storageClassName'))
    ? [`spec.${key}`]
    : [];
}

function specFieldsBut(before: KubeObject, after: KubeObject, mutable: string): string[] {
  return keysBut(specOf(before), specOf(after), mutable).map((key) => `spec.${key}`);
}

function keysBut(a: DataMap, b: DataMap, mutable: string): string[] {
  const others = mutable.split(' ');
  return Object.keys({ ...a, ...b }).filter((key) => !others.includes(key));
}

function scopesOf(quota: KubeObject): string {
  return [specOf(quota).scopes ?? []].flat().sort().join();
}

// The rules below are for fields that the server lets change in some ways only.

/** A ConfigMap's or Secret's entries, with `stringData` encoded and merged as the server does it. */
export function entriesOf(object: KubeObject): DataMap {
  const encoded = Object.entries(mapAt(object, ['stringData'])).map(([key, text]) => [
    key,
    Buffer.from(String(text)).toString('base64'),
  ]);
  return { ...mapAt(object, ['data']), ...mapAt(object, ['binaryData']), ...Object.fromEntries(encoded) };
}

export function immutableData(before: KubeObject, after: KubeObject): Hazard[] {
  if (before.immutable !== true) return [];
  if (after.immutable !== true) return [immutable(after, ['immutable'], 'the server refuses to make it mutable again')];
  if (isDeepStrictEqual(entriesOf(before), entriesOf(after))) return [];
  return [immutable(after, ['data'], 'it is marked immutable, so its data cannot change')];
}

export function claimSize(before: KubeObject, after: KubeObject, cluster: HazardContext): Hazard[] {
  const growth = Number(parseQuantity(valueAt(after, STORAGE))) - Number(parseQuantity(valueAt(before, STORAGE)));
  if (growth < 0) return [immutable(after, STORAGE, 'the server refuses to shrink a claim')];
  if (!(growth > 0)) return [];
  const name = specOf(after).storageClassName;
  const storageClass = indexOf(cluster).find('StorageClass.storage.k8s.io', undefined, name);
  if (name !== '' && (storageClass === undefined || storageClass.allowVolumeExpansion === true)) return [];
  return [immutable(after, STORAGE, 'the server refuses to grow a claim unless its class has allowVolumeExpansion')];
}

export function serviceAddress(before: KubeObject, after: KubeObject): Hazard[] {
  if (specOf(before).type === 'ExternalName' || specOf(after).type === 'ExternalName') return [];
  const [was, is] = [before, after].map((it) => specOf(it).clusterIP || valueAt(it, ['spec', 'clusterIPs', 0]));
  const path = ['spec', 'clusterIP'];
  if (was !== is && (was === 'None' || is === 'None')) {
    const message = is
      ? 'the server refuses to change whether a Service is headless'
      : 'the Service stays headless: the server keeps "None"';
    // With a type that needs an address, that is a refused update.
    return is || (specOf(after).type ?? 'ClusterIP') === 'ClusterIP' ? [immutable(after, path, message)] : [];
  }
  if (was && is && was !== is) return [immutable(after, path)];
  const [from, to] = [before, after].map((it) => valueAt(it, ['spec', 'ipFamilies', 0]));
  const isBare = is === 'None' && specOf(after).selector === undefined;
  return from && to && from !== to && !isBare ? [immutable(after, ['spec', 'ipFamilies'])] : [];
}

export function podLimits(before: KubeObject, after: KubeObject): Hazard[] {
  const [was, is] = [before, after].map((it) => Number(specOf(it).activeDeadlineSeconds ?? Number.POSITIVE_INFINITY));
  const refusedIf = (isRefused: boolean, key: string, change: string): Hazard[] =>
    isRefused ? [immutable(after, ['spec', key], `the server refuses to ${change}`)] : [];
  return [
    ...refusedIf(Number(is) > Number(was), 'activeDeadlineSeconds', "extend a Pod's deadline"),
    ...refusedIf(!includesAll(after, before, 'tolerations'), 'tolerations', "change or remove a Pod's toleration"),
    ...refusedIf(!includesAll(before, after, 'schedulingGates'), 'schedulingGates', 'add a gate to a Pod'),
  ];
}

function includesAll(whole: KubeObject, part: KubeObject, list: string): boolean {
  const [all = [], some = []] = [whole, part].map((pod) =>
    mapsAt(pod, ['spec', list]).map(({ name, key, operator, value, effect }) =>
      [name, key, operator, value, effect].join(),
    ),
  );
  return some.every((item) => all.includes(item));
}
