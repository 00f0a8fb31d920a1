import * as fs from 'node:fs';
import * as path from 'node:path';
import { runCli, tempProject } from '../../support';
import { fleetSource, PAST, remoteWith } from './support';

/** Runs after a task has edited the checkout, and before the commit. */
let mockAfterTask: ((cwd: string) => void) | undefined;
afterEach(() => {
  mockAfterTask = undefined;
});

// A real worker would have to compile lib/ first. The end-to-end tests start real ones.
jest.mock('../../../lib/exec/worker', () => ({
  ...jest.requireActual('../../../lib/exec/worker'),
  Worker: class {
    isAlive = true;
    calls = 0;
    stop() {}
    async call(method, input) {
      const result = await require('../../../lib/features/reconcile/steps').steps[method](input);
      if (method === 'run') mockAfterTask?.(input.cwd);
      return result;
    }
  },
}));

const EXPIRED = { 'clusters/eu/web.yaml': `- name: kept\n- name: old\n  expiresAt: ${PAST}\n` };
const reconcile = (cwd: string, ...args: string[]) => runCli(['reconcile', ...args], { cwd });

test("it pushes from a checkout of its own, and leaves the clone's files, index, branch and tags as they are", async () => {
  const { clone, remote, subjects, filesIn } = remoteWith(EXPIRED, 'infra');
  clone.write({ 'unpushed.txt': 'mine' }).commit('Not pushed yet');
  clone.git('tag', '--annotate', '--message=mine', 'mine', 'HEAD~1');
  clone.git('config', 'push.followTags', 'true');
  clone.write({ 'staged.txt': 'mine' }).git('add', 'staged.txt');
  clone.write({ 'infra/clusters/eu/web.yaml': '- name: half-written', 'infra/untracked.txt': 'mine' });
  const state = () =>
    ['status --porcelain', 'log', 'diff HEAD', 'worktree list'].map((it) => clone.git(...it.split(' ')));
  const before = state();

  // As in a hook of git's.
  const env = { GIT_INDEX_FILE: clone.path('.git/index') };
  const { code, stdout, stderr } = await runCli(['reconcile'], { cwd: clone.path('infra'), env });
  expect({ code, stdout }).toEqual({ code: 0, stdout: 'Pushed 1 commit.\n' });
  expect(stderr).toMatch(/^\S+Z expire: expired eu\/web\/old\n\S+Z expire: pushed commit \w{12}\n$/);
  expect(subjects()).toEqual(['Reconcile: expired eu/web/old', 'Start']);
  expect(filesIn('infra/dist/eu/web')).toEqual(['infra/dist/eu/web/kept.yaml']);
  expect(remote.git('tag')).toBe('');
  expect(state()).toEqual(before);
  expect(clone.read('infra/untracked.txt')).toBe('mine');
});

test('after a lost race it decides again from the new head, and the next pass says nothing', async () => {
  const { clone, remote, push, subjects } = remoteWith(EXPIRED);
  const extended = `- name: old\n  expiresAt: 2999-01-01\n- name: other\n  expiresAt: ${PAST}\n`;
  mockAfterTask = () => {
    mockAfterTask = undefined;
    push({ 'clusters/eu/web.yaml': extended });
  };
  expect(await reconcile(clone.root)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('someone else pushed first'),
  });
  expect(subjects()).toEqual(['Reconcile: expired eu/web/other', 'A change of a colleague', 'Start']);
  expect(remote.git('show', 'main:clusters/eu/web.yaml')).toBe('- name: old\n  expiresAt: 2999-01-01');
  expect(await reconcile(clone.root)).toEqual({ code: 0, stdout: 'Pushed 0 commits.\n', stderr: '' });
});

test('a push that the remote declines is reported with its reason, and is not taken for a race', async () => {
  const { clone, remote, subjects } = remoteWith(EXPIRED);
  fs.writeFileSync(remote.path('hooks/pre-receive'), '#!/bin/sh\necho main is protected\nexit 1\n', { mode: 0o755 });
  const { code, stderr } = await reconcile(clone.root);
  expect(code).toBe(1);
  expect(stderr).toMatch(/git push failed: remote: main is protected.*\n {2}fix: Let these credentials push to "main"/);
  expect(stderr).not.toMatch(/pushed|expired eu/);
  expect(subjects()).toEqual(['Start']);
});

test('a failing source and a refused one hold up no newcomer, and only a given approval lets the removal through', async () => {
  const { clone, remote, push, filesIn } = remoteWith({
    'clusters/index.ts': fleetSource(['many'], 'guard: { maxTotal: 1 }'),
    'many.json': '["a", "b", "c"]',
  });
  expect((await reconcile(clone.root, '--skip=expire')).code).toBe(0);
  push({
    'clusters/index.ts': fleetSource(['broken', 'many', 'good'], 'guard: { maxTotal: 1 }'),
    'broken.json': 'oops',
    'many.json': '["a", "d"]',
    'good.json': '["new"]',
  });
  const { code, stdout } = await reconcile(clone.root, '--skip=expire', '--json');
  expect(code).toBe(1);
  expect(JSON.parse(stdout).tasks.map(({ task, state }) => `${task}: ${state}`)).toEqual([
    'discover broken: failed',
    'discover many: refused',
    'discover good: changed',
  ]);
  expect(filesIn('dist/eu/web')).toHaveLength(5);
  expect(remote.git('log', '--format=%B', 'main')).not.toContain('Allow-');

  push({ 'clusters/index.ts': fleetSource(['many'], 'guard: { maxTotal: 1 }') });
  expect((await reconcile(clone.root, '--skip=expire', '--allow-delete=eu/web/*')).code).toBe(0);
  expect(filesIn('dist/eu/web')).toEqual(['a', 'd', 'new'].map((name) => `dist/eu/web/${name}.yaml`));
  expect(remote.git('log', '-1', '--format=%B', 'main')).toMatch(/^Allow-Delete: eu\/web\//m);
});

test('it promotes a release', async () => {
  const waves = "waves: [{ name: 'first', where: 'env=test' }, { name: 'rest' }]";
  const { clone, colleague, remote, push, subjects } = remoteWith({ 'clusters/index.ts': fleetSource([], waves) });
  const template = (edition: number) => ({
    'apps/web/index.ts': `import { defineTemplate } from 'cdk8s-fleet';
      export default defineTemplate({ name: 'web', namespace: 'edition-${edition}', render() {} });`,
    'clusters/index.ts': fleetSource([], waves).replace(
      /const web = [\s\S]*?\n\} \}\);/,
      "import web from '../apps/web';",
    ),
  });
  for (const edition of [1, 2]) {
    colleague.write(template(edition));
    expect((await runCli(['release', 'web'], { cwd: colleague.root })).code).toBe(0);
  }
  push({});
  expect((await reconcile(clone.root)).stdout).toBe('Pushed 1 commit.\n');
  expect(subjects()[0]).toBe('Reconcile: promoted web v2 to first');
  expect(remote.git('show', 'main:apps/web/rollout.yaml')).toMatch(/first:[\s\S]*release: v2/);
});

test('the record reaches the remote that the commits go to, whatever its name and although its path is relative', async () => {
  const delivery = "delivery: { engine: 'flux', source: { git: { url: 'https://git.test/acme.git' } } }";
  const { clone, remote } = remoteWith({ 'clusters/index.ts': fleetSource([], delivery) });
  clone.git('remote', 'rename', 'origin', 'upstream');
  clone.git('remote', 'set-url', 'upstream', path.relative(clone.root, remote.root));
  const { code, stderr } = await runCli(['reconcile'], { cwd: clone.root, env: { KUBECONFIG: clone.path('none') } });
  expect({ code, stderr }).toMatchObject({ code: 0 });
  expect(remote.git('ls-tree', '--name-only', 'cdk8s-fleet-applied')).toBe('eu.json');
  expect((await runCli(['history', '--applied'], { cwd: clone.root })).stdout).toContain('eu');
});

test('if its checkout loses its link to git, it commits and resets nothing of the clone above', async () => {
  const { clone, subjects } = remoteWith(EXPIRED);
  clone.write({ 'clusters/eu/cluster.yaml': '# mine\n' });
  mockAfterTask = (cwd) => fs.rmSync(`${cwd}/.git`);
  expect((await runCli(['reconcile'], { cwd: clone.root })).code).toBe(1);
  expect(clone.git('status', '--porcelain')).toBe('M clusters/eu/cluster.yaml');
  expect([clone.git('log', '--format=%s'), ...subjects()]).toEqual(['Start', 'Start']);
});

describe('it changes nothing', () => {
  test('when the branch needs other packages than the clone has installed', async () => {
    const { clone, push, subjects } = remoteWith({
      ...EXPIRED,
      'package.json': '{ "dependencies": { "shared": "*" } }',
      'package-lock.json': '{}',
      'packages/shared/index.js': '',
    });
    fs.symlinkSync('../packages/shared', clone.path('node_modules/shared'));
    push({ 'package-lock.json': '{ "new": 1 }', 'packages/shared/index.js': '// new', 'packages/other/index.js': '' });
    const { code, stderr } = await reconcile(clone.root, '--watch');
    expect(code).toBe(1);
    expect(stderr).toContain('differs from this clone in package-lock.json, packages/shared/index.js\n');
    expect(subjects()).toHaveLength(2);
  });

  test("when the branch has no project, or one whose root is the clone's own", async () => {
    const { clone, colleague, remote, push } = remoteWith(EXPIRED);
    push({ 'clusters/index.ts': fleetSource([], `...${JSON.stringify({ root: clone.root })}`) });
    expect((await reconcile(clone.root)).stderr).toContain("error: the fleet's root is");
    colleague.remove('clusters').commit();
    colleague.git('push', '--quiet', remote.root, 'main:empty');
    expect((await reconcile(clone.root, '--branch=empty')).stderr).toContain('the branch has no clusters/index.ts');
    expect(clone.git('status', '--porcelain')).toBe('');
  });
});

test.each([
  ['--skip=publsh', 'Did you mean "publish"?'],
  ['--listen=9090', '--listen is only for --watch'],
  ['--watch --listen=99999', '--listen was given "99999"'],
  ['--watch --interval=0s', 'Give from 1s to 1d.'],
  ['--timeout=5', '--timeout was given "5"'],
  ['--allow-delete=a:b:c', 'is not an id glob'],
  ['--skip=record', 'the project is not in a git repository'],
])('%s is refused before any work', async (args, message) => {
  const { code, stderr } = await reconcile(tempProject({ 'clusters/index.ts': '' }).root, ...args.split(' '));
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(message) });
});
