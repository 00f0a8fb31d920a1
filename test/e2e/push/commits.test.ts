import { pathToFileURL } from 'node:url';
import { startRegistry, type TestRegistry } from '../support';
import { digests, fleetOn, statuses } from './fixture';

let registry: TestRegistry;
beforeAll(async () => {
  registry = await startRegistry();
});
afterAll(() => registry?.stop());

async function published() {
  const fleet = await fleetOn(registry);
  const first = await fleet.push();
  /** Expects a refusal and that no tag moves, and gives the messages. */
  async function refused(...args: string[]) {
    const before = await fleet.followed();
    const result = await fleet.cli(['push', ...args]);
    expect(result).toMatchObject({ code: 3 });
    expect(await fleet.followed()).toEqual(before);
    return result.stderr;
  }
  const isConfirmed = async (cluster: string) => (await fleet.request(`${cluster}/manifests/latest.commit`)).ok;
  const checkOut = (...args: string[]) => fleet.project.git('checkout', '--quiet', ...args);
  return { ...fleet, first, refused, isConfirmed, checkOut };
}

test('an unmerged branch is refused, and main is published after it', async () => {
  const fleet = await published();
  fleet.checkOut('-b', 'feature');
  await fleet.resize({ a: 7 });
  expect(await fleet.refused()).toContain('is not on "main"');
  await fleet.refused('--dry-run');
  fleet.checkOut('main');
  await fleet.resize({ a: 8 });
  expect(statuses(await fleet.push())).toEqual(['updated', 'unchanged', 'unchanged']);
});

test('a forced branch holds only the clusters that it changed, until main has the same files', async () => {
  const fleet = await published();
  fleet.checkOut('-b', 'hotfix');
  await fleet.resize({ a: 7 }, 'Fix\n\nAllow-Delete: a/web/*');
  expect((await fleet.push(['--force'])).problems).toMatchObject([
    { message: expect.stringContaining('not on "main"') },
  ]);
  fleet.checkOut('main');
  await fleet.resize({ b: 7 });
  expect(await fleet.refused()).toMatch(/published for a is .* not in this branch's history/);
  await fleet.resize({ a: 7 }, 'The fix, squashed');
  expect(statuses(await fleet.push())).toEqual(['unchanged', 'updated', 'unchanged']);
  await fleet.resize({ a: 8 });
  expect(statuses(await fleet.push())).toEqual(['updated', 'unchanged', 'unchanged']);
});

test('a late job for a reverted commit is refused, and the clusters see no new revision', async () => {
  const fleet = await published();
  const late = await fleet.resize({ a: 7 });
  await fleet.resize({ a: 6 }, 'Revert');
  await fleet.push(['--dry-run']);
  expect(await fleet.isConfirmed('a')).toBe(false);
  expect(statuses(await fleet.push())).toEqual(['unchanged', 'unchanged', 'unchanged']);
  expect(await fleet.followed()).toEqual(digests(fleet.first));

  // A job that is later still changes nothing, and must not take the confirmation back.
  fleet.checkOut(`${late}~`);
  expect(statuses(await fleet.push())).toEqual(['unchanged', 'unchanged', 'unchanged']);
  fleet.checkOut(late);
  expect(await fleet.refused()).toMatch(/published for a is .* newer than this one/);

  fleet.checkOut('main');
  const older = await fleet.resize({ a: 8 });
  await fleet.resize({ a: 9 });
  expect(statuses(await fleet.push())[0]).toBe('updated');
  fleet.checkOut(older);
  expect(await fleet.refused()).toContain('newer than this one');
});

test('an unchanged cluster is confirmed only after a change that was undone, or an approval', async () => {
  const fleet = await published();
  await fleet.resize({ a: 7 });
  await fleet.push();
  expect(await fleet.isConfirmed('b')).toBe(false);
  await fleet.resize({ a: 1 }, 'Shrink\n\nAllow-Delete: */web/*');
  await fleet.push();
  expect(await fleet.isConfirmed('b')).toBe(true);
  await fleet.resize({ b: 1 });
  expect(await fleet.refused()).toContain('Allow-Delete: b/');
});

test('after history is rewritten, one forced push takes over every cluster', async () => {
  const fleet = await published();
  fleet.project.remove('.git');
  await fleet.resize({ a: 7 }, 'Start again');
  expect(await fleet.refused()).toContain('which this clone does not have');
  expect(statuses(await fleet.push(['--force']))).toEqual(['updated', 'unchanged', 'unchanged']);
  await fleet.resize({ b: 7 });
  expect(statuses(await fleet.push())).toEqual(['unchanged', 'updated', 'unchanged']);
});

test('a shallow clone is told to fetch the history, even if nothing changed', async () => {
  const fleet = await published();
  const { project } = fleet;
  await fleet.resize({ a: 7 });
  await fleet.resize({ a: 6 });
  project.git('clone', '--quiet', '--depth=1', pathToFileURL(project.root).href, 'shallow');
  expect(await fleet.refused('--cwd', 'shallow')).toMatch(/too shallow.*fetch-depth: 0/s);
  project.git('-C', 'shallow', 'fetch', '--quiet', '--unshallow');
  expect(statuses(await fleet.push(['--cwd', 'shallow']))[0]).toBe('unchanged');
});

test('uncommitted changes are published only by force, with a warning and a mark', async () => {
  const fleet = await published();
  fleet.project.write({ 'dist/b/README.md': 'Hello' });
  const message = 'the project has uncommitted changes: dist/b/README.md';
  expect(await fleet.refused()).toContain(message);
  expect((await fleet.push(['--force'])).problems).toMatchObject([{ message }]);
  expect(await (await fleet.request('b/manifests/latest')).text()).toContain('"cdk8s-fleet.uncommitted":"true"');
});

test('a project outside git is published only by force', async () => {
  const fleet = await fleetOn(registry);
  fleet.project.remove('.git');
  expect(await fleet.cli(['push'])).toMatchObject({ code: 3, stderr: expect.stringContaining('no git history') });
  expect((await fleet.push(['--force'])).clusters[0].immutableTag).toMatch(/^local-[0-9a-f]{12}$/);
  fleet.project.write({ 'dist/a/README.md': 'Hello' }).commit();
  expect(statuses(await fleet.push())).toEqual(['updated', 'unchanged', 'unchanged']);
});
