import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { parseAllDocuments } from 'yaml';
import { type Files, type TempProject, tempProject } from '../support';
import { REPO_ROOT, run, runTool, startCluster, startRegistry } from './support';
import { renderedReleases, spyOnHelm } from './support/helm-spy';

const configMap = (data: string) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\ndata:\n  ${data}\n`;
const crd = (group: string, kind: string) => `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: ${kind.toLowerCase()}s.${group} }
spec:
  group: ${group}
  scope: Namespaced
  names: { kind: ${kind}, plural: ${kind.toLowerCase()}s }
  versions:
    - name: v1
      served: true
      storage: true
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
`;
const hook = (event: string) => `apiVersion: batch/v1
kind: Job
metadata: { name: ${event}, annotations: { helm.sh/hook: ${event} } }
spec: { template: { spec: { restartPolicy: Never, containers: [{ name: main, image: 'job:1' }] } } }
`;

function projectWith(chart: Files, { props = "chart: file('chart')", fleet = '', clusters = ['one'] } = {}) {
  return tempProject({
    'apps/app/chart/Chart.yaml': 'apiVersion: v2\nname: demo\nversion: 1.2.3\n',
    ...Object.fromEntries(Object.entries(chart).map(([file, text]) => [`apps/app/chart/${file}`, text])),
    ...Object.fromEntries(
      clusters.flatMap((name) => [
        [`clusters/${name}/cluster.yaml`, 'kubernetesVersion: "1.33"\n'],
        [`clusters/${name}/app.yaml`, '- name: web\n'],
      ]),
    ),
    'clusters/index.ts': `import * as path from 'node:path';
import { defineFleet, defineTemplate, HelmChart } from 'cdk8s-fleet';
const app = defineTemplate({ name: 'app', render(scope, { file }) { new HelmChart(scope, 'main', { ${props} }); } });
export default defineFleet({ name: 'test', root: path.join(__dirname, '..'), templates: [app], ${fleet} });`,
  });
}

function homesOf(project: TempProject) {
  return { HELM_CACHE_HOME: project.path('.fleet/cache'), HELM_CONFIG_HOME: project.path('.fleet/config') };
}

function synth(project: TempProject, env = {}) {
  const options = { cwd: project.root, env: { ...homesOf(project), ...env }, allowFailure: true };
  return run(process.execPath, [path.join(REPO_ROOT, 'bin/cdk8s-fleet.js'), 'synth'], options);
}

async function objectsOf(project: TempProject) {
  expect(await synth(project)).toMatchObject({ code: 0 });
  return parseAllDocuments(project.read('dist/one/app/web.yaml')).map((document) => document.toJS());
}

test('gives what helm install would: CRDs, no test pod, flat lists and a namespace', async () => {
  const objects = await objectsOf(
    projectWith({
      'crds/widget.yaml': crd('example.com', 'Widget'),
      'templates/test.yaml': hook('test').replace('name: test', 'name: test-{{ randAlpha 5 | lower }}'),
      'templates/list.yaml':
        'apiVersion: v1\nkind: List\nitems:\n  - { apiVersion: v1, kind: ServiceAccount, metadata: { name: a } }\n',
      'templates/role.yaml': 'apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: { name: r }\n',
    }),
  );
  expect(Object.fromEntries(objects.map(({ kind, metadata }) => [kind, metadata.namespace]))).toStrictEqual({
    CustomResourceDefinition: undefined,
    ClusterRole: undefined,
    ServiceAccount: 'app',
  });
});

test.each([
  ['', [/^pre-upgrade-[\da-f]{8}$/, /^post-install-[\da-f]{5}-[\da-f]{8}$/]],
  ["hooks: 'engine'", [/^pre-upgrade$/, /^post-install-[\da-f]{5}$/]],
  ["hooks: 'drop'", []],
])('names the hooks that it keeps, and warns of none (%s)', async (mode, names) => {
  const generated = (event: string) => hook(event).replace(`name: ${event}`, `generateName: ${event}-`);
  const hooks = [hook('pre-upgrade'), hook('post-rollback'), generated('post-install'), generated('pre-delete')];
  const chart = { 'templates/a.yaml': [configMap('a: b'), ...hooks].join('---\n') };
  const project = projectWith(chart, { props: `chart: file('chart'), ${mode}` });
  const jobs = (await objectsOf(project)).slice(1).map(({ metadata }) => metadata.name);
  expect(jobs.sort().reverse()).toEqual(names.map((name) => expect.stringMatching(name)));
  expect((await synth(project)).stderr).not.toContain('warning');
});

test('names a hook Job after the patches, which find it by the name that the chart gave it', async () => {
  const project = projectWith({ 'templates/a.yaml': hook('pre-install') });
  const [before] = await objectsOf(project);
  const patches = [{ target: { kind: 'Job', name: 'pre-install' }, patch: { spec: { completions: 2 } } }];
  const [after] = await objectsOf(
    project.write({ 'clusters/one/app.yaml': JSON.stringify([{ name: 'web', patches }]) }),
  );
  expect([after.spec.completions, after.metadata.name === before.metadata.name]).toEqual([2, false]);
});

test("reads a chart's output as kubectl does, from the cache too", async () => {
  const text = `apiVersion: example.com/v1
kind: Widget
metadata:
  name: a
  labels: { a: first, a: last }
spec:
  wrapped: "one
  two"#comment
  list: [-,
0644, yes]
  merged: { a: 1, <<: { a: 2 } }
  big: [9007199254740992, 9007199254740993, -0x20000000000003, "9007199254740993", a 9007199254740993]
`;
  const project = projectWith({ 'templates/a.yaml': text }).write({ empty: '' });
  const read = async (input: string) => {
    const args = ['label', '--local', '-f', '-', 'b=b', '-o', 'jsonpath={.metadata.labels.a} {.spec}'];
    return (await runTool('kubectl', args, { input, env: { KUBECONFIG: project.path('empty') } })).stdout;
  };
  await objectsOf(project);
  expect(await synth(project.remove('dist'), { PATH: project.path('nowhere') })).toMatchObject({ code: 0 });
  expect(await read(project.read('dist/one/app/web.yaml'))).toBe(await read(text));
  expect(await read(text)).toMatch(/^last .*9007199254740992,9007199254740993/);
});

test('lays values over values files, and keeps large integers whole', async () => {
  const data = `all: '{{ range $key, $value := .Values.all }}{{ $key }}={{ $value }} {{ end }}{{ gt .Values.small 1.0 }}'`;
  const props = `chart: file('chart'), valuesFiles: [file('a.yaml'), file('b.yaml')],
    values: { small: 2, all: { c: 10485760, 'd.,=[': [1, { e: 2000000 }] } }`;
  const project = projectWith({ 'templates/a.yaml': configMap(data), 'values.yaml': 'all: { gone: 1 }' }, { props });
  project.write({
    'apps/app/a.yaml': 'all: { a: 9007199254740993, b: 1, c: 1, gone: null }\n',
    'apps/app/b.yaml': '# Later\nall: { b: yes }\n',
  });
  const all = 'a=9007199254740993 b=true c=10485760 d.,=[=[1 map[e:2000000]] true';
  expect((await objectsOf(project))[0].data).toEqual({ all });
  project.edit('apps/app/b.yaml', 'yes', 'no');
  expect((await objectsOf(project))[0].data.all).toContain('b=false');
});

test("makes the release's namespace, by the template's policy", async () => {
  const props = "chart: file('chart'), namespace: 'monitoring'";
  const project = projectWith({ 'templates/a.yaml': configMap('a: b') }, { props });
  await objectsOf(project);
  expect(project.list('dist/one/_fleet')).toEqual(['dist/one/_fleet/namespace-monitoring.yaml']);
  expect(project.read('dist/one/_fleet/namespace-monitoring.yaml')).toContain('Prune=false');
  project.edit('clusters/index.ts', "name: 'app',", "name: 'app', namespacePolicy: 'external',").remove('dist');
  await objectsOf(project);
  expect(project.list('dist/one').filter((file) => file.includes('namespace'))).toEqual([]);
});

test('caches a chart with a Secret only if the template allows plain ones', async () => {
  const secret = 'apiVersion: v1\nkind: Secret\nmetadata: { name: a }\nstringData: { a: b }\n';
  const project = projectWith({ 'templates/a.yaml': secret });
  expect([(await synth(project)).code, project.list('.fleet/helm')]).toEqual([1, []]);
  await objectsOf(project.edit('clusters/index.ts', "name: 'app',", "name: 'app', allowPlainSecrets: true,"));
  expect(project.list('.fleet/helm')).toHaveLength(1);
});

test("tells a chart and its subcharts a real server's APIs, and with no version that of the checks", async () => {
  const told = configMap(`version: '{{ .Capabilities.KubeVersion.Minor }}'
  full: {{ .Capabilities.KubeVersion.GitVersion }} {{ .Capabilities.KubeVersion }} {{ .Capabilities.KubeVersion.Version }}
  apis: {{ tpl "{{ join \\" \\" .Capabilities.APIVersions }}" . }}
  removed: '{{ .Capabilities.APIVersions.Has "policy/v1beta1" }}'`).replace('.Release.Name', '.Chart.Name');
  const project = projectWith({
    'templates/a.yaml': told,
    'charts/sub/Chart.yaml': 'apiVersion: v2\nname: sub\nversion: 1.0.0\n',
    'charts/sub/templates/deep/down/a.yaml': told,
  }).write({ 'clusters/one/cluster.yaml': 'labels: {}\n' });
  const [first, second] = (await objectsOf(project)).map(({ data }) => data);
  expect([first, second]).toEqual([
    expect.objectContaining({ version: '34', full: 'v1.34.0 v1.34.0 v1.34.0', removed: 'false' }),
    first,
  ]);

  const cluster = await startCluster();
  try {
    const lines = (await cluster.kubectl(['api-resources', '--no-headers'])).stdout.trim().split('\n');
    const kinds = lines.map((line) => line.split(/ +/).slice(-3)).map(([api, , kind]) => `${api}/${kind}`);
    const apis: string[] = first.apis.split(' ');
    const versions = (await cluster.kubectl(['api-versions'])).stdout.trim().split('\n');
    expect(apis.filter((api) => !/\/[A-Z]/.test(api)).sort()).toEqual(versions.sort());
    expect(kinds.filter((kind) => !apis.includes(kind))).toEqual([]);
  } finally {
    await cluster.stop();
  }
});

test('tells a chart of the CRDs that others install on its cluster, and needs no helm the next time', async () => {
  const has = (kind: string) => `.Capabilities.APIVersions.Has "example.com/v1/${kind}"`;
  const project = projectWith(
    {
      'crds/own.yaml': crd('example.com', 'Own'),
      'templates/lazy.yaml': `{{ if not (${has('Lazy')}) }}\n${crd('example.com', 'Lazy')}{{ end }}`,
      'templates/a.yaml': `{{ if not (${has('Monitor')}) }}{{ fail "install Monitor first" }}{{ end }}
${configMap(`own: '{{ ${has('Own')} }}'`)}`,
    },
    { clusters: ['one', 'two'] },
  );
  const operator = `defineTemplate({ name: 'operator', render(scope, { file }) { new HelmChart(scope, 'main', { chart: file('chart') }); } })`;
  project.edit('clusters/index.ts', 'templates: [app]', `templates: [app, ${operator}]`).write({
    'apps/operator/chart/Chart.yaml': 'apiVersion: v2\nname: operator\nversion: 1.0.0\n',
    'apps/operator/chart/templates/crd.yaml': crd('example.com', 'Monitor'),
    'clusters/one/operator.yaml': '- name: main\n',
  });
  const { stderr } = await synth(project);
  expect(stderr).toMatch(/two\/app\/web[\s\S]*install Monitor first/);
  expect(stderr).not.toContain('one/app/web');

  const objects = await objectsOf(project.remove('clusters/two'));
  expect(objects.map(({ spec, data }) => spec?.names.kind ?? data)).toEqual(['Own', { own: 'true' }, 'Lazy']);
  const dist = project.tree('dist');
  expect(await synth(project.remove('dist'), { PATH: project.path('nowhere') })).toMatchObject({ code: 0 });
  expect(project.tree('dist')).toEqual(dist);

  project.edit('clusters/index.ts', 'export default defineFleet', 'const fleet = defineFleet');
  const held = "import { App } from 'cdk8s';\nimport { ClusterFleet } from 'cdk8s-fleet';";
  project.write({
    'clusters/index.ts': `${held}\n${project.read('clusters/index.ts')}\nexport default new ClusterFleet(new App(), 'test', fleet);`,
  });
  expect(await synth(project.remove('dist'))).toMatchObject({ code: 0 });
  expect(project.tree('dist')).toEqual(dist);
});

test("tells the chart the cluster's version and the fleet's CRDs", async () => {
  const data = `told: '{{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has "example.com/v1/Monitor" }}'`;
  const project = projectWith({ 'templates/a.yaml': configMap(data) }, { fleet: "crds: ['crds']" });
  project.write({ 'crds/monitor.yaml': crd('example.com', 'Monitor') });
  expect((await objectsOf(project))[0].data).toEqual({ told: '33 true' });
});

test.each(['randAlphaNum 16', 'now | unixEpoch'])('names the field in which %s makes output unstable', async (call) => {
  const project = projectWith({ 'templates/a.yaml': configMap(`steady: a\n  password: {{ ${call} | quote }}`) });
  const { code, stderr } = await synth(project);
  expect([code, project.list('dist')]).toEqual([1, []]);
  expect(stderr).toContain('differs from run to run in data.password');
});

test('takes more than 10 MB of output', async () => {
  const one = configMap('text: {{ repeat 200000 "x" }}').replace('{{ .Release.Name }}', 'part-{{ . }}');
  const project = projectWith({ 'templates/a.yaml': `{{ range until 55 }}\n---\n${one}{{ end }}` });
  expect(await objectsOf(project)).toHaveLength(55);
});

test('hands values over as they are', async () => {
  const values = { tag: '1.10', list: 'a,b={c}', on: 'no', text: 'one\n\ttwo\u0085' };
  const project = projectWith(
    { 'templates/a.yaml': configMap('json: {{ toJson .Values | b64enc }}') },
    { props: `chart: file('chart'), values: ${JSON.stringify(values)}` },
  );
  expect(JSON.parse(Buffer.from((await objectsOf(project))[0].data.json, 'base64').toString())).toEqual(values);
});

test('renders equal inputs once, needs no helm afterwards, and says how to install it when it does', async () => {
  const project = projectWith({ 'templates/a.yaml': configMap('a: b') }, { clusters: ['one', 'two', 'three'] });
  expect(await synth(project, spyOnHelm(project))).toMatchObject({ code: 0 });
  // The second rendering looks for unstable output.
  expect(renderedReleases(project)).toEqual(['web', 'web']);
  const [dist, cache] = [project.tree('dist'), project.list('.fleet/helm')];

  expect(await synth(project.remove('dist'), { PATH: project.path('nowhere') })).toMatchObject({ code: 0 });
  expect(project.tree('dist')).toEqual(dist);

  project.edit('apps/app/chart/templates/a.yaml', 'a: b', 'a: c');
  const { code, stderr } = await synth(project, { PATH: project.path('nowhere') });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/helm is not installed[\s\S]*Install Helm/)]);

  expect((await objectsOf(project))[0].data).toEqual({ a: 'c' });
  expect(project.list('.fleet/helm')).toHaveLength(1);
  expect(project.list('.fleet/helm')).not.toEqual(cache);
});

test.each([
  ['upper .Release.Name', 1],
  ['tpl .Release.Name .', 3],
])('with %s, renders %d of three releases twice', async (call, repeated) => {
  const project = projectWith({ 'templates/a.yaml': configMap(`a: {{ ${call} }}`) });
  project.write({ 'clusters/one/app.yaml': '- name: web\n- name: api\n- name: jobs\n' });
  expect(await synth(project, spyOnHelm(project))).toMatchObject({ code: 0 });
  expect(renderedReleases(project)).toHaveLength(3 + repeated);
});

test.each(['{{ randAlpha 16 }}', '{{ tpl (printf "{%s rand%s 16 }}" "{" "Alpha") . }}'])(
  'finds that %s is unstable for only one of the releases',
  async (action) => {
    const data = `a: x{{ if eq .Release.Name "jobs" }}${action}{{ end }}`;
    const project = projectWith({ 'templates/a.yaml': configMap(data) });
    project.write({ 'clusters/one/app.yaml': '- name: api\n- name: jobs\n- name: web\n' });
    const { stderr } = await synth(project);
    expect(stderr.match(/^error.*/gm)).toEqual([expect.stringMatching(/one\/app\/jobs.*differs from run to run/)]);
  },
);

test('renders the charts of the clusters ahead together with those of the first, and reports each in its turn', async () => {
  const data = 'a: {{ if eq .Values.cluster "b" }}{{ fail "not on b" }}{{ end }}{{ .Values.cluster }}';
  const props = "chart: file('chart'), values: { cluster: cluster.name }";
  const project = projectWith({ 'templates/a.yaml': configMap(data) }, { props, clusters: ['a', 'b', 'c', 'd'] });
  project.edit('clusters/index.ts', '{ file }', '{ file, cluster }');
  const script = `const from = (file) => require(${JSON.stringify(path.join(REPO_ROOT, 'build'))} + file);
from('/project/load-project').loadProject().then((project) => {
  const fleet = from('/project/resolve-project').resolveProject(project, {});
  const run = new (from('/render/render-run').RenderRun)(fleet);
  run.clustersAhead = fleet.clusters.slice(0, 3);
  console.log(JSON.stringify(run.clustersAhead.map((cluster) => {
    const problems = [];
    const { instances } = from('/render/render-cluster').renderCluster(cluster, run, problems);
    process.env.PATH = '';
    return [...instances.map(({ objects }) => objects[0].data.a), ...problems.map(({ message }) => message)];
  })));
});`;
  const { stdout } = await run(process.execPath, ['-e', script], { cwd: project.root, env: spyOnHelm(project) });
  expect(JSON.parse(stdout)).toEqual([['a'], [expect.stringContaining('not on b')], ['c']]);
  // The chart's sample is rendered twice, and the cluster that is not ahead never.
  expect(renderedReleases(project)).toHaveLength(4);
});

test('renders a cached chart again when its entry was edited', async () => {
  const project = projectWith({ 'templates/a.yaml': configMap('a: right') });
  await synth(project);
  project.edit(project.list('.fleet/helm')[0], 'right', 'wrong');
  expect((await objectsOf(project))[0].data).toEqual({ a: 'right' });
});

test('renders several instances in one run, each with its own release', async () => {
  const project = projectWith({ 'templates/a.yaml': configMap('a: b') });
  project.write({ 'clusters/one/app.yaml': '- name: web\n- name: api\n- name: jobs\n' });
  await objectsOf(project);
  for (const name of ['web', 'api', 'jobs'])
    expect(project.read(`dist/one/app/${name}.yaml`)).toContain(`name: ${name}\n`);
});

test('renders an instance twice only if it waits for helm, and reports nothing from the first pass', async () => {
  const project = projectWith({ 'templates/a.yaml': configMap('a: b') });
  project.edit(
    'clusters/index.ts',
    '{ file }) { new HelmChart',
    '{ file, name }) { console.error("ran", name); const chart = new HelmChart',
  );
  project.edit('clusters/index.ts', '}); } });', "}); chart.apiObjects[0].metadata.addLabel('seen', 'yes'); } });");
  await objectsOf(project);
  project.write({ 'clusters/one/app.yaml': '- name: web\n- name: api\n' });
  const { code, stderr } = await synth(project);
  expect([code, stderr.match(/ran \w+/g)]).toEqual([0, ['ran api', 'ran web', 'ran api']]);
});

test("reports a chart's own error", async () => {
  const { code, stderr } = await synth(
    projectWith({ 'templates/a.yaml': '{{ required "give a host" .Values.host }}' }),
  );
  expect([code, stderr]).toEqual([1, expect.stringMatching(/one\/app\/web[\s\S]*give a host/)]);
});

describe('remote charts', () => {
  const source = projectWith({ 'templates/a.yaml': configMap('version: {{ .Chart.Version }}') });
  beforeAll(async () => {
    await runTool('helm', ['package', 'apps/app/chart', '--destination=repo'], { cwd: source.root });
    await runTool('helm', ['repo', 'index', 'repo'], { cwd: source.root });
  });

  test('come from a chart repository, at the pinned version only', async () => {
    const server = http.createServer((request, response) =>
      response.end(fs.readFileSync(source.path(`repo/${path.basename(request.url ?? '')}`))),
    );
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    const repo = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const at = (version: string) => projectWith({}, { props: `chart: 'demo', repo: '${repo}', version: '${version}'` });
    try {
      expect((await objectsOf(at('1.2.3')))[0].data).toEqual({ version: '1.2.3' });
      expect((await synth(at('9.9.9'))).stderr).toContain('helm cannot fetch the chart');
      expect((await synth(at('^1.2'))).stderr).toContain('needs an exact version');
    } finally {
      server.close();
    }
  });

  test('come from a private repository after helm repo add, even if its index has changed since', async () => {
    let isPublished = false;
    const server = http.createServer(({ headers, url = '' }, response) => {
      if (headers.authorization !== `Basic ${btoa('user:password')}`) response.writeHead(401).end();
      else if (isPublished) response.end(fs.readFileSync(source.path(`repo/${path.basename(url)}`)));
      else response.end('apiVersion: v1\nentries: {}\n');
    });
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    const repo = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const project = projectWith({}, { props: `chart: 'demo', repo: '${repo}/', version: '1.2.3'` });
    try {
      expect((await synth(project)).stderr).toMatch(/401[\s\S]*helm repo add/);
      const login = ['--username=user', '--password=password'];
      await runTool('helm', ['repo', 'add', 'private', repo, ...login], { env: homesOf(project) });
      isPublished = true;
      expect((await objectsOf(project))[0].data).toEqual({ version: '1.2.3' });
    } finally {
      server.close();
    }
  });

  test('come from an OCI registry', async () => {
    const registry = await startRegistry();
    try {
      const repo = `oci://${registry.host}/charts`;
      await runTool('helm', ['push', '--plain-http', source.path('repo/demo-1.2.3.tgz'), repo]);
      const project = projectWith({}, { props: `chart: '${repo}/demo', version: '1.2.3', plainHttp: true` });
      expect((await objectsOf(project))[0].data).toEqual({ version: '1.2.3' });
    } finally {
      await registry.stop();
    }
  });
});

test('Manifests builds a kustomization, and says how to install kustomize', async () => {
  const project = projectWith({}, { props: "path: file('base')" }).write({
    'apps/app/base/kustomization.yaml': 'namePrefix: my-\nresources: [account.yaml]\n',
    'apps/app/base/account.yaml': 'apiVersion: v1\nkind: ServiceAccount\nmetadata: { name: account }\n',
  });
  project.write({ 'clusters/index.ts': project.read('clusters/index.ts').replaceAll('HelmChart', 'Manifests') });
  expect((await synth(project, { PATH: project.path('nowhere') })).stderr).toContain('Install kustomize');
  expect(await objectsOf(project)).toMatchObject([{ metadata: { name: 'my-account', namespace: 'app' } }]);
});

test.each([
  ["new HelmChart(new Chart(scope, 'inner'), 'main', { chart })", 0],
  ["new Helm(scope, 'main', { chart, namespace })", 0],
  ["new Helm(scope, 'main', { chart })", 1],
])("%s renders for the instance's namespace, or is refused", async (construct, code) => {
  const project = projectWith({ 'templates/a.yaml': configMap('host: db.{{ .Release.Namespace }}') });
  const index = project
    .read('clusters/index.ts')
    .replace(/render\(.*/, `render(scope, { file, namespace }) { const chart = file('chart'); ${construct}; } });`);
  project.write({ 'clusters/index.ts': `import { Chart, Helm } from 'cdk8s';\n${index}` });
  const result = await synth(project);
  expect(result).toMatchObject({ code });
  if (code === 0) expect(project.read('dist/one/app/web.yaml')).toContain('host: db.app');
  else expect(result.stderr).toContain('Use HelmChart');
});
