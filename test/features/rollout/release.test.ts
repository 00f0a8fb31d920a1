import fs from 'node:fs';
import { App } from 'cdk8s';
import { ClusterFleet, synthFleet } from 'cdk8s-fleet';
import { parse } from 'yaml';
import { releaseOfWorkingCopy } from '../../../lib/features/rollout/freeze';
import { release } from '../../../lib/features/rollout/release';
import { synth } from '../../../lib/fleet/synth';
import { loadProject } from '../../../lib/project/load-project';
import { runCli } from '../../support';
import { webProject } from './release-fleet';

jest.mock('node:fs', () => {
  const actual = jest.requireActual('node:fs');
  return { ...actual, renameSync: jest.fn(actual.renameSync) };
});
const rename = jest.requireActual('node:fs').renameSync;
const onRename = (action) => jest.mocked(fs.renameSync).mockImplementation(action);

const now = new Date('2027-01-01T00:00:00Z');
const run = (project, options = {}) => release({ cwd: project.root, template: 'web', now, ...options });
const ROLLOUT = 'apps/web/rollout.yaml';

test('the first release pins the waves that do not follow the head, and a second run does nothing', async () => {
  const project = webProject();
  expect(await run(project)).toMatchObject({ release: 'v1', created: true, pinned: ['rest'] });
  expect(project.read(ROLLOUT)).toMatch(/waves:\n {2}rest:\n {4}release: v1\n {4}since: "?2027-01-01T00:00:00Z"?\n/);
  expect(project.read('dist/prod/web/b.yaml')).toContain('# release: v1');
  const before = project.tree();
  expect(await run(project)).toMatchObject({ release: 'v1', created: false, files: [] });
  expect(project.tree()).toEqual(before);
});

test.each([
  ['a shared helper', 'apps/common/words.ts'],
  ['a file read with file()', 'apps/web/site/page.html'],
  ['a file read through __dirname', 'apps/web/banner.txt'],
])('editing %s reaches the head and no pinned instance', async (_what, file) => {
  const project = webProject();
  await run(project);
  expect(await releaseOfWorkingCopy(await loadProject(project.root), 'web')).toBe('v1');
  project.edit(file, 'one', 'two');
  expect(await releaseOfWorkingCopy(await loadProject(project.root), 'web')).toBeUndefined();
  expect((await synth({ cwd: project.root })).changed).toEqual(['canary/web/a']);
  expect(await run(project)).toMatchObject({ release: 'v2', created: true, pinned: [], changed: [] });
});

async function releaseAgain(project) {
  project.write({ 'apps/web/banner.txt': `${project.read('apps/web/banner.txt')}more\n` });
  return run(project);
}

test('a pinned instance outlives the files and the helper that it was made from', async () => {
  const project = webProject();
  await run(project);
  const pinned = project.read('dist/prod/web/b.yaml');
  project.remove('apps/common').remove('apps/web/site').remove('apps/web/banner.txt').remove('dist');
  project.write({
    'apps/web/index.ts':
      "import { defineTemplate } from 'cdk8s-fleet';\nexport default defineTemplate({ name: 'web', render() {} });",
  });
  const { fleet } = await loadProject(project.root);
  synthFleet(fleet);
  expect(project.read('dist/prod/web/b.yaml')).toBe(pinned);
  const [object] = new ClusterFleet(new App(), 'fleet', fleet)
    .chart('prod')
    .toJson()
    .filter((one) => one.data);
  expect(object.data).toEqual({ greeting: 'hello\none', banner: 'banner one\n', page: '<p>page one</p>\n' });
});

test('a project with no packages of its own uses this installation', async () => {
  const project = webProject().remove('node_modules');
  await run(project);
  expect(project.read('dist/prod/web/b.yaml')).toContain('page one');
});

test('head waves follow the head again after a rollback, but not onto the release that was rolled back', async () => {
  const project = webProject();
  await run(project);
  await releaseAgain(project);
  project.write({ [ROLLOUT]: 'version: 1\nwaves: { canary: v1, rest: v1 }\nrolledBack: [v2, v5]\n' });
  expect(await run(project)).toMatchObject({ created: false, unpinned: [], files: [] });
  expect(await releaseAgain(project)).toMatchObject({ release: 'v6', unpinned: ['canary'] });
  expect(parse(project.read(ROLLOUT))).toMatchObject({ waves: { rest: 'v1' }, head: { release: 'v6' } });
  expect(project.read('dist/canary/web/a.yaml')).toContain('# release: head');

  project.write({ [ROLLOUT]: 'version: 1\nwaves: { canary: v1, rest: v1 }\n' });
  expect(await run(project)).toMatchObject({ release: 'v6', created: false, unpinned: ['canary'] });
});

test('prune keeps the newest and what a pin, a hold or a rollback needs, and releases nothing', async () => {
  const project = webProject();
  for (let made = 0; made < 6; made++) await releaseAgain(project);
  project.edit('apps/web/banner.txt', 'one', 'unfinished');
  project.write({
    [ROLLOUT]: 'version: 1\nwaves: { rest: { release: v4, previous: v2 } }\nholds: { prod/web/b: v1 }\n',
  });
  const before = project.tree();
  expect(await run(project, { prune: true, dryRun: true })).toMatchObject({ pruned: ['v3', 'v5'] });
  expect(project.tree()).toEqual(before);
  expect(await run(project, { prune: true })).toMatchObject({ pruned: ['v3', 'v5'], created: false });
  expect(fs.readdirSync(project.path('apps/web/releases')).sort()).toEqual(['v1', 'v2', 'v4', 'v6']);
  expect((await run(project)).release).toBe('v7');
});

test('a dry run reports the release and writes nothing', async () => {
  const project = webProject();
  const before = project.tree();
  const { code, stdout } = await runCli(['release', 'web', '--dry-run', '--json'], { cwd: project.root });
  expect([code, JSON.parse(stdout)]).toMatchObject([0, { release: 'v1', pinned: ['rest'], dryRun: true }]);
  expect(project.tree()).toEqual(before);
});

describe.each([
  ['the first release', 0],
  ['a later release', 1],
])('%s', (_which, earlier) => {
  async function prepared() {
    const project = webProject();
    await (earlier ? run(project) : synth({ cwd: project.root }));
    return project.edit('apps/web/banner.txt', 'one', 'two');
  }
  const kept = (project) => ({ ...project.tree('apps'), ...project.tree('dist') });
  const journalOf = (project) =>
    Object.fromEntries(Object.entries(project.tree('.fleet')).filter(([file]) => file.endsWith('journal.json')));
  afterEach(() => onRename(rename));

  test('is finished by a second run, whichever rename a kill came after', async () => {
    const project = await prepared();
    const states = [];
    const withJournal = () => ({ ...kept(project), ...journalOf(project) });
    onRename((from, to) => {
      states.push(withJournal());
      rename(from, to);
      states.push(withJournal());
    });
    await run(project);
    onRename(rename);
    const distinct = new Map(states.map((files) => [JSON.stringify(files), files]));
    expect(distinct.size).toBeGreaterThan(3);
    for (const files of distinct.values()) {
      const killed = webProject(files);
      await run(killed);
      expect(kept(killed)).toEqual(kept(project));
    }
  });

  test('leaves nothing when dist/ cannot be written', async () => {
    const project = await prepared();
    const before = kept(project);
    onRename((from, to) => {
      if (String(to).startsWith(project.path('dist'))) throw new Error('the disk is full');
      rename(from, to);
    });
    await expect(run(project)).rejects.toThrow('the disk is full');
    expect(kept(project)).toEqual(before);
  });
});

test('a deleted rollout.yaml is not taken for a first release', async () => {
  const project = webProject();
  await run(project);
  await expect(run(project.remove(ROLLOUT))).rejects.toThrow('the template has releases, and this file is missing');
});
