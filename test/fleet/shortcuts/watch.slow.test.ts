import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import * as path from 'node:path';
import fc from 'fast-check';
import { type WatchEvent, watch } from '../../../lib/features/watch';
import { synth } from '../../../lib/fleet';
import { waitFor } from '../../e2e/support';
import { REPO, runCli, type TempProject, tempProject } from '../../support';
import { anySave, clusterNames, contentOf, fleetProject, NOW, renderedClusters, sample, save } from './fleet';

jest.mock('../../../lib/fleet/sizes', () => ({
  ...jest.requireActual('../../../lib/fleet/sizes'),
  NARROWS_FROM_INSTANCES: 0,
}));

const CLUSTERS = clusterNames(6);
const now = new Date(NOW);
const stops: AbortController[] = [];
afterEach(() => {
  for (const stop of stops.splice(0)) stop.abort();
});

/** Gives a function that makes a change, and waits for the synth that follows. */
async function watching(project: TempProject, options = {}) {
  const stop = new AbortController();
  stops.push(stop);
  let deliver: (event: WatchEvent) => void;
  const next = () => new Promise<WatchEvent>((resolve) => (deliver = resolve));
  const coming = next();
  const ended = watch({ cwd: project.root, now, signal: stop.signal, onSynth: (event) => deliver(event), ...options });
  const first = await coming;
  const after = (change: () => unknown) => {
    const event = next();
    renderedClusters(project);
    change();
    return event;
  };
  return { first, after, ended };
}

test('random saves give the files, problems and trailers of a synth after each', async () => {
  const [watched, plain] = [fleetProject(CLUSTERS), fleetProject(CLUSTERS)];
  for (const project of [watched, plain]) {
    await synth({ cwd: project.root, now });
    project.commit();
  }
  const { after } = await watching(watched);
  const anyCode = fc.nat().map((tag) => ({
    file: 'apps/worker/index.ts',
    text: plain.read('apps/worker/index.ts').replace('worker:1', tag % 3 === 0 ? "'" : `worker:${tag}`),
  }));
  const outcomes = { narrowed: 0, failed: 0 };
  async function step(one: { file: string; text: string | undefined }) {
    const event = await after(() => save(watched, one));
    save(plain, one);
    const { problems, trailer, added, changed, removed } = await synth({ cwd: plain.root, now }).catch(
      (thrown) => thrown,
    );
    expect({ one, problems: event.problems, trailer: event.trailer }).toEqual({ one, problems, trailer });
    expect([event.plan?.added, event.plan?.changed, event.plan?.removed]).toEqual([added, changed, removed]);
    expect(contentOf(watched)).toEqual(contentOf(plain));
    if (event.plan && renderedClusters(watched).length < CLUSTERS.length) outcomes.narrowed++;
    return event.plan !== undefined;
  }
  for (const one of sample(
    fc.oneof({ weight: 6, arbitrary: anySave(CLUSTERS) }, { weight: 1, arbitrary: anyCode }),
    30,
  )) {
    const before = { file: one.file, text: plain.exists(one.file) ? plain.read(one.file) : undefined };
    if ((one.text ?? before.text) === undefined || (await step(one))) continue;
    outcomes.failed++;
    expect(await step(before)).toBe(true);
  }
  expect(outcomes.narrowed).toBeGreaterThan(5);
  expect(outcomes.failed).toBeGreaterThan(2);
}, 600_000);

test('a list that is saved while a template is broken is written once that is fixed', async () => {
  const project = fleetProject(CLUSTERS).edit('apps/worker/index.ts', 'const port', 'const const port');
  const { first, after } = await watching(project);
  expect(first.problems).toMatchObject([{ severity: 'error', file: 'apps/worker/index.ts' }]);
  expect((await after(() => project.edit('clusters/c03/worker.csv', 'b,2', 'b,6'))).plan).toBeUndefined();
  expect((await after(() => project.edit('apps/worker/index.ts', 'const const', 'const'))).plan).toBeDefined();
  expect(project.read('dist/c03/worker/b.yaml')).toContain('replicas: 6');
});

test('it follows a save by renaming, a new folder, and code outside the project', async () => {
  const outside = tempProject({ 'tag.ts': 'export default 2;' });
  const project = fleetProject(CLUSTERS);
  const { after } = await watching(project);
  const renamed = await after(() => {
    project.write({ 'clusters/c03/.worker.csv.tmp': project.read('clusters/c03/worker.csv').replace('b,2', 'b,6') });
    fs.renameSync(project.path('clusters/c03/.worker.csv.tmp'), project.path('clusters/c03/worker.csv'));
  });
  expect(renamed.files).toEqual(['clusters/c03/worker.csv']);
  expect((await after(() => project.write({ 'clusters/c03/client/x.yaml': '{}' }))).plan?.added).toEqual([
    'c03/client/x',
  ]);
  await after(() =>
    project.edit('apps/worker/index.ts', ":1'", `:' + require(${JSON.stringify(outside.path('tag.ts'))}).default`),
  );
  expect((await after(() => outside.write({ 'tag.ts': 'export default' }))).plan).toBeUndefined();
  await after(() => outside.write({ 'tag.ts': 'export default 3;' }));
  expect(project.read('dist/c03/worker/b.yaml')).toContain('worker:3');
});

test('it loads changed code, although another command has synthesized it first', async () => {
  const project = fleetProject(CLUSTERS);
  const { after } = await watching(project);
  await after(() => {
    project.edit('apps/worker/index.ts', 'worker:1', 'worker:2').edit('clusters/c03/worker.csv', 'b,2', 'b,6');
    return synth({ cwd: project.root, now });
  });
  await after(() => project.edit('clusters/c03/worker.csv', 'b,6', 'b,4'));
  expect(project.read('dist/c03/worker/b.yaml')).toMatch(/replicas: 4.*worker:2/s);
});

test.each([
  ['counts its renders', 'let count = 0; const tag = (id, size) => (size === 6 ? ++count : 0);'],
  [
    'refuses a second render',
    'const ids = new Set(); const tag = (id) => { if (id === "c03/worker/a" && ids.has(id)) throw new Error("twice"); ids.add(id); return 1; };',
  ],
  [
    'reads a list as it loads',
    "const { length } = require('node:fs').readFileSync(__dirname + '/../../clusters/c03/worker.csv'); const tag = () => length;",
  ],
])('each save gives what a synth gives, with a template that %s', async (_title, code) => {
  const project = fleetProject(CLUSTERS)
    .edit('apps/worker/index.ts', 'const note', `${code}\nconst note`)
    .edit('apps/worker/index.ts', ":1'", ":' + tag(id, values.size)");
  const { after } = await watching(project);
  for (const [from, to] of [
    ['b,2', 'b,6'],
    ['d,4', 'd,6\nf,1'],
  ]) {
    expect((await after(() => project.edit('clusters/c03/worker.csv', from, to))).plan).toBeDefined();
    expect(await synth({ cwd: project.root, now, dryRun: true })).toMatchObject({ changed: [] });
  }
});

test('it ends when a package changes, which it could not load again', async () => {
  const project = fleetProject(CLUSTERS).write({ 'node_modules/tag/index.js': 'module.exports = 2;' });
  project.edit('apps/worker/index.ts', ":1'", ":' + require('tag')");
  const { ended } = await watching(project);
  project.write({ 'node_modules/tag/index.js': 'module.exports = 3;' });
  await expect(ended).rejects.toThrow('an installed package has changed');
});

test('the command prints each plan, and its own output in the project starts no loop', async () => {
  const project = fleetProject(CLUSTERS);
  const output = fs.openSync(project.path('out.txt'), 'w');
  const args = [path.join(REPO, 'bin/cdk8s-fleet.js'), 'synth', '--watch'];
  const child = spawn(process.execPath, args, { cwd: project.root, stdio: ['ignore', output, output] });
  const rounds = () =>
    project
      .read('out.txt')
      .split(/^Watching.*\n/m)
      .slice(0, -1);
  try {
    await waitFor('the first synth', () => rounds().length > 0);
    project.edit('clusters/c03/worker.csv', 'b,2', 'b,many');
    await waitFor('the error', () => rounds().length > 1);
    project.edit('clusters/c03/worker.csv', 'b,many', 'b,6');
    await waitFor('the plan', () => rounds().length > 2);
  } finally {
    child.kill('SIGINT');
    await once(child, 'close');
  }
  expect(rounds()).toEqual([
    expect.any(String),
    expect.stringMatching(/error: .*worker\.csv:3/s),
    expect.stringMatching(/replicas.*2 → 6/),
  ]);
});

test('the command ends at the next save after an inner file of a package has changed', async () => {
  const project = fleetProject(CLUSTERS).edit('apps/worker/index.ts', ":1'", ":' + require('tag')").write({
    'node_modules/tag/index.js': 'module.exports = require("./inner");',
    'node_modules/tag/inner.js': 'module.exports = 2;',
  });
  const child = spawn(process.execPath, [path.join(REPO, 'bin/cdk8s-fleet.js'), 'synth', '--watch'], {
    cwd: project.root,
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  try {
    await waitFor('the first synth', () => output.includes('Watching'));
    project.write({ 'node_modules/tag/inner.js': 'module.exports = 3;' }).edit('clusters/c03/worker.csv', 'b,2', 'b,6');
    expect(await once(child, 'close')).toEqual([1, null]);
  } finally {
    child.kill();
  }
  expect(output).toMatch(/an installed package has changed.*inner\.js/s);
});

test('--watch does not go with --json', async () => {
  const { code, stderr } = await runCli(['synth', '--watch', '--json'], { cwd: fleetProject(CLUSTERS).root });
  expect([code, stderr]).toEqual([1, expect.stringContaining('--watch does not go with --json')]);
});
