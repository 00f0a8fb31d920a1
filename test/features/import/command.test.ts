import * as source from '../../../lib/features/import/codegen/template-source';
import { importManifests } from '../../../lib/features/import/import';
import type { ImportOptions } from '../../../lib/features/import/model';
import { differences } from '../../../lib/features/import/prove';
import { schemas } from '../../../lib/features/schemas/schemas';
import { exampleProject, runCli, type TempProject, tempProject } from '../../support';
import { deployment, emptyFleet, FLEET, outputOf, yamlOf } from './command-fixture';

jest.mock('../../../lib/features/import/codegen/template-source', () => {
  const actual = jest.requireActual('../../../lib/features/import/codegen/template-source');
  return { ...actual, templateSource: jest.fn(actual.templateSource) };
});
const { templateSource } = jest.requireActual<typeof source>('../../../lib/features/import/codegen/template-source');
const generate = jest.mocked(source.templateSource);
afterEach(() => generate.mockImplementation(templateSource));

const acme = deployment('acme');
const globex = deployment('globex', { tag: '1.10' });
const OLD = { 'old/acme/all.yaml': yamlOf(acme), 'old/globex.yaml': yamlOf(globex) };
const secret = (data: object, rest = {}) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name: 'db', namespace: 'shops' },
  stringData: data,
  ...rest,
});

function run(project: TempProject, options: Partial<ImportOptions> = {}) {
  const paths = ['old/acme', 'old/globex.yaml'];
  return importManifests({ cwd: project.root, paths, template: 'shop', cluster: 'eu', ...options });
}

async function refusal(project: TempProject, options: Partial<ImportOptions> = {}) {
  const before = project.tree();
  const message = await run(project, options).then(
    () => 'it passed',
    (thrown) => thrown.message,
  );
  expect(project.tree()).toEqual(before);
  return message;
}

test('the CLI takes paths from the caller, and writes a template, a list, a cluster and dist/', async () => {
  const project = emptyFleet(OLD);
  const args = 'import acme globex.yaml --template shop --cluster eu --cwd ..'.split(' ');
  const before = project.tree();
  const fromOld = { cwd: project.path('old') };
  const dry = await runCli([...args, '--dry-run', '--json'], fromOld);
  expect(JSON.parse(dry.stdout).imported[0]).toEqual({ id: 'eu/shop/acme', path: 'acme', objects: 1, patches: 0 });
  expect(project.tree()).toEqual(before);

  const { code, stdout } = await runCli(args, fromOld);
  expect([code, stdout]).toEqual([0, expect.stringContaining('2 objects, equal to the originals')]);
  expect(project.list('clusters')).toEqual(['clusters/eu/cluster.yaml', 'clusters/eu/shop.yaml', 'clusters/index.ts']);
  expect([outputOf(project, 'eu/shop/acme'), outputOf(project, 'eu/shop/globex')]).toEqual([[acme], [globex]]);
  expect((await runCli(['check'], { cwd: project.root })).code).toBe(0);
});

test('in a full project it leaves the editor schemas up to date', async () => {
  const project = exampleProject(OLD);
  await schemas({ cwd: project.root });
  const result = await run(project, { cluster: 'dev', sourcesOnly: true });
  expect(result.files.map(({ file }) => file).sort()).toEqual([
    'apps/shop/index.ts',
    'clusters/dev/shop.yaml',
    'clusters/index.ts',
    'schemas/cluster.json',
    'schemas/shop.instance.json',
    'schemas/shop.list.json',
  ]);
  expect((await schemas({ cwd: project.root })).changed).toEqual([]);
  expect(project.read('clusters/dev/shop.yaml')).toMatch(/^# yaml-language-server: .*shop.list.json\n/);
});

test('text stays text, in the template and in the list', async () => {
  const text = '`${process.exit(1)}` \'"\\ */\n  indented\n\n';
  const objects = ['acme', 'globex'].map((name, at) =>
    deployment(name, { env: { A: text, B: at ? '0o17' : `${text}x`, C: text + name } }),
  );
  const project = emptyFleet({
    'old/acme/a.json': JSON.stringify(objects[0]),
    'old/globex.yaml': JSON.stringify(objects[1]),
  });
  await run(project, { text: ['process'] });
  expect([...outputOf(project, 'eu/shop/acme'), ...outputOf(project, 'eu/shop/globex')]).toEqual(objects);
});

test.each([
  [undefined, 'default'],
  ['shop-{name}', 'shop-acme'],
])('with --namespace %s, an object with none goes to %s', async (namespace, wanted) => {
  const project = emptyFleet({ 'old/acme/a.yaml': yamlOf(deployment('acme', { namespace: '' })) });
  const { problems } = await run(project, { paths: ['old/acme'], namespace });
  expect(problems[0]?.message).toContain('1 object had no namespace');
  expect(outputOf(project, 'eu/shop/acme')).toEqual([deployment('acme', { namespace: wanted })]);
});

test('an object saved from a cluster loses what the server wrote', async () => {
  const annotations = { 'deployment.kubernetes.io/revision': '3' };
  const metadata = { ...acme.metadata, uid: 'u', resourceVersion: '7', generation: 3, annotations };
  const project = emptyFleet({ 'acme.yaml': yamlOf({ ...acme, metadata, status: { replicas: 1 } }) });
  expect((await run(project, { paths: ['acme.yaml'] })).problems[0]?.message).toContain('came from a cluster');
  expect(outputOf(project, 'eu/shop/acme')).toEqual([acme]);
});

describe('the proof', () => {
  const spoil = (...args: Parameters<typeof templateSource>) =>
    templateSource(...args)
      .replace("'SHOP'", "'SHIP'")
      .replace('SHOP:', 'SHIP:');

  test('shows where the objects differ, and nothing is written', async () => {
    generate.mockImplementation(spoil);
    expect(await refusal(emptyFleet(OLD))).toMatch(/env\[name=SHIP\].*at old\/acme.*not exact/s);
  });

  test('is tried again with plain objects', async () => {
    generate.mockImplementation((...args) => (args[2]?.plain ? templateSource : spoil)(...args));
    const project = emptyFleet(OLD);
    await run(project);
    expect(outputOf(project, 'eu/shop/acme')).toEqual([acme]);
  });

  test('sees a missing object, an extra one and any reordered list, and shows no secret', () => {
    const pod = (...names: string[]) => ({ ...acme, spec: { volumes: names.map((name) => ({ name })) } });
    expect(differences([acme], [globex])).toHaveLength(2);
    expect(differences([pod('a', 'b')], [pod('b', 'a')])).toHaveLength(1);
    expect(JSON.stringify(differences([secret({ a: 'hunter2' })], [secret({ a: 'hunter3' })]))).toMatch(
      /^(?!.*hunter).*stringData/,
    );
  });
});

describe('paths that hold the same object', () => {
  const otherVersion = deployment('acme', { tag: '2' });
  const conflicting = { ...OLD, 'old/globex.yaml': yamlOf(otherVersion) };

  test('get a new cluster each if their versions differ', async () => {
    const project = emptyFleet(conflicting);
    expect((await run(project)).problems[0]?.message).toContain('each got a new cluster: eu-acme');
    expect([outputOf(project, 'eu-acme/shop/acme'), outputOf(project, 'eu-globex/shop/globex')]).toEqual([
      [acme],
      [otherVersion],
    ]);
  });

  test('never go to an existing cluster that was not named', async () => {
    const project = emptyFleet({ ...conflicting, 'clusters/eu-acme/cluster.yaml': 'labels: {}\n' });
    expect(await refusal(project)).toContain("--cluster '{name}'");
    expect((await run(project, { cluster: '{name}' })).added).toEqual(['acme/shop/acme', 'globex/shop/globex']);
  });

  test('leave it to the first if their versions agree', async () => {
    const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'all', namespace: 'shops' } };
    const project = emptyFleet({
      'old/acme/a.yaml': yamlOf(acme, account),
      'old/globex.yaml': yamlOf(globex, account),
    });
    expect((await run(project)).problems[0]?.message).toContain('only eu/shop/acme renders it');
    expect(outputOf(project, 'eu/shop/acme')).toContainEqual(account);
    expect(outputOf(project, 'eu/shop/globex')).toEqual([globex]);
  });
});

describe('an existing template', () => {
  const initech = deployment('initech', { tag: '3', env: { EXTRA: 'on' } });

  test.each(['us', 'eu'])('takes more instances on %s, and the earlier ones stay as they are', async (cluster) => {
    const project = emptyFleet({ ...OLD, 'old/initech.yaml': yamlOf(initech) });
    await run(project);
    const before = project.tree();
    expect(await run(project, { paths: ['old/initech.yaml'], cluster })).toMatchObject({
      added: [`${cluster}/shop/initech`],
      changed: [],
    });
    expect(outputOf(project, `${cluster}/shop/initech`)).toEqual([initech]);
    expect(project.read('apps/shop/index.ts')).toBe(before['apps/shop/index.ts']);
    expect(project.read('clusters/eu/shop.yaml')).toContain(before['clusters/eu/shop.yaml']);
    expect(await refusal(project)).toContain('it exists already, at clusters/eu/shop.yaml');
  });

  test('gets a file for each instance where its list cannot be added to', async () => {
    const project = emptyFleet({ ...OLD, 'old/initech.yaml': yamlOf(initech) });
    await run(project, { paths: ['old/acme'] });
    project.write({ 'clusters/eu/shop.yaml': '[{ name: acme }]\n' });
    expect((await run(project, { paths: ['old/initech.yaml'] })).files).toEqual([
      { file: 'clusters/eu/shop/initech.yaml', action: 'created' },
    ]);
  });

  test('is refused if a new instance would change an earlier one', async () => {
    const map = (name: string) => ({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name, namespace: 'shop' },
      data: { clusters: 'eu,us' },
    });
    const project = emptyFleet({
      'clusters/index.ts': `import shop from '../apps/shop';\n${FLEET.replace('[]', '[shop]')}`,
      'clusters/eu/cluster.yaml': 'labels: {}\n',
      'clusters/eu/shop.yaml': '- name: a\n',
      'apps/shop/index.ts': `import { ApiObject } from 'cdk8s'; import { defineTemplate } from 'cdk8s-fleet';
        export default defineTemplate({ name: 'shop', render(scope, { name, fleet }) {
          const data = { clusters: fleet.clusters().map((one) => one.name).join() };
          new ApiObject(scope, 'map', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data });
        } });`,
      'b.yaml': yamlOf(map('b')),
    });
    expect(await refusal(project, { paths: ['b.yaml'], cluster: 'us' })).toContain(
      'the import would change this instance',
    );
  });
});

describe('bad input', () => {
  test('a Secret in clear text is refused and not shown, and one from SOPS passes whole', async () => {
    const project = emptyFleet({ ...OLD, 'old/acme/secret.yaml': yamlOf(secret({ password: 'hunter2' })) });
    expect(await refusal(project)).toMatch(/^(?!.*hunter2).*clear text.*at old\/acme\/secret.yaml:1/s);
    const encrypted = secret({ password: 'ENC[AES256_GCM,data:abc]' }, { sops: { mac: 'ENC[x]', version: '3.9.0' } });
    await run(project.write({ 'old/acme/secret.yaml': yamlOf(encrypted) }));
    expect(outputOf(project, 'eu/shop/acme')).toContainEqual(encrypted);
  });

  test('what the checks refuse is shown at the original, and can be written without a synth', async () => {
    const project = emptyFleet({
      ...OLD,
      'old/globex.yaml': yamlOf({ ...globex, spec: { ...globex.spec, replicas: -1 } }),
    });
    expect(await refusal(project)).toMatch(/spec.replicas.*at old\/globex.yaml\n.*--sources-only/s);
    await run(project, { sourcesOnly: true });
    expect([project.exists('apps/shop/index.ts'), project.exists('dist')]).toEqual([true, false]);
  });

  test.each<[string, Record<string, string>, Partial<ImportOptions>]>([
    ['nowhere does not exist', {}, { paths: ['old/acme', 'nowhere'] }],
    ['give the same name', { 'old/acme.yaml': yamlOf(globex) }, { paths: ['old/acme', 'old/acme.yaml'] }],
    ['not a valid name for a template', {}, { template: '../x' }],
    ['not a valid name for a cluster', {}, { cluster: 'EU' }],
    ['the file exists already', { 'apps/shop/index.ts': '// mine\n' }, {}],
    ['the file exists already', { 'apps/shop.ts': '// mine\n' }, {}],
    ['managed: false', { 'clusters/eu/cluster.yaml': 'managed: false\n' }, {}],
    ['Add root:', { 'clusters/index.ts': FLEET.replace(/ {2}root.*\n/, '') }, {}],
    ['templates: [...yourTemplates]', { 'clusters/index.ts': FLEET.replace('[]', 'Array.of()') }, {}],
  ])('%s', async (message, files, options) => {
    expect(await refusal(emptyFleet({ ...OLD, ...files }), options)).toContain(message);
  });

  test('outside a project, the message points to init', async () => {
    expect(await refusal(tempProject(OLD))).toContain('cdk8s-fleet init');
  });
});
