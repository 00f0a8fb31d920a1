import * as fs from 'node:fs';
import { report } from 'cdk8s-fleet';
import { maskStatus } from '../../../lib/features/report/cluster';
import { runCli } from '../../support';
import { MARKUP, NOW, PARTS, PASSWORD, reportProject, TOKEN, unpacked } from './support';

const FILE = 'fleet-report.html';

async function setUp() {
  const project = await reportProject(2);
  const run = (...args) => runCli(['report', ...args], { cwd: project.root, env: { FLEET_NOW: NOW } });
  return { project, run, data: () => unpacked(project.read(FILE)) };
}

test('it writes one file, the same each time, and a dry run writes none', async () => {
  const { project, run } = await setUp();
  const before = project.list();
  expect((await run('--dry-run')).stdout).toMatch(/^Would write fleet-report.html: 7 instances on 3 clusters/);
  expect(project.list()).toEqual(before);
  const result = JSON.parse((await run('--json')).stdout);
  const page = project.read(FILE);
  const bytes = Buffer.byteLength(page);
  expect(result).toEqual({ file: FILE, bytes, clusters: 3, instances: 7, dryRun: false, problems: [] });
  expect(await report({ cwd: project.root, now: new Date(NOW) })).toEqual(result);
  expect(project.read(FILE)).toBe(page);
  expect(project.list()).toEqual([...before, FILE].sort());
});

test('an instance has what explain gives, and markup never appears in the file', async () => {
  const { project, run, data } = await setUp();
  await run();
  const { origins, file, line } = JSON.parse((await project.cli('explain', 'lab/worker/markup', '--json')).stdout);
  expect(origins[0].value).toBe(MARKUP);
  expect(data()['data:lab']['lab/worker/markup'].declared).toMatchObject({ origins, file, line });
  expect(project.read(FILE)).not.toMatch(/onerror|<!--/);
  expect(JSON.stringify(data())).not.toContain(project.root);
});

test('secrets, present and former, are in no part of the page', async () => {
  const { project, run, data } = await setUp();
  project.commit();
  project.change({ ...PARTS, values: PARTS.values.replace(TOKEN, 'rotated-9012-token') });
  expect(await run('--base', 'HEAD')).toMatchObject({ code: 0 });
  expect(data().data.plan.baseline).toBe('HEAD');
  expect(data()['data:eu']['eu/worker/eu0'].planned).toEqual([expect.stringContaining('TOKEN')]);
  const all = project.read(FILE) + JSON.stringify(data());
  for (const text of ['Bearer <secret>', 'password: ', '["token","<secret>"]']) expect(all).toContain(text);
  for (const text of [TOKEN, PASSWORD, 'rotated-9012-token']) {
    for (const form of [text, btoa(text)]) expect(all).not.toContain(form);
  }
});

test("a server's message that quotes a secret is masked", () => {
  const reason = `invalid value ${TOKEN}`;
  const status = { reason, syncs: [{ reason }], errors: [{ message: reason }], instances: [{ reason }] };
  expect(JSON.stringify(maskStatus(status as never, [TOKEN]))).toBe(
    JSON.stringify(status).replaceAll(TOKEN, '<secret>'),
  );
});

test.each([
  ['--cluster', 'us'],
  ['--where', 'env=dev'],
])('%s leaves the other clusters out, of the plan too', async (...flags) => {
  const { project, run, data } = await setUp();
  project.edit('clusters/index.ts', '1.4.2', '1.5.0');
  await run('--plan', ...flags);
  expect(Object.keys(data())).toEqual(['data', 'data:us']);
  expect(data().data.plan.totals).toBe('0 added, 2 changed, 0 removed, leaving 2 instances on 1 cluster');
  expect(JSON.stringify(data())).not.toMatch(/eu0|markup/);
});

test('--cluster may name a cluster that leaves the fleet', async () => {
  const { project, run, data } = await setUp();
  project.remove('clusters/us');
  expect(await run('--plan', '--cluster', 'us')).toMatchObject({ code: 0 });
  expect(data().data.rows.map(({ marks }) => marks)).toEqual([['unmanaged'], ['unmanaged']]);
});

test('a file that is not a report is replaced only when named', async () => {
  const { project, run } = await setUp();
  project.write({ [FILE]: 'mine' });
  expect(await run()).toMatchObject({ code: 1, stderr: expect.stringContaining('not a report') });
  expect(project.read(FILE)).toBe('mine');
  expect(await run('--out', FILE)).toMatchObject({ code: 0 });
  expect(project.read(FILE)).toMatch(/^<!doctype html>/);
});

test('--out counts from where the command was typed, and its folder is made', async () => {
  const { project } = await setUp();
  await runCli(['report', '--cwd', '..', '--out', 'site/a.html'], { cwd: project.path('clusters') });
  expect(project.list('clusters/site')).toEqual(['clusters/site/a.html']);
});

test('bad places and an invalid fleet write nothing', async () => {
  const { project, run } = await setUp();
  fs.symlinkSync(project.path('dist'), project.path('link'), 'junction');
  const before = project.tree();
  for (const [out, message] of [
    ['dist/report.html', 'inside dist/'],
    ['clusters/../dist/eu/new/report.html', 'inside dist/'],
    ['link/report.html', 'inside dist/'],
    ['clusters', 'not a file'],
    ['package.json/report.html', 'cannot be written'],
  ]) {
    expect(await run('--out', out)).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  }
  expect(project.tree()).toEqual(before);
  project.write({ 'clusters/lab/worker.json': '[{ "name": "a" }]' });
  expect(await run()).toMatchObject({ code: 1, stderr: expect.stringContaining('queue') });
  expect(project.exists(FILE)).toBe(false);
});
