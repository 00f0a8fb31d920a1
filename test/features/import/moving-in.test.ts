import { importManifests } from '../../../lib/features/import/import';
import { fillTemplate } from '../../../lib/features/import/read/argo-template';
import { check } from '../../../lib/fleet';
import { type Files, runCli } from '../../support';
import { deployment, emptyFleet, outputOf, yamlOf } from './command-fixture';

const object = (kind: string, name: string, rest: object = {}, metadata: object = {}) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name, namespace: 'shops', ...metadata },
  ...rest,
});
const configMap = (name: string, data: object, metadata = {}) => object('ConfigMap', name, { data }, metadata);

function importing(files: Files, options: object = {}) {
  const project = emptyFleet(files);
  const paths = Object.keys(files).filter((file) => /^[^/]+\.yaml$/.test(file));
  const run = (more = {}) =>
    importManifests({ cwd: project.root, paths, template: 'shop', cluster: 'eu', ...options, ...more });
  const refusal = async (more = {}) => {
    const before = project.tree();
    const message = await run(more).then(
      () => 'it passed',
      (thrown) => thrown.message,
    );
    expect(project.tree()).toEqual(before);
    return message;
  };
  return { project, run, refusal, code: () => project.read('apps/shop/index.ts') };
}

describe('YAML that stays YAML', () => {
  const vendor = Object.fromEntries(
    Array.from({ length: 20 }, (_, at) => [
      `vendor/c${at}.yaml`,
      `# Theirs\n${yamlOf(configMap(`c${at}`, { a: 'b' }))}`,
    ]),
  );

  test("a vendor's files are copied as they are, but not by a dry run", async () => {
    const { project, run, code } = importing(vendor, { paths: ['vendor'] });
    const before = project.tree();
    expect((await run({ dryRun: true })).files).toContainEqual({
      file: 'apps/shop/manifests/c7.yaml',
      action: 'created',
    });
    expect(project.tree()).toEqual(before);
    await run();
    expect(project.read('apps/shop/manifests/c7.yaml')).toBe(vendor['vendor/c7.yaml']);
    expect(code()).toMatch(/^(?!.*(?:ConfigMap|function file)).*new Manifests.*file\('manifests'\)/s);
    expect(await check({ cwd: project.root })).toMatchObject({ upToDate: true });
  });

  test('a refused import leaves no copy, and no file of the user is replaced', async () => {
    const bad = importing({ ...vendor, 'vendor/c0.yaml': yamlOf(configMap('C_0', {})) }, { paths: ['vendor'] });
    expect(await bad.refusal()).toContain('checks refuse');
    expect(bad.project.exists('apps/shop')).toBe(false);
    const taken = importing({ ...vendor, 'apps/shop/manifests/c1.yaml': '# Mine\n' }, { paths: ['vendor'] });
    expect(await taken.refusal()).toContain('this exists already');
  });

  test('only a Secret that is named may stay in clear text', async () => {
    const secrets = ['a', 'b'].map((name) => object('Secret', name, { stringData: { mode: 'fast' } }));
    const { run, refusal, code } = importing({ 'acme.yaml': yamlOf(...secrets) });
    expect(await refusal({ allowPlainSecrets: ['a'] })).toMatch(/^error: Secret\/shops\/b/);
    await run({ allowPlainSecrets: ['a', 'b'] });
    expect(code()).toContain("allowPlainSecrets: ['a', 'b'],");
  });

  test("each instance's SOPS file is kept whole, and no ciphertext is in the code or the list", async () => {
    const sops = (name: string) =>
      `#ENC[comment]\n${yamlOf(object('Secret', `${name}-db`, { stringData: { key: `ENC[${name}]` }, sops: { mac: `ENC[${name}-mac]` } }))}`;
    const files = ['acme', 'globex'].flatMap((name) => [
      [`${name}/app.yaml`, yamlOf(deployment(name))],
      [`${name}/db.enc.yaml`, sops(name)],
    ]);
    const { project, run, code } = importing(Object.fromEntries(files), { paths: ['acme', 'globex'] });
    await run();
    expect(project.read('apps/shop/instances/globex/db.enc.yaml')).toBe(sops('globex'));
    expect(code() + project.read('clusters/eu/shop.yaml')).not.toContain('ENC[');
    expect(await check({ cwd: project.root })).toMatchObject({ upToDate: true });
  });
});

describe('ciphertext that nothing could decrypt or edit is refused', () => {
  const cipher = (text: string) => `ENC[AES256_GCM,data:${text},type:str]`;
  const secret = (key: string) =>
    object('Secret', 'db', { stringData: { key: cipher(key) }, sops: { mac: cipher(key) } });

  test.each([
    ['a whole file', { ...secret('a'), kind: cipher('kind') }, '--encrypted-regex'],
    ['an env file', object('Secret', 'db', { data: { key: btoa(cipher('a')) } }), 'nothing would decrypt'],
    ['a patch', deployment('acme', { env: { KEY: cipher('a') } }), 'nothing would decrypt'],
  ])('%s', async (_what, original, message) => {
    expect(await importing({ 'acme.yaml': yamlOf(original) }).refusal({ allowPlainSecrets: ['db'] })).toContain(
      message,
    );
  });

  test('but not a SOPS file that a pod gets whole', async () => {
    const original = configMap('acme', { 'app.json': JSON.stringify({ key: cipher('a') }) });
    const { project, run } = importing({ 'acme.yaml': yamlOf(original) });
    await run();
    expect(outputOf(project, 'eu/shop/acme')).toEqual([original]);
  });

  test('a file that an existing template lacks', async () => {
    const { run, refusal } = importing({ 'a.yaml': yamlOf(secret('a')), 'b.yaml': yamlOf(secret('b')) });
    await run({ paths: ['a.yaml'] });
    expect(await refusal({ paths: ['b.yaml'], cluster: 'us' })).toContain('lacks this SOPS file of "b"');
  });

  test("until it is in the instance's own folder", async () => {
    const text = (name: string) => yamlOf({ ...secret(name), metadata: { name, namespace: 'shops' } });
    const files = ['a', 'b', 'c'].flatMap((name) => [
      [`${name}/app.yaml`, yamlOf(configMap(name, { shop: name }))],
      [`${name}/db.yaml`, text(name)],
    ]);
    const { project, run, refusal } = importing(Object.fromEntries(files));
    await run({ paths: ['a', 'b'] });
    expect(await refusal({ paths: ['c'] })).toContain('Copy the file to apps/shop/instances/c/');
    project.write({ 'apps/shop/instances/c/db.yaml': text('c') });
    await run({ paths: ['c'] });
    expect(project.read('clusters/eu/shop.yaml')).toMatch(/- name: c\n {2}values:\n {4}manifests: instances\/c\n$/);
  });
});

test.each<[RegExp, object]>([
  [/SOPS encrypted these values/, { chart: 'chart', paths: ['secrets.yaml'] }],
  [/a Kubernetes object.*helm get values/s, { chart: 'chart', paths: ['release.yaml'] }],
  [/no such values file/, { chart: 'chart', paths: ['chart'] }],
  [/bitnami.redis does not exist.*--repo/s, { chart: 'bitnami/redis' }],
  [/exact version.*--chart-version/s, { chart: 'oci://registry.invalid/a', chartVersion: '6.x' }],
  [/give --chart/, { paths: ['chart'] }],
  [/give --chart/, { paths: ['chart/values.yaml'] }],
])('a mistake with Helm is named: %s', async (message, options) => {
  const { refusal } = importing({
    'chart/Chart.yaml': 'name: shop\n',
    'chart/values.yaml': 'kind: DaemonSet\n',
    'secrets.yaml': 'key: ENC[a]\nsops: { mac: b }\n',
    'release.yaml': yamlOf(object('HelmRelease', 'acme', { spec: { values: { replicas: 7 } } })),
  });
  expect(await refusal(options)).toMatch(message);
});

test('a Job from a cluster loses the selector and the labels that hold its uid', async () => {
  const job = (metadata: object, labels: object, spec: object) => {
    const pod = { restartPolicy: 'Never', containers: [{ name: 'a', image: 'a:1' }] };
    const template = { metadata: { labels: { 'job-name': 'a', ...labels } }, spec: pod };
    return { ...object('Job', 'a', { spec: { ...spec, template } }, metadata), apiVersion: 'batch/v1' };
  };
  const labels = { 'controller-uid': 'u', 'batch.kubernetes.io/controller-uid': 'u' };
  const saved = job({ uid: 'u', labels }, labels, { selector: { matchLabels: labels } });
  const { project, run } = importing({ 'acme.yaml': yamlOf(saved) });
  await run();
  expect(outputOf(project, 'eu/shop/acme')).toEqual([job({}, {}, {})]);
});

test('what a controller or the cluster made is left out, and counted', async () => {
  const owned = { ownerReferences: [{ kind: 'Deployment', name: 'acme', controller: true }] };
  const written = [
    deployment('acme'),
    object('Service', 'acme', { spec: { selector: { app: 'acme' }, ports: [{ port: 80 }] } }),
    object('Endpoints', 'outside'),
    object('ServiceAccount', 'acme'),
  ];
  const made = [
    object('Pod', 'acme-1-a', {}, owned),
    object('Pod', 'acme-1-b', {}, owned),
    { ...object('ReplicaSet', 'acme-1', {}, owned), apiVersion: 'apps/v1' },
    object('Endpoints', 'acme'),
    object('Event', 'acme.1'),
    object('ServiceAccount', 'default'),
    configMap('kube-root-ca.crt', {}),
    object('Secret', 'sh.helm.release.v1.acme.v1', { type: 'helm.sh/release.v1', data: { release: 'YQ==' } }),
  ];
  const items = [...made, ...written].map((one) => ({ ...one, metadata: { ...one.metadata, uid: 'u' } }));
  const { project, run } = importing({ 'acme.yaml': yamlOf({ apiVersion: 'v1', kind: 'List', items }) });
  const { problems } = await run();
  expect(problems[1]?.message).toMatch(/^left out 8 objects .*: 2 Pod, 1 ReplicaSet, 1 Endpoints/);
  expect(outputOf(project, 'eu/shop/acme')).toEqual(expect.arrayContaining(written));
  expect(outputOf(project, 'eu/shop/acme')).toHaveLength(written.length);
});

describe('the code', () => {
  test('a part that turns something off is not switched on by its own name', async () => {
    const release = (name: string, spec = {}) => ({
      ...object('Chart', name, { spec: { a: 1, ...spec } }),
      apiVersion: 'example.com/v1',
    });
    const { project, run } = importing({
      'acme.yaml': yamlOf(release('acme', { test: { enable: false } })),
      'globex.yaml': yamlOf(release('globex')),
    });
    await run();
    expect(project.read('clusters/eu/shop.yaml')).toMatch(/acme\n {2}values:\n {4}hasTest: true\n- name: globex\n$/);
  });

  test.each(['1.0', '2.0'])('an image that repeats is one constant (%s)', async (tag) => {
    const both = (name: string, tag: string) =>
      yamlOf(deployment(name, { tag }), deployment(`${name}-worker`, { tag }));
    const { run, code } = importing({ 'acme.yaml': both('acme', '1.0'), 'globex.yaml': both('globex', tag) });
    await run();
    expect(code().match(/.*example.com\/web.*/g)).toEqual([expect.stringMatching(/^ {4}const image = /)]);
  });
});

describe("Flux's variables", () => {
  const variable = (body: string) => `\${${body}}`;
  const app = deployment('acme', {
    env: {
      URL: `https://${variable('host')}/`,
      ZONE: variable('zone:=a'),
      RUN: `echo ${variable('HOME')} $${variable('host')}`,
    },
  });
  const exempt = configMap(
    'script',
    { run: variable('PATH') },
    { annotations: { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' } },
  );
  const files = { 'acme.yaml': yamlOf({ ...app, spec: { ...app.spec, replicas: variable('replicas') } }, exempt) };

  test('are an error until each is given or declared to be text', async () => {
    const { refusal } = importing(files);
    expect(await refusal()).toMatch(/after the import: host, zone, HOME.* replicas\n.*acme.yaml/);
    expect(await refusal({ variables: { host: 'a', zone: '' }, text: ['HOME'] })).toMatch(/: replicas\n/);
  });

  test('are filled in as Flux does', async () => {
    const { project } = importing(files);
    const flags = '--var host={name}.example.com --var zone= --var replicas=3 --text *';
    const args = `import acme.yaml --template shop --cluster eu ${flags}`.split(' ');
    expect(await runCli(args, { cwd: project.root })).toMatchObject({ code: 0 });
    const env = { URL: 'https://acme.example.com/', ZONE: 'a', RUN: `echo ${variable('HOME')} ${variable('host')}` };
    const { spec } = deployment('acme', { env });
    expect(outputOf(project, 'eu/shop/acme')).toEqual([{ ...app, spec: { ...spec, replicas: 3 } }, exempt]);
  });
});

describe('an ApplicationSet', () => {
  const SOURCES = {
    'shops/acme/app.yaml': yamlOf(deployment('web', { namespace: '', tag: '1' })),
    'shops/acme/unread/more.yaml': yamlOf(configMap('unread', {})),
    'shops/globex/app.yaml': yamlOf(deployment('web', { namespace: '', tag: '2' })),
    'shops/old/app.yaml': yamlOf(deployment('web', { namespace: '' })),
    'config/eu/a/config.json': '{ "shop": { "name": "acme" } }',
    'config/us/config.json': '[{ "shop": { "name": "globex" } }]',
    'clusters/eu/cluster.yaml': 'labels: { env: prod }\n',
    'clusters/lab/cluster.yaml': 'labels: { env: dev }\n',
    'clusters/us/cluster.yaml': 'labels: { env: prod }\n',
  };
  const folders = { git: { directories: [{ path: 'shops/old', exclude: true }, { path: 'shops/*' }] } };
  const list = {
    list: {
      elements: [
        { cluster: 'eu', url: 'https://10.0.0.1', shop: 'acme' },
        { cluster: 'asia', url: 'https://10.0.0.2', shop: 'globex' },
      ],
    },
  };

  function set(
    generator: object,
    shop: string,
    destination: object,
    { name = shop, source = {}, ...rest }: Record<string, unknown> = {},
  ) {
    const spec = {
      source: { repoURL: 'https://git.example.com/a', path: `shops/${shop}`, ...(source as object) },
      destination: { namespace: shop, ...destination },
    };
    const all = { generators: [generator], template: { metadata: { name }, spec }, ...rest };
    const text = yamlOf({ ...object('ApplicationSet', 'shops', { spec: all }), apiVersion: 'argoproj.io/v1alpha1' });
    return importing({ ...SOURCES, 'set.yaml': text }, { cluster: undefined });
  }
  const matrix = { matrix: { generators: [{ clusters: { selector: { matchLabels: { env: 'prod' } } } }, folders] } };
  const onBoth = ['eu/shop/eu-acme', 'eu/shop/eu-globex', 'us/shop/us-acme', 'us/shop/us-globex'];

  test.each<[string, Parameters<typeof set>, string[]]>([
    ['a list', [list, '{{shop}}', { server: '{{ url }}' }], ['eu/shop/acme', 'asia/shop/globex']],
    [
      'a selector',
      [{ ...list, selector: { matchLabels: { shop: 'globex' } } }, '{{shop}}', { name: 'us' }],
      ['us/shop/globex'],
    ],
    [
      'files',
      [{ git: { files: [{ path: 'config/**/config.json' }] } }, '{{shop.name}}', { name: '{{path[1]}}' }],
      ['eu/shop/acme', 'us/shop/globex'],
    ],
    [
      'a matrix',
      [matrix, '{{path.basename}}', { server: '{{server}}' }, { name: '{{name}}-{{path.basename}}' }],
      onBoth,
    ],
    [
      'Go templates',
      [
        matrix,
        '{{ .path.basename }}',
        { name: '{{.name}}' },
        { name: '{{.name}}-{{ index .path.segments 1 }}', goTemplate: true },
      ],
      onBoth,
    ],
  ])('with %s gives an instance for each Application', async (_what, args, ids) => {
    const { project, run } = set(...args);
    expect((await run()).imported.map(({ id }) => id)).toEqual(ids);
    for (const id of ids) {
      const [namespace, tag] = id.endsWith('acme') ? ['acme', '1'] : ['globex', '2'];
      expect(outputOf(project, id)).toEqual([deployment('web', { namespace, tag })]);
    }
  });

  test('in a folder is imported as an object, with a warning', async () => {
    const { project, run } = set(list, '{{shop}}', { name: 'eu' });
    project.write({ 'argo/set.yaml': project.read('set.yaml') });
    const { problems } = await run({ paths: ['argo'], cluster: 'eu' });
    expect(problems[0]).toMatchObject({ file: 'argo', message: expect.stringContaining('not what they deploy') });
  });

  test("--cluster names Argo CD's own cluster, and --only picks Applications", async () => {
    const { run, refusal } = set(folders, '{{path.basename}}', { server: 'https://kubernetes.default.svc' });
    expect(await refusal()).toContain("runs on Argo CD's own cluster");
    expect(await refusal({ only: ['x*'] })).toContain('--only matches none of acme');
    expect((await run({ cluster: 'lab', only: ['g*'] })).imported).toMatchObject([{ id: 'lab/shop/globex' }]);
  });

  test.each<[RegExp, object, Record<string, unknown>?]>([
    [/"pullRequest" generator.*set.yaml:1.*cdk8s-fleet add/s, { pullRequest: {} }],
    [/"scmProvider" generator.*JSON or CSV/s, { matrix: { generators: [list, { scmProvider: {} }] } }],
    [/make no Application/, { git: { directories: [{ path: 'none/*' }] } }],
    [/source.kustomize.namePrefix/, list, { source: { kustomize: { namePrefix: 'a-' } } }],
    [/the remote chart.*--chart/s, list, { source: { chart: 'redis' } }],
    [/inside the checkout/, list, { source: { path: '../..' } }],
    [/no such folder/, list, { source: { path: 'none' } }],
    [/one checkout cannot stand for/, list, { source: { targetRevision: '{{shop}}' } }],
    [/templatePatch/, list, { templatePatch: 'spec: {}' }],
    [/gives no text/, { clusters: {} }, { name: '{{metadata.annotations.team}}' }],
    [/cannot be read/, list, { generators: 'list' }],
  ])('what cannot be followed exactly is refused: %s', async (message, ...[generator, rest]) => {
    expect(await set(generator, '{{shop}}', { name: 'eu' }, rest).refusal()).toMatch(message);
  });

  test('Go templates are worked out exactly, or refused', () => {
    const fill = (text: string) => () => fillTemplate(text, { a: { 'b/c': 'My_Shop' }, n: 2, big: 2e6 }, true);
    expect(fill('x {{- index .a "b/c" | normalize }}{{ .none | default "|" }}{{ .n | quote -}} y')()).toBe(
      'xmy-shop|"2"y',
    );
    for (const text of ['{{ .none }}', '{{ .a }}', '{{ .big }}']) expect(fill(text)).toThrow('gives no text');
    for (const text of ['{{ if .n }}', '{{ printf "%d" .n }}', '{{ lower (.n) }}'])
      expect(fill(text)).toThrow('cannot work out');
  });
});
