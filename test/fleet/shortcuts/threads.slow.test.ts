import { spawnSync } from 'node:child_process';
import * as path from 'node:path';
import fc from 'fast-check';
import { REPO, type TempProject } from '../../support';
import { addChart, anySave, clusterNames, contentOf, fleetProject, NOW, sample, save, takeRenders } from './fleet';

const CLUSTERS = clusterNames(16);

/** The main thread's first render waits until another thread has come this far from the end. */
const WAIT = `
const { isMainThread } = require('node:worker_threads');
const fs = require('node:fs');
let hasWaited = !isMainThread || process.env.FLEET_THREADS === '1';
function waitForOthers() {
  const log = __dirname + '/../../renders.log';
  const hasCome = () => new RegExp('^[1-9]\\\\d* ' + process.env.UNTIL + '/', 'm').test(fs.readFileSync(log, 'utf8'));
  for (const end = Date.now() + 20_000; !hasWaited && process.env.UNTIL && !hasCome(); ) {
    if (Date.now() > end) throw new Error('no other thread has come');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  }
  hasWaited = true;
}
`;

function projectWith(change: (project: TempProject) => unknown = () => {}) {
  const project = fleetProject(CLUSTERS);
  project
    .edit('apps/worker/index.ts', 'const note', `${WAIT}const note`)
    .edit('apps/worker/index.ts', 'note(id);', 'note(id); waitForOthers();');
  change(project);
  return project;
}

function run(project: TempProject, command: string, threads: number, until = 'c02') {
  const env = { ...process.env, FLEET_NOW: NOW, FLEET_THREADS: String(threads), UNTIL: until, FLEET_ALLOW_DELETE: '*' };
  const args = [path.join(REPO, 'bin/cdk8s-fleet.js'), command, '--json'];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: project.root, env, encoding: 'utf8' });
  return { status, stdout, stderr, content: contentOf(project), left: project.list('.fleet') };
}

/** The clusters that the main thread did not render. */
function leftToOthers(project: TempProject) {
  const here = takeRenders(project).filter(({ thread }) => thread === 0);
  return CLUSTERS.filter((name) => !here.some(({ id }) => id.startsWith(name)));
}

test('random fleets give the files and problems of one thread', () => {
  const [threaded, plain] = [projectWith(), projectWith()];
  let [shared, failed] = [0, 0];
  for (const saves of [[], ...sample(fc.array(anySave(CLUSTERS.slice(1, -1)), { minLength: 1, maxLength: 3 }), 5)]) {
    const before = saves.map(({ file }) => ({ file, text: plain.exists(file) ? plain.read(file) : undefined }));
    for (const project of [threaded, plain]) for (const one of saves) save(project, one);
    const expected = run(plain, 'synth', 1);
    // A thread ends at the first cluster with an error.
    expect({ saves, ...run(threaded, 'synth', 3, expected.status === 0 ? 'c02' : 'c15') }).toEqual({
      saves,
      ...expected,
    });
    if (leftToOthers(threaded).length > 3) shared++;
    if (expected.status === 0) continue;
    failed++;
    for (const project of [threaded, plain]) for (const one of before) save(project, one);
  }
  expect(run(threaded, 'check', 2)).toEqual(run(plain, 'check', 1));
  expect(leftToOthers(threaded).length).toBeGreaterThan(3);
  expect(Math.min(shared, failed)).toBeGreaterThan(0);
}, 600_000);

const inRender =
  (code: string, above = '') =>
  (project: TempProject) =>
    project
      .edit('apps/worker/index.ts', 'const note', `${above}\nconst note`)
      .edit(
        'apps/worker/index.ts',
        'const port',
        `data(new (require('constructs').Construct)(scope, 'x'), { x: String(${code}) });\nconst port`,
      );

test.each([
  ['counts its instances', inRender('++count', 'let count = 0;'), 'c15'],
  [
    'hands out numbers',
    inRender('numbers.get(id) ?? numbers.set(id, numbers.size).get(id)', 'const numbers = new Map();'),
    'c02',
  ],
  ['has charts', addChart, 'c02'],
  ['prints', inRender('console.log(id) ?? 1'), 'c15'],
  ['calls what threads lack', inRender("process.chdir('.') ?? 1"), 'c15'],
  ['ends its thread', inRender('isMainThread || process.exit(1)'), 'c15'],
  [
    'gets a list that differs each time that it is loaded',
    (project: TempProject) =>
      project.edit(
        'clusters/index.ts',
        'policies:',
        "clusters: [require('cdk8s-fleet').defineCluster({ name: 'c12', instances: [worker.instance('x', { values: { size: require('node:worker_threads').threadId ? 2 : 4 } })] })], policies:",
      ),
    'c02',
  ],
])('a fleet whose code %s gives what one thread does', (_title, change, until) => {
  const expected = run(projectWith(change), 'synth', 1);
  const project = projectWith(change);
  expect(expected.status).toBe(0);
  expect(run(project, 'synth', 2, until)).toEqual(expected);
  expect(takeRenders(project).some(({ thread }) => thread > 0)).toBe(true);
});

test('a value that a cluster on another thread has taken is refused', () => {
  const take =
    'const taken = new Set(); const take = (key) => { if (taken.has(key)) throw new Error("taken"); return taken.add(key) && 1; };';
  const project = projectWith(inRender("take(id.replace('c14', 'c00'))", take));
  // Gives the other thread the time to deliver, if it goes on.
  project.edit(
    'apps/worker/index.ts',
    'hasWaited = true;',
    'if (!hasWaited) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 700);\nhasWaited = true;',
  );
  expect(run(project, 'synth', 2, 'c15')).toMatchObject({ status: 1, stdout: expect.stringContaining('threw: taken') });
});

test('a number of threads that is none is refused', () => {
  expect(run(projectWith(), 'synth', 0)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('FLEET_THREADS is "0"'),
  });
});
