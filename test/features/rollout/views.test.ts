import { schemas } from 'cdk8s-fleet';
import { runCli, tempProject } from '../../support';

const TEMPLATE = `import { defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
import { z } from 'zod';
export default defineTemplate({
  name: 'app',
  namespace: 'apps',
  values: z.object({ old: z.string().optional() }),
  render(scope) {
    new TemplatedDeployment(scope, 'main', { image: 'app:1', port: 80 });
  },
});
`;
const FLEET = `import * as path from 'node:path';
import { defineFleet } from 'cdk8s-fleet';
import app from '../apps/app';
export default defineFleet({
  name: 'acme',
  root: path.join(__dirname, '..'),
  templates: [app],
  waves: [{ name: 'canary', where: 'env=canary', follow: 'head' }, { name: 'early', where: 'early' }, { name: 'rest' }],
});
`;
const PROD = '- { name: a, labels: { early: x } }\n- { name: b, labels: { early: x } }\n- { name: c }\n';

/** On v1, with the working copy edited since. */
async function released(from: string, to: string) {
  const project = tempProject({
    'apps/app/index.ts': TEMPLATE,
    'clusters/index.ts': FLEET,
    'clusters/canary/cluster.yaml': 'labels: { env: canary }\n',
    'clusters/canary/app.yaml': '- name: smoke\n',
    'clusters/prod/cluster.yaml': 'labels: { env: prod }\n',
    'clusters/prod/app.yaml': PROD,
  });
  async function cli(...args: string[]) {
    const { code, stdout, stderr } = await runCli(args, { cwd: project.root });
    expect({ code, stderr }).toMatchObject({ code: 0 });
    return stdout;
  }
  const json = async (...args: string[]) => JSON.parse(await cli(...args, '--json'));
  const pin = (early: string, rest: string, holds = '') =>
    project.write({
      'apps/app/rollout.yaml': `version: 1\nwaves: { early: ${early}, rest: ${rest} }\nholds: { ${holds} }\n`,
    });
  await cli('release', 'app');
  project.edit('apps/app/index.ts', from, to);
  return { project, cli, json, pin };
}

test('an edit shows in the head wave alone, and the plan says who stays', async () => {
  const { cli, json } = await released('app:1', 'app:2');
  expect(await json('plan')).toMatchObject({ changed: ['canary/app/smoke'], restarts: 1, unreleased: ['app'] });
  expect(await cli('plan')).toContain('app: only waves on head render its edits');
  expect(await cli('plan', '--cluster', 'prod')).toMatch(/no changes.*app: no instance here renders its edits/s);
  expect(await cli('plan')).toContain(
    'app: canary on head, 1 of 1 changed; early on v1, 0 of 2 changed; rest on v1, 0 of 1 changed',
  );
});

test('a promotion is one line for each wave, and restarts no pod that stays the same', async () => {
  const { cli, json, pin } = await released('port: 80', 'port: 80, replicas: 4');
  await cli('release', 'app');
  pin('v2', 'v2', 'prod/app/b: v1');
  const plan = await json('plan');
  const release = { kind: 'header', path: 'release', before: 'v1', after: 'v2' };
  expect(plan).toMatchObject({
    restarts: 0,
    unreleased: [],
    groups: [
      {
        instances: ['prod/app/a'],
        changes: [
          { ...release, wave: 'early' },
          { path: 'spec.replicas', after: 4 },
        ],
      },
      {
        instances: ['prod/app/c'],
        changes: [
          { ...release, wave: 'rest' },
          { path: 'spec.replicas', after: 4 },
        ],
      },
    ],
  });
  expect(plan.stages).toEqual([
    { template: 'app', wave: 'canary', release: 'head', instances: 1, changed: 0 },
    { template: 'app', wave: 'early', release: 'v2', instances: 1, changed: 1 },
    { template: 'app', wave: 'early', release: 'v1', held: true, instances: 1, changed: 0 },
    { template: 'app', wave: 'rest', release: 'v2', instances: 1, changed: 1 },
  ]);
  for (const format of ['text', 'markdown']) {
    const text = await cli('plan', '--format', format);
    expect(text).toContain('~ release v1 → v2 (wave early)\n');
    expect(text).toContain('early held on v1, 0 of 1 changed');
    expect(text).not.toContain('cdk8s-fleet/release');
  }

  expect((await json('list', 'prod/app/b')).instances).toMatchObject([{ wave: 'early', release: 'v1', held: true }]);
  expect((await json('list', 'prod/app/a')).instances[0]).not.toHaveProperty('held');
  expect(await cli('list')).toMatch(/prod\/app\/b +apps +early +v1 \(held\)/);
  expect(await cli('explain', 'prod/app/b')).toMatch(/wave +early\n +release +v1 \(held\)\n/);
});

test('a release annotation that was edited by hand is still a change', async () => {
  const { project, json } = await released('app:1', 'app:2');
  project.edit('dist/prod/app/c.yaml', 'cdk8s-fleet/release: v1', 'cdk8s-fleet/release: v9');
  expect((await json('plan', '--cluster', 'prod')).groups).toMatchObject([
    { changes: [{ before: 'v9', after: 'v1' }] },
  ]);
});

test('ignored keys are named without their values, also when nothing changes', async () => {
  const { project, cli, json } = await released('old: z.string()', 'token: z.string().meta({ secret: true })');
  project.edit('clusters/prod/app.yaml', 'name: c', 'name: c, values: { token: hunter2, old: null }');
  expect(await json('plan')).toMatchObject({
    upToDate: true,
    ignoredValues: [{ template: 'app', release: 'v1', keys: ['token'], instances: ['prod/app/c'] }],
  });
  const [plan, explained] = [await cli('plan'), await cli('explain', 'prod/app/c')];
  expect(plan).toContain('app v1 ignores token in 1 instance (prod/app/c)');
  expect(explained).toMatch(/ignored +token \(unknown to v1\)/);
  const data = await json('explain', 'prod/app/c');
  expect(data.ignoredValues).toEqual(['token']);
  expect(plan + explained + JSON.stringify(data)).not.toContain('hunter2');

  await schemas({ cwd: project.root });
  const { properties } = JSON.parse(project.read('schemas/app.list.json')).definitions.app;
  expect(Object.keys(properties)).toEqual(['token', 'old']);
});

test('a fleet without waves has no such columns or keys', async () => {
  const { root } = tempProject({
    'apps/app/index.ts': TEMPLATE,
    'clusters/index.ts': FLEET.replace(/ {2}waves.*\n/, ''),
    'clusters/prod/cluster.yaml': 'labels: { env: prod }\n',
    'clusters/prod/app.yaml': PROD,
  });
  for (const args of [['list'], ['list', '--json'], ['explain', 'prod/app/a'], ['plan']]) {
    const { stdout } = await runCli(args, { cwd: root });
    expect(stdout).toContain('prod/app/a');
    expect(stdout).not.toMatch(/wave|release|held/i);
  }
});

test('status counts instances by wave, with held ones apart', async () => {
  const { project, cli, pin } = await released('app:1', 'app:2');
  pin('v1', 'v1', 'prod/app/b: v1');
  await cli('synth');
  // With no delivery, no cluster is asked.
  const status = async (...args: string[]) => (await runCli(['status', ...args], { cwd: project.root })).stdout;
  expect(await status()).toMatch(/app +early +v1 +- +0\/1\napp +early +v1 \(held\) +- +0\/1\napp +rest +v1 /);
  expect(JSON.parse(await status('--json', '--cluster', 'prod')).clusters[0].instances).toMatchObject([
    { wave: 'early', wantedRelease: 'v1' },
    { wave: 'early', wantedRelease: 'v1', held: true },
    { wave: 'rest', wantedRelease: 'v1' },
  ]);
});
