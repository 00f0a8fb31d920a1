import * as fs from 'node:fs';
import * as path from 'node:path';
import { REPORT_START } from '../../lib/features/report/page';
import { sveltos } from '../features/discover/support';
import { type TempProject, tempProject } from '../support';
import { type BusyProject, busyProject, expectClearFailure, keptFiles, WRITERS } from './commands';

let t: BusyProject;
let outside: TempProject;
/** The way from the project to the sentinel tree. */
let up: string;
const OLD_CHART = `chart-${'0'.repeat(32)}.json`;

beforeAll(async () => {
  t = await busyProject();
});
beforeEach(() => {
  t.reset();
  const files = ['note', 'stage/note', 'lock/note', 'v2/note', '.tmp/note', OLD_CHART];
  outside = tempProject(Object.fromEntries(files.map((file) => [`place/${file}`, 'mine\n'])));
  outside.write({ 'place/report.html': REPORT_START });
  up = `../${path.basename(outside.root)}/place`;
});

const sentinels = () => [fs.readdirSync(outside.root, { recursive: false }), outside.tree()];

/** Moves what is at a path of the project out of it, and leaves a link. */
function linkOut(file: string, target = 'place') {
  if (t.p.exists(file)) {
    if (target === 'place') fs.cpSync(t.p.path(file), outside.path(target), { recursive: true });
    t.p.remove(file);
  }
  fs.mkdirSync(path.dirname(t.p.path(file)), { recursive: true });
  fs.symlinkSync(outside.path(target), t.p.path(file));
}

test.each([
  ['dist', 'synth'],
  ['dist', 'remove'],
  ['dist/eu', 'add'],
  ['.fleet', 'synth'],
  ['.fleet/lock', 'synth'],
  ['schemas', 'schemas'],
  ['schemas', 'import'],
  ['apps/web/releases', 'release'],
  ['apps/web/releases', 'prune'],
  ['apps/web', 'prune'],
  ['clusters/eu', 'expire'],
  ['clusters/edge', 'discover'],
])('a link at %s stops %s', async (file, command) => {
  if (file === 'clusters/edge') outside.remove('place').write({ 'place/cluster.yaml': 'labels: {}\n' });
  linkOut(file);
  const before = [sentinels(), keptFiles(t.p)];
  const result = await t.run(WRITERS[command]);
  expect([sentinels(), keptFiles(t.p)]).toEqual(before);
  expectClearFailure(result, /link/);
});

test.each([
  ['.fleet/helm', 'place', 'synth'],
  ['.fleet/stage', 'place', 'synth'],
  ['dist/.fleet-stage', 'place', 'synth'],
  ['.fleet/removed', 'place/note', 'synth'],
  ['.fleet/removed.new', 'place/note', 'synth'],
  ['.fleet/source.new', 'place/note', 'add'],
  ['.fleet/journal.json.new', 'place/note', 'add'],
  ['apps/web/releases/.tmp', 'place', 'release'],
  ['apps/web/releases/v2', 'place', 'prune'],
  ['schemas/cluster.json', 'place/note', 'schemas'],
  ['fleet-report.html', 'place/report.html', 'report'],
])('a link at %s to %s is not written through by %s', async (file, target, command) => {
  linkOut(file, target);
  const before = sentinels();
  const result = await t.run(WRITERS[command]);
  expect(sentinels()).toEqual(before);
  if (result.code !== 0) expectClearFailure(result, /link/);
});

async function expectRefused(line: string | string[]) {
  const before = [sentinels(), keptFiles(t.p)];
  const result = await t.run(line);
  expect([sentinels(), keptFiles(t.p)]).toEqual(before);
  expectClearFailure(result, /error/i);
}

test.each([
  'add ../UP/web/x',
  'add ../web/x',
  'add eu/../x',
  'add eu/web/..',
  'add eu/web/..\\..\\x',
  'add eu/web/A',
  'add EU/web/x',
  'remove eu/web/../../../UP/note',
  'move eu/web/a ../UP',
  'hold ../web/a',
  'release ../UP --prune',
  'rollback web --to ../../../UP',
  'import old/shop.yaml --template ../UP --cluster eu',
  'import old/shop.yaml --template shop --cluster ../UP',
  'import old/shop.yaml --template shop --cluster ../UP/{name}',
  'import old/shop.yaml --template Web --cluster eu',
  'import old/shop.yaml --template shop --cluster EU',
  'synth --cluster ../UP',
])('%s is refused', (line) => expectRefused(line.replace('UP', up).split(' ')));

test.each([
  ['clusters/eu/web.yaml', 'name: a', 'name: ../../../UP/x'],
  ['clusters/eu/web.yaml', 'name: b', 'name: A'],
  ['clusters/us/web.csv', 'c,2', '../../../UP/x,2'],
  ['clusters/eu/cluster.yaml', 'labels', 'name: ../UP\nlabels'],
  ['apps/web/rollout.yaml', /release: v3/g, 'release: ../../../UP'],
])('%s with %s changed to %j is refused', (file, from, to) => {
  t.p.edit(file, from, to.replace('UP', up));
  return expectRefused('synth');
});

test('a cluster folder that differs from another only by case is refused', () => {
  t.p.write({ 'clusters/EU/cluster.yaml': 'labels: {}\n', 'clusters/EU/web.yaml': '- name: a\n' });
  return expectRefused('synth');
});

test('paths in discovered names, headers, .fleet/removed and release.json lead nowhere', async () => {
  const before = sentinels();
  t.serve('mgmt', sveltos(`../${up}`), sveltos('Edge'), sveltos('edge'));
  await t.run('discover');
  expect(t.p.list().filter((file) => file.includes('Edge'))).toEqual([]);

  t.reset();
  t.p.write({ 'dist/eu/web/x.yaml': t.p.read('dist/eu/web/a.yaml').replace('eu/web/a', `../${up}/note`) });
  t.p.write({ '.fleet/removed': `${t.p.git('rev-parse', 'HEAD')} dist/\n../${up}/note` });
  await t.run('synth --allow-delete **');
  t.p.edit('apps/web/releases/v2/release.json', '"template.cjs"', `"../../../../${up}/note"`);
  await t.run(WRITERS.prune);
  expect(sentinels()).toEqual(before);
});
