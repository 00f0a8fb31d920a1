import * as fs from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { parse, parseAllDocuments } from 'yaml';
import { init } from '../../../lib/features/init/init';
import { VENDORED } from '../../../lib/features/init/package-json';
import { schemas } from '../../../lib/features/schemas/schemas';
import { check } from '../../../lib/fleet/check';
import { type Files, runCli, tempProject } from '../../support';

const folder = (files: Files = {}) => tempProject().remove('package.json').remove('.gitignore').write(files);
const cli = (project, ...args: string[]) => runCli(['init', ...args], { cwd: project.root });
const workflow = (project, name) => project.read(`.github/workflows/${name}.yaml`);

test.each([
  ['flux', 'git', 'GitRepository'],
  ['flux', 'oci', 'OCIRepository'],
  ['flux', 'ssh://git@git.example.com/a/b', 'secretRef:\n    name: flux-system'],
  ['argo', 'ssh://git@git.example.com/a/b', 'repoURL: ssh://git@git.example.com/a/b'],
  ['argo', 'oci://localhost:5000/a/', 'repoURL: oci://localhost:5000/a/staging'],
] as const)('%s from %s is up to date at once', async (engine, source, expected) => {
  const project = folder();
  const { added } = await init({ cwd: project.root, engine, source });
  expect(added).toEqual(project.list());
  expect(added).toEqual(expect.arrayContaining(['.gitignore', 'test/__snapshots__/web.test.ts.snap', VENDORED]));
  expect(project.read('dist/staging/_fleet/sync.yaml')).toContain(expected);
  expect(await check({ cwd: project.root })).toMatchObject({ added: [], changed: [], removed: [], problems: [] });
  expect((await schemas({ cwd: project.root })).changed).toEqual([]);
  expect(project.exists('.github/workflows/publish.yaml')).toBe(source.startsWith('oci'));
  expect(/registry/i.test(workflow(project, 'scheduled'))).toBe(source.startsWith('oci'));
});

test("the workflows log in to the source's registry", async () => {
  const project = folder();
  await init({ cwd: project.root, source: 'oci://[::1]:5000/acme' });
  for (const name of ['publish', 'scheduled']) {
    const [job] = Object.values(parse(workflow(project, name)).jobs) as { steps: { with?: { registry? } }[] }[];
    expect(job.steps.flatMap((step) => step.with?.registry ?? [])).toEqual(['[::1]:5000']);
  }
});

const sourcesIn = (project, dist) =>
  parseAllDocuments(project.read(`${dist}/staging/_fleet/sync.yaml`)).map((document) => document.toJS().spec.source);

test('an address stays text', async () => {
  const url = "https://git.example.com/a'+b`${c}`\\'$&\"{{name}}";
  const project = folder();
  await init({ cwd: project.root, engine: 'argo', source: url });
  expect(sourcesIn(project, 'dist').map(({ repoURL }) => repoURL)).toEqual([url, url]);
});

test('it names the fleet after a new folder, and prints the next steps', async () => {
  const project = folder();
  const { code, stdout, stderr } = await cli(project, 'new/My Fleet');
  expect(code).toBe(0);
  expect(project.read('new/My Fleet/clusters/index.ts')).toContain("name: 'my-fleet',");
  expect(stdout).toMatch(/Next, in new.My Fleet:\n {2}npm install/);
  expect(stderr).toContain('placeholder');
  const archive = gunzipSync(fs.readFileSync(project.path(`new/My Fleet/${VENDORED}`))).toString('latin1');
  expect(archive).toContain('package/bin/cdk8s-fleet.js');
});

test('a dry run lists the same files, and writes none', async () => {
  const project = folder();
  const planned = JSON.parse((await cli(project, 'a', '--dry-run', '--json')).stdout);
  expect(project.exists('a')).toBe(false);
  expect(planned).toEqual({ ...(await init({ cwd: project.root, dir: 'a' })), dryRun: true });
});

test('inside a repository, the source has the path from its top', async () => {
  const project = folder();
  project.commit();
  const { problems } = await init({ cwd: project.root, dir: 'infra/fleet', engine: 'argo' });
  expect(sourcesIn(project, 'infra/fleet/dist').map(({ path }) => path)).toEqual([
    'infra/fleet/dist/staging/_fleet',
    'infra/fleet/dist/staging/web',
  ]);
  expect(problems.map(({ file }) => file)).toContain('.github/workflows');
});

describe('a package.json that exists', () => {
  test('gains what it lacks, and keeps the rest and its layout', async () => {
    const before = {
      name: 'mine',
      scripts: { test: 'echo "Error: no test specified" && exit 1', lint: 'eslint' },
      dependencies: { jest: '29' },
      devDependencies: { 'cdk8s-fleet': 'file:../a.tgz', zod: '4.3.0' },
    };
    const text = `\uFEFF${JSON.stringify(before, undefined, '\t')}\n`.replaceAll('\n', '\r\n');
    const project = folder({ 'package.json': text });
    const { changed, problems } = await init({ cwd: project.root, source: 'https://git.example.com/a' });
    const after = JSON.parse(project.read('package.json'));
    expect(changed).toEqual(['package.json']);
    expect(after).toMatchObject({ ...before, scripts: { test: 'jest', lint: 'eslint', typecheck: 'tsc' } });
    expect(Object.keys(after.dependencies)).toEqual(['jest', 'cdk8s', 'cdk8s-plus-28', 'constructs']);
    expect(after.devDependencies.jest).toBeUndefined();
    expect(project.read('package.json')).toMatch(/^\{\r\n\t"name"/);
    expect(project.exists('vendor')).toBe(false);
    expect(problems.map(({ message }) => message)).toEqual([
      'your script "lint" was kept',
      expect.stringContaining('outside the project'),
    ]);
  });

  test.each(['', '{', '[]', '{ "scripts": [] }'])('is refused if it holds %j', async (text) => {
    const project = folder({ 'package.json': text });
    await expect(init({ cwd: project.root })).rejects.toMatchObject({ problems: [{ file: 'package.json' }] });
    expect(project.tree()).toEqual({ 'package.json': text });
  });
});

test('every clash is listed, and nothing is written', async () => {
  const files = { 'README.md': 'mine', apps: 'a file', 'clusters/old/a.yaml': '', 'package.json': '{}' };
  const project = folder(files);
  fs.symlinkSync('nowhere', project.path('tsconfig.json'));
  const problems = ['README.md', 'apps', 'clusters', 'tsconfig.json'].map((file) => ({ file }));
  await expect(init({ cwd: project.root })).rejects.toMatchObject({ problems });
  expect(project.tree()).toEqual(files);
});

test.each([
  [['--name', "a'b", '--engine', 'helm', '--source', 'git@host:a/b'], /--name.*--engine.*--source/s],
  [['--source', 'https://me:hunter2@git.example.com/a'], /--source.*credentials/s],
  [['--source', 'oci://registry.example.com/a:v1'], /--source.*no tag/s],
  [['file/below'], /file is not a folder/],
])('%j is refused', async (args, message) => {
  const project = folder({ file: '' });
  const { code, stderr } = await cli(project, ...args);
  expect([code, project.list()]).toEqual([1, ['file']]);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/hunter2|clusters\/index/);
});

test.each(['.', 'infra'])('git sees its files in %s, and no report', async (dir) => {
  const rules = 'node_modules\r\ndist\r\nvendor/\r\n*.tgz\r\nweb*\r\n*.snap\r\n.github\r\n*lock.json';
  const project = folder({ '.gitignore': rules });
  project.git('init', '--quiet');
  const { added, changed } = await init({ cwd: project.root, dir });
  project.write({ [`${dir}/package-lock.json`]: '{}', [`${dir}/fleet-report.html`]: '' });
  const seen = project.git('-C', dir, 'ls-files', '--others', '--exclude-standard').split('\n');
  expect(seen.sort()).toEqual([...added, ...changed, 'package-lock.json'].sort());
  expect(project.read('.gitignore').startsWith(rules)).toBe(true);
  expect(await check({ cwd: project.path(dir) })).toMatchObject({ upToDate: true });
});
