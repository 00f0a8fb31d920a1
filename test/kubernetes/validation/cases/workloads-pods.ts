import { claimSpec, labels, main, pod, vary, withPod } from '../workload-builders';

const AT = 'spec.template.spec';
const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';
const labelSelector = { matchLabels: labels };
const spread = { maxSkew: 1, topologyKey: 'zone', whenUnsatisfiable: 'DoNotSchedule', labelSelector };
const podTerm = { topologyKey: 'zone', labelSelector, namespaces: ['a'], namespaceSelector: {} };
const nodeTerm = {
  matchExpressions: [
    { key: 'a', operator: 'In', values: ['b'] },
    { key: 'c', operator: 'Gt', values: ['1'] },
    { key: 'd', operator: 'Exists' },
  ],
  matchFields: [{ key: 'metadata.name', operator: 'NotIn', values: ['node-1'] }],
};
const nodeAffinity = (...nodeSelectorTerms) => ({ affinity: { nodeAffinity: { [REQUIRED]: { nodeSelectorTerms } } } });
const items = [{ key: 'a', path: 'a/b', mode: 0o400 }];
const downwardAPI = {
  items: [
    { path: 'labels', fieldRef: { fieldPath: 'metadata.labels' } },
    { path: 'cpu', resourceFieldRef: { containerName: 'main', resource: 'limits.cpu', divisor: '1m' } },
  ],
};
const sized = (resources) => [{ ...main, resources }];

const placed = {
  nodeSelector: { 'kubernetes.io/os': 'linux' },
  affinity: {
    nodeAffinity: {
      [REQUIRED]: { nodeSelectorTerms: [nodeTerm, {}] },
      [PREFERRED]: [{ weight: 1, preference: nodeTerm }],
    },
    podAffinity: { [REQUIRED]: [{ ...podTerm, matchLabelKeys: ['a'], mismatchLabelKeys: ['b'] }] },
    podAntiAffinity: { [PREFERRED]: [{ weight: 100, podAffinityTerm: podTerm }] },
  },
  tolerations: [{ operator: 'Exists' }, { key: 'a', value: 'b', effect: 'NoExecute', tolerationSeconds: 5 }],
  topologySpreadConstraints: [
    { ...spread, minDomains: 2, nodeAffinityPolicy: 'Honor', nodeTaintsPolicy: 'Ignore', matchLabelKeys: ['a'] },
    { ...spread, whenUnsatisfiable: 'ScheduleAnyway' },
  ],
  schedulingGates: [{ name: 'example.com/quota' }],
};
const configured = {
  hostname: 'a',
  subdomain: 'b',
  dnsPolicy: 'None',
  dnsConfig: {
    nameservers: ['1.1.1.1', '::1'],
    searches: ['a.b.', '_a.b', '.'],
    options: [{ name: 'ndots', value: '2' }],
  },
  hostAliases: [{ ip: '010.0.0.1', hostnames: ['a.b'] }],
  readinessGates: [{ conditionType: 'example.com/ready' }],
  imagePullSecrets: [{ name: 'pull' }],
  terminationGracePeriodSeconds: 0,
  shareProcessNamespace: true,
  hostUsers: false,
  os: { name: 'linux' },
  resourceClaims: [{ name: 'gpu', resourceClaimName: 'gpu' }],
  resources: { requests: { cpu: '1' }, limits: { cpu: '2', memory: '1Gi' } },
  containers: sized({ requests: { cpu: '1' }, limits: { memory: '1Gi' }, claims: [{ name: 'gpu' }] }),
  securityContext: {
    runAsUser: 1000,
    fsGroup: 0,
    fsGroupChangePolicy: 'OnRootMismatch',
    supplementalGroups: [1],
    supplementalGroupsPolicy: 'Strict',
    seLinuxChangePolicy: 'Recursive',
    seccompProfile: { type: 'RuntimeDefault' },
    sysctls: [
      { name: 'net.core.somaxconn', value: '1024' },
      { name: 'kernel/sem', value: '1' },
    ],
  },
};
const windows = {
  os: { name: 'windows' },
  hostNetwork: true,
  securityContext: {
    windowsOptions: { hostProcess: true, runAsUserName: 'NT AUTHORITY\\SYSTEM', gmsaCredentialSpecName: 'a' },
  },
};
const volumesOf = (sources) => ({ volumes: sources.map((source, index) => ({ name: `v${index}`, ...source })) });
const common = volumesOf([
  { emptyDir: { medium: 'Memory', sizeLimit: '1Gi' } },
  { configMap: { name: 'Any_Name', defaultMode: 0o777, items } },
  { secret: { secretName: 'a', items } },
  { downwardAPI },
  { hostPath: { path: '/var/log', type: '' } },
  { nfs: { server: 'a', path: '/' } },
  { csi: { driver: 'Secrets.example.com', nodePublishSecretRef: { name: 'a' } } },
  { ephemeral: { volumeClaimTemplate: { metadata: { labels }, spec: claimSpec } } },
  {
    projected: {
      sources: [
        { secret: { name: 'a', items } },
        { configMap: { name: 'a' } },
        { downwardAPI },
        {},
        { serviceAccountToken: { path: 'token', expirationSeconds: 600 } },
      ],
    },
  },
]);
const rare = volumesOf([
  { iscsi: { targetPortal: 'a:3260', iqn: 'iqn.2001-04.com.example:disk', lun: 0 } },
  { fc: { targetWWNs: ['a'], lun: 1 } },
  { rbd: { monitors: ['a'], image: 'a' } },
  { azureDisk: { diskName: 'a', diskURI: '/subscriptions/a', kind: 'Managed' } },
  { flexVolume: { driver: 'a', options: { 'notk8s.io/a': 'b' } } },
  { cephfs: { monitors: ['a'] } },
  { azureFile: { secretName: 'a', shareName: 'a' } },
  { awsElasticBlockStore: { volumeID: 'a', partition: 1 } },
  { gcePersistentDisk: { pdName: 'a' } },
  { gitRepo: { repository: 'a', directory: '.' } },
]);
const twoPorts = ['a', 'b'].map((name) => ({ ...main, name, ports: [{ containerPort: 80 }] }));
const confined = {
  seccompProfile: { type: 'RuntimeDefault' },
  appArmorProfile: { type: 'Localhost', localhostProfile: 'a' },
};
const APP_ARMOR = 'container.apparmor.security.beta.kubernetes.io';

export default [
  ...vary(
    'spec',
    pod,
    [
      placed,
      configured,
      { ...common, serviceAccountName: 'default' },
      windows,
      { activeDeadlineSeconds: 1, restartPolicy: 'Never' },
    ],
    [
      ['containers[1].ports[0].hostPort', { hostNetwork: true, containers: twoPorts }],
      ['nodeName', { nodeName: 'a', schedulingGates: [{ name: 'a' }] }],
      ['activeDeadlineSeconds', { activeDeadlineSeconds: 0 }],
    ],
  ),
  ...vary(
    AT,
    withPod,
    [
      placed,
      configured,
      common,
      rare,
      windows,
      { hostNetwork: true, hostPID: true, hostIPC: true, containers: twoPorts },
      {
        serviceAccountName: 'a.b',
        priorityClassName: 'a',
        runtimeClassName: 'a',
        nodeName: 'a',
        preemptionPolicy: 'Never',
      },
      { topologySpreadConstraints: [{ ...spread, topologyKey: 'not a key', matchLabelKeys: ['app'] }] },
    ],
    [
      ['serviceAccountName', { serviceAccountName: 'A' }],
      ['resourceClaims[0].name', { ...configured, resourceClaims: [{ resourceClaimName: 'gpu' }] }],
      ['hostname', { hostname: 'a.b' }],
      ['nodeSelector', { nodeSelector: { a: 'b c' } }],
      ['dnsConfig', { dnsPolicy: 'None' }],
      ['dnsConfig.nameservers[0]', { dnsConfig: { nameservers: ['dns.example'] } }],
      ['hostAliases[0].ip', { hostAliases: [{ ip: '10.0.0.256' }] }],
      ['shareProcessNamespace', { hostPID: true, shareProcessNamespace: true }],
      ['hostNetwork', { hostUsers: false, hostNetwork: true }],
      ['hostNetwork', { ...windows, hostNetwork: false }],
      [
        'containers[0].ports[0]',
        { hostNetwork: true, containers: [{ ...main, ports: [{ containerPort: 1, hostPort: 2 }] }] },
      ],
      ['securityContext.runAsUser', { os: { name: 'windows' }, securityContext: { runAsUser: 1 } }],
      ['securityContext.sysctls[0]', { hostNetwork: true, securityContext: configured.securityContext }],
      ['tolerations[0].operator', { tolerations: [{ value: 'a' }] }],
      ['tolerations[0].operator', { tolerations: [{ key: 'a', operator: 'Exists', value: 'a' }] }],
      ['tolerations[0].effect', { tolerations: [{ key: 'a', tolerationSeconds: 1 }] }],
      ['topologySpreadConstraints[0].maxSkew', { topologySpreadConstraints: [{ ...spread, maxSkew: 0 }] }],
      ['topologySpreadConstraints[1]', { topologySpreadConstraints: [spread, spread] }],
      ['affinity.nodeAffinity', nodeAffinity()],
      ['affinity.nodeAffinity', nodeAffinity({ matchExpressions: [{ key: 'a', operator: 'In' }] })],
      ['affinity.podAffinity', { affinity: { podAffinity: { [REQUIRED]: [{ ...podTerm, topologyKey: '' }] } } }],
      [
        'affinity.podAffinity',
        { affinity: { podAffinity: { [PREFERRED]: [{ weight: 101, podAffinityTerm: podTerm }] } } },
      ],
      ['resources.requests.cpu', { resources: { requests: { cpu: 1 } }, containers: sized({ requests: { cpu: 2 } }) }],
      ['containers[0].resources', { resources: { limits: { cpu: 1 } }, containers: sized({ limits: { cpu: 2 } }) }],
      ['volumes[1].name', { volumes: [{ name: 'a' }, { name: 'a' }] }],
    ],
  ),
  ...vary(
    `${AT}.volumes[0]`,
    (source) => withPod(volumesOf([source])),
    [{}],
    [
      ['name', { name: 'a.b' }],
      ['secret', { emptyDir: {}, secret: { secretName: 'a' } }],
      ['secret.secretName', { secret: {} }],
      ['configMap.defaultMode', { configMap: { name: 'a', defaultMode: 644 } }],
      ['configMap.items[0].path', { configMap: { name: 'a', items: [{ key: 'a', path: '/a' }] } }],
      ['hostPath.path', { hostPath: { path: '/a/../b' } }],
      ['azureDisk.diskURI', { azureDisk: { diskName: 'a', diskURI: 'a' } }],
      ['iscsi.iqn', { iscsi: { targetPortal: 'a', iqn: 'iqn.bad', lun: 0 } }],
      ['flexVolume.options', { flexVolume: { driver: 'a', options: { 'k8s.io/a': 'b' } } }],
      ['nfs.path', { nfs: { server: 'a', path: 'a' } }],
      ['ephemeral', { ephemeral: { volumeClaimTemplate: { spec: {} } } }],
      ['projected.sources[1]', { projected: { sources: [{ downwardAPI }, { downwardAPI }] } }],
      [
        'projected.sources[0]',
        { projected: { sources: [{ serviceAccountToken: { path: 'a', expirationSeconds: 60 } }] } },
      ],
    ],
  ),
  ...vary(
    'spec.template.metadata.annotations',
    (annotations) => withPod({}, { annotations }),
    [{ [`${APP_ARMOR}/main`]: 'runtime/default', 'controller.kubernetes.io/pod-deletion-cost': '-5' }],
    [
      ['', { 'a b': 'c' }],
      ['', { [`${APP_ARMOR}/other`]: 'unconfined' }],
      ['', { 'controller.kubernetes.io/pod-deletion-cost': 'low' }],
      ['', { 'seccomp.security.alpha.kubernetes.io/pod': 'default' }],
    ],
  ),
  ...vary(
    'spec.template.metadata.annotations',
    (annotations) => withPod({ securityContext: confined }, { annotations }),
    [{ [`${APP_ARMOR}/main`]: 'localhost/a', 'seccomp.security.alpha.kubernetes.io/pod': 'docker/default' }],
    [
      ['', { [`${APP_ARMOR}/main`]: 'unconfined' }],
      ['', { 'seccomp.security.alpha.kubernetes.io/pod': 'unconfined' }],
    ],
  ),
];
