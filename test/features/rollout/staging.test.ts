import { list } from 'cdk8s-fleet';
import { runCli, tempProject } from '../../support';

const template = (values: string, body = '') => `import { ApiObject } from 'cdk8s';
  import { defineTemplate, Manifests } from 'cdk8s-fleet';
  import { z } from 'zod';
  export default defineTemplate({ name: 'web', values: z.strictObject({ ${values} }), render(scope, { values }) {
    new ApiObject(scope, 'main', { apiVersion: 'v1', kind: 'ConfigMap', data: { values: JSON.stringify(values) } });
    ${body}
  } });`;
const WAVES = "[{ name: 'canary', where: 'tier=canary', follow: 'head' }, { name: 'rest' }]";

function projectWith(waves = WAVES, files = {}) {
  const project = tempProject({
    'apps/web/index.ts': template('old: z.string().optional(), size: z.int().default(1)'),
    'clusters/index.ts': `import { defineFleet } from 'cdk8s-fleet';
      import web from '../apps/web';
      export default defineFleet({ name: 'f', root: __dirname + '/..', templates: [web], waves: ${waves} });`,
    'clusters/one/cluster.yaml': '{}',
    'clusters/one/web.csv': 'name,labels.tier\na,canary\nb,\n',
    ...files,
  });
  return Object.assign(project, { cli: (line: string) => runCli(line.split(' '), { cwd: project.root }) });
}

test('with the canary on a changed template, production instances come and go, and no other file changes', async () => {
  const project = projectWith();
  await project.cli('release web');
  project.write({ 'apps/web/index.ts': template('size: z.int().default(2)') });
  await project.cli('synth');
  const before = project.tree('dist');
  expect(await project.cli('add one/web/c --set old=1.10')).toMatchObject({ code: 0 });
  expect(project.tree('dist')).toEqual({
    ...before,
    'dist/one/web/c.yaml': expect.stringContaining('old: "1.10"\n#\n#   size: 1'),
  });
  await project.cli('remove one/web/c');
  expect(project.tree('dist')).toEqual(before);
});

test('a key is unknown only if no version knows it, and each version gets its own', async () => {
  const project = projectWith();
  await project.cli('release web');
  project.write({
    'apps/web/index.ts': template('fresh: z.string(), size: z.int().optional()'),
    'clusters/one/web.csv': 'name,labels.tier,Old,Fresh\na,canary,x,y\nb,,x,y\n',
  });
  const { instances } = await list({ cwd: project.root });
  expect(instances.map(({ values }) => values)).toEqual([{ fresh: 'y' }, { old: 'x', size: 1 }]);
  project.edit('clusters/one/web.csv', 'Old', 'other');
  expect((await project.cli('synth')).stderr).toContain('values.other: the template has no such value');
});

test("values that a pinned release's schema refuses name the file and the release", async () => {
  const project = projectWith();
  await project.cli('release web');
  project.write({ 'apps/web/index.ts': template('size: z.string()'), 'clusters/one/web.csv': 'name,size\nb,large\n' });
  expect((await project.cli('synth')).stderr).toMatch(/values.size[\s\S]*web.csv:2[\s\S]*on the release v1/);
});

test('raising a percentage, or adding instances, moves nobody backwards', async () => {
  const early = async (percent: number, count: number) => {
    const rows = Array.from({ length: count }, (_, index) => `w${index}\n`).join('');
    const project = projectWith(`[{ name: 'early', percent: ${percent} }, { name: 'rest' }]`, {
      'clusters/one/web.csv': `name\n${rows}`,
    });
    return (await list({ cwd: project.root })).instances.filter(({ wave }) => wave === 'early').map(({ id }) => id);
  };
  const [first, later] = [await early(10, 100), await early(30, 200)];
  expect(first.length).toBeGreaterThan(3);
  expect(later).toEqual(expect.arrayContaining(first));
  expect(later.length).toBeLessThan(90);
});

test.each([
  ['version: 1\nwaves: { rest: v1, late: v1 }\n', 'there is no wave "late"'],
  ['version: 1\nwaves: { rest: v7 }\n', 'the release v7 is missing'],
  ['version: 1\n', 'the wave "rest" is pinned to no release'],
  ['version: 1\n<<<<<<< HEAD\nwaves: { rest: v1 }\n=======\n>>>>>>> other\n', 'merge conflict'],
  ['version: 2\n', 'Upgrade cdk8s-fleet'],
  [undefined, 'this file is missing'],
])('the rollout.yaml %j is named, and nothing is written', async (text, message) => {
  const project = projectWith();
  await project.cli('release web');
  if (text === undefined) project.remove('apps/web/rollout.yaml');
  else project.write({ 'apps/web/rollout.yaml': text });
  const before = project.tree();
  const { code, stderr } = await project.cli('synth');
  expect([code, project.tree()]).toEqual([1, before]);
  expect(stderr).toContain(message);
  expect(stderr).toContain('at apps/web/rollout.yaml');
});

test.each([
  ["[{ name: 'a', where: 'tier=canary' }]", 'one/web/b: the instance is in no wave'],
  ["[{ name: 'a', percent: 5 }, { name: 'b', follow: 'head' }]", 'before the one ahead of it'],
  ["[{ name: 'a', soak: '1 day' }]", 'a duration'],
  [WAVES, 'has no release, so its waves cannot stage a change yet'],
])('the waves %s are reported', async (waves, message) => {
  expect((await projectWith(waves).cli('synth')).stderr).toContain(message);
});

test('a release never reads manifests from outside itself', async () => {
  const account = 'apiVersion: v1\nkind: ServiceAccount\nmetadata: { name: first }\n';
  const reading = (path: string) =>
    projectWith(WAVES, {
      'apps/web/index.ts': template('', `new Manifests(scope, 'm', { path: '${path}' });`),
      [path]: account,
      'clusters/one/web.csv': 'name\nb\n',
    });
  const inside = reading('apps/web/account.yaml');
  await inside.cli('release web');
  await inside.edit('apps/web/account.yaml', 'first', 'second').cli('synth');
  expect(inside.read('dist/one/web/b.yaml')).toContain('name: first');
  expect((await reading('shared/account.yaml').cli('release web')).stderr).toContain('which is not part of it');
});
