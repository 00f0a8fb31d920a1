import { type DataMap, type FieldPath, isMap, ownValue, valueAt } from '../../core/data';
import { groupOf, type KubeObject } from '../../kubernetes/objects';
import { parseQuantity } from '../../kubernetes/quantity';

/** Maps whose keys are the user's. An empty map equals an absent one, but an empty string in it counts as a value. */
const FREE_MAPS = new Set(
  'annotations labels limits matchLabels nodeSelector overhead parameters requests volumeAttributes'.split(' '),
);
const QUANTITIES = new Set(['divisor', 'limits', 'overhead', 'requests', 'sizeLimit']);

/** A value, or a function that derives it from the other fields of the map. */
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

/** What the server stores for an absent field, by the key of its map or of the list that holds its map. */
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

/** The first field at or below `path` that the server would store differently for the two objects. */
export function differenceAt(before: KubeObject, after: KubeObject, path: FieldPath): FieldPath | undefined {
  const above = path.slice(0, -1);
  const [a, b] = [mapAt(before, above), mapAt(after, above)];
  const found = inField(a, b, String(path.at(-1)), String(above.at(-1) ?? ''));
  return found && [...above, ...found];
}

/** The map at a path, or an empty one. */
export function mapAt(root: unknown, path: FieldPath): DataMap {
  const value = valueAt(root, path);
  return isMap(value) ? value : {};
}

/** The maps of the list at a path. A hand-edited file can hold anything there. */
export function mapsAt(root: unknown, path: FieldPath): DataMap[] {
  const value = valueAt(root, path);
  return Array.isArray(value) ? value.filter(isMap) : [];
}

export function isCustom({ apiVersion }: KubeObject): boolean {
  const group = groupOf(apiVersion);
  return group.includes('.') && !group.endsWith('.k8s.io');
}

export function specOf(object: KubeObject): DataMap {
  return isMap(object.spec) ? object.spec : {};
}

function inField(a: DataMap, b: DataMap, key: string, parent: string): FieldPath | undefined {
  if (a[key] === b[key]) return undefined;
  const found = FREE_MAPS.has(parent)
    ? inValues(ownValue(a, key), ownValue(b, key), QUANTITIES.has(parent) ? 'sizeLimit' : '')
    : inValues(storedValue(a, key, parent), storedValue(b, key, parent), key);
  return found && [key, ...found];
}

function inValues(a: unknown, b: unknown, key: string): FieldPath | undefined {
  if (a === b) return undefined;
  if (Array.isArray(a) && Array.isArray(b)) {
    if (a.length !== b.length) return [];
    for (let index = 0; index < a.length; index++) {
      const found = inValues(a[index], b[index], key);
      if (found) return [index, ...found];
    }
    return undefined;
  }
  if (FREE_MAPS.has(key)) return inMaps(isMap(a) ? a : {}, isMap(b) ? b : {}, key);
  if (isMap(a) && isMap(b)) return inMaps(a, b, key);
  const amount = QUANTITIES.has(key) ? parseQuantity(a) : undefined;
  return amount !== undefined && amount === parseQuantity(b) ? undefined : [];
}

function inMaps(a: DataMap, b: DataMap, parent: string): FieldPath | undefined {
  for (const key in a) {
    const found = inField(a, b, key, parent);
    if (found) return found;
  }
  for (const key in b) {
    const found = Object.hasOwn(a, key) ? undefined : inField(a, b, key, parent);
    if (found) return found;
  }
  return undefined;
}

/** The value that the server stores for a field of `map`, which is under the key `parent`. */
function storedValue(map: DataMap, key: string, parent: string): unknown {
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
