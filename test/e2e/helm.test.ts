import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { parseAllDocuments } from 'yaml';
import { type Files, type TempProject, tempProject } from '../support';
import { REPO_ROOT, run, runTool, startRegistry, toolPath } from './support';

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

function synth(project: TempProject, env = {}) {
  const homes = { HELM_CACHE_HOME: project.path('.fleet/cache'), HELM_CONFIG_HOME: project.path('.fleet/config') };
  const options = { cwd: project.root, env: { ...homes, ...env }, allowFailure: true };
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
      'templates/test.yaml': hook('test'),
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

test('leaves out delete and rollback hooks, and says what each engine does with the others', async () => {
  const events = ['pre-delete', 'post-rollback', 'pre-upgrade'];
  const project = projectWith(Object.fromEntries(events.map((event) => [`templates/${event}.yaml`, hook(event)])));
  expect((await objectsOf(project)).map(({ metadata }) => metadata.name)).toEqual(['pre-upgrade']);
  expect((await synth(project)).stderr).toMatch(/pre-upgrade hook: Flux .* Argo CD runs it as a PreSync hook/);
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
  project.write({
    'spy/helm': `#!/bin/sh\necho "$1" >> '${project.path('calls')}'\nexec '${toolPath('helm')}' "$@"\n`,
  });
  fs.chmodSync(project.path('spy/helm'), 0o755);
  expect(await synth(project, { PATH: project.path('spy') })).toMatchObject({ code: 0 });
  // The second rendering looks for unstable output.
  expect(project.read('calls')).toBe('template\ntemplate\n');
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
