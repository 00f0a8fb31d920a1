// Updates that the unit test puts to findHazards, and the end-to-end test to a real server.
import type { KubeObject } from '../../../lib/kubernetes/objects';
import * as o from './objects';

export interface Update {
  readonly name: string;
  readonly before: KubeObject;
  readonly after: KubeObject;
  /** The hazard for which the server refuses it, as `type field`. Absent if the server accepts it. */
  readonly refusal?: string;
}

const updates: Update[] = [];
const add = (what, before, after, refusal) => updates.push({ name: `${after.kind}: ${what}`, before, after, refusal });
const accepted = (what, before, after) => add(what, before, after, undefined);
const refused = (what, field, before, after) => add(what, before, after, `refused-update ${field}`);
const immutable = (what, field, before, after) => add(what, before, after, `immutable-field ${field}`);
/** Each of these settings is refused when laid over `base`. */
function frozen(make, prefix, changes, base = {}) {
  for (const [key, value] of Object.entries(changes)) {
    immutable(`a new ${key}`, prefix + key, make(base), make({ ...base, [key]: value }));
  }
}
function bothWays(what, a, b) {
  accepted(`${what}, written out`, a, b);
  accepted(`${what}, dropped`, b, a);
}

export const POD_DEFAULTS = [
  {
    imagePullPolicy: 'IfNotPresent',
    terminationMessagePath: '/dev/termination-log',
    resources: { requests: { cpu: '0.5', memory: '1024Mi' }, limits: {} },
    ports: [{ containerPort: 80, protocol: 'TCP' }],
    env: [
      { name: 'A', value: '' },
      { name: 'B', valueFrom: { fieldRef: { apiVersion: 'v1', fieldPath: 'metadata.name' } } },
    ],
    args: [],
    readinessProbe: { httpGet: { port: 80, path: '/', scheme: 'HTTP' }, periodSeconds: 10, initialDelaySeconds: 0 },
    volumeMounts: [{ name: 'v', mountPath: '/v', readOnly: false }],
  },
  {
    dnsPolicy: 'ClusterFirst',
    hostNetwork: false,
    nodeSelector: {},
    securityContext: {},
    terminationGracePeriodSeconds: 30,
    volumes: [{ name: 'v', configMap: { name: 'a', defaultMode: 420 } }],
  },
];
export const POD_PLAIN = [
  {
    resources: { requests: { cpu: '500m', memory: '1Gi' } },
    ports: [{ containerPort: 80 }],
    env: [{ name: 'A' }, { name: 'B', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }],
    readinessProbe: { httpGet: { port: 80 } },
    volumeMounts: [{ name: 'v', mountPath: '/v' }],
  },
  { volumes: [{ name: 'v', configMap: { name: 'a' } }] },
];
const NEW_IMAGE = { image: 'example.com/app:2' };

for (const make of [o.deployment, o.daemonSet, o.replicaSet, o.statefulSet]) {
  frozen(make, 'spec.', { selector: { matchLabels: { app: 'a', tier: 'web' } } });
  accepted('a new image and label', make(), make(o.pods(NEW_IMAGE, {}, { new: 'a' })));
  accepted(
    'an empty matchExpressions',
    make(),
    make({ selector: { matchLabels: { app: 'a' }, matchExpressions: [] } }),
  );
}

const strategy = (type, rollingUpdate?) => o.deployment({ strategy: { type, rollingUpdate } });
refused('to Recreate from the default', 'spec.strategy', o.deployment(), strategy('Recreate'));
refused('to Recreate from a bare type', 'spec.strategy', strategy('RollingUpdate'), strategy('Recreate'));
accepted('to Recreate from an empty map', strategy('RollingUpdate', {}), strategy('Recreate'));
accepted('to Recreate from one setting', strategy('RollingUpdate', { maxSurge: 1 }), strategy('Recreate'));
accepted(
  'to Recreate from both',
  strategy(undefined, { maxSurge: '25%', maxUnavailable: '25%' }),
  strategy('Recreate'),
);
refused('to Recreate with a null', 'spec.strategy', o.deployment(), strategy('Recreate', null));
accepted('from Recreate', strategy('Recreate'), o.deployment());
const onDelete = { updateStrategy: { type: 'OnDelete' } };
refused('to OnDelete from the default', 'spec.updateStrategy', o.statefulSet(), o.statefulSet(onDelete));
for (const updateStrategy of [{ type: 'RollingUpdate' }, { rollingUpdate: { partition: 0 } }]) {
  accepted(
    `to OnDelete from ${Object.keys(updateStrategy)}`,
    o.statefulSet({ updateStrategy }),
    o.statefulSet(onDelete),
  );
}
accepted('to OnDelete', o.daemonSet(), o.daemonSet(onDelete));
const rolling = (rollingUpdate) => o.daemonSet({ updateStrategy: { rollingUpdate } });
accepted('to a surge', o.daemonSet(), rolling({ maxSurge: 1, maxUnavailable: 0 }));
const mounting = (source) => o.deployment(o.pods({}, { volumes: [{ name: 'v', ...source }] }));
refused('a first source', 'spec.template.spec.volumes[0]', mounting({}), mounting({ configMap: { name: 'a' } }));
accepted('another source', mounting({ emptyDir: {} }), mounting({ configMap: { name: 'a' } }));
accepted(
  'a defaulted source replaced',
  mounting({ configMap: { name: 'a' } }),
  mounting({ secret: { secretName: 'a' } }),
);
const probing = (livenessProbe) => o.deployment(o.pods({ livenessProbe }));
accepted('another kind of probe', probing({ httpGet: { port: 80 } }), probing({ tcpSocket: { port: 80 } }));
const hosting = (hostNetwork, containerPort) => o.deployment(o.pods({ ports: [{ containerPort }] }, { hostNetwork }));
accepted('another port on the host network', hosting(true, 80), hosting(true, 81));

frozen(o.statefulSet, 'spec.', { serviceName: 'b', podManagementPolicy: 'Parallel', ...o.claims() });
immutable(
  'larger claims',
  'spec.volumeClaimTemplates',
  o.statefulSet(o.claims()),
  o.statefulSet(o.claims(o.size('3Gi'))),
);
bothWays(
  'defaults',
  o.statefulSet(o.claims()),
  o.statefulSet({
    podManagementPolicy: 'OrderedReady',
    ...o.claims({ volumeMode: 'Filesystem', ...o.size('2048Mi') }, { apiVersion: 'v1', kind: 'PersistentVolumeClaim' }),
  }),
);
accepted('more replicas and history', o.statefulSet(), o.statefulSet({ replicas: 3, revisionHistoryLimit: 3 }));

const failing = { rules: [{ action: 'FailJob', onExitCodes: { operator: 'In', values: [1] } }] };
frozen(o.job, 'spec.', {
  ...o.jobPods(NEW_IMAGE),
  completions: 2,
  podFailurePolicy: failing,
  managedBy: 'example.com/a',
});
frozen(o.job, 'spec.', { completionMode: 'Indexed' }, { completions: 2 });
const indexed = (count) => ({ completionMode: 'Indexed', completions: count, parallelism: count });
frozen(o.job, 'spec.', { backoffLimitPerIndex: 1, successPolicy: { rules: [{ succeededCount: 1 }] } }, indexed(2));
accepted('an indexed one grows', o.job(indexed(2)), o.job(indexed(3)));
accepted('parallelism and limits', o.job(), o.job({ parallelism: 3, backoffLimit: 1, ttlSecondsAfterFinished: 9 }));
accepted('one completion, written out', o.job(), o.job({ completions: 1 }));
immutable('one completion, dropped', 'spec.completions', o.job({ completions: 1 }), o.job());
immutable('parallelism dropped', 'spec.parallelism', o.job({ parallelism: 2 }), o.job());
bothWays('defaults', o.job(), o.job({ completions: 1, parallelism: 1, completionMode: 'NonIndexed' }));
bothWays('pod defaults', o.job(o.jobPods(...POD_PLAIN)), o.job(o.jobPods(...POD_DEFAULTS)));
const suspended = (container?, pod?) => o.job({ suspend: true, ...o.jobPods(container, pod) });
accepted('a suspended one moves', suspended(), suspended({}, { nodeSelector: { a: 'b' } }));
immutable('a suspended one changes', 'spec.template.spec.containers', suspended(), suspended(NEW_IMAGE));
accepted('a new image', o.cronJob(o.jobPods()), o.cronJob(o.jobPods(NEW_IMAGE)));

const tolerating = (...keys) => o.pod({}, { tolerations: keys.map((key) => ({ key, operator: 'Exists' })) });
const deadline = (activeDeadlineSeconds) => o.pod({}, { activeDeadlineSeconds });
immutable('a new variable', 'spec.containers', o.pod(), o.pod({ env: [{ name: 'A', value: 'b' }] }));
frozen((spec) => o.pod({}, spec), 'spec.', { restartPolicy: 'Never', schedulingGates: [{ name: 'a' }] });
immutable('a toleration less', 'spec.tolerations', tolerating('a', 'b'), tolerating('a'));
immutable('a later deadline', 'spec.activeDeadlineSeconds', deadline(60), deadline(90));
accepted('an earlier deadline', deadline(90), deadline(60));
accepted('a toleration more', tolerating('a'), tolerating('a', 'b'));
accepted('a new image', o.pod(), o.pod({ image: 'example.com/app:latest' }));
bothWays(
  'defaults',
  o.pod(),
  o.pod({ imagePullPolicy: 'IfNotPresent' }, { restartPolicy: 'Always', enableServiceLinks: true }),
);

const headless = o.service({ clusterIP: 'None' });
const external = o.service({ type: 'ExternalName', externalName: 'example.com', selector: undefined });
const balancer = (spec = {}) => o.service({ type: 'LoadBalancer', ...spec });
const address = (last) => o.service({ clusterIP: `10.96.0.${last}` });
immutable('to headless', 'spec.clusterIP', o.service(), headless);
immutable('from headless to an address', 'spec.clusterIP', headless, address(10));
immutable('another address', 'spec.clusterIP', address(11), address(12));
immutable(
  'another IP family',
  'spec.ipFamilies',
  o.service({ ipFamilies: ['IPv4'] }),
  o.service({ ipFamilies: ['IPv6'] }),
);
accepted('an address dropped', address(13), o.service());
refused('from headless to NodePort', 'spec.type', headless, o.service({ type: 'NodePort' }));
refused('from headless to LoadBalancer', 'spec.type', headless, balancer());
frozen(balancer, 'spec.', { loadBalancerClass: 'example.com/a' });
frozen(
  balancer,
  'spec.',
  { healthCheckNodePort: 30002 },
  { externalTrafficPolicy: 'Local', healthCheckNodePort: 30001 },
);
accepted('to a cluster-wide policy', balancer({ externalTrafficPolicy: 'Local' }), balancer());
accepted('to LoadBalancer', o.service(), balancer({ loadBalancerClass: 'example.com/a' }));
accepted('to ExternalName', o.service(), external);
accepted('from headless to ExternalName', headless, external);
accepted('from ExternalName to headless', external, headless);
accepted('from NodePort to ClusterIP', o.service({ type: 'NodePort' }), o.service());
accepted('from LoadBalancer to ClusterIP', balancer({ externalTrafficPolicy: 'Local' }), o.service());
accepted('from LoadBalancer to NodePort', balancer(), o.service({ type: 'NodePort' }));
accepted('from LoadBalancer to ExternalName', balancer(), external);
accepted('affinity dropped', o.service({ sessionAffinity: 'ClientIP' }), o.service());
const TWO_PORTS = {
  ports: [
    { name: 'web', port: 80 },
    { name: 'admin', port: 81 },
  ],
};
accepted('to ClusterIP with other ports', o.service({ type: 'NodePort' }), o.service(TWO_PORTS));
accepted(
  'a node port renumbered',
  o.service({ type: 'NodePort' }),
  o.service({ type: 'NodePort', ports: [{ name: 'http', port: 81 }] }),
);
accepted(
  'a node port split',
  o.service({ type: 'NodePort' }),
  o.service({
    type: 'NodePort',
    ports: [
      { name: 'old', port: 80 },
      { name: 'http', port: 81 },
    ],
  }),
);

const sealed = (data) => ({ immutable: true, data });
immutable('sealed data', 'data', o.configMap(sealed({ a: '1' })), o.configMap(sealed({ a: '2' })));
immutable('unsealed', 'immutable', o.configMap(sealed({ a: '1' })), o.configMap({ data: { a: '1' } }));
accepted('sealed with new data', o.configMap({ data: { a: '1' } }), o.configMap(sealed({ a: '2' })));
const password = (text) => o.secret({ immutable: true, stringData: { a: text } });
immutable('sealed data', 'data', password('hunter2'), password('hunter3'));
accepted('the same data, encoded', password('hunter2'), o.secret(sealed({ a: 'aHVudGVyMg==' })));
frozen(o.secret, '', { type: 'example.com/a' }, { stringData: { a: 'hunter2' } });
bothWays('Opaque', o.secret(), o.secret({ type: 'Opaque' }));

const STORAGE = 'spec.resources.requests.storage';
const ofClass = (storageClassName, storage = '2Gi') => o.claim({ storageClassName, ...o.size(storage) });
export const CLASSES = [o.storageClass({ allowVolumeExpansion: true }, 'elastic'), o.storageClass({}, 'fixed')];
frozen(o.claim, 'spec.', {
  accessModes: ['ReadWriteMany'],
  volumeMode: 'Block',
  selector: { matchLabels: { a: 'b' } },
});
frozen(
  o.claim,
  'spec.',
  { storageClassName: 'elastic', volumeName: 'b' },
  { storageClassName: 'fixed', volumeName: 'a' },
);
immutable('a class dropped', 'spec.storageClassName', ofClass('fixed'), o.claim());
immutable('smaller', STORAGE, ofClass('elastic'), ofClass('elastic', '1Gi'));
immutable('larger, of a fixed class', STORAGE, ofClass('fixed'), ofClass('fixed', '3Gi'));
immutable('larger, of no class', STORAGE, ofClass(''), ofClass('', '3Gi'));
accepted('larger', ofClass('elastic'), ofClass('elastic', '3Gi'));
accepted('a first class', o.claim(), ofClass('fixed'));
bothWays('defaults', o.claim(), o.claim({ volumeMode: 'Filesystem', ...o.size('2048Mi') }));

const onNode = (name) => ({
  nodeAffinity: {
    required: { nodeSelectorTerms: [{ matchExpressions: [{ key: 'a', operator: 'In', values: [name] }] }] },
  },
});
frozen(
  o.volume,
  'spec.',
  { csi: { driver: 'example.com', volumeHandle: 'b' }, volumeMode: 'Block', ...onNode('b') },
  onNode('a'),
);
accepted('settings', o.volume(), o.volume({ capacity: { storage: '2Gi' }, storageClassName: 'a', ...onNode('a') }));

for (const kind of ['RoleBinding', 'ClusterRoleBinding']) {
  const view = o.binding(kind, { name: 'view' });
  immutable('another role', 'roleRef', view, o.binding(kind, { name: 'edit' }));
  const subjects = [{ kind: 'User', name: 'a' }];
  bothWays(
    'a subject and the group',
    view,
    o.binding(kind, { name: 'view', apiGroup: 'rbac.authorization.k8s.io' }, { subjects }),
  );
}
frozen(o.storageClass, '', {
  provisioner: 'example.com/b',
  parameters: { a: '' },
  reclaimPolicy: 'Retain',
  volumeBindingMode: 'WaitForFirstConsumer',
});
bothWays('defaults', o.storageClass(), o.storageClass({ reclaimPolicy: 'Delete', volumeBindingMode: 'Immediate' }));
refused(
  'empty parameters',
  'parameters',
  o.storageClass({ parameters: {} }),
  o.storageClass({ parameters: {}, allowVolumeExpansion: true }),
);
frozen(o.attributesClass, '', { driverName: 'example.org', parameters: { a: '2' } });
frozen(o.csiDriver, 'spec.', { attachRequired: false, volumeLifecycleModes: ['Ephemeral'] });
bothWays('defaults', o.csiDriver(), o.csiDriver({ attachRequired: true, volumeLifecycleModes: ['Persistent'] }));
frozen(o.priorityClass, '', { value: 2, preemptionPolicy: 'Never' });
bothWays('the policy', o.priorityClass(), o.priorityClass({ preemptionPolicy: 'PreemptLowerPriority' }));
frozen(o.ingressClass, 'spec.', { controller: 'example.com/b' });
frozen(o.runtimeClass, '', { handler: 'b' });
frozen(o.endpointSlice, '', { addressType: 'IPv6' });
frozen(o.quota, 'spec.', { scopes: ['BestEffort'] });
accepted(
  'scopes reordered',
  o.quota({ scopes: ['BestEffort', 'Terminating'] }),
  o.quota({ scopes: ['Terminating', 'BestEffort'] }),
);

const [v1, v2] = [o.version('v1', false), o.version('v2', true)];
immutable('another scope', 'spec.scope', o.crd('a'), o.crd('a', { scope: 'Cluster' }));
immutable('another kind', 'spec.names.kind', o.crd('b'), o.crd('b', { names: { plural: 'widgets', kind: 'Gadget' } }));
refused('the stored version dropped', 'spec.versions', o.crd('c'), o.crd('c', { versions: [v2] }));
accepted('a new stored version', o.crd('d'), o.crd('d', { versions: [v1, v2] }));
accepted('an unstored version dropped', o.crd('e', { versions: [v1, v2] }), o.crd('e', { versions: [v2] }));

export const UPDATES: readonly Update[] = updates;
