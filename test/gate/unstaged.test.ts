import { runCli, tempProject } from '../support';

const TEMPLATE = `
import { defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
import { z } from 'zod';

export default defineTemplate({
  name: 'web',
  values: z.object({ level: z.string().default('info'), replicas: z.int().default(1) }),
  render(scope, { values: { level, replicas }, cluster }) {
    const env = { LEVEL: level, REGION: cluster.labels.region };
    new TemplatedDeployment(scope, 'main', { image: 'web:1', replicas, env });
  },
});
`;
const FLEET = `
import { defineFleet } from 'cdk8s-fleet';
import web from '../apps/web';

const waves = [{ name: 'canary', where: 'env=canary', follow: 'head' }, { name: 'rest' }];
export default defineFleet({ name: 'acme', root: __dirname + '/..', templates: [web], waves });
`;
const rows = (cluster, size, column = 'level', cell = (_index) => '') =>
  [`name,${column}`, ...Array.from({ length: size }, (_, index) => `${cluster}${index},${cell(index)}`), ''].join('\n');

async function fleetOf(size: number, first = ['release', 'web']) {
  const project = tempProject({ 'apps/web/index.ts': TEMPLATE, 'clusters/index.ts': FLEET });
  for (const name of ['canary', 'a', 'b']) {
    const labels = `labels: { env: ${name}, region: eu }\n`;
    project.write({ [`clusters/${name}/cluster.yaml`]: labels, [`clusters/${name}/web.csv`]: rows(name, size) });
  }
  async function run(code: number, ...args: string[]) {
    const result = await runCli(args, { cwd: project.root });
    expect(result).toEqual({ ...result, code });
    return result.stderr + result.stdout;
  }
  await run(0, ...first);
  project.commit();
  return { project, run };
}

test("a cluster's file that restarts a later wave needs its own approval, in each command", async () => {
  const { project, run } = await fleetOf(5);
  project.edit('clusters/canary/cluster.yaml', 'region: eu', 'region: us');
  await run(0, 'synth');
  project.edit('clusters/a/cluster.yaml', 'region: eu', 'region: us');
  expect(await run(3, 'synth', '--allow-hazard', '**')).toContain('5 instances of 10 in the later waves of "web"');
  expect(await run(0, 'plan')).toContain('Allow-Unstaged: a/web/a0');
  expect(await run(0, 'synth', '--allow-unstaged', 'a')).toContain('Allow-Unstaged:');
  project.commit('Move a\n\nAllow-Unstaged: a/web/*');
  await run(0, 'check', '--base', 'HEAD~1');

  project.edit('clusters/a/cluster.yaml', 'region: us', 'region: ap');
  await run(0, 'synth', '--allow-unstaged', 'a');
  project.commit('Move it again');
  await run(3, 'check', '--base', 'HEAD~2');
});

test('a few own entries pass, counted over the whole fleet, and so does what restarts nothing', async () => {
  const { project, run } = await fleetOf(5);
  const debug = (cluster, amount) => ({
    [`clusters/${cluster}/web.csv`]: rows(cluster, 5, 'level', (index) => (index < amount ? 'debug' : '')),
  });
  project.write({ ...debug('a', 2), ...debug('b', 1) });
  await run(0, 'synth', '--dry-run');
  project.write(debug('b', 2));
  await run(3, 'synth', '--cluster', 'a');
  project.write({ ...debug('a', 0), 'clusters/b/web.csv': rows('b', 5, 'replicas', () => '4') });
  await run(0, 'synth');
});

test('a promotion and a rollback pass', async () => {
  const { project, run } = await fleetOf(5);
  project.edit('apps/web/index.ts', 'web:1', 'web:2');
  await run(0, 'release', 'web');
  expect(await run(0, 'promote', 'web', '--offline')).toContain('~ a/web/a0');
  expect(await run(0, 'rollback', 'web')).toContain('~ a/web/a0');
});

test('with no release yet, an edit of the code is refused however small the fleet, also by the first release', async () => {
  const { project, run } = await fleetOf(1, ['synth']);
  project.write({ 'clusters/a/web.csv': rows('a', 1, 'level', () => 'debug') });
  await run(0, 'synth');
  project.edit('apps/web/index.ts', 'web:1', 'web:2');
  expect(await run(3, 'synth')).toContain('run "cdk8s-fleet release web"');
  await run(3, 'release', 'web');
});
