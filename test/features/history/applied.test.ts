import { history, recordObservations } from '../../../lib/features/history';
import { writeHeader } from '../../../lib/formats/header';
import { runCli, type TempProject, tempProject } from '../../support';

const at = (clock: string) => `2027-01-01T${clock}:00Z`;
const file = (id: string, values: object) => ({ [`dist/${id}.yaml`]: `${writeHeader({ id, values })}---\nkind: A\n` });
const on = (commit: string, state = 'healthy', unhealthy = []) => ({
  state,
  revisions: [{ revision: commit, commit, folders: [''] }],
  unhealthy,
});
const observe = (project: TempProject, clock: string, seen: object, isWholeFleet = true) =>
  recordObservations(
    { top: project.root, prefix: 'dist/' },
    new Map(Object.entries(seen)),
    isWholeFleet,
    new Date(at(clock)),
  );

function threeCommits() {
  const project = tempProject({ 'clusters/index.ts': '', ...file('us/web/a', { n: 1 }), ...file('eu/db/d', { n: 1 }) });
  const commits = [1, 2, 3].map((n) =>
    project.write({ ...file('eu/web/a', { n }), ...file('eu/db/d', { n }) }).commit(),
  );
  return { project, commits };
}

describe('a cluster that skips a commit, gives no answer once, and is then not asked for hours', () => {
  let project: TempProject;
  beforeAll(() => {
    const fleet = threeCommits();
    const [one, , three] = fleet.commits;
    project = fleet.project;
    observe(project, '10:00', { eu: on(one) });
    observe(project, '10:15', { eu: on(one) });
    observe(project, '10:30', { eu: { state: 'unknown', revisions: [], unhealthy: [] } });
    observe(project, '10:45', { eu: on(three, 'unhealthy', ['eu/web/a', 'eu/db/d']) });
    observe(project, '11:30', { other: on(one) }, false);
    observe(project, '15:00', { eu: on(three) });
  });

  test('its list has what arrived, and the gap', async () => {
    const args = ['history', '--applied', 'eu/web', '--limit', '4'];
    const { stdout } = await runCli(args, { cwd: project.root, env: { FLEET_NOW: at('15:10') } });
    expect(stdout.replace(/[\da-f]{12}/g, 'C').replaceAll('2027-01-01T', '')).toBe(`15:00:00Z  eu  healthy on C

10:45:00Z  eu  no observation until 15:00:00Z

10:45:00Z  eu  unhealthy on C
applied after 10:30:00Z
  ! not healthy: eu/web/a
  ~ changed eu/web/a
      values.n: 1 → 3
      its objects stayed the same

10:30:00Z  eu  unknown, with no known revision

There are older observations. Raise --limit, or give 0 for all.
`);
  });

  test.each([
    ['09:00', { state: 'unobserved', instances: [] }],
    ['10:10', { state: 'healthy', instances: [{ id: 'eu/web/a', values: { n: 1 } }] }],
    ['10:20', { state: 'healthy', observedAt: at('10:15'), changedBy: at('10:30') }],
    ['10:35', { state: 'unknown', instances: [] }],
    ['11:00', { state: 'unhealthy', instances: [{ values: { n: 3 } }] }],
    ['12:00', { state: 'unobserved', observedAt: at('10:45'), instances: [] }],
  ])('at %s', async (clock, expected) => {
    const { clusters } = await history({ cwd: project.root, applied: true, at: at(clock), ids: ['*/web'] });
    expect(clusters.find(({ cluster }) => cluster === 'eu')).toMatchObject(expected);
    expect(clusters.find(({ cluster }) => cluster === 'us')).toMatchObject({ state: 'unobserved' });
  });
});

test("each instance has the values of its own sync object's revision, and an unknown commit is named", async () => {
  const { project, commits } = threeCommits();
  const revisions = ['db/', 'web/'].map((folder, i) => ({
    revision: commits[i],
    commit: commits[i],
    folders: [folder],
  }));
  observe(project, '10:00', { eu: { ...on(''), revisions }, us: on('f'.repeat(40)) });
  const { clusters, problems } = await history({ cwd: project.root, applied: true, at: at('10:00') });
  expect(clusters.map(({ instances }) => instances.map(({ values }) => values.n))).toEqual([[1, 2], []]);
  expect(problems).toMatchObject([{ message: expect.stringContaining('has no commit for ffff') }]);
});

test('clones share one record through origin, repeat nothing, and leave their checkouts alone', async () => {
  const { project, commits } = threeCommits();
  const [remote, other] = [tempProject(), tempProject()];
  remote.git('init', '--quiet', '--bare', 'origin.git');
  other.commit();
  for (const clone of [project, other]) clone.git('remote', 'add', 'origin', remote.path('origin.git'));
  expect(await runCli(['history', '--applied'], { cwd: project.root })).toMatchObject({ code: 1 });
  observe(project, '10:00', { eu: on(commits[0]) });
  expect(observe(other, '10:01', { eu: on(commits[0]) })).toBeUndefined();
  observe(other, '10:02', { eu: on(commits[1]) });
  observe(project, '10:03', { eu: on(commits[2]) });
  const { events } = await history({ cwd: project.root, applied: true, ids: ['eu/web'], now: new Date(at('10:04')) });
  expect(events.map(({ changes }) => changes[0].values[0].after)).toEqual([3, 2, 1]);
  expect(project.git('status', '--porcelain') + project.git('branch')).toBe('* main');
});
