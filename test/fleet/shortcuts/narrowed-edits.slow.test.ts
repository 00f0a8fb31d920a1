import fc from 'fast-check';
import { runCli, type TempProject, tempProject } from '../../support';
import {
  addChart,
  anyCommand,
  anySave,
  clusterNames,
  contentOf,
  fleetProject,
  NOW,
  renderedClusters,
  sample,
  save,
} from './fleet';

jest.mock('../../../lib/fleet/sizes', () => ({
  ...jest.requireActual('../../../lib/fleet/sizes'),
  NARROWS_FROM_INSTANCES: 0,
}));

const CLUSTERS = clusterNames(6);

const run = (project: TempProject, args: string[], env = {}) =>
  runCli([...args, '--json'], { cwd: project.root, env: { FLEET_NOW: NOW, ...env } });

async function synthesized(change?: (project: TempProject) => unknown, env = {}) {
  const project = fleetProject(CLUSTERS);
  change?.(project);
  expect(await run(project, ['synth'], env)).toMatchObject({ code: 0 });
  project.commit();
  renderedClusters(project);
  return project;
}

test('random edits give the files, problems and trailers of edits that render everything', async () => {
  const [narrowed, plain] = [await synthesized(), await synthesized()];
  const anyStep = fc.oneof(
    { weight: 8, arbitrary: anyCommand(CLUSTERS) },
    { weight: 1, arbitrary: fc.constant('commit' as const) },
    { weight: 1, arbitrary: anySave(CLUSTERS) },
  );
  const outcomes = { narrowed: 0, failed: 0 };
  for (const step of sample(anyStep, 45)) {
    if (step === 'commit') for (const project of [narrowed, plain]) project.commit();
    else if (!Array.isArray(step)) {
      // A list that is wrong would fail every later step.
      const before = { file: step.file, text: plain.exists(step.file) ? plain.read(step.file) : undefined };
      save(plain, step);
      const isValid = (await run(plain, ['synth', '--dry-run'])).code === 0;
      save(isValid ? narrowed : plain, isValid ? step : before);
    } else {
      if (plain.exists('.fleet/cache')) plain.remove('.fleet/cache');
      const result = await run(narrowed, step);
      expect({ step, ...result }).toEqual({ step, ...(await run(plain, step)) });
      expect(contentOf(narrowed)).toEqual(contentOf(plain));
      if (result.code !== 0) outcomes.failed++;
      if (renderedClusters(narrowed).length < CLUSTERS.length && result.code === 0) outcomes.narrowed++;
    }
  }
  expect(outcomes.narrowed).toBeGreaterThan(5);
  expect(outcomes.failed).toBeGreaterThan(2);
}, 600_000);

test("an edit renders its own cluster, that cluster's hub, and those that list its template", async () => {
  const project = await synthesized();
  await run(project, ['add', 'c03/client/x']);
  // The cluster has no other client that would show a template with state.
  expect(renderedClusters(project)).toEqual(['c00', 'c01', 'c03']);
  await run(project, ['add', 'c01/client/x']);
  expect(renderedClusters(project)).toEqual(['c00', 'c01']);
  await run(project, ['set', 'c03/worker/b', 'size=3']);
  expect(renderedClusters(project)).toEqual(['c02', 'c03', 'c04']);
  expect(project.read('dist/c04/board/a.yaml')).toContain('c03/worker/b=3');
  expect(await run(project, ['check'])).toMatchObject({ code: 0 });
  expect(renderedClusters(project)).toEqual(CLUSTERS);
  await run(project, ['synth']);
  expect(renderedClusters(project)).toEqual(CLUSTERS);
});

test("an edit's trailer covers what earlier edits did to other clusters", async () => {
  const project = await synthesized();
  for (const name of ['b', 'c']) await run(project, ['remove', `c03/worker/${name}`]);
  renderedClusters(project);
  const { stdout } = await run(project, ['add', 'c01/client/x']);
  expect(renderedClusters(project)).toEqual(['c00', 'c01']);
  expect(JSON.parse(stdout).trailer).toMatch(/^Allow-Delete: c03\/worker\/b,? c03\/worker\/c$/);
});

test("an edit prunes the charts that it leaves unused, and keeps the other clusters'", async () => {
  const project = await synthesized(addChart);
  expect(project.list('.fleet/helm')).toHaveLength(CLUSTERS.length);
  await run(project, ['set', 'c03/worker/b', 'size=4']);
  expect(renderedClusters(project)).not.toContain('c05');
  expect(project.list('.fleet/helm')).toHaveLength(CLUSTERS.length - 1);
});

describe('an edit leaves all of dist/ up to date, although since the last synth', () => {
  const outside = tempProject({ 'tag.txt': '1' });
  const withImage = (code: string) => (project: TempProject) =>
    project.edit('apps/worker/index.ts', "'registry.example.com/worker:1'", `'registry.example.com/worker:' + ${code}`);
  const reading = (file: string) => `require('node:fs').readFileSync(${file}, 'utf8')`;
  const onlyOn = (cluster: string, code: string) => `(id.startsWith('${cluster}') ? ${code} : '1')`;

  test.each<[string, ((project: TempProject) => unknown) | undefined, (project: TempProject) => unknown, object?]>([
    ['a template has changed', undefined, withImage("'2'")],
    ['a list was edited by hand', undefined, (project) => project.edit('clusters/c05/worker.csv', 'b,2', 'b,4')],
    ['a generated file was deleted', undefined, (project) => project.remove('dist/c05/worker/b.yaml')],
    [
      'a generated file was edited',
      undefined,
      (project) => project.edit('dist/c05/worker/b.yaml', 'replicas: 2', 'replicas: 3'),
    ],
    [
      'a file that one cluster reads has changed',
      (project) => withImage(onlyOn('c05', reading("__dirname + '/../../tag.txt'")))(project).write({ 'tag.txt': '1' }),
      (project) => project.write({ 'tag.txt': '2' }),
    ],
    [
      'a file outside the project has changed',
      withImage(reading(JSON.stringify(outside.path('tag.txt')))),
      () => outside.write({ 'tag.txt': '2' }),
    ],
    [
      'a file outside the project that one cluster reads has changed',
      withImage(onlyOn('c05', reading(JSON.stringify(outside.path('tag.txt'))))),
      () => outside.write({ 'tag.txt': '3' }),
    ],
    [
      'a file in a hidden folder, which the code reads as it loads, has changed',
      (project) =>
        withImage(onlyOn('c05', 'tag'))(project)
          .edit('apps/worker/index.ts', 'const note', `const tag = ${reading("__dirname + '/.tags/a'")};\nconst note`)
          .write({ 'apps/worker/.tags/a': '1' }),
      (project) => project.write({ 'apps/worker/.tags/a': '2' }),
    ],
    [
      "a program's output has changed",
      withImage(
        onlyOn(
          'c05',
          `require('node:child_process').execFileSync('cat', [${JSON.stringify(outside.path('tag.txt'))}])`,
        ),
      ),
      () => outside.write({ 'tag.txt': '4' }),
    ],
    [
      'nothing has, but a template lists the edited folder',
      withImage(onlyOn('c05', "require('node:fs').readdirSync(__dirname + '/../../clusters/c03').length")),
      () => {},
    ],
    ['a variable has changed', withImage(onlyOn('c05', "(process.env.TAG ?? '1')")), () => {}, { TAG: '2' }],
    [
      'an instance has expired',
      (project) => project.write({ 'clusters/c05/client.csv': 'name,expiresAt\na,2030-01-02T00:00:00Z\nb,\n' }),
      () => {},
      { FLEET_NOW: '2030-01-03T00:00:00Z' },
    ],
    ['the record was cut off', undefined, (project) => project.write({ '.fleet/cache/last-synth': '\xff\x0f' })],
  ])('%s', async (_title, prepare, change, env = {}) => {
    const project = await synthesized(prepare);
    change(project);
    expect(await run(project, ['add', 'c03/client/x'], env)).toMatchObject({ code: 0 });
    expect(JSON.parse((await run(project, ['check'], env)).stdout)).toMatchObject({ upToDate: true, expired: [] });
  });

  test('nothing has, but a template counts its instances', async () => {
    const project = await synthesized((it) =>
      withImage('++count')(it).edit('apps/worker/index.ts', 'const note', 'let count = 0;\nconst note'),
    );
    expect(await run(project, ['add', 'c03/client/x'])).toMatchObject({ code: 0 });
    expect(await run(project, ['check'])).toMatchObject({ code: 0 });
  });
});

describe('a template with state', () => {
  const withClient = (state: string, own: string) => (project: TempProject) =>
    project
      .edit('apps/client/index.ts', 'const note', `${state}\nconst note`)
      .edit('apps/client/index.ts', 'String(values.size)', `String(${own})`);

  test('gives a number to the first instance on a cluster as a synth does', async () => {
    const numbered = withClient('const ids = new Set();', '[...ids.add(id)].indexOf(id)');
    const project = await synthesized(numbered);
    expect(await run(project, ['add', 'c03/client/x'])).toMatchObject({ code: 0 });
    expect(project.read('dist/c03/client/x.yaml')).toContain('own: "2"');
  });

  test('refuses a value that another cluster has taken', async () => {
    const state =
      'const taken = new Set(); const take = (n) => { if (n > 1 && taken.has(n)) throw new Error("taken"); taken.add(n); return n; };';
    const project = await synthesized((it) =>
      withClient(state, 'take(values.size)')(it).write({ 'clusters/c03/client.csv': 'name\na\nb\n' }),
    );
    const { code, stdout } = await run(project, ['set', 'c03/client/a', 'size=3']);
    expect([code, stdout]).toEqual([1, expect.stringContaining('render threw: taken')]);
  });
});

test('an edit follows a file that a release reads as it loads', async () => {
  const outside = tempProject({ 'tag.txt': '1' });
  const read = `const tag = require('node:fs').readFileSync(${JSON.stringify(outside.path('tag.txt'))}, 'utf8');`;
  const project = await synthesized((it) =>
    it.edit('clusters/index.ts', 'guard:', "waves: [{ name: 'all' }], guard:").write({
      'clusters/c05/gadget.csv': 'name\na\n',
      'apps/gadget/index.ts': `
        import { ApiObject } from 'cdk8s';
        import { defineTemplate } from 'cdk8s-fleet';
        ${read}
        const render = (scope) => void new ApiObject(scope, 'main', { apiVersion: 'v1', kind: 'ConfigMap', data: { tag } });
        export default defineTemplate({ name: 'gadget', render });`,
    }),
  );
  expect(await run(project, ['release', 'gadget'])).toMatchObject({ code: 0 });
  project.edit('apps/gadget/index.ts', read, "const tag = '1';");
  await run(project, ['synth']);
  outside.write({ 'tag.txt': '2' });
  await run(project, ['add', 'c01/client/x']);
  expect(project.read('dist/c05/gadget/a.yaml')).toContain('tag: "2"');
});

test('an edit that fails the code that reads its list is saved, and is an error', async () => {
  const code =
    "if (require('node:fs').readFileSync(__dirname + '/c03/worker.csv', 'utf8').includes('b,9')) throw new Error('too large');";
  const project = await synthesized((it) => it.edit('clusters/index.ts', 'const object', `${code}\nconst object`));
  const { stdout, code: exitCode } = await run(project, ['set', 'c03/worker/b', 'size=9']);
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/the edit is saved, but dist\/ is out of date.*too large/s);
  expect(project.read('clusters/c03/worker.csv')).toContain('b,9');
});

test('the record never reaches git', async () => {
  const project = await synthesized((it) => it.write({ '.gitignore': 'node_modules\n*.log\n' }));
  expect(project.exists('.fleet/cache/last-synth')).toBe(true);
  expect(project.git('ls-files', '.fleet')).toBe('');
});
