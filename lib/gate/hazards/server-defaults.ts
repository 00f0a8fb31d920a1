import { type DataMap, ownValue } from '../../core/data';

/** A value, or how it follows from the map that lacks it. */
type Default = string | number | boolean | readonly string[] | DataMap | ((map: DataMap) => unknown);
type Defaults = Readonly<Record<string, Default>>;

const CONTAINER: Defaults = {
  imagePullPolicy: ({ image }) => pullPolicyOf(image),
  resources: {},
  stdin: false,
  stdinOnce: false,
  terminationMessagePath: '/dev/termination-log',
  terminationMessagePolicy: 'File',
  tty: false,
};
const PROBE: Defaults = {
  failureThreshold: 3,
  initialDelaySeconds: 0,
  periodSeconds: 10,
  successThreshold: 1,
  timeoutSeconds: 1,
};
const FILES: Defaults = { defaultMode: 0o644 };
const WRITABLE: Defaults = { readOnly: false };

/** What the server stores for an absent field, by the key that its map, or its map's list, stands under. */
const DEFAULTS: Readonly<Record<string, Defaults>> = {
  '': {
    preemptionPolicy: 'PreemptLowerPriority',
    reclaimPolicy: 'Delete',
    type: 'Opaque',
    value: 0,
    volumeBindingMode: 'Immediate',
  },
  configMap: FILES,
  containers: CONTAINER,
  csi: WRITABLE,
  downwardAPI: FILES,
  fieldRef: { apiVersion: 'v1' },
  httpGet: { path: '/', scheme: 'HTTP' },
  image: { pullPolicy: ({ reference }) => pullPolicyOf(reference) },
  initContainers: CONTAINER,
  livenessProbe: PROBE,
  nfs: WRITABLE,
  persistentVolumeClaim: WRITABLE,
  ports: { hostPort: 0, protocol: 'TCP' },
  projected: FILES,
  readinessProbe: PROBE,
  resourceFieldRef: { divisor: '0' },
  roleRef: { apiGroup: 'rbac.authorization.k8s.io' },
  secret: FILES,
  serviceAccountToken: { expirationSeconds: 3600 },
  // The specs of different kinds share no field name with different defaults.
  spec: {
    attachRequired: true,
    completionMode: 'NonIndexed',
    dnsPolicy: 'ClusterFirst',
    enableServiceLinks: true,
    hostIPC: false,
    hostNetwork: false,
    hostPID: false,
    podManagementPolicy: 'OrderedReady',
    restartPolicy: 'Always',
    revisionHistoryLimit: 10,
    schedulerName: 'default-scheduler',
    securityContext: {},
    serviceAccount: (spec) => spec.serviceAccountName,
    serviceAccountName: (spec) => spec.serviceAccount,
    terminationGracePeriodSeconds: 30,
    volumeLifecycleModes: ['Persistent'],
    volumeMode: 'Filesystem',
  },
  startupProbe: PROBE,
  template: { metadata: {} },
  volumeClaimTemplates: { apiVersion: 'v1', kind: 'PersistentVolumeClaim', status: {} },
  status: { phase: 'Pending' },
  volumeMounts: WRITABLE,
  volumes: { emptyDir: (volume) => (Object.keys(volume).length === 1 ? {} : undefined) },
};

/** The value that the server stores for a field of `map`, which stands under the key `parent`. */
export function storedValue(map: DataMap, key: string, parent: string): unknown {
  const value = ownValue(map, key) ?? undefined;
  // An empty class name means "no class", where an absent one means the default class.
  const isAbsent =
    value === '' ? key !== 'storageClassName' : Array.isArray(value) ? !value.length : value === undefined;
  if (!isAbsent) return value;
  const fallback = ownValue(ownValue(DEFAULTS, parent) ?? {}, key);
  return typeof fallback === 'function' ? fallback(map) : fallback;
}

function pullPolicyOf(image: unknown): string {
  const [name = '', digest] = String(image).split('@');
  const tag = /:([^:/]+)$/.exec(name)?.[1];
  return tag === 'latest' || (tag === undefined && digest === undefined) ? 'Always' : 'IfNotPresent';
}
