import * as fs from 'node:fs';
import * as path from 'node:path';
import { tempProject } from '../../support';
import { fleetWith, released, TEMPLATE, withCli } from './settings-fleet';

const PROMOTE = 'promote web --offline';

test('a change to defaults waits for a release, goes wave by wave, and rolls back', async () => {
  const { p, must } = await released();
  const before = p.tree('dist/prod');
  p.write({
    'clusters/index.ts': fleetWith(
      "web.defaults({ env: { Z: '1', $date: '2' }, since: new Date(0) }, { where: 'env=prod' })",
    ),
    'clusters/prod/cluster.yaml': 'labels: { env: prod }\ndefaults:\n  web: { tag: 1.10 }\n',
  });
  await must('synth');
  expect(p.tree('dist/prod')).toEqual(before);
  expect(await must('rollout web')).toContain('head (unreleased)');
  p.edit('clusters/index.ts', '$date', 'A');
  expect(await must('release web')).toContain('Released web v2');
  expect(await must('release web')).toContain('still v2');
  await must(PROMOTE);
  expect(p.tree('dist/prod')).toEqual(before);
  await must(PROMOTE);
  expect(p.read('dist/prod/web/a.yaml')).toMatch(/1970-01-01[\s\S]*name: Z[\s\S]*name: A[\s\S]*web:1\.10/);
  await must('rollback web');
  expect(p.tree('dist/prod')).toEqual(before);
});

test('a secret default stays out of the release, and applies at once', async () => {
  const { p, must, refused, values } = await released({
    'clusters/index.ts': fleetWith(
      "web.defaults({ db: { host: 'pg', password: 'hunter2hunter2' }, env: { $date: 'x' } }, { where: 'env=none' })",
    ),
    'clusters/prod/cluster.yaml': 'defaults:\n  web: { db: { host: eu, password: correct-horse } }\n',
  });
  expect(JSON.stringify(p.tree('apps'))).not.toMatch(/hunter2|correct-horse/);
  expect(await values('prod/web/a')).toMatchObject({ db: { host: 'eu', password: expect.any(String) } });
  p.write({ 'clusters/prod/cluster.yaml': 'defaults:\n  web: { db: { host: eu } }\n' });
  expect((await values('prod/web/a')).db).toEqual({ host: 'eu' });
  expect(await must('release web')).toContain('still v1');
  expect(await refused('release web --set db.password=x')).toContain('cannot go into a release');
});

test('a cluster that the release does not know gets its own defaults, and the entries that were written for it', async () => {
  const { p, must, values } = await released({
    'clusters/index.ts': fleetWith("web.defaults({ tag: '1.1' })"),
    'clusters/idle/cluster.yaml': '{}\n',
  });
  p.write({
    'clusters/index.ts': fleetWith(
      "web.defaults({ tag: '2.0' }), web.defaults({ env: { R: 'ap' } }, { where: 'region=ap' })",
    ),
    'clusters/idle/cluster.yaml': 'labels: { region: ap }\ndefaults: { web: { replicas: 7 } }\n',
    'clusters/idle/web.yaml': '- name: a\n',
  });
  await must('synth');
  expect(await values('idle/web/a')).toEqual({ tag: '1.1', replicas: 7, env: { R: 'ap' } });
});

test('release --set ships a value with no code edited, and says where it is overridden', async () => {
  const { p, must, refused, values } = await released({
    'clusters/early/web.yaml': '- { name: a, values: { tag: x } }\n',
  });
  expect(await must('release web --set tag=1.20')).toMatch(/tag is overridden for 1 instance: early\/web\/a[\s\S]*v2/);
  expect([(await values('canary/web/a')).tag, (await values('prod/web/a')).tag]).toEqual(['1.20', '1.0']);
  expect(await must('release web --set tag=1.20')).toContain('still v2');
  await must('rollback web');
  expect(await refused('release web --set tag=1.20')).toContain('was rolled back');
  expect(await refused('release web --set tga=1')).toContain('Did you mean "tag"');
  expect(await refused('release web --set replicas=many')).toContain('release-values.yaml');
  p.write({ 'apps/web/release-values.yaml': 'tag: "1.20" # From CI.\nreplicas: 2\n' });
  await must('release web --set tag=1.21 --unset replicas');
  expect(p.read('apps/web/release-values.yaml')).toBe('tag: "1.21" # From CI.\n');
});

test('a renamed value is refused until the lists have both names, which then outlast the rollout', async () => {
  const { p, must, refused } = await released({ 'clusters/prod/web.csv': 'name,replicas\nb,40\n' });
  const prod = () => p.read('dist/prod/web/b.yaml');
  p.write({
    'apps/web/index.ts': TEMPLATE.replace('replicas: z', 'extra: z.int().optional(), size: z').replace(
      'values.replicas',
      'values.size',
    ),
    'clusters/prod/web.csv': 'name,size\nb,40\n',
  });
  expect(await refused('synth')).toMatch(/v1 ignores size, and would use a default for replicas[\s\S]*set both names/);
  p.write({
    'clusters/prod/web.csv': 'name,replicas\nb,40\n',
    'clusters/canary/web.yaml': '- { name: a, values: { size: 2 } }\n',
  });
  expect(await refused('synth')).toContain('after a rollback, v1 ignores size');
  await must('set canary/web/a replicas=2');
  await must('release web');
  await must(PROMOTE);
  expect(await refused(PROMOTE)).toContain('v2 ignores replicas');
  await must('set prod/web/b size=40');
  await must(PROMOTE);
  expect(prod()).toMatch(/release: v2[\s\S]*\n {2}replicas: 40/);
  await must('rollback web');
  expect(prod()).toMatch(/release: v1[\s\S]*\n {2}replicas: 40/);
});

test('defaults that no instance reads yet are checked, and so is the release to go back to', async () => {
  const { p, refused } = await released();
  p.write({
    'clusters/index.ts': fleetWith("web.defaults({ replicsa: 2 }, { where: 'env=none' })"),
    'clusters/prod/cluster.yaml': 'defaults:\n  web:\n    replicas: many\n',
  });
  expect(await refused('check')).toMatch(/replicsa[\s\S]*Did you mean "replicas"/);
  expect(await refused('release web')).toMatch(/expected number.*\n.*cluster\.yaml:3/);
  p.write({ 'apps/web/rollout.yaml': 'version: 1\nwaves:\n  early: v1\n  rest: { release: v1, previous: v7 }\n' });
  expect(await refused('check')).toMatch(/previous.*v7 is missing/);
});

test('an upgrade of a package that the template re-exports waits for a release', async () => {
  const { p, must } = await released({
    'apps/web/index.ts': "export { web as default } from 'acme-web';",
    'apps/node_modules/acme-web/package.json': '{ "version": "1.0.0", "devDependencies": { "cdk8s-fleet": "*" } }',
    'apps/node_modules/acme-web/edition': 'one',
    // Node loads a package once in a process, so what changes is one of its files.
    'apps/node_modules/acme-web/index.js': TEMPLATE.replace(
      "'one'",
      "require('node:fs').readFileSync(__dirname + '/edition', 'utf8')",
    )
      .replace(/import (.*) from (.*);/g, 'const $1 = require($2);')
      .replace('export default', 'exports.web ='),
  });
  const before = p.tree('dist/prod');
  p.write({ 'apps/node_modules/acme-web/edition': 'two' });
  await must('synth');
  expect(p.tree('dist/prod')).toEqual(before);
  expect(await must('release web')).toContain('Released web v2');
  await must(PROMOTE);
  expect(p.read('dist/early/web/a.yaml')).toContain('value: two');
});

test('releases of the first format get their defaults frozen, with no object changed', async () => {
  const { p, must, values } = withCli(tempProject());
  fs.cpSync(path.join(__dirname, '../../stored/version-1/project'), p.root, { recursive: true });
  const settings = p.read('clusters/prod/cluster.yaml').replace(/^defaults:[\s\S]*/m, '');
  const weigh = (weight) =>
    p.write({ 'clusters/prod/cluster.yaml': `${settings}defaults: { web: { weight: ${weight} } }\n` });
  weigh(4);
  expect(await must('synth')).toContain('no `defaults` are frozen');
  const before = [p.tree('dist/prod'), p.tree('apps/web/releases')];
  expect(await must('release web')).toContain('still v2');
  weigh(5);
  expect(await must('synth')).not.toContain('are frozen');
  expect([p.tree('dist/prod'), p.tree('apps/web/releases')]).toEqual(before);
  expect(await values('prod/web/blog')).toMatchObject({ weight: 4 });
  expect(await must('release web')).toContain('Released web v3');
});
