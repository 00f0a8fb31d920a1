import { type DataMap, isMap, setOwn, valueAt } from '../../core/data';
import type { KubeObject } from '../objects';
import { formatNanos, toNanos } from '../quantity';
import type { ClusterApi } from '../validation/cluster-api';
import { asStored, versionOf } from '../validation/custom';
import { builtInType, type Type } from '../validation/schema/types';
import { nearestMinor } from '../validation/schema/versions';
import { asDecoded } from '../validation/schema/walk';

/** Go writes no false and no 0 for these fields, since they are not pointers. */
const WITHOUT_ZERO = new Set(
  `hostNetwork hostPID hostIPC stdin stdinOnce tty readOnly paused publishNotReadyAddresses hostPort nodePort
  healthCheckNodePort targetPort minReadySeconds initialDelaySeconds timeoutSeconds periodSeconds successThreshold
  failureThreshold globalDefault`.split(/\s+/),
);
/** Pointers, for which an empty text differs from none. */
const WITH_EMPTY_TEXT = new Set([
  'storageClassName',
  'volumeAttributesClassName',
  'ingressClassName',
  'runtimeClassName',
]);

const ROLLING = 'RollingUpdate';
const RBAC = 'rbac.authorization.k8s.io';
const FILE_MODE = { defaultMode: 0o644 };
const TCP = { protocol: 'TCP' };
const isRolling = ({ type = ROLLING }: DataMap): boolean => type === ROLLING;

/** By the name of a struct: the fields that it gets where it lacks them. A struct that is no pointer is always there. */
const DEFAULTS: Readonly<Record<string, DataMap | ((given: DataMap) => DataMap)>> = {
  ConfigMapVolumeSource: FILE_MODE,
  Container: ({ image }) => ({
    imagePullPolicy: /^[^@]*:latest(@|$)|^([^@]*\/)?[^:@/]+$/.test(String(image ?? '')) ? 'Always' : 'IfNotPresent',
    resources: {},
    terminationMessagePath: '/dev/termination-log',
    terminationMessagePolicy: 'File',
  }),
  ContainerPort: TCP,
  CronJobSpec: { concurrencyPolicy: 'Allow', failedJobsHistoryLimit: 1, successfulJobsHistoryLimit: 3, suspend: false },
  DaemonSetSpec: { revisionHistoryLimit: 10, updateStrategy: {} },
  DaemonSetUpdateStrategy: (given) => (isRolling(given) ? { type: ROLLING, rollingUpdate: {} } : {}),
  DeploymentSpec: { progressDeadlineSeconds: 600, replicas: 1, revisionHistoryLimit: 10, strategy: {} },
  DeploymentStrategy: (given) => (isRolling(given) ? { type: ROLLING, rollingUpdate: {} } : {}),
  DownwardAPIVolumeSource: FILE_MODE,
  GRPCAction: { service: '' },
  HorizontalPodAutoscalerSpec: { minReplicas: 1 },
  HostPathVolumeSource: { type: '' },
  HTTPGetAction: { path: '/', scheme: 'HTTP' },
  Job: ({ spec }) => ({ spec: { ...jobDefaults(spec as DataMap), ...(spec as DataMap) } }),
  JobTemplateSpec: { metadata: {} },
  LimitRangeItem: (given) => (given.type === 'Container' ? containerLimits(given) : {}),
  Namespace: { spec: {} },
  NetworkPolicy: { spec: {} },
  NetworkPolicyPort: TCP,
  NetworkPolicySpec: ({ egress }) => ({ podSelector: {}, policyTypes: egress ? ['Ingress', 'Egress'] : ['Ingress'] }),
  ObjectFieldSelector: { apiVersion: 'v1' },
  PersistentVolumeClaimSpec: { volumeMode: 'Filesystem' },
  PersistentVolumeSpec: { persistentVolumeReclaimPolicy: 'Retain', volumeMode: 'Filesystem' },
  PodSpec: ({ serviceAccount, serviceAccountName = serviceAccount }) => ({
    dnsPolicy: 'ClusterFirst',
    restartPolicy: 'Always',
    schedulerName: 'default-scheduler',
    securityContext: {},
    serviceAccount: serviceAccountName,
    serviceAccountName,
    terminationGracePeriodSeconds: 30,
  }),
  PodTemplateSpec: { metadata: {} },
  PriorityClass: { preemptionPolicy: 'PreemptLowerPriority' },
  Probe: { failureThreshold: 3, periodSeconds: 10, successThreshold: 1, timeoutSeconds: 1 },
  ProjectedVolumeSource: FILE_MODE,
  ReplicaSetSpec: { replicas: 1 },
  ReplicationControllerSpec: { replicas: 1 },
  ResourceFieldSelector: { divisor: '0' },
  RoleRef: { apiGroup: RBAC },
  RollingUpdateDaemonSet: { maxSurge: 0, maxUnavailable: 1 },
  RollingUpdateDeployment: { maxSurge: '25%', maxUnavailable: '25%' },
  RollingUpdateStatefulSetStrategy: { partition: 0 },
  Secret: { type: 'Opaque' },
  SecretVolumeSource: FILE_MODE,
  ServiceAccountTokenProjection: { expirationSeconds: 3600 },
  ServicePort: ({ port }) => ({ ...TCP, targetPort: port }),
  ServiceSpec: ({ type = 'ClusterIP', sessionAffinity }) => ({
    type,
    sessionAffinity: 'None',
    ...(sessionAffinity === 'ClientIP' && { sessionAffinityConfig: { clientIP: { timeoutSeconds: 10_800 } } }),
    ...(type !== 'ExternalName' && { internalTrafficPolicy: 'Cluster', ipFamilyPolicy: 'SingleStack' }),
    ...((type === 'NodePort' || type === 'LoadBalancer') && { externalTrafficPolicy: 'Cluster' }),
    ...(type === 'LoadBalancer' && { allocateLoadBalancerNodePorts: true }),
  }),
  StatefulSetPersistentVolumeClaimRetentionPolicy: { whenDeleted: 'Retain', whenScaled: 'Retain' },
  StatefulSetSpec: {
    persistentVolumeClaimRetentionPolicy: {},
    podManagementPolicy: 'OrderedReady',
    replicas: 1,
    revisionHistoryLimit: 10,
    serviceName: '',
    updateStrategy: {},
  },
  StatefulSetUpdateStrategy: ({ type }) => (type === undefined ? { type: ROLLING, rollingUpdate: {} } : {}),
  StorageClass: { reclaimPolicy: 'Delete', volumeBindingMode: 'Immediate' },
  Subject: ({ kind }) => (kind === 'ServiceAccount' ? {} : { apiGroup: RBAC }),
  Volume: (given) => (Object.keys(given).length === 1 ? { emptyDir: {} } : {}),
};

/** A valid object as admission sees it: decoded, with the server's defaults, and written out again by Go. */
export function asAdmitted(object: KubeObject, api: ClusterApi): KubeObject {
  const crd = api.crdOf(object);
  const version = crd && versionOf(object, crd);
  if (version) return asStored(object, version);
  const type = builtInType(object.apiVersion, object.kind, nearestMinor(api.minor));
  if (type === undefined) return object;
  const { status: _, ...admitted } = withDefaults(asDecoded(object, type), type) as KubeObject;
  const { kind, metadata, stringData } = admitted;
  if (kind === 'Namespace') metadata.labels = { ...metadata.labels, 'kubernetes.io/metadata.name': metadata.name };
  if (kind === 'Secret' && isMap(stringData)) {
    const encoded = Object.entries(stringData).map(([key, text]) => [key, Buffer.from(`${text}`).toString('base64')]);
    admitted.data = { ...(admitted.data as DataMap), ...Object.fromEntries(encoded) };
    delete admitted.stringData;
  }
  return admitted as KubeObject;
}

function withDefaults(value: unknown, type: Type | undefined, isInMap = false): unknown {
  if (type?.form === 'quantity') return quantityOf(value, isInMap);
  if (type?.form === 'list') return (value as unknown[]).map((item) => withDefaults(item, type.item));
  if (type?.form !== 'map' && type?.form !== 'struct') return value;
  const copy: DataMap = {};
  for (const [key, child] of Object.entries(value as DataMap)) {
    if (type.form === 'map' || !isOmitted(key, child, type.field(key))) setOwn(copy, key, child);
  }
  const defaults = DEFAULTS[type.name];
  for (const [key, child] of Object.entries((typeof defaults === 'function' ? defaults(copy) : defaults) ?? {})) {
    // A function may give a map that adds to the one that is there.
    const isExtended = typeof defaults === 'function' && isMap(child) && isMap(copy[key]);
    if (isExtended) copy[key] = { ...child, ...(copy[key] as DataMap) };
    else if (child !== undefined && !isEmptyMap(child, type.field(key))) copy[key] ??= child;
  }
  for (const key of Object.keys(copy)) setOwn(copy, key, withDefaults(copy[key], type.at(key), type.form === 'map'));
  return copy;
}

function isOmitted(key: string, value: unknown, type: Type | undefined): boolean {
  if (value === '') return !WITH_EMPTY_TEXT.has(key);
  if (value === false || value === 0) return WITHOUT_ZERO.has(key);
  return Array.isArray(value) ? value.length === 0 : isEmptyMap(value, type);
}

function isEmptyMap(value: unknown, type: Type | undefined): boolean {
  return type?.form === 'map' && Object.keys(value as DataMap).length === 0;
}

/** In a list of resources, the server rounds up to thousandths. */
function quantityOf(value: unknown, isResource: boolean): unknown {
  const nanos = toNanos(String(value).trim());
  const step = isResource ? 10n ** 6n : 1n;
  return nanos === undefined ? value : formatNanos(nanos < 0 ? nanos : ((nanos + step - 1n) / step) * step, value);
}

/** A CronJob's template gets none of these. */
function jobDefaults(spec: DataMap | undefined): DataMap {
  return {
    backoffLimit: spec?.backoffLimitPerIndex === undefined ? 6 : 2 ** 31 - 1,
    completionMode: 'NonIndexed',
    ...(valueAt(spec, ['parallelism']) === undefined && { completions: 1 }),
    manualSelector: false,
    parallelism: 1,
    podReplacementPolicy: spec?.podFailurePolicy ? 'Failed' : 'TerminatingOrFailed',
    suspend: false,
  };
}

function containerLimits({ min, max, default: given }: DataMap): DataMap {
  const limits = { ...(max as DataMap), ...(given as DataMap) };
  return { default: limits, defaultRequest: { ...(min as DataMap), ...limits } };
}
