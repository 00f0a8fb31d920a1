import { claimSpec, main, pod, vary, withContainer, withPod } from '../workload-builders';

const AT = 'spec.template.spec.containers[0]';
const tcpSocket = { port: 80 };
const exec = { command: ['true'] };
const volumes = [{ name: 'tmp' }, { name: 'disk', persistentVolumeClaim: { claimName: 'disk' } }];
const mount = { name: 'tmp', mountPath: '/tmp' };

const rich = {
  imagePullPolicy: 'Always',
  terminationMessagePolicy: 'FallbackToLogsOnError',
  ports: [
    { name: 'http', containerPort: 80, hostPort: 80, hostIP: '10.0.0.1' },
    { name: '9p', containerPort: 80, hostPort: 80, protocol: 'UDP' },
  ],
  env: [
    { name: 'A', value: 'a' },
    { name: 'B', valueFrom: { fieldRef: { apiVersion: 'v1', fieldPath: "metadata.labels['app']" } } },
    { name: 'C', valueFrom: { resourceFieldRef: { resource: 'limits.memory', divisor: '1Mi' } } },
    { name: 'D', valueFrom: { configMapKeyRef: { name: 'a.b', key: '.env', optional: true } } },
    { name: 'E', valueFrom: { secretKeyRef: { name: 'db', key: 'PASS_WORD' } } },
  ],
  envFrom: [{ prefix: 'X_', configMapRef: { name: 'a' } }, { secretRef: { name: 'b' } }],
  resources: {
    requests: { cpu: '100m', memory: '1G', 'nvidia.com/gpu': '1' },
    limits: { cpu: '0.1', memory: '1Gi', 'nvidia.com/gpu': 1, 'hugepages-2Mi': '4Mi', 'ephemeral-storage': '1Gi' },
  },
  resizePolicy: [{ resourceName: 'cpu', restartPolicy: 'RestartContainer' }],
  volumeMounts: [
    { ...mount, subPath: 'a..b', readOnly: true, recursiveReadOnly: 'Enabled', mountPropagation: 'None' },
    { name: 'tmp', mountPath: 'relative', subPathExpr: '$(A)' },
  ],
  volumeDevices: [{ name: 'disk', devicePath: '/dev/xvda' }],
  livenessProbe: { tcpSocket, successThreshold: 1, terminationGracePeriodSeconds: 5, initialDelaySeconds: 0 },
  readinessProbe: {
    httpGet: { port: 'http', path: 'ready', scheme: 'HTTPS', httpHeaders: [{ name: 'X-A', value: 'b' }] },
    successThreshold: 3,
  },
  startupProbe: { grpc: { port: 9000 }, periodSeconds: 1, timeoutSeconds: 2, failureThreshold: 30 },
  lifecycle: { postStart: { exec }, preStop: { sleep: { seconds: 30 } } },
  securityContext: {
    runAsUser: 0,
    runAsGroup: 1000,
    allowPrivilegeEscalation: false,
    procMount: 'Default',
    capabilities: { add: ['SYS_ADMIN'], drop: ['ALL'] },
    seccompProfile: { type: 'Localhost', localhostProfile: 'a/b.json' },
    appArmorProfile: { type: 'Localhost', localhostProfile: 'a' },
  },
};
const sidecar = { ...rich, name: 'side', image: 'side:1', restartPolicy: 'Always' };
const ephemeral = { name: 'disk', ephemeral: { volumeClaimTemplate: { spec: claimSpec } } };

export default [
  ...vary(
    '',
    pod,
    [{ containers: [{ ...main, ...rich }], volumes }],
    [['spec.containers[0].image', { containers: [{ ...main, image: 'shop ' }] }]],
  ),
  ...vary(
    'spec.template.spec',
    withPod,
    [{ initContainers: [sidecar], volumes: [{ name: 'tmp' }, ephemeral] }],
    [
      ['containers', { containers: [] }],
      ['containers[1].name', { containers: [main, main] }],
      ['initContainers[0].name', { initContainers: [main] }],
      ['initContainers[0].readinessProbe', { initContainers: [{ ...main, name: 'a', readinessProbe: { exec } }] }],
      ['ephemeralContainers', { ephemeralContainers: [{ ...main, name: 'a' }] }],
    ],
  ),
  ...vary(
    AT,
    (part) => withContainer(part, { volumes }),
    [rich, { image: 'shop ' }, { imagePullPolicy: '' }, { restartPolicy: 'Never' }],
    [
      ['name', { name: 'Main' }],
      ['image', { image: '' }],
      ['ports[0].containerPort', { ports: [{ containerPort: 0 }] }],
      ['ports[0].name', { ports: [{ containerPort: 80, name: 'prometheus-metrics' }] }],
      ['ports[1].name', { ports: [80, 81].map((containerPort) => ({ containerPort, name: 'a' })) }],
      ['ports[1].hostPort', { ports: [80, 81].map((containerPort) => ({ containerPort, hostPort: 80 })) }],
      ['envFrom[0]', { envFrom: [{ prefix: 'A' }] }],
      ['envFrom[0].secretRef.name', { envFrom: [{ secretRef: { name: 'A' } }] }],
      ['volumeMounts[0].name', { volumeMounts: [{ ...mount, name: 'temp' }] }],
      ['volumeMounts[1].mountPath', { volumeMounts: [mount, mount] }],
      ['volumeMounts[0].subPath', { volumeMounts: [{ ...mount, subPath: '../a' }] }],
      ['volumeMounts[0].mountPropagation', { volumeMounts: [{ ...mount, mountPropagation: 'Bidirectional' }] }],
      ['volumeMounts[0].recursiveReadOnly', { volumeMounts: [{ ...mount, recursiveReadOnly: 'Enabled' }] }],
      ['volumeDevices[0].name', { volumeDevices: [{ name: 'tmp', devicePath: '/dev/a' }] }],
      ['livenessProbe', { livenessProbe: { periodSeconds: 1 } }],
      ['livenessProbe', { livenessProbe: { exec, tcpSocket } }],
      ['livenessProbe.httpGet.port', { livenessProbe: { httpGet: { port: '80' } } }],
      ['startupProbe.successThreshold', { startupProbe: { exec, successThreshold: 2 } }],
      ['readinessProbe.termination', { readinessProbe: { exec, terminationGracePeriodSeconds: 1 } }],
      ['lifecycle.preStop.sleep', { lifecycle: { preStop: { sleep: { seconds: 31 } } } }],
      ['securityContext.runAsUser', { securityContext: { runAsUser: -1 } }],
      [
        'securityContext',
        { securityContext: { allowPrivilegeEscalation: false, capabilities: { add: ['CAP_SYS_ADMIN'] } } },
      ],
      ['securityContext.procMount', { securityContext: { procMount: 'Unmasked' } }],
      ['securityContext.seccompProfile', { securityContext: { seccompProfile: { type: 'Localhost' } } }],
    ],
  ),
  ...vary(
    `${AT}.env[0]`,
    (item) => withContainer({ env: [item] }),
    [
      { name: '1 odd:name' },
      { name: 'A', value: '', valueFrom: { fieldRef: { fieldPath: 'spec.host' } } },
      { name: 'A', valueFrom: { fieldRef: { fieldPath: "metadata.annotations['A.b/C']" } } },
    ],
    [
      ['name', { name: 'A=B' }],
      ['valueFrom', { name: 'A', valueFrom: {} }],
      ['valueFrom', { name: 'A', value: 'a', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }],
      ['valueFrom.fieldRef', { name: 'A', valueFrom: { fieldRef: { fieldPath: 'metadata.labels' } } }],
      ['valueFrom.secretKeyRef.key', { name: 'A', valueFrom: { secretKeyRef: { name: 'a', key: 'a/b' } } }],
      [
        'valueFrom.resourceFieldRef',
        { name: 'A', valueFrom: { resourceFieldRef: { resource: 'limits.cpu', divisor: '1Mi' } } },
      ],
    ],
  ),
  ...vary(
    `${AT}.resources`,
    (resources) => withContainer({ resources }),
    [
      { requests: { cpu: '0.0009' }, limits: { cpu: '0.0001' } },
      { requests: { memory: '1024Mi' }, limits: { memory: '1Gi' } },
      { requests: { 'kubernetes.io/thing': '0.5' } },
    ],
    [
      ['requests.memory', { requests: { memory: '1Gi' }, limits: { memory: '1G' } }],
      ['requests.cpu', { requests: { cpu: '-1' } }],
      ['limits.gpu', { limits: { gpu: 1 } }],
      ['limits', { requests: { 'nvidia.com/gpu': 1 } }],
      ['limits', { limits: { 'nvidia.com/gpu': '500m' } }],
      ['limits', { limits: { cpu: 1, 'hugepages-2Mi': '3Mi' } }],
      ['', { limits: { 'hugepages-2Mi': '2Mi' } }],
      ['claims[0].name', { claims: [{ name: 'gpu' }] }],
    ],
  ),
];
