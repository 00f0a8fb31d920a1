import { TemplatedDeployment } from '../../lib/constructs/deployment/templated-deployment';
import { InstanceChart } from '../../lib/constructs/instance-chart';
import { deepFreeze } from '../../lib/core/data';
import { image, newChart, problemsOf, synth, view } from './support';

const selector = { 'cdk8s-fleet/deployment': 'web' };
const safe = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };
const envNames = (props) => synth(props).main.env.map(({ name }) => name);

test('an image and a port give the safe defaults and nothing else', () => {
  const { objects, deployment, one } = synth({ port: 8080 });
  expect(objects).toHaveLength(2);
  expect(one('Service').spec).toEqual({ selector, ports: [{ port: 8080, targetPort: 8080 }] });
  expect(deployment.spec).toEqual({
    selector: { matchLabels: selector },
    template: {
      metadata: { labels: selector },
      spec: {
        automountServiceAccountToken: false,
        securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
        containers: [{ name: 'main', image, ports: [{ containerPort: 8080 }], securityContext: safe }],
      },
    },
  });
});

test('maps merge, null removes, lists replace, and the template stays as it was', () => {
  const template = deepFreeze({ args: ['a', 'b'], replicas: 2, env: { A: 1, B: 2 }, labels: { x: '1' }, port: 80 });
  const { main, deployment, objects } = synth({
    template,
    args: ['c'],
    replicas: undefined,
    env: { A: null, C: true },
    labels: { y: '2' },
    port: null,
  });
  expect(main.args).toEqual(['c']);
  expect(main.env).toEqual([
    { name: 'B', value: '2' },
    { name: 'C', value: 'true' },
  ]);
  expect(deployment.metadata.labels).toEqual({ x: '1', y: '2' });
  expect(deployment.spec.replicas).toBe(2);
  expect(objects).toHaveLength(1);
});

test('a default goes only when it is named, and is removable in each container', () => {
  const template = { container: { workingDir: '/', securityContext: { capabilities: null } } };
  expect(synth({ template }).main.securityContext).toEqual({ allowPrivilegeEscalation: false });
  expect(synth({ template, container: null }).main).toEqual({ name: 'main', image, securityContext: safe });
  const { pod } = synth({
    sidecars: [{ name: 'a', image, securityContext: null }],
    initContainers: [{ name: 'b', image }],
  });
  expect(pod.containers[1]).toEqual({ name: 'a', image });
  expect(pod.initContainers).toEqual([{ name: 'b', image, securityContext: safe }]);
});

test('empty values and quantities are kept as given', () => {
  const resources = { requests: { 'ephemeral-storage': '300Mi', memory: '1Gi' } };
  const volumes = { tmp: { emptyDir: {}, mountPath: '/tmp' } };
  const { deployment, main, pod } = synth({ replicas: 0, env: { A: '' }, volumes, resources });
  expect(deployment.spec.replicas).toBe(0);
  expect(main).toMatchObject({ env: [{ name: 'A', value: '' }], volumeMounts: [{ name: 'tmp', mountPath: '/tmp' }] });
  expect(main.resources).toEqual(resources);
  expect(pod.volumes).toEqual([{ name: 'tmp', emptyDir: {} }]);
});

test('a new id or label changes no selector and no pod', () => {
  const before = synth({ name: 'web', labels: { team: 'a' } }, 'old');
  expect(synth({ name: 'web', labels: { team: 'b' } }, 'new').deployment.spec).toEqual(before.deployment.spec);
});

test('names follow the instance inside a template, and the id elsewhere', () => {
  const chart = new InstanceChart({ template: 'worker', name: 'billing', namespace: 'workers' });
  const names = ['main', 'api'].map((id) => new TemplatedDeployment(chart, id, { image }).name);
  expect(names).toEqual(['billing', 'billing-api']);
  expect(view(chart).deployment.metadata.namespace).toBe('workers');
  const plain = newChart();
  expect(new TemplatedDeployment(plain, 'WebApp', { image }).name).toBe('web-app');
  expect(() => new TemplatedDeployment(plain, 'web-app', { image })).toThrow('test/WebApp and test/web-app');
});

test('the longest name is not cut to make room for a suffix', () => {
  const name = 'a'.repeat(63);
  const { objects } = synth({ name, port: 80, config: { A: 1 }, files: { '/a': '' } });
  expect(objects.map(({ metadata }) => metadata.name).sort()).toEqual([name, name, `${name}-config`, `${name}-files`]);
});

describe('env', () => {
  test.each([
    ['an override keeps its place', { ZONE: 'a', X: 1 }, { ADDR: 'db.$(ZONE)', ZONE: 'b' }, ['ZONE', 'X', 'ADDR']],
    ['a variable follows those it uses', { A: '$(B)', X: 1 }, { B: '$(C)', C: 1 }, ['C', 'B', 'A', 'X']],
    ['$$( is an escape', { A: '$$(B)' }, { B: '$(A)' }, ['A', 'B']],
    ['$$$( is an escape and a use', { A: '$$$(B)' }, { B: 1 }, ['B', 'A']],
    ['its own name and unknown names are left alone', { PATH: '$(PATH):$(HOME)' }, {}, ['PATH']],
    ['an integer-like name follows those it uses', { A: 1 }, { 1: '$(A)' }, ['A', '1']],
  ])('%s', (_title, base, env, order) => {
    expect(envNames({ template: { env: base }, env })).toEqual(order);
  });

  test('a reference to another kind of source replaces the old one', () => {
    const secretKeyRef = { name: 's', key: 'k' };
    const fieldRef = { fieldPath: 'metadata.name' };
    const template = { env: { A: { secretKeyRef }, B: { valueFrom: { secretKeyRef } }, C: { secret: 's', key: 'k' } } };
    expect(
      synth({ template, env: { A: { fieldRef }, B: { valueFrom: { fieldRef } }, C: { key: 'j' } } }).main.env,
    ).toEqual([
      { name: 'A', valueFrom: { fieldRef } },
      { name: 'B', valueFrom: { fieldRef } },
      { name: 'C', valueFrom: { secretKeyRef: { name: 's', key: 'j' } } },
    ]);
  });
});

test('files with one base name get distinct keys, and each is mounted alone', () => {
  const files = {
    '/a/app.conf': 'a',
    '/b/app.conf': 'b',
    '/c/my file': 'c',
    '/d/ok.txt': '\t\r\n',
    '/e/bin': Buffer.of(255),
  };
  const { main, one } = synth({ files });
  const { data, binaryData } = one('ConfigMap');
  const mounted = main.volumeMounts.map(({ mountPath, subPath }) => [mountPath, data[subPath] ?? binaryData[subPath]]);
  expect(Object.fromEntries(mounted)).toEqual({ ...files, '/e/bin': '/w==' });
  for (const key of Object.keys(data)) expect(key).toMatch(/^[-.\w]+$/);
});

test('a Service takes its own name, labels and node port, and names its ports', () => {
  const service = { name: 'ssh', port: 22, nodePort: 30022, labels: { a: null, c: '3' } };
  const ports = [2222, { containerPort: 53, protocol: 'UDP' }];
  const { metadata, spec } = synth({ labels: { a: '1', b: '2' }, ports, service }).one('Service');
  expect(metadata).toEqual({ name: 'ssh', labels: { b: '2', c: '3' } });
  expect(spec.type).toBe('NodePort');
  expect(spec.ports).toEqual([
    { name: 'tcp-2222', port: 22, targetPort: 2222, nodePort: 30022 },
    { name: 'udp-53', port: 53, targetPort: 53, protocol: 'UDP' },
  ]);
  expect(synth({ port: 80, service: false }).objects).toHaveLength(1);
});

test('the objects around the Deployment point at it, and autoscaling drops replicas', () => {
  const { one, deployment, pod, main } = synth({
    template: { replicas: 1 },
    ports: { http: 8080, metrics: 9090 },
    probes: { readiness: '/ready' },
    autoscaling: { minReplicas: 3, maxReplicas: 8, targetCPUUtilizationPercentage: 70 },
    disruptionBudget: { maxUnavailable: 0 },
    ingress: { host: 'example.com', tls: 'cert' },
    serviceAccount: true,
  });
  expect(deployment.spec).not.toHaveProperty('replicas');
  expect(main.readinessProbe).toEqual({ httpGet: { path: '/ready', port: 8080 } });
  expect(one('HorizontalPodAutoscaler').spec).toEqual({
    scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' },
    minReplicas: 3,
    maxReplicas: 8,
    metrics: [{ type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 70 } } }],
  });
  expect(one('PodDisruptionBudget').spec).toEqual({ selector: { matchLabels: selector }, maxUnavailable: 0 });
  const backend = { service: { name: 'web', port: { number: 8080 } } };
  expect(one('Ingress').spec).toEqual({
    tls: [{ hosts: ['example.com'], secretName: 'cert' }],
    rules: [{ host: 'example.com', http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }],
  });
  expect([one('ServiceAccount').metadata.name, pod.serviceAccountName]).toEqual(['web', 'web']);
});

test('a running Deployment can be reproduced exactly', () => {
  const { deployment, one } = synth({
    selector: { app: 'web' },
    port: 80,
    config: { A: 1 },
    restartOnConfigChange: false,
    container: { name: 'nginx', securityContext: null },
    pod: { securityContext: null, automountServiceAccountToken: null },
    spec: { revisionHistoryLimit: 3 },
  });
  const container = {
    name: 'nginx',
    image,
    ports: [{ containerPort: 80 }],
    envFrom: [{ configMapRef: { name: 'web-config' } }],
  };
  expect(deployment.spec).toEqual({
    revisionHistoryLimit: 3,
    selector: { matchLabels: { app: 'web' } },
    template: { metadata: { labels: { app: 'web' } }, spec: { containers: [container] } },
  });
  expect(one('Service').spec.selector).toEqual({ app: 'web' });
});

describe('bad settings', () => {
  test.each([
    ['replica', { replica: 1 }, '"replicas"'],
    ['service.nodeport', { port: 80, service: { nodeport: 1 } }, '"nodePort"'],
    ['pod.nodeSelecter', { pod: { nodeSelecter: {} } }, '"nodeSelector"'],
    ['template', { template: 'worker' }, 'a map'],
    ['image', { image: null }, 'no image'],
    ['replicas', { replicas: '2' }, 'whole number'],
    ['name', { name: 'a'.repeat(64) }, 'at most 63'],
    ['name', { name: '1st', port: 80 }, 'Service name'],
    ['ports', { port: 80, ports: [81] }, '"port"'],
    ['ports[1]', { ports: [80, 80] }, 'repeats'],
    ['env.A', { env: { A: '$(B)', B: '$(A)' } }, 'A → B → A'],
    ['env.A', { env: { A: Number.NaN } }, 'NaN'],
    ['config["a b"]', { config: { 'a b': 1 } }, 'ConfigMap key'],
    ['files["etc/a"]', { files: { 'etc/a': '' } }, 'absolute'],
    ['files["/a/b"]', { files: { '/a': '', '/a/b': '' } }, 'inside'],
    ['volumes', { files: { '/a': '' }, volumes: { files: { emptyDir: {} } } }, 'taken'],
    ['probes.liveness', { probes: { liveness: '/' } }, 'TCP port'],
    ['service', { service: true }, 'no port'],
    ['service.type', { port: 80, service: { type: 'ClusterIP', nodePort: 30000 } }, 'node port'],
    ['ingress', { ingress: 'example.com' }, 'no Service'],
    ['autoscaling.minReplicas', { autoscaling: { minReplicas: 3, maxReplicas: 2 } }, 'more than'],
    ['disruptionBudget', { disruptionBudget: {} }, 'no limit'],
    ['container.args', { args: ['a'], container: { args: ['b'] } }, '"args"'],
    ['pod.securityContext.runAsUser', { pod: { securityContext: { runAsUser: 0 } } }, 'never start'],
    ['sidecars[0].name', { sidecars: [{ name: 'main', image }] }, 'second container'],
    ['selector', { selector: { app: 'a' }, podLabels: { app: 'b' } }, 'does not pick'],
    ['selector', { selector: {} }, 'empty'],
  ])('%s is reported for %j', (field, props, text) => {
    const problems = problemsOf(props);
    expect(problems.map((problem) => problem.field)).toEqual([field]);
    expect(`${problems[0].message} ${problems[0].hint}`).toContain(text);
  });

  test('all are reported at once, without the values of variables', () => {
    const problems = problemsOf({ env: { A: ['hunter2'] }, port: 0 });
    expect(problems).toHaveLength(2);
    expect(JSON.stringify(problems)).not.toContain('hunter2');
  });
});

test('securityDefaults: false leaves only what was given, in every container', () => {
  const extra = { name: 'extra', image };
  const { pod } = synth({
    template: { securityDefaults: false, pod: { securityContext: { fsGroup: 1 } } },
    sidecars: [extra],
    initContainers: [{ name: 'init', image }],
  });
  expect(pod).toEqual({
    securityContext: { fsGroup: 1 },
    initContainers: [{ name: 'init', image }],
    containers: [{ name: 'main', image }, extra],
  });
  expect(synth({ template: { securityDefaults: false }, securityDefaults: true }).main.securityContext).toEqual(safe);
  expect(problemsOf({ securityDefaults: 'no' })).toMatchObject([{ field: 'securityDefaults' }]);
});
