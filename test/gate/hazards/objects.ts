import type { KubeObject } from '../../../lib/kubernetes/objects';

const make =
  (apiVersion, kind, base = {}) =>
  (fields = {}, name = 'a'): KubeObject => ({ apiVersion, kind, metadata: { name }, ...base, ...fields });
const withSpec =
  (apiVersion, kind, base) =>
  (spec = {}, name = 'a') =>
    make(apiVersion, kind)({ spec: { ...base, ...spec } }, name);

export const podSpec = (container = {}, pod = {}) => ({
  containers: [{ name: 'main', image: 'example.com/app:1', ...container }],
  ...pod,
});
/** The `template` field of a workload. */
export const pods = (container = {}, pod = {}, labels = {}) => ({
  template: { metadata: { labels: { app: 'a', tier: 'web', ...labels } }, spec: podSpec(container, pod) },
});
export const jobPods = (container = {}, pod = {}) => pods(container, { restartPolicy: 'Never', ...pod });
export const size = (storage) => ({ resources: { requests: { storage } } });
export const CLAIM = { accessModes: ['ReadWriteOnce'], ...size('2Gi') };
export const claims = (spec = {}, more = {}) => ({
  volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: { ...CLAIM, ...spec }, ...more }],
});
export const version = (name, storage) => ({
  name,
  storage,
  served: true,
  schema: { openAPIV3Schema: { type: 'object' } },
});

const WORKLOAD = { selector: { matchLabels: { app: 'a' } }, ...pods() };
export const deployment = withSpec('apps/v1', 'Deployment', WORKLOAD);
export const daemonSet = withSpec('apps/v1', 'DaemonSet', WORKLOAD);
export const replicaSet = withSpec('apps/v1', 'ReplicaSet', WORKLOAD);
export const statefulSet = withSpec('apps/v1', 'StatefulSet', { ...WORKLOAD, serviceName: 'a' });
export const job = withSpec('batch/v1', 'Job', jobPods());
export const cronJob = (spec) => withSpec('batch/v1', 'CronJob', { schedule: '0 0 * * *' })({ jobTemplate: { spec } });
export const pod = (container = {}, spec = {}) => make('v1', 'Pod')({ spec: podSpec(container, spec) });
export const service = withSpec('v1', 'Service', { selector: { app: 'a' }, ports: [{ name: 'http', port: 80 }] });
export const claim = withSpec('v1', 'PersistentVolumeClaim', CLAIM);
export const volume = withSpec('v1', 'PersistentVolume', {
  accessModes: ['ReadWriteOnce'],
  capacity: { storage: '1Gi' },
  csi: { driver: 'example.com', volumeHandle: 'a' },
});
export const quota = withSpec('v1', 'ResourceQuota', { hard: { pods: '1000' } });
export const configMap = make('v1', 'ConfigMap');
export const secret = make('v1', 'Secret');
export const account = make('v1', 'ServiceAccount');
export const namespace = make('v1', 'Namespace');
export const binding = (kind, roleRef, fields = {}) =>
  make('rbac.authorization.k8s.io/v1', kind)({ roleRef: { kind: 'ClusterRole', ...roleRef }, ...fields });
export const storageClass = make('storage.k8s.io/v1', 'StorageClass', { provisioner: 'example.com/a' });
export const attributesClass = make('storage.k8s.io/v1', 'VolumeAttributesClass', {
  driverName: 'example.com',
  parameters: { a: '1' },
});
export const csiDriver = withSpec('storage.k8s.io/v1', 'CSIDriver', {});
export const priorityClass = make('scheduling.k8s.io/v1', 'PriorityClass', { value: 1 });
export const ingressClass = withSpec('networking.k8s.io/v1', 'IngressClass', { controller: 'example.com/a' });
export const runtimeClass = make('node.k8s.io/v1', 'RuntimeClass', { handler: 'a' });
export const endpointSlice = make('discovery.k8s.io/v1', 'EndpointSlice', { addressType: 'IPv4', endpoints: [] });
export const ingress = (port) =>
  make(
    'networking.k8s.io/v1',
    'Ingress',
  )({
    spec: {
      rules: [{ http: { paths: [{ pathType: 'Prefix', path: '/', backend: { service: { name: 'a', port } } }] } }],
    },
  });
export const crd = (group, spec = {}) =>
  withSpec('apiextensions.k8s.io/v1', 'CustomResourceDefinition', {
    group: `${group}.example.com`,
    scope: 'Namespaced',
    names: { plural: 'widgets', kind: 'Widget' },
    versions: [version('v1', true)],
  })(spec, `widgets.${group}.example.com`);
