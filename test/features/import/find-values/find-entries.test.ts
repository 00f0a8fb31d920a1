import { defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
import { z } from 'zod';
import { fit, synth, templateOf } from './support';

const schema = z.object({
  queue: z.string(),
  image: z.object({ repository: z.string().default('example/app'), tag: z.string().default('1.0') }).prefault({}),
  replicas: z.number().int().min(0).max(5).default(1),
  port: z.number().int().default(8080),
  level: z.enum(['info', 'debug']).default('info'),
  size: z.enum(['small', 'large']).default('small'),
  region: z
    .string()
    .regex(/^[a-z]{2}-\d$/)
    .default('eu-1'),
  host: z.string().optional(),
  noService: z.boolean().default(false),
  args: z.array(z.string()).default([]),
  env: z.record(z.string(), z.string()).default({ MODE: 'fast' }),
  labels: z.record(z.string(), z.string()).default({}),
  mounts: z.array(z.object({ name: z.string(), path: z.string() })).default([]),
  backup: z.object({ bucket: z.string(), keep: z.number().default(7) }).optional(),
  tolerations: z.json().optional(),
});
const app = templateOf(schema, ({ name, namespace, values: v }) => [
  {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, labels: { app: name, ...v.labels } },
    spec: {
      replicas: v.replicas,
      selector: { matchLabels: { app: name } },
      template: {
        metadata: { labels: { app: name } },
        spec: {
          tolerations: v.tolerations,
          volumes: [{ name: 'tmp', emptyDir: {} }, ...v.mounts.map((mount) => ({ name: mount.name, emptyDir: {} }))],
          containers: [
            {
              name: 'main',
              image: `${v.image.repository}:${v.image.tag}`,
              args: ['serve', `--log=${v.level}`, ...v.args],
              env: [
                { name: 'URL', value: `amqp://${name}.${namespace}:${v.port}/${v.queue}` },
                { name: 'REGION', value: v.region },
                ...Object.entries(v.env).map(([key, value]) => ({ name: key, value })),
              ],
              envFrom: [{ configMapRef: { name: `${name}-config` } }],
              resources: { requests: { cpu: v.size === 'large' ? '2' : '100m' } },
              volumeMounts: [
                { name: 'tmp', mountPath: '/tmp' },
                ...v.mounts.map((m) => ({ name: m.name, mountPath: `/mnt/${m.path}` })),
              ],
            },
          ],
        },
      },
    },
  },
  { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: `${name}-config` }, data: { a: '1', b: '2' } },
  v.backup && {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: `${name}-backup` },
    data: { to: `s3://${v.backup.bucket}`, keep: `${v.backup.keep}` },
  },
  !v.noService && {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name },
    spec: { selector: { app: name }, ports: [{ port: v.port }] },
  },
  v.host && { apiVersion: 'example.com/v1', kind: 'Route', metadata: { name }, spec: { host: v.host } },
]);

const original = (props = {}, name = 'acme') => ({
  name,
  objects: synth(app, { name, values: { queue: 'q' }, ...props }),
});
const find = (objects, kind) => objects.find((object) => object.kind === kind);
const pod = (objects) => find(objects, 'Deployment').spec.template.spec;

describe('values', () => {
  const cases = [
    {},
    { image: { tag: '2.1' } },
    { image: { repository: 'localhost:5000/app' } },
    { replicas: 0, port: 9000 },
    { level: 'debug', size: 'large' },
    { region: 'us-2' },
    { host: 'a.example.com' },
    { noService: true, port: 81 },
    { args: ['--a=1', '-v'] },
    { env: { EXTRA: '$& (.*)' } },
    { env: { MODE: 'slow' } },
    { env: { MODE: null, OTHER: 'x' } },
    { labels: { team: 'a', 'example.com/tier': 'b' } },
    {
      mounts: [
        { name: 'a', path: 'x' },
        { name: 'b', path: 'y/z' },
      ],
    },
    { backup: { bucket: 'b' } },
    { backup: { bucket: 'b', keep: 30 } },
    { tolerations: [{ key: 'gpu', operator: 'Exists' }] },
  ].map((values, index) => ({ name: `n${index}`, values: { queue: `q${index}`, ...values }, patches: [] }));

  test('are read back with no patches, and only those that differ from the defaults', () => {
    expect(
      fit(
        app,
        cases.map((entry) => original(entry, entry.name)),
      ),
    ).toEqual(cases);
  });

  test('include a namespace that is not the default', () => {
    expect(fit(app, [original({ namespace: 'other' })])).toEqual([
      { name: 'acme', namespace: 'other', values: { queue: 'q' }, patches: [] },
    ]);
  });

  test("are measured against the cluster's own", () => {
    const clusterProps = { defaults: [app.defaults({ replicas: 3, queue: 'q', host: 'c.example.com' })] };
    const originals = [original(), original({ values: { queue: 'q', replicas: 3, host: 'c.example.com' } }, 'same')];
    expect(fit(app, originals, { clusterProps }).map(({ values }) => values)).toEqual([
      { replicas: 1, host: null },
      {},
    ]);
  });

  test('are taken from the examples if the schema refuses every made-up one', () => {
    const narrow = templateOf(z.object({ id: z.string().regex(/^AC-\d{3}$/) }), ({ name, values }) => [
      { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { account: `id=${values.id}` } },
    ]);
    const originals = [{ name: 'a', objects: synth(narrow, { name: 'a', values: { id: 'AC-777' } }) }];
    expect(fit(narrow, originals, { examples: [{ id: 'AC-001' }] })[0].values).toEqual({ id: 'AC-777' });
    expect(() => fit(narrow, originals)).toThrow('Add one instance of it by hand');
  });

  test("never come from another instance's secret", () => {
    const values = z.object({ token: z.string().meta({ secret: true }) });
    const quiet = templateOf(values, ({ name }) => [{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } }]);
    const originals = [{ name: 'a', objects: synth(quiet, { name: 'a', values: { token: 't' } }) }];
    expect(fit(quiet, originals, { examples: [{ token: 'hunter2' }] })[0].values).toEqual({ token: 'zq2qz' });
  });

  test('take few renderings for each further original', () => {
    const renderings = (amount) => {
      const onRender = jest.fn();
      fit(
        app,
        Array.from({ length: amount }, (_, n) => original({ values: { queue: `q${n}`, port: n + 1 } }, `n${n}`)),
        { onRender },
      );
      return onRender.mock.calls.length;
    };
    expect(renderings(11) - renderings(1)).toBeLessThanOrEqual(30);
  });
});

describe('patches', () => {
  const patchesAfter = (edit) => {
    const { name, objects } = original();
    edit(objects);
    const [entry] = fit(app, [{ name, objects }]);
    expect(entry.values).toEqual({ queue: 'q' });
    return entry.patches;
  };
  const ofPod = (spec) => [{ target: { kind: 'Deployment' }, patch: { spec: { template: { spec } } } }];

  test('add and remove fields', () => {
    const patches = patchesAfter((objects) => {
      pod(objects).priorityClassName = 'high';
      delete pod(objects).containers[0].resources;
    });
    expect(patches).toEqual(ofPod({ priorityClassName: 'high', containers: [{ name: 'main', resources: null }] }));
  });

  test('keep the order of a list', () => {
    const sidecar = { name: 'proxy', image: 'proxy:1' };
    expect(patchesAfter((objects) => pod(objects).containers.push(sidecar))).toEqual(
      ofPod({ containers: [sidecar], '$setElementOrder/containers': [{ name: 'main' }, { name: 'proxy' }] }),
    );
    expect(patchesAfter((objects) => pod(objects).containers[0].env.reverse())).toHaveLength(1);
  });

  test('keep a null', () => {
    expect(
      patchesAfter((objects) => Object.assign(find(objects, 'ConfigMap').metadata, { creationTimestamp: null })),
    ).toEqual([
      { target: { kind: 'ConfigMap' }, patch: [{ op: 'add', path: '/metadata/creationTimestamp', value: null }] },
    ]);
  });

  test('rename an object', () => {
    const patches = patchesAfter((objects) => {
      find(objects, 'ConfigMap').metadata.name = 'acme-config-7h2k';
      pod(objects).containers[0].envFrom[0].configMapRef.name = 'acme-config-7h2k';
    });
    expect(patches).toHaveLength(2);
    expect(patches).toContainEqual({
      target: { kind: 'ConfigMap' },
      patch: [{ op: 'replace', path: '/metadata/name', value: 'acme-config-7h2k' }],
    });
  });

  test('delete an object that has no switch', () => {
    expect(patchesAfter((objects) => objects.splice(objects.indexOf(find(objects, 'ConfigMap')), 1))).toEqual([
      { target: { kind: 'ConfigMap' }, patch: { $patch: 'delete' } },
    ]);
  });

  test('hold a value that the schema refuses', () => {
    expect(patchesAfter((objects) => Object.assign(find(objects, 'Deployment').spec, { replicas: 40 }))).toEqual([
      { target: { kind: 'Deployment' }, patch: { spec: { replicas: 40 } } },
    ]);
  });
});

describe('refusals', () => {
  const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'robot', namespace: 'acme' } };

  test('name an object that the template cannot make', () => {
    expect(() => fit(app, [{ name: 'acme', objects: [...original().objects, account] }])).toThrow(
      /ServiceAccount\/acme\/robot.*cannot make.*boolean value/s,
    );
  });

  test('name an original that has nothing to do with the template', () => {
    expect(() => fit(app, [{ name: 'acme', objects: [account] }])).toThrow(/nothing in common.*new template/s);
  });

  test('name a config hash that would restart the pods', () => {
    const web = (restartOnConfigChange) =>
      defineTemplate({
        name: 'web',
        render(scope) {
          new TemplatedDeployment(scope, 'main', { image: 'web:1', config: { A: '1' }, restartOnConfigChange });
        },
      });
    expect(() => fit(web(true), [{ name: 'a', objects: synth(web(false), { name: 'a' }) }])).toThrow(
      'restartOnConfigChange',
    );
  });
});
