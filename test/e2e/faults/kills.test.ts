import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import type { PushResult } from '../../../lib/features/push/push';
import { runCli } from '../../support';
import type { TempProject } from '../../support/temp-project';
import { startRegistry, type TestRegistry } from '../support';
import { findKillPoints, type KillPoint, kill, pick } from './kill-run';
import { CLUSTERS, committedFleet, LATER, must, NOW, SCENARIOS } from './kill-scenarios';

const KILLS = Number(process.env.FLEET_KILLS ?? 14);
const SEED = Number(process.env.FLEET_SEED ?? 1);
if (!Number.isInteger(KILLS + SEED) || KILLS < 1) throw new Error('FLEET_KILLS and FLEET_SEED are whole numbers');
const scenarios = SCENARIOS.filter(({ isQuick }) => isQuick || KILLS > 2 * SCENARIOS.length);
/** Push comes after the scenarios. */
const shareOf = (index: number) => Math.ceil((KILLS - index) / (scenarios.length + 1));
jest.setTimeout(120_000 + KILLS * 2000);

type Tree = Record<string, string>;
let registry: TestRegistry;
let repositories = 0;
beforeAll(async () => {
  registry = await startRegistry();
});
afterAll(() => registry?.stop());

const cli = (project: TempProject, command: string, now = NOW) =>
  runCli(command.split(' '), { cwd: project.root, env: { ...registry.env, FLEET_NOW: now } });
const only = (tree: Tree, pattern: RegExp) =>
  Object.fromEntries(Object.entries(tree).filter(([file]) => pattern.test(file)));
const distOf = (tree: Tree) => only(tree, /^dist\//);
const sourcesOf = (tree: Tree) => only(tree, /^(?!dist\/)/);

/** What `git add --all` would take, and all of dist/, whether git ignores it or not. */
function visible(project: TempProject): Tree {
  const files = [...project.git('ls-files', '-co', '--exclude-standard').split('\n'), ...project.list('dist')];
  return Object.fromEntries(files.filter((file) => project.exists(file)).map((file) => [file, project.read(file)]));
}

function restore(project: TempProject, tree: Tree) {
  for (const name of fs.readdirSync(project.root)) if (!['.git', 'node_modules'].includes(name)) project.remove(name);
  project.write(tree);
}

/** Tries each kill point, and fails with all that went wrong. */
async function tryEach(name: string, points: KillPoint[], index: number, attempt: (point: KillPoint) => Promise<void>) {
  const picked = pick(points, shareOf(index), SEED * 100 + index);
  const failures: string[] = [];
  for (const point of picked) {
    await attempt(point).catch(({ message }) =>
      failures.push(`Seed ${SEED}, step ${point.step}, ${point.manner} ${point.call}:\n${message}`),
    );
  }
  const tally = `${name}: ${picked.length} kills of ${points.length} possible, ${failures.length} failed\n`;
  if (process.env.FLEET_KILLS) process.stderr.write(tally);
  if (failures.length > 0) throw new Error(failures.join('\n\n'));
}

test.each(scenarios)('a killed $name loses nothing, and is finished', async (scenario) => {
  const { name, command } = scenario;
  const args = command.split(' ');
  const env = { ...registry.env, FLEET_NOW: NOW };
  const project = await committedFleet(`${registry.host}/fleet-${++repositories}`);
  await scenario.prepare?.(project);
  const [start, before] = [project.tree(), visible(project)];
  const points = await findKillPoints(project, args, env);
  const [end, after] = [project.tree(), visible(project)];
  expect(after).not.toEqual(before);
  let afterLater: Tree | undefined;
  if (args[0] === 'promote') {
    restore(project, start);
    await must(project, command, LATER);
    afterLater = visible(project);
  }

  await tryEach(name, points, scenarios.indexOf(scenario), async (point) => {
    restore(project, start);
    await kill(project, args, env, point);
    const [killed, left] = [project.tree(), visible(project)];

    // Each file is old or new, which rules out temporary ones too.
    const names = Object.keys({ ...before, ...after, ...left });
    expect(names.filter((file) => left[file] !== before[file] && left[file] !== after[file])).toEqual([]);
    // Nothing is taken away until all that is new is there: a moved instance is never in neither place.
    for (const part of [/^clusters\//, /^dist\//]) {
      const own = names.filter((file) => part.test(file));
      const isCut = (file: string) => (left[file]?.length ?? -1) < (before[file]?.length ?? -1);
      const awaited = own.filter((file) => !(file in before) && !(file in left));
      if (own.some(isCut)) expect(awaited).toEqual([]);
    }

    const isSaved = isDeepStrictEqual(sourcesOf(left), sourcesOf(after));
    const isDone = isDeepStrictEqual(left, after);
    const isDistOld = isDeepStrictEqual(distOf(left), distOf(before));
    if (!isDeepStrictEqual(distOf(left), distOf(after)) && (isSaved || !isDistOld)) {
      expect(await cli(project, 'check')).toMatchObject({ code: 2 });
      expect(await cli(project, 'push')).toMatchObject({ stderr: expect.stringContaining('out of date') });
      expect(await (await fetch(`http://${registry.host}/v2/_catalog`)).text()).not.toContain('fleet-');
      restore(project, killed);
    }

    // Once all is done, a second forced promote is a new command, and a second add, remove or move is refused.
    if (!(isDone && args.includes('--force'))) {
      const again = await cli(project, command);
      if (!isDone) expect(again).toMatchObject({ code: 0 });
      expect(visible(project)).toEqual(after);
      if (!isDone) expect(Object.keys(project.tree())).toEqual(Object.keys(end));
    }
    if (isSaved && args[0] !== 'synth') {
      restore(project, killed);
      const approvals = / --allow-.*/.exec(command)?.[0] ?? '';
      expect(await cli(project, `synth${approvals}`)).toMatchObject({ code: 0 });
      expect(visible(project)).toEqual(after);
    }
    // A wave that never got the release has not soaked, however long ago the kill was.
    for (const first of afterLater && !isDone ? [undefined, ...(isSaved ? ['synth'] : [])] : []) {
      restore(project, killed);
      if (first) await must(project, first, LATER);
      await must(project, command, LATER);
      expect(visible(project)).toEqual(afterLater);
    }
  });
});

test('a killed push leaves every followed tag on a whole artifact, and is finished', async () => {
  const project = await committedFleet(`${registry.host}/pushed`);
  const get = (cluster: string, path: string) =>
    fetch(`http://${registry.host}/v2/pushed/${cluster}/${path}`, {
      headers: { accept: 'application/vnd.oci.image.manifest.v1+json' },
    });
  const digestOf = async (response: Response) => {
    const bytes = Buffer.from(await response.arrayBuffer());
    return `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
  };
  /** Reads all that a cluster would pull. */
  async function pull(cluster: string) {
    const manifest = await get(cluster, 'manifests/latest');
    const { config, layers } = await manifest.clone().json();
    for (const { digest } of [config, ...layers])
      expect(await digestOf(await get(cluster, `blobs/${digest}`))).toBe(digest);
    return digestOf(manifest);
  }
  async function push(flags = '') {
    const result = await cli(project, `push --json${flags}`);
    expect(result).toMatchObject({ code: 0 });
    return (JSON.parse(result.stdout) as PushResult).clusters.map(({ digest }) => digest);
  }
  let round = 0;
  async function changeAll() {
    const list = (cluster: string) => `name: on-${cluster}\nvalues: { note: round-${round} }\n`;
    round++;
    for (const cluster of CLUSTERS) project.write({ [`clusters/${cluster}/web/on-${cluster}.yaml`]: list(cluster) });
    await must(project, 'synth');
    project.commit();
  }

  await push();
  await changeAll();
  const points = await findKillPoints(project, ['push'], registry.env);
  await tryEach('push', points, scenarios.length, async (point) => {
    const before = await Promise.all(CLUSTERS.map(pull));
    await changeAll();
    const [after, files] = [await push(' --dry-run'), project.tree()];
    await kill(project, ['push'], registry.env, point);
    for (const [index, cluster] of CLUSTERS.entries())
      expect([before[index], after[index]]).toContain(await pull(cluster));
    expect(project.git('status', '--porcelain')).toBe('');
    expect(await push()).toEqual(after);
    expect(await Promise.all(CLUSTERS.map(pull))).toEqual(after);
    expect(project.tree()).toEqual(files);
  });
});
