import { tempProject } from '../../support';
import { fleetWith, released, TEMPLATE, withCli } from './settings-fleet';

const PROMOTE = 'promote web --offline';

test('a secret in a new map of defaults waits for the rest of the map, and rolls back with it', async () => {
  const { p, must, refused, values } = await released({
    'apps/web/index.ts': TEMPLATE.replace('host: z.string().optional()', 'host: z.string()'),
    'clusters/prod/web.yaml': '- name: a\n- { name: own, values: { db: { host: mine } } }\n',
  });
  const before = p.read('dist/prod/web/a.yaml');
  p.write({ 'clusters/prod/cluster.yaml': 'defaults:\n  web: { db: { password: correct-horse } }\n' });
  expect(await refused('synth')).toContain('values.db.host: a value is required');
  p.write({ 'clusters/prod/cluster.yaml': 'defaults:\n  web: { db: { host: pg, password: correct-horse } }\n' });
  await must('release web');
  expect(p.read('dist/prod/web/a.yaml')).toBe(before);
  expect((await values('prod/web/own')).db).toEqual({ host: 'mine', password: '<secret>' });
  await must(PROMOTE);
  await must(PROMOTE);
  expect((await values('prod/web/a')).db).toEqual({ host: 'pg', password: '<secret>' });
  await must('rollback web');
  expect(p.read('dist/prod/web/a.yaml')).toBe(before);
});

test('an empty tag is refused, however it is set', async () => {
  const { refused } = await released();
  expect(await refused('release web --set tag=')).toContain('values.tag: the value is empty');
  expect(await refused('set prod/web/a tag=')).toContain('"registry.example.com/web:" has an empty tag or digest');
});

test('release --set does not ship a rolled-back change again', async () => {
  const { p, must, refused } = await released();
  await must('release web --set tag=bad');
  await must('rollback web');
  expect(await refused('release web --set replicas=2')).toMatch(/v2 was rolled back.* again: values\.tag/);
  expect(await must('release web --set tag=good')).toContain('Released web v3');

  await must(PROMOTE);
  await must(PROMOTE);
  p.edit('apps/web/index.ts', "'one'", "'broken'");
  await must('release web');
  await must('rollback web');
  expect(await refused('release web --set tag=next')).toMatch(/v4 was rolled back.* again: the template's code/);
  p.edit('apps/web/index.ts', "'broken'", "'fixed'");
  expect(await must('release web --set tag=next')).toContain('Released web v5');
});

test("neither another template's defaults nor a damaged pause stop a rollback", async () => {
  const fleet = (defaults: string) =>
    `import api from '../apps/api';\n${fleetWith(defaults).replace('[web]', '[web, api]')}`;
  const { p, must, refused } = withCli(
    tempProject({
      'apps/web/index.ts': TEMPLATE,
      'apps/api/index.ts': TEMPLATE.replace("name: 'web'", "name: 'api'"),
      'clusters/index.ts': fleet(''),
      'clusters/canary/cluster.yaml': 'labels: { env: canary }\n',
      'clusters/canary/web.yaml': '- name: a\n',
      'clusters/prod/cluster.yaml': '{}\n',
      'clusters/prod/api.yaml': '- name: a\n',
    }),
  );
  await must('release api');
  await must('release web');
  await must('release web --set tag=bad');
  const before = p.tree('dist/prod');
  p.write({
    'clusters/index.ts': fleet("api.defaults({ tag: '2' }, { where: 'env in (' })"),
    'clusters/prod/cluster.yaml': 'defaults:\n  api: { replicas: many }\n',
    'apps/rollout.yaml': 'paused: [\n',
  });
  expect(await must('rollback web')).toMatch(/"api" has errors[\s\S]*clusters\/prod\/cluster\.yaml:2/);
  expect(p.read('dist/canary/web/a.yaml')).toContain('web:1.0');
  expect(p.tree('dist/prod')).toEqual(before);
  expect(await refused('synth')).toContain('expected number');
});
