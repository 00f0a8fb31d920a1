import { SOURCES, TEMPLATE, webProject } from '../features/rollout/release-fleet';
import { runCli, tempProject } from '../support';

async function succeed(project, ...args) {
  const { code, stdout, stderr } = await runCli(args, { cwd: project.root });
  expect(code === 0 ? 0 : `${args[0]}: ${stdout}${stderr}`).toBe(0);
  return stdout;
}

describe('with a ClusterFleet as the default export', () => {
  const template = (image) => `import { defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
export default defineTemplate({
  name: 'web',
  render(scope, { cluster }) {
    new TemplatedDeployment(scope, 'main', { image: '${image}', env: { VERSION: cluster.kubernetesVersion ?? 'any' } });
  },
});`;
  const start = () =>
    tempProject({
      'apps/web/index.ts': template('web:1'),
      'clusters/one/cluster.yaml': 'labels: {}\n',
      'clusters/one/web.yaml': '- name: a\n',
      'clusters/two/cluster.yaml': 'labels: {}\n',
      'clusters/index.ts': `import * as path from 'node:path';
import { ApiObject, App } from 'cdk8s';
import { ClusterFleet, defineFleet } from 'cdk8s-fleet';
import web from '../apps/web/index';
const waves = [{ name: 'first', where: 'never=true', follow: 'head' }, { name: 'rest' }];
const fleet = new ClusterFleet(new App(), 'acme', defineFleet({ name: 'acme', root: path.join(__dirname, '..'), templates: [web], waves }));
for (const one of fleet.node.findAll()) if (ApiObject.isApiObject(one)) one.metadata.addLabel('team', 'blue');
export default fleet;`,
    });

  test("each command that edits writes what a fresh synth gives, with the user's changes", async () => {
    const project = start();
    async function edit(args, file, image) {
      await succeed(project, ...args.split(' '));
      expect(project.read(`dist/${file}.yaml`)).toMatch(new RegExp(`team: blue.*image: ${image}`, 's'));
      await succeed(project, 'check');
    }
    await edit('add one/web/b', 'one/web/b', 'web:1');
    await edit('move one/web/b two', 'two/web/b', 'web:1');
    await edit('release web', 'one/web/a', 'web:1');
    project.write({ 'apps/web/index.ts': template('web:2') });
    await edit('release web', 'one/web/a', 'web:1');
    await edit('promote web --force --reason test', 'one/web/a', 'web:2');
    await edit('rollback web', 'one/web/a', 'web:1');
    await edit('remove two/web/b', 'one/web/a', 'web:1');
    expect(project.list('dist')).not.toContain('dist/two/web/b.yaml');
  });

  test('explain shows the changes, and validate can take another version', async () => {
    const project = start();
    const { objects } = JSON.parse(await succeed(project, 'explain', 'one/web/a', '--json'));
    expect(objects[0].metadata.labels.team).toBe('blue');
    await succeed(project, 'validate', '--kubernetes-version', '1.30');
  });
});

describe('when every wave is pinned', () => {
  async function pinned(from, to) {
    const project = webProject({ 'clusters/index.ts': SOURCES['clusters/index.ts'].replace(", follow: 'head'", '') });
    await succeed(project, 'release', 'web');
    project.write({ 'apps/web/index.ts': TEMPLATE.replace(from, to) });
    return project;
  }

  test.each([
    ['throws', '=== 13', '=== 1', 'unlucky'],
    ['gives an invalid object', "kind: 'ConfigMap', data", "kind: 'ConfigMap', dta: data", 'dta'],
    ['needs a value that is not given', '.default(1)', '', 'values.size'],
  ])(
    'a working copy that %s fails check and validate, and does not stop a synth',
    async (_title, from, to, message) => {
      const project = await pinned(from, to);
      for (const command of ['check', 'validate']) {
        const { code, stdout, stderr } = await runCli([command], { cwd: project.root });
        expect(code).toBe(1);
        expect(stdout + stderr).toMatch(/canary\/web\/a.*working copy/);
        expect(stdout + stderr).toContain(message);
      }
      await succeed(project, 'synth');
    },
  );

  test('one that only differs passes', async () => {
    await succeed(await pinned('greeting(),', "'changed',"), 'check');
  });
});

test("the app.synth() at the end of a stock app's main.ts is refused where it would write into dist/", async () => {
  const project = tempProject({
    'main.ts': `import { App, Chart } from 'cdk8s';
const app = new App({ outdir: __dirname + '/dist' });
new Chart(app, 'old');
app.synth();`,
    'clusters/index.ts': `import { defineFleet } from 'cdk8s-fleet';
import '../main';
export default defineFleet({ name: 'acme', templates: [], clusters: [] });`,
  });
  const before = project.tree();
  const { code, stderr } = await runCli(['validate'], { cwd: project.root });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/app.synth\(\) would write.*main.ts:4/s)]);
  expect(project.tree()).toEqual(before);

  await runCli(['validate'], { cwd: project.edit('main.ts', '/dist', '/dist-old').root });
  expect(project.list('dist-old')).toEqual(['dist-old/old.k8s.yaml']);

  project.write({
    'clusters/index.ts': `import { App } from 'cdk8s';
import { defineCluster, defineFleet, defineTemplate } from 'cdk8s-fleet';
const old = defineTemplate({ name: 'old', render: () => new App({ outdir: __dirname + '/out' }).synth() });
const clusters = [defineCluster({ name: 'one', instances: [old.instance('a')] })];
export default defineFleet({ name: 'acme', templates: [old], clusters });`,
  });
  expect((await runCli(['validate'], { cwd: project.root })).stderr).toContain('app.synth() was called inside render');
});
