// A cluster with every sort of admission, and objects that it admits. test/e2e/admission.test.ts builds it on a real server.

export const core = (kind: string, name: string, namespace: string | undefined, fields = {}) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name, ...(namespace && { namespace }) },
  ...fields,
});
export const namespace = (name: string, labels = {}) =>
  core('Namespace', name, undefined, { metadata: { name, labels } });
export const enforcing = (name: string, level: string, version = 'latest') =>
  namespace(name, {
    'pod-security.kubernetes.io/enforce': level,
    'pod-security.kubernetes.io/enforce-version': version,
  });
export const quota = (home: string, hard: object, more = {}, name = 'quota') =>
  core('ResourceQuota', name, home, { spec: { hard, ...more } });
export const limitRange = (home: string, ...limits: object[]) =>
  core('LimitRange', 'limits', home, { spec: { limits } });

export function policy(name: string, resources: string[], spec: object, binding = {}) {
  const named = { apiVersion: 'admissionregistration.k8s.io/v1', metadata: { name } };
  const resourceRules = [{ apiGroups: ['*'], apiVersions: ['*'], operations: ['CREATE', 'UPDATE'], resources }];
  return [
    { ...named, kind: 'ValidatingAdmissionPolicy', spec: { matchConstraints: { resourceRules }, ...spec } },
    {
      ...named,
      kind: 'ValidatingAdmissionPolicyBinding',
      spec: { policyName: name, validationActions: ['Deny'], ...binding },
    },
  ];
}
export const rules = (...expressions: string[]) => ({ validations: expressions.map((expression) => ({ expression })) });
export const IN_TEAMS = {
  matchResources: { namespaceSelector: { matchExpressions: [{ key: 'team', operator: 'Exists' }] } },
};

export const pod = (home: string, spec = {}, container = {}, name = 'a') =>
  core('Pod', name, home, {
    spec: { containers: [{ name: 'main', image: 'example.com/a:1', ...container }], ...spec },
  });

export function workload(kind: string, { metadata, spec: podSpec }, more = {}) {
  const labels = { app: 'a' };
  const template = {
    metadata: { labels },
    spec: kind.endsWith('Job') ? { restartPolicy: 'Never', ...podSpec } : podSpec,
  };
  if (kind === 'Job') return { apiVersion: 'batch/v1', kind, metadata, spec: { template, ...more } };
  if (kind === 'CronJob') {
    return {
      apiVersion: 'batch/v1',
      kind,
      metadata,
      spec: { schedule: '@daily', jobTemplate: { spec: { template } } },
    };
  }
  return { apiVersion: 'apps/v1', kind, metadata, spec: { selector: { matchLabels: labels }, template, ...more } };
}

export const claimSpec = (storage: string, more = {}) => ({
  accessModes: ['ReadWriteOnce'],
  resources: { requests: { storage } },
  ...more,
});
const sized = (cpu, memory, limit = cpu) => ({
  resources: { requests: { cpu, memory }, limits: { cpu: limit, memory } },
});

export const WORLD = [
  enforcing('baseline', 'baseline'),
  enforcing('restricted', 'restricted'),
  enforcing('pinned', 'restricted', 'v1.22'),
  namespace('limited'),
  limitRange(
    'limited',
    {
      type: 'Container',
      min: { cpu: '100m' },
      max: { cpu: 2, memory: '1Gi' },
      default: { cpu: '500m' },
      maxLimitRequestRatio: { cpu: 4 },
    },
    { type: 'Pod', max: { cpu: '2500m' }, min: { memory: '64Mi' } },
    { type: 'PersistentVolumeClaim', min: { storage: '1Gi' }, max: { storage: '5Gi' } },
  ),
  namespace('metered'),
  quota('metered', {
    cpu: '1',
    'limits.cpu': '1500m',
    'requests.memory': '512Mi',
    'requests.example.com/gpu': 1,
    'services.nodeports': 1,
    'services.loadbalancers': 0,
    'requests.storage': '4Gi',
    'fast.storageclass.storage.k8s.io/requests.storage': '1Gi',
    'count/daemonsets.apps': 0,
  }),
  quota('metered', { memory: '128Mi' }, { scopes: ['Terminating'] }, 'short-lived'),
  namespace('team', { team: 'a', maxPort: '9000' }),
  core('ConfigMap', 'bounds', 'team', { data: { replicas: '3', registry: 'example.com/' } }),
  ...policy(
    'workloads',
    ['deployments', 'statefulsets'],
    {
      paramKind: { apiVersion: 'v1', kind: 'ConfigMap' },
      matchConditions: [{ name: 'not-system', expression: "!request.name.startsWith('x')" }],
      variables: [
        { name: 'pod', expression: 'object.spec.template.spec' },
        { name: 'all', expression: 'variables.pod.containers + variables.pod.?initContainers.orValue([])' },
      ],
      ...rules(
        'object.spec.replicas <= int(params.data.replicas)',
        "variables.all.all(c, c.image.startsWith(params.data.registry) && c.imagePullPolicy != 'Always')",
        "variables.all.all(c, quantity(c.resources.limits.memory).compareTo(quantity('1Gi')) < 0)",
        "variables.all.all(c, c.resources.?requests.cpu.orValue('1') in ['1', '100m', '250m', '1500m'])",
        'variables.all.all(c, !has(c.readinessProbe) || c.readinessProbe.timeoutSeconds < c.readinessProbe.periodSeconds)',
        "!has(variables.pod.hostNetwork) && variables.pod.dnsPolicy == 'ClusterFirst'",
        "request.kind.kind != 'Deployment' || object.spec.strategy.rollingUpdate.maxUnavailable in [dyn(0), dyn('25%')]",
      ),
    },
    { ...IN_TEAMS, paramRef: { name: 'bounds', parameterNotFoundAction: 'Deny' } },
  ),
  ...policy(
    'services',
    ['services'],
    rules(
      "object.spec.type == 'ClusterIP'",
      "object.spec.ports.all(p, p.protocol == 'TCP' && int(p.targetPort) <= int(namespaceObject.metadata.labels.maxPort))",
    ),
    IN_TEAMS,
  ),
  ...policy(
    'labelled',
    ['configmaps', 'secrets'],
    { failurePolicy: 'Ignore', ...rules('size(object.data.key) <= 8') },
    { matchResources: { objectSelector: { matchLabels: { checked: 'yes' } } } },
  ),
  ...policy('pods', ['pods'], rules("object.spec.containers.all(c, c.resources.requests.memory != '1Gi')"), IN_TEAMS),
];

const probe = { readinessProbe: { httpGet: { port: 80, host: '' }, timeoutSeconds: 2 } };
const hardened = (home: string, add: string) =>
  pod(
    home,
    {
      hostPID: false,
      hostNetwork: false,
      securityContext: {
        runAsNonRoot: true,
        runAsUser: 1,
        seccompProfile: { type: 'RuntimeDefault' },
        appArmorProfile: { type: 'RuntimeDefault' },
        sysctls: [{ name: 'kernel.shm_rmid_forced', value: '1' }],
      },
      volumes: [{ name: 'v', emptyDir: {} }],
    },
    {
      ...probe,
      ports: [{ containerPort: 80, hostPort: 0 }],
      securityContext: {
        allowPrivilegeEscalation: home === 'baseline',
        privileged: false,
        capabilities: { drop: ['ALL'], add: [add] },
        seLinuxOptions: { type: 'container_t', user: '' },
      },
    },
  );
const withInit = (home: string) =>
  pod(
    home,
    {
      initContainers: [
        { name: 'side', image: 'example.com/b:1', restartPolicy: 'Always', ...sized('250m', '64Mi', '500m') },
        { name: 'init', image: 'example.com/c:1', ...sized(0.1, '128Mi') },
      ],
    },
    { ...probe, ...sized('250m', '128Mi', 1) },
  );
const ports = [{ name: 'a', port: 80, targetPort: 8080, protocol: 'TCP' }];
const labelled = (kind: string, fields: object) => ({
  ...core(kind, 'a', 'default', fields),
  metadata: { name: 'a', namespace: 'default', labels: { checked: 'yes' } },
});

export const ADMITTED = {
  'Pod Security': [
    hardened('baseline', 'CHOWN'),
    hardened('restricted', 'NET_BIND_SERVICE'),
    hardened('pinned', 'NET_BIND_SERVICE'),
    workload('Deployment', hardened('restricted', 'NET_BIND_SERVICE')),
    workload('CronJob', hardened('baseline', 'KILL')),
    enforcing('new', 'baseline', 'v1.30'),
  ],
  'limit ranges and quotas': [
    withInit('limited'),
    pod('limited', {}, { resources: { requests: { cpu: '200m' } } }),
    workload('Job', withInit('limited')),
    core('PersistentVolumeClaim', 'a', 'limited', { spec: claimSpec('2Gi') }),
    withInit('metered'),
    pod(
      'metered',
      { activeDeadlineSeconds: 9 },
      { resources: { limits: { cpu: 1, memory: '100Mi', 'example.com/gpu': 1 } } },
    ),
    core('PersistentVolumeClaim', 'a', 'metered', { spec: claimSpec('1Gi', { storageClassName: 'fast' }) }),
    core('Service', 'a', 'metered', { spec: { type: 'NodePort', ports } }),
  ],
  policies: [
    workload('Deployment', withInit('team'), { replicas: 2, strategy: { rollingUpdate: { maxUnavailable: 0 } } }),
    workload('Deployment', pod('team', { hostNetwork: false }, { resources: { limits: { memory: '1G' } } })),
    workload('StatefulSet', withInit('team'), { serviceName: 'a' }),
    core('Service', 'a', 'team', { spec: { type: 'ClusterIP', ports } }),
    labelled('ConfigMap', { data: { key: 'short' } }),
    labelled('Secret', { stringData: { key: 'short' } }),
  ],
};
