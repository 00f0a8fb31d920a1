import { execFileSync } from 'node:child_process';
import { history } from '../../../lib/features/history';
import { type Header, writeHeader } from '../../../lib/formats/header';
import { runCli, type TempProject, tempProject } from '../../support';
import { GIT_ENV } from '../../support/temp-project';

const ID = 'eu/worker/a';
const PATH = `dist/${ID}.yaml`;
const BROKEN = { 'clusters/index.ts': 'throw new Error("this fleet does not load");' };

const text = (id: string, header: Partial<Header> = {}, body = 'kind: A') =>
  `${writeHeader({ id, values: {}, ...header })}---\n${body}\n`;
const file = (id: string, header?: Partial<Header>, body?: string) => ({ [`dist/${id}.yaml`]: text(id, header, body) });
const cli = (project: TempProject, ...args: string[]) => runCli(['history', ...args], { cwd: project.root });
const summary = async (cwd: string, ...ids: string[]) =>
  (await history({ cwd, ids })).changes.map(({ subject, action, instance }) => `${subject} ${action} ${instance}`);

/** Runs git at noon on a day of January 2027. The author's date is far off, and must not be shown. */
function gitOn(project: TempProject, day: number, author: string, ...args: string[]) {
  const dates = { GIT_COMMITTER_DATE: `2027-01-${10 + day}T12:00:00Z`, GIT_AUTHOR_DATE: '2020-01-01T00:00:00Z' };
  const env = { ...process.env, ...GIT_ENV, ...dates, GIT_AUTHOR_NAME: author };
  execFileSync('git', args, { cwd: project.root, env, stdio: 'pipe' });
}

function commit(project: TempProject, day: number, subject: string, author = 'Test') {
  if (!project.exists('.git')) project.git('init', '--quiet', '--initial-branch=main');
  project.git('add', '--all');
  gitOn(project, day, author, 'commit', '--message', subject);
  return project;
}

function lifetime() {
  const project = tempProject({ ...BROKEN, 'dist/hub/_fleet/sync.yaml': text('hub/_fleet/sync') });
  const later = { release: 'v2', expiresAt: '2028-01-01T00:00:00Z', values: { env: { A: '2', B: 'b' }, n: null } };
  commit(project.write(file(ID, { release: 'v1', values: { env: { A: '1', B: 'b' } } })), 1, 'Add');
  commit(project.write(file(ID, later, 'kind: B')), 2, 'Tune');
  commit(project.write(file(ID, later, 'kind: C')), 3, 'Reshape');
  return commit(project.remove('dist/eu').write(file('us/worker/a', later, 'kind: C')), 4, 'Move');
}

describe('the life of an instance whose cluster is gone, in a fleet that does not load', () => {
  let project: TempProject;
  beforeAll(() => {
    project = lifetime();
    project.git('tag', '2027-01-12', 'HEAD~2');
    project.git('tag', '1.2.3', 'HEAD~3');
  });

  test('as text', async () => {
    const { code, stdout, stderr } = await cli(project, ID, '--limit', '3');
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    expect(stdout.replace(/^\w{7} {2}/gm, '')).toBe(`2027-01-14T12:00:00Z  Move
by Test <test@example.com>
  - removed eu/worker/a
      release: v2
      expiresAt: 2028-01-01T00:00:00Z
      values.env.A: "2"
      values.env.B: "b"
      values.n: null

2027-01-13T12:00:00Z  Reshape
by Test <test@example.com>
  ~ changed eu/worker/a
      release: v2
      only its objects changed

2027-01-12T12:00:00Z  Tune
by Test <test@example.com>
  ~ changed eu/worker/a
      release: v1 → v2
      expiresAt: (none) → 2028-01-01T00:00:00Z
      values.env.A: "1" → "2"
      values.n: (none) → null

There are older changes. Raise --limit, or give 0 for all.
`);
  });

  test('as JSON', async () => {
    const { changes, more } = JSON.parse((await cli(project, '--cluster', 'eu', '--limit', '4', '--json')).stdout);
    expect([changes.length, more]).toEqual([4, false]);
    expect(changes[2]).toEqual({
      instance: ID,
      action: 'changed',
      commit: project.git('rev-parse', 'HEAD~2'),
      time: '2027-01-12T12:00:00Z',
      author: 'Test <test@example.com>',
      subject: 'Tune',
      release: { before: 'v1', after: 'v2' },
      expiresAt: { after: '2028-01-01T00:00:00Z' },
      values: [
        { path: 'env.A', action: 'changed', before: '1', after: '2' },
        { path: 'n', action: 'added', after: null },
      ],
      objectsChanged: true,
    });
  });

  test.each([
    [{ ids: ['*/worker/?'] }, 5],
    [{ ids: ['**/a'], clusters: ['us'] }, 1],
    [{ ids: ['e*', 'us/worker/'] }, 5],
    [{ clusters: ['hub'] }, 0],
    [{ since: 'HEAD~2' }, 3],
    [{ since: '2027-01-12T12:00:00Z' }, 4],
    [{ ids: [ID], since: '2028-01-01' }, 0],
  ])('%j gives %i changes', async (options, length) => {
    expect((await history({ cwd: project.root, ...options })).changes).toHaveLength(length);
  });

  test.each([
    ['2027-01-12T11:59:59Z', 'Add', ['v1']],
    ['2027-01-12T13:00:00+01:00', 'Tune', ['v2']],
    ['Jan 13, 2027', 'Tune', ['v2']],
    ['1.2.3', 'Add', ['v1']],
    ['main', 'Move', []],
  ])('the state at %s', async (at, subject, releases) => {
    const state = await history({ cwd: project.root, ids: [ID], at });
    expect([state.subject, state.instances.map(({ release }) => release)]).toEqual([subject, releases]);
  });

  test('a state as text', async () => {
    const { stdout } = await cli(project, '--at', 'HEAD~3');
    expect(stdout).toContain('  eu/worker/a\n      release: v1\n      values.env: {"A":"1","B":"b"}\n');
  });

  test.each([
    ['--at 01/02/2027', 'the day or the month could come first'],
    ['--at 2027-01-12T10:00', 'the time has no zone'],
    ['--at 2027-01-12', 'both a date and a git ref'],
    ['--at 2027-01-11', 'Give 2027-01-11T12:00:00Z or later'],
    ['--at 1960-01-01', 'before the first commit'],
    ['--at nowhere', 'neither a date nor a git ref'],
    ['--since 2027-02-30', 'neither a date nor a git ref'],
    ['--at HEAD --limit 1', 'neither --since nor --limit'],
    ['--limit few', 'not a number of commits'],
    ['eu/wroker/a', 'Did you mean "eu/worker/a"?'],
    ['worker/a --at HEAD', 'Did you mean "eu/worker/a"?'],
    ['../../..', 'no commit of this branch has an instance'],
    ['--cluster ue', 'Did you mean "eu"?'],
    ['a/b/c/d', 'is not an id glob'],
  ])('%s is refused', async (args, message) => {
    const { code, stdout, stderr } = await cli(project, ...args.split(' '));
    expect({ code, stdout, stderr }).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
  });

  test('a shallow clone is refused', async () => {
    const other = tempProject();
    other.git('clone', '--quiet', '--depth=1', `file://${project.root}`, 'clone');
    await expect(history({ cwd: other.path('clone') })).rejects.toThrow('git fetch --unshallow');
  });
});

test('no repository, and no commit', async () => {
  const project = tempProject(BROKEN);
  await expect(history({ cwd: project.root })).rejects.toThrow('not in a git repository');
  project.git('init', '--quiet');
  await expect(history({ cwd: project.root })).rejects.toThrow('no commit yet');
});

test('merged work counts from its merge, under the names of those who did it', async () => {
  const [b, c] = ['eu/worker/b', 'eu/worker/c'];
  const project = commit(tempProject({ ...BROKEN, ...file(ID), ...file(b) }), 1, 'Add');
  project.git('switch', '--quiet', '--create', 'work');
  commit(project.write(file(ID, { values: { n: 1 } })), 2, 'Try', 'First');
  commit(project.write({ ...file(ID, { values: { n: 2 } }), ...file(b, { release: 'v1' }) }), 3, 'Fix', 'Second');
  project.git('switch', '--quiet', 'main');
  commit(project.write(file(c)), 4, 'Other');
  gitOn(project, 6, 'Merger', 'merge', '--no-ff', '--message', 'Merge', 'work');
  project.git('switch', '--quiet', 'work');
  commit(project.write(file(ID, { values: { n: 3 } })), 7, 'Again', 'Third');
  project.git('switch', '--quiet', 'main');
  gitOn(project, 8, 'Merger', 'merge', '--no-ff', '--message', 'Merge again', 'work');

  const { changes } = await history({ cwd: project.root, since: 'main~2' });
  const who = (name: string) => `${name} <test@example.com>`;
  expect(changes.map((it) => [it.instance, it.time.slice(0, 10), it.author, it.coAuthors, it.mergedBy])).toEqual([
    [ID, '2027-01-18', who('Third'), undefined, who('Merger')],
    [ID, '2027-01-16', who('Second'), [who('First')], who('Merger')],
    [b, '2027-01-16', who('Second'), undefined, who('Merger')],
  ]);
  expect(changes[1]?.values).toEqual([{ path: 'n', action: 'added', after: 2 }]);
  expect((await history({ cwd: project.root, ids: [ID], at: '2027-01-15' })).instances[0]?.values).toEqual({});
});

test('a change of split or of line ends is no change, even if committed in halves', async () => {
  const shard = (name: string) => `dist/eu/worker/${name}/a.yaml`;
  const project = commit(tempProject({ ...BROKEN, ...file(ID) }), 1, 'Add');
  const marker = { 'dist/eu/worker/1-of-2/_marker.yaml': text('eu/_fleet/marker') };
  commit(project.remove(PATH).write({ [shard('1-of-2')]: text(ID), ...marker }), 2, 'Split');
  commit(project.write({ [shard('3-of-4')]: text(ID) }), 3, 'Half');
  commit(project.remove(shard('1-of-2')), 4, 'Other half');
  commit(project.remove(shard('3-of-4')).write(file(ID, { release: 'v1' })), 5, 'Join');
  commit(project.edit(PATH, /^/, '\ufeff').write({ [PATH]: project.read(PATH).replaceAll('\n', '\r\n') }), 6, 'CRLF');
  for (const glob of [ID, 'eu']) {
    expect(await summary(project.root, glob)).toEqual([`Join changed ${ID}`, `Add added ${ID}`]);
  }
  expect(await history({ cwd: project.root, limit: 1 })).toMatchObject({ changes: [{ subject: 'Join' }], more: true });
  expect((await history({ cwd: project.root, at: 'HEAD~4' })).instances.map(({ id }) => id)).toEqual([ID]);
});

test('a project in an oddly named subfolder, with a git configuration that changes logs', async () => {
  const folder = 'my fleet/[é] x';
  const project = tempProject({ [`${folder}/clusters/index.ts`]: '', ...file('outside/worker/a') });
  commit(project.write({ [`${folder}/${PATH}`]: text(ID) }), 1, 'Añadir');
  commit(
    project.remove(`${folder}/${PATH}`).write({ [`${folder}/dist/eu/worker/b.yaml`]: text('eu/worker/b') }),
    2,
    'Mv',
  );
  const settings =
    'log.showRoot=false log.follow=true log.showSignature=true diff.renames=copies diff.relative=true color.ui=always ' +
    'format.pretty=oneline i18n.logOutputEncoding=UTF-16 core.abbrev=5 log.date=relative log.decorate=full';
  for (const setting of settings.split(' ')) project.git('config', ...setting.split('='));
  const cwd = project.path(`${folder}/clusters`);
  expect(await summary(cwd)).toEqual([`Mv removed ${ID}`, 'Mv added eu/worker/b', `Añadir added ${ID}`]);
  expect(await summary(cwd, ID)).toHaveLength(2);
});

test('hand-written files and damaged headers are noted', async () => {
  const project = commit(tempProject({ ...BROKEN, ...file(ID), 'dist/eu/extra/mine.yaml': 'kind: A\n' }), 1, 'Add');
  commit(project.edit(PATH, '# values:', '# values:\n#   n: {'), 2, 'Damage');
  commit(project.write(file(ID)), 3, 'Fix');
  const { changes, problems } = await history({ cwd: project.root });
  expect(changes.map(({ action, unreadable }) => `${action} ${unreadable}`)).toEqual([
    'changed true',
    'changed true',
    'added undefined',
  ]);
  expect(problems).toMatchObject([
    { severity: 'warning', file: PATH, message: expect.stringContaining('damaged') },
    { severity: 'warning', file: 'dist/eu/extra/mine.yaml', message: expect.stringContaining('hand-written') },
  ]);
  expect((await history({ cwd: project.root, at: 'HEAD~1' })).instances).toEqual([{ id: ID, unreadable: true }]);
});

test('the same change to many is one entry, and text stays text', async () => {
  const project = tempProject(BROKEN);
  const write = (note: string) => {
    for (let n = 0; n < 9; n++) project.write(file(`eu/worker/w${n}`, { values: { n, note } }, note.slice(0, 1)));
  };
  write('a');
  commit(project, 1, 'Add');
  write('b\n\u001b[2J');
  commit(project, 2, 'Clear \u001b[2J %H', 'A \u001b[1m name');
  const { stdout } = await cli(project);
  expect(stdout).not.toContain('\u001b');
  expect(stdout).toContain('Clear \\u001b[2J %H\nby A \\u001b[1m name <');
  expect(stdout).toMatch(
    /changed 9 instances: eu\/worker\/w0, .* and 4 more\n +values.note: "a" → "b\\n\\u001b\[2J"\n\n/,
  );
  expect(stdout).toMatch(/added 9 instances: .*\n +values.note: "a"\n +and more that differs/);
});

test('a value that was marked as secret later is hidden in the commits before', async () => {
  const values = (secret: string, n: number) => ({ values: { db: { password: secret }, users: [{ key: secret }], n } });
  const project = commit(tempProject({ ...BROKEN, ...file(ID, values('hunter1', 1)) }), 1, 'Add');
  commit(project.write(file(ID, values('hunter2', 2))), 2, 'Rotate');
  commit(project.write(file(ID, values('<secret>', 3))), 3, 'Hide');
  for (const args of [[], ['--json'], ['--at', 'HEAD~2']]) {
    const { stdout } = await cli(project, ...args);
    expect(stdout).toContain('<secret>');
    expect(stdout).not.toContain('hunter');
  }
});

test('reverts, gaps and commits that change nothing do not shift what the other commits are compared with', async () => {
  const project = tempProject(BROKEN);
  const [one, two] = [1, 2].map((n) => ({ ...file(ID, { values: { n } }), ...file('eu/worker/b', {}, `n: ${n}`) }));
  const withCrLf = Object.fromEntries(Object.entries(one).map(([name, it]) => [name, it.replaceAll('\n', '\r\n')]));
  commit(project.write(one), 1, 'Add');
  commit(project.write(two), 2, 'Raise');
  commit(project.remove(PATH), 3, 'Remove');
  commit(project.write(one), 4, 'Revert');
  commit(project.write(withCrLf), 5, 'Line ends');
  const { changes, more } = await history({ cwd: project.root, limit: 3 });
  const told = changes.map(({ subject, instance, action, values, objectsChanged }) =>
    [subject, instance, action, values.map(({ before, after }) => `${before}>${after}`), objectsChanged].join(' '),
  );
  expect([...told, more]).toEqual([
    'Revert eu/worker/a added undefined>1 true',
    'Revert eu/worker/b changed  true',
    'Remove eu/worker/a removed 2>undefined true',
    'Raise eu/worker/a changed 1>2 false',
    'Raise eu/worker/b changed  true',
    true,
  ]);
});
