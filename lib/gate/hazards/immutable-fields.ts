import { type DataMap, type FieldPath, formatPath, isMap, valueAt } from '../../core/data';
import { groupKindOf, type KubeObject } from '../../kubernetes/objects';
import { differenceAt, mapAt, mapsAt, specOf } from './difference';
import type { Finding, HazardContext } from './model';

/** The dotted paths of the fields that this update must leave alone. */
type Frozen = readonly string[] | ((before: KubeObject, after: KubeObject, cluster: HazardContext) => string[]);

const SELECTOR = ['spec.selector'];
const VOLUME_SETTINGS =
  'accessModes capacity claimRef mountOptions nodeAffinity persistentVolumeReclaimPolicy storageClassName volumeAttributesClassName';
const FROZEN = new Map<string, Frozen>([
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

/** The finding for a field that cannot change. It quotes no value, since the object may be a Secret. */
export function immutable({ kind }: KubeObject, path: FieldPath, message?: string): Finding {
  return {
    type: 'immutable-field',
    field: formatPath(path),
    message: message ?? 'the server refuses a change to this field',
    hint: HINTS[kind] ?? 'Keep the old value, give the object a new name, or delete it just before the sync.',
  };
}

/** Changes to fields that are fixed once an object exists. */
export function immutableFields(before: KubeObject, after: KubeObject, cluster: HazardContext): Finding[] {
  const kind = groupKindOf(after);
  const frozen = FROZEN.get(kind) ?? [];
  const updated = kind === 'Pod' ? withOldImages(before, after) : after;
  return (typeof frozen === 'function' ? frozen(before, after, cluster) : frozen).flatMap((field) => {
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
  // The cluster fills in an absent class and volume, and the new text may just spell those out.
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
