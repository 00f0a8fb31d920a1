import * as path from 'node:path';
import { importManifests } from '../../lib/features/import/import';
import { check } from '../../lib/fleet';
import { deployment, emptyFleet, objectsIn, outputOf, yamlOf } from '../features/import/command-fixture';
import type { Files, TempProject } from '../support';
import { REPO_ROOT, runTool, startCluster, waitFor } from './support';
import { run } from './support/tools';

const web = deployment('web', { namespace: '', env: { QUEUE: 'none', REGION: 'none' } });
const service = {
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: 'web' },
  spec: { selector: { app: 'web' }, ports: [{ port: 80 }] },
};

/** A base, and an overlay for each name with its own team, queue and region. */
function tree(names: string[], more = (_at: number): object => ({})): Files {
  const files: Files = { 'base/all.yaml': yamlOf(web, service), 'base/kustomization.yaml': 'resources: [all.yaml]\n' };
  names.forEach((name, at) => {
    // A strategic merge would make kustomize load its schemas, which takes ten times as long.
    const patch = [`q${(at * 7919) % 1009}`, ['north', 'south', 'east'][at % 3]].map((value, index) => ({
      op: 'replace',
      path: `/spec/template/spec/containers/0/env/${index + 1}/value`,
      value,
    }));
    files[`overlays/${name}/kustomization.yaml`] = yamlOf({
      resources: ['../../base'],
      namespace: 'shops',
      namePrefix: `${name}-`,
      labels: [{ pairs: { team: ['red', 'green', 'blue', 'grey'][at % 4] }, includeSelectors: true }],
      patches: [{ target: { kind: 'Deployment' }, patch: yamlOf(patch) }],
      ...more(at),
    });
  });
  return files;
}

/** Imports, and compares dist/ with what kustomize builds, by other code than the command's own proof. */
async function expectExact(project: TempProject, template: string, paths: string[], compared = paths.length) {
  const result = await importManifests({ cwd: project.root, paths, template, cluster: 'eu' });
  expect(result.imported).toHaveLength(paths.length);
  const byKey = (objects) => Object.fromEntries(objects.map((one) => [`${one.kind}/${one.metadata.name}`, one]));
  for (const [at, { id }] of result.imported.slice(0, compared).entries()) {
    const built = objectsIn((await runTool('kustomize', ['build', paths[at]], { cwd: project.root })).stdout);
    const written = outputOf(project, id);
    for (const { kind, metadata } of built) if (kind !== 'Namespace') metadata.namespace ??= 'default';
    for (const { kind, metadata } of written) if (kind === 'Namespace') metadata.annotations = undefined;
    expect(byKey(written)).toEqual(byKey(built));
  }
  return result;
}

async function expectCleanCode(project: TempProject) {
  const typeRoots = [path.join(REPO_ROOT, 'node_modules/@types')];
  const compilerOptions = {
    strict: true,
    noUnusedLocals: true,
    noEmit: true,
    module: 'node16',
    skipLibCheck: true,
    types: ['node'],
    typeRoots,
  };
  project.write({
    'tsconfig.json': JSON.stringify({ compilerOptions, include: ['apps', 'clusters'] }),
    'biome.json': JSON.stringify({
      files: { includes: ['**/*.ts'] },
      formatter: { indentStyle: 'space', lineWidth: 120 },
      javascript: { formatter: { quoteStyle: 'single' } },
    }),
  });
  const tool = (name: string, ...args: string[]) =>
    run(path.join(REPO_ROOT, 'node_modules/.bin', name), args, { cwd: project.root, allowFailure: true });
  const results = await Promise.all([tool('tsc'), tool('biome', 'check', '--error-on-warnings', 'apps', 'clusters')]);
  expect(results.filter(({ code }) => code !== 0)).toEqual([]);
}

test('trees import exactly, as code that Biome and the compiler accept', async () => {
  const project = emptyFleet(
    tree(['acme', 'globex', 'initech'], (at) => ({
      configMapGenerator: at > 0 ? [{ name: 'settings', literals: [`LIMIT=0${at}`, 'ON=on'] }] : [],
      images: [{ name: 'example.com/web', newTag: `1.${at}0` }],
      ...(at === 2 && { replicas: [{ name: 'web', count: 0 }] }),
    })),
  );
  await expectExact(project, 'shop', ['overlays/acme', 'overlays/globex', 'overlays/initech']);
  const samples = process.env.FLEET_TEST_SAMPLES;
  const trees = {
    multibases: ['dev', 'staging', 'production'],
    springboot: ['overlays/staging', 'overlays/production'],
    'flux-apps': ['staging', 'production'],
  };
  for (const [name, overlays] of samples ? Object.entries(trees) : []) {
    await expectExact(
      project,
      name,
      overlays.map((overlay) => path.join(samples as string, name, overlay)),
    );
  }

  await expectCleanCode(project);
});

test('a SOPS file that an overlay renames is copied as it was encrypted', async () => {
  const secret = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'db' },
    stringData: { b: 'ENC[b]', a: 'ENC[a]' },
  };
  const text = yamlOf({ ...secret, sops: { mac: 'ENC[mac]' } });
  const project = emptyFleet({
    ...tree(['acme', 'globex']),
    'base/db.yaml': text,
    'base/kustomization.yaml': 'resources: [all.yaml, db.yaml]\n',
  });
  await expectExact(project, 'shop', ['overlays/acme', 'overlays/globex']);
  expect(project.read('apps/shop/manifests/db.yaml')).toBe(text);
});

describe('a chart', () => {
  const CHART = {
    'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
    'chart/values.yaml': 'image: { tag: latest }\nlimits: { cpu: 1 }\n',
    'chart/templates/all.yaml': `apiVersion: v1
kind: ConfigMap
metadata: { name: {{ .Release.Name }} }
data:
  values: {{ toJson .Values | quote }}
  size: {{ .Values.size | default 0 | quote }}
`,
    'chart/templates/hook.yaml': `apiVersion: v1
kind: ServiceAccount
metadata: { name: {{ .Release.Name }}-setup, annotations: { helm.sh/hook: pre-install } }
---
apiVersion: v1
kind: Pod
metadata: { name: test-{{ randAlpha 9 | lower }}, annotations: { helm.sh/hook: test } }
`,
    'values-acme.yaml':
      'image: { repo: shop, tag: "1.10" }\nlimits: { cpu: null }\nmode: 0644\ndebug: yes\nhosts: [a]\n',
    'globex/values.yaml':
      'image: { repo: shop, tag: "2" }\nlimits: {}\nmode: 0644\nhosts: [a, b]\nnotes: { a.b/c: "no" }\n',
  };
  const options = {
    chart: 'chart',
    paths: ['values-acme.yaml', 'globex/values.yaml'],
    template: 'shop',
    cluster: 'eu',
  };

  async function expectAsHelm(project: TempProject, id: string, release: string, ...flags: string[]) {
    const { stdout } = await runTool('helm', ['template', release, 'chart', '--no-hooks', ...flags], {
      cwd: project.root,
    });
    const [{ data }] = objectsIn(stdout);
    const written = outputOf(project, id).find(({ kind }) => kind === 'ConfigMap');
    expect([written.metadata.name, written.metadata.namespace, written.data]).toEqual([release, 'shops', data]);
  }

  test('and its values files become a template with what they share, and a list of the rest', async () => {
    const project = emptyFleet(CHART);
    const { problems } = await importManifests({
      ...options,
      cwd: project.root,
      namespace: 'shops',
      release: 'shop-{name}',
    });
    expect(problems[0]?.message).toMatch(/hooks will run once more.*shop-acme-setup/);
    expect(project.read('apps/shop/values.yaml')).toBe('image:\n  repo: shop\nmode: 420\n');
    expect(project.read('clusters/eu/shop.yaml')).not.toMatch(/repo|mode/);
    await expectAsHelm(project, 'eu/shop/acme', 'shop-acme', '-f', 'values-acme.yaml');
    await expectAsHelm(project, 'eu/shop/globex', 'shop-globex', '-f', 'globex/values.yaml');
    expect(await check({ cwd: project.root })).toMatchObject({ upToDate: true });
    await expectCleanCode(project);
  });

  test('that is a template already takes another release, with its hooks', async () => {
    const project = emptyFleet({
      ...CHART,
      'chart/templates/all.yaml': CHART['chart/templates/all.yaml'].replace(/ {2}values:.*\n/, ''),
      ...Object.fromEntries(['a', 'b', 'c'].map((name) => [`${name}.yaml`, `size: ${name}-large\n`])),
    });
    await importManifests({ ...options, cwd: project.root, paths: ['a.yaml', 'b.yaml'] });
    await importManifests({ ...options, cwd: project.root, paths: ['c.yaml'] });
    expect(project.read('clusters/eu/shop.yaml')).toMatch(/- name: c\n {2}values:\n {4}size: c-large\n$/);
  });

  test("that is a template already keeps a release's own values, and warns of those that become patches", async () => {
    const project = emptyFleet({
      'chart/Chart.yaml': CHART['chart/Chart.yaml'],
      'chart/templates/all.yaml': `apiVersion: v1
kind: ConfigMap
metadata: { name: {{ .Release.Name }} }
data: { size: {{ .Values.size | sha1sum | quote }}, level: {{ .Values.level | default "info" }} }
`,
      ...Object.fromEntries(['a', 'b', 'c'].map((name) => [`${name}.yaml`, `size: ${name}-large\n`])),
      'd.yaml': 'size: small\nlevel: debug\n',
    });
    await importManifests({ ...options, cwd: project.root, paths: ['a.yaml', 'b.yaml'] });
    const { problems } = await importManifests({ ...options, cwd: project.root, paths: ['c.yaml', 'd.yaml'] });
    expect(objectsIn(project.read('clusters/eu/shop.yaml'))[0].slice(2)).toMatchObject([
      { name: 'c', values: { size: 'c-large' } },
      { name: 'd', values: { size: 'small' }, patches: [{ patch: { data: { level: 'debug' } } }] },
    ]);
    expect(problems.map(({ message }) => message)).toEqual([
      'the values files were taken for these releases: default/c, default/d',
      expect.stringMatching(/^patches stand in for values of d,/),
    ]);
  });

  test('is refused where helm printed a number in another way, which would restart pods', async () => {
    const project = emptyFleet({ ...CHART, 'values-acme.yaml': 'size: 1000000\n' });
    await expect(importManifests({ ...options, cwd: project.root })).rejects.toThrow(/"1e\+06".*in quotes/s);
    expect(project.exists('apps')).toBe(false);
  });

  test('of an ApplicationSet gets its values in the order of Argo CD', async () => {
    const helm = {
      valueFiles: ['../values-{{.shop}}.yaml'],
      ignoreMissingValueFiles: true,
      values: 'mode: 1\nsize: 2\n',
      parameters: [
        { name: 'size', value: '{{.size}}' },
        { name: 'image.tag', value: '3', forceString: true },
      ],
    };
    const spec = {
      goTemplate: true,
      generators: [
        {
          list: {
            elements: [
              { shop: 'acme', size: '5000000' },
              { shop: 'globex', size: 'a,b' },
            ],
          },
        },
      ],
      template: {
        metadata: { name: '{{.shop}}' },
        spec: { source: { path: 'chart', helm }, destination: { name: 'eu', namespace: 'shops' } },
      },
    };
    const set = { apiVersion: 'argoproj.io/v1alpha1', kind: 'ApplicationSet', metadata: { name: 'shops' }, spec };
    const project = emptyFleet({ ...CHART, 'set.yaml': yamlOf(set) });
    await importManifests({ cwd: project.root, paths: ['set.yaml'], template: 'shop' });
    const tag = '--set-string=image.tag=3';
    await expectAsHelm(project, 'eu/shop/acme', 'acme', '-f', 'values-acme.yaml', '--set=mode=1,size=5000000', tag);
    await expectAsHelm(project, 'eu/shop/globex', 'globex', '--set=mode=1,size=a\\,b', tag);
  });
});

test('200 overlays become a short template, and a list of what differs', async () => {
  const names = Array.from({ length: 200 }, (_, at) => `shop${at}x`);
  const project = emptyFleet(tree(names));
  await expectExact(
    project,
    'shop',
    names.map((name) => `overlays/${name}`),
    3,
  );
  const lines = (file: string) => project.read(file).split('\n').length;
  expect(lines('apps/shop/index.ts')).toBeLessThan(1.5 * lines('base/all.yaml'));
  const [entries] = objectsIn(project.read('clusters/eu/shop.yaml'));
  expect(entries.map(({ name }) => name)).toEqual(names);
  expect(new Set(entries.flatMap(Object.keys))).toEqual(new Set(['name', 'values']));
  expect(new Set(entries.flatMap(({ values }) => Object.keys(values ?? {})))).toEqual(
    new Set(['team', 'queue', 'region']),
  );
});

test('every overlay that does not build is named, and nothing is written', async () => {
  const project = emptyFleet(tree(['a', 'b', 'c'], (at) => (at === 1 ? {} : { resources: ['missing.yaml'] })));
  const before = project.tree();
  const paths = ['overlays/a', 'overlays/b', 'overlays/c'];
  const thrown = await importManifests({ cwd: project.root, paths, template: 'shop', cluster: 'eu' }).catch((it) => it);
  const message = expect.stringMatching(/^kustomize failed: .*missing.yaml/);
  expect(thrown.problems).toMatchObject([
    { file: 'overlays/a', message },
    { file: 'overlays/c', message },
  ]);
  expect(project.tree()).toEqual(before);
});

test('applying the imported dist/ over the overlays gives no Deployment a new ReplicaSet', async () => {
  const paths = ['overlays/acme', 'overlays/globex'];
  const project = emptyFleet(tree(['acme', 'globex']));
  await importManifests({ cwd: project.root, paths, template: 'shop', cluster: 'eu' });
  const cluster = await startCluster({ controllerManager: true });
  try {
    const kubectl = async (...args: string[]) =>
      (await cluster.kubectl(['-n', 'shops', ...args], { cwd: project.root })).stdout;
    const all = async (kind: string) => JSON.parse(await kubectl('get', kind, '-o', 'json')).items;
    const settled = async () => {
      await waitFor('the controller', async () =>
        (await all('deployments')).every(({ metadata, status }) => status.observedGeneration === metadata.generation),
      );
      return (await all('replicasets')).map(({ metadata }) => metadata.uid).sort();
    };
    await kubectl('create', 'namespace', 'shops');
    for (const overlay of paths) await kubectl('apply', '--server-side', '-k', overlay);
    const before = await settled();
    expect(before).toHaveLength(2);

    await kubectl('apply', '--server-side', '--recursive', '-f', 'dist/eu');
    expect((await all('deployments')).map(({ metadata }) => metadata.labels['cdk8s-fleet/instance'])).toEqual([
      'acme',
      'globex',
    ]);
    expect(await settled()).toEqual(before);

    // A real change would have shown.
    await kubectl('set', 'env', 'deployment/acme-web', 'QUEUE=other');
    expect(await settled()).toHaveLength(3);
  } finally {
    await cluster.stop();
  }
});
