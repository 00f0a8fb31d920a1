import { render } from 'cdk8s-fleet';
import { runCli, type TempProject, tempProject } from '../../support';

const APP = `import { ApiObject } from 'cdk8s';
import { defineTemplate } from 'cdk8s-fleet';
import { z } from 'zod';
export default defineTemplate({
  name: 'app',
  allowPlainSecrets: true,
  values: z.object({
    note: z.string().default('plain'),
    password: z.string().optional().meta({ secret: true }),
    key: z.string().optional().meta({ hidden: true }),
    reads: z.string().optional(),
  }),
  render(scope, { values: { note, password, key, reads }, fleet }) {
    if (reads) key = fleet.instances('app').find(({ name }) => name === reads).values.key;
    new ApiObject(scope, 'main', { apiVersion: 'v1', kind: 'ConfigMap', data: { note, key, version: 'first' } });
    if (password) new ApiObject(scope, 'db', { apiVersion: 'v1', kind: 'Secret', stringData: { password } });
  },
});`;
const SOURCES = {
  'apps/app/index.ts': APP,
  'clusters/index.ts': `import { defineFleet } from 'cdk8s-fleet';
import app from '../apps/app';
export default defineFleet({ name: 'acme', root: __dirname + '/..', templates: [app], waves: [{ name: 'all' }] });`,
  'clusters/eu/cluster.yaml': 'labels: {}\n',
  'clusters/eu/app.yaml': `- { name: shop, values: { note: "right \\u202e to left" } }
- { name: db, values: { password: walrus-9271, key: heron-3304 } }
- { name: old, expiresAt: 2001-01-01 }
`,
  'clusters/us/cluster.yaml': 'labels: {}\n',
  'clusters/us/app.yaml': '- { name: reader, values: { reads: db } }\n',
};

const cli = (project: TempProject, ...args: string[]) => runCli(args, { cwd: project.root });

test("prints a pinned instance's file, or with --head what the working copy gives, and writes nothing", async () => {
  const project = tempProject(SOURCES);
  expect(await cli(project, 'release', 'app')).toMatchObject({ code: 0 });
  const before = project.edit('apps/app/index.ts', "'first'", "'second'").tree('.');
  const pinned = project.read('dist/eu/app/shop.yaml');
  expect(pinned).toMatch(/release: v1.*\u202e.*version: first/s);
  expect(await cli(project, 'render', 'eu/app/shop')).toMatchObject({ code: 0, stdout: pinned, stderr: '' });
  expect(JSON.parse((await cli(project, 'render', 'eu/app/shop', '--head', '--json')).stdout)).toEqual({
    id: 'eu/app/shop',
    file: 'dist/eu/app/shop.yaml',
    release: 'head',
    yaml: pinned.replaceAll('release: v1', 'release: head').replace('first', 'second'),
    hasHidden: false,
    problems: [],
  });
  expect(project.tree('.')).toEqual(before);
});

test.each(['eu/app/db', 'us/app/reader'])('hides the secrets in %s, and says so', async (id) => {
  const { yaml, hasHidden, problems } = await render({ cwd: tempProject(SOURCES).root, id });
  expect(yaml).toMatch(/^# id: .*^ {2}key: "?<secret>/ms);
  expect(yaml).not.toMatch(/walrus|heron/);
  expect([hasHidden, problems]).toMatchObject([true, [{ message: expect.stringContaining('must not be applied') }]]);
});

test.each([
  ['eu/app/shp', /no instance "eu\/app\/shp".*Did you mean "eu\/app\/shop"/s],
  ['eu/app/old', /expired at 2001-01-01/],
])('refuses %s', async (id, message) => {
  const result = await cli(tempProject(SOURCES), 'render', id);
  expect(result).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
});

test("another cluster's errors stop only a cluster that asks the fleet view, and its own always do", async () => {
  const broken = { 'clusters/asia/cluster.yaml': 'labels: {}\n', 'clusters/asia/app.yaml': '- name: [\n' };
  const project = tempProject({ ...SOURCES, ...broken });
  const cwd = project.root;
  expect((await render({ cwd, id: 'eu/app/shop' })).yaml).toContain('version: first');
  await expect(render({ cwd, id: 'us/app/reader' })).rejects.toThrow('clusters/asia/app.yaml');
  project.edit('clusters/eu/app.yaml', 'name: db,', 'name: db, namespace: NO,');
  await expect(render({ cwd, id: 'eu/app/shop' })).rejects.toThrow('clusters/eu/app.yaml');
});
