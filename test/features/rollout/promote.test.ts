import { statusOf } from '../../../lib/features/status/status';
import { parseRollout } from '../../../lib/resolve/rollout/rollout-file';
import { runCli, tempProject } from '../../support';

jest.mock('../../../lib/features/status/status', () => ({
  statusOf: jest.fn(jest.requireActual('../../../lib/features/status/status').statusOf),
}));

const TEMPLATE = `
import { ApiObject } from 'cdk8s';
import { defineTemplate } from 'cdk8s-fleet';
import { z } from 'zod';

export default defineTemplate({
  name: 'web',
  values: z.object({}),
  render(scope) {
    new ApiObject(scope, 'main', { apiVersion: 'v1', kind: 'ConfigMap', data: { shape: 'one' } });
    // more
  },
});`;
const FLEET = `
import { defineFleet } from 'cdk8s-fleet';
import web from '../apps/web';

export default defineFleet({
  name: 'acme',
  root: __dirname + '/..',
  templates: [web],
  waves: [
    { name: 'canary', where: 'env=canary', follow: 'head', soak: '1h' },
    { name: 'early', where: 'env=prod,region in (eu,ap)', soak: '4h' },
    { name: 'rest' },
  ],
});`;
const FILE = 'apps/web/rollout.yaml';

/** v1 is everywhere, and v2 was released at 01:00. */
async function staged(more = '') {
  const project = tempProject({
    'apps/web/index.ts': TEMPLATE,
    'clusters/index.ts': FLEET,
    'clusters/can/cluster.yaml': 'labels: { env: canary }',
    'clusters/can/web.csv': 'name\nc\n',
    'clusters/eu/cluster.yaml': 'labels: { env: prod, region: eu }',
    'clusters/eu/web.csv': 'name\na\nb\nd\ne\nf\n',
    'clusters/us/cluster.yaml': 'labels: { env: prod }',
    'clusters/us/web.csv': 'name\nu\n',
  });
  async function at(time: string, line: string, code = 0) {
    const result = await runCli(line.split(' '), { cwd: project.root, env: { FLEET_NOW: `2030-01-01T${time}:00Z` } });
    if (result.code !== code) throw new Error(`${line} gave ${result.code}: ${result.stderr}${result.stdout}`);
    return result.stderr + result.stdout;
  }
  await at('00:00', 'release web');
  project.edit('apps/web/index.ts', "'one' } });", `'two' } }); ${more}`);
  await at('01:00', 'release web');
  const shapes = (...ids: string[]) => ids.map((id) => /shape: (\w+)/.exec(project.read(`dist/${id}.yaml`))[1]).join();
  const waves = () => shapes('can/web/c', 'eu/web/a', 'us/web/u');
  return { project, at, shapes, waves, state: () => parseRollout(project.read(FILE), FILE).state };
}

test('a release moves one wave at a time, and a rollback restores the bytes once', async () => {
  const { project, at, waves, state } = await staged();
  const before = project.tree();
  expect(await at('01:59', 'promote web --offline', 3)).toContain('until 2030-01-01T02:00:00Z, 1m from now');
  expect(JSON.parse(await at('01:59', 'promote --offline --json')).waiting).toMatchObject([
    { template: 'web', wave: 'early', release: 'v2', until: '2030-01-01T02:00:00Z' },
  ]);
  expect(await at('02:00', 'promote web', 3)).toContain('the state of can is unknown');
  await at('02:00', 'promote web --offline --dry-run');
  expect(project.tree()).toEqual(before);

  await at('02:00', 'promote --offline');
  expect(waves()).toBe('two,two,one');
  expect(state().waves.early).toEqual({ release: 'v2', since: '2030-01-01T02:00:00Z', previous: 'v1' });
  expect(JSON.parse(await at('02:00', 'rollout web --json')).templates).toMatchObject([
    {
      waves: [{ release: 'head' }, { where: 'env=prod,region in (eu,ap)', instances: 5 }, { release: 'v1' }],
      next: { wave: 'rest', after: 'early', soakEnds: '2030-01-01T06:00:00Z' },
    },
  ]);
  await at('05:59', 'promote web --offline', 3);
  expect(await at('05:59', 'promote web --force', 1)).toContain('--reason');
  await at('05:59', 'promote web --force --reason urgent');
  expect(state().waves.rest).toMatchObject({ release: 'v2', forced: true, reason: 'urgent' });
  expect(await at('06:00', 'promote web')).toContain('every wave runs v2');

  await at('07:00', 'rollback web');
  expect(waves()).toBe('one,one,one');
  expect(before).toMatchObject({ ...project.tree('dist/eu'), ...project.tree('dist/us') });
  const after = project.tree();
  expect(await at('07:01', 'rollback web')).toContain('back on v1 already');
  expect(await at('23:00', 'promote web --offline')).toContain('v2 was rolled back');
  await at('23:00', 'promote web --force --reason please', 3);
  expect(project.tree()).toEqual(after);

  project.edit('apps/web/index.ts', 'two', 'three');
  await at('08:00', 'release web');
  await at('08:59', 'promote web --offline', 3);
  await at('09:00', 'promote web --offline');
  expect(waves()).toBe('three,three,one');
});

test('the gate needs the working copy to be the release, and dist/ to be up to date', async () => {
  const { project, at } = await staged();
  project.write({ 'clusters/can/web.csv': 'name\nc\nnew\n' });
  expect(await at('03:00', 'promote web --offline', 3)).toContain('out of date where "canary" runs: can/web/new');
  project.edit('apps/web/index.ts', 'two', 'three');
  await at('03:00', 'synth');
  expect(await at('03:00', 'promote web --offline', 3)).toContain('differs from v2');
  expect(await at('03:00', 'hold can/web/c', 1)).toContain('cdk8s-fleet release web');
});

test('clusters are asked without the lock, and an answer about other files does not count', async () => {
  const { project, at, waves } = await staged();
  const instances = [{ id: 'can/web/c', state: 'healthy', release: 'head', healthySince: '2030-01-01T01:00:00Z' }];
  const answer = [{ name: 'can', state: 'healthy', syncs: [], errors: [], instances }] as never;
  jest
    .mocked(statusOf)
    .mockImplementationOnce(async () => {
      project.edit('apps/web/index.ts', 'two', 'three');
      await at('03:00', 'release web');
      return answer;
    })
    .mockResolvedValueOnce(answer);
  expect(await at('03:00', 'promote web', 3)).toContain('changed while the clusters were asked');
  await at('03:00', 'promote web');
  expect(waves()).toBe('three,three,one');
});

test('a hold outlasts promotion, rollback and a move, and goes with its instance', async () => {
  const { project, at, shapes, state } = await staged();
  await at('01:00', 'hold eu/web/a --reason audit');
  await at('01:00', 'hold can/web/c');
  expect(await at('02:00', 'promote web --offline', 3)).toContain('nothing has tried v2');
  await at('02:00', 'unhold can/web/c');
  expect(await at('02:00', 'promote web --offline')).toContain('Held, and not moved: eu/web/a');
  await at('02:00', 'hold eu/web/b');
  expect(await at('03:00', 'rollback web')).toContain('eu/web/b is held, and stays on v2');
  await at('03:00', 'move eu/web/b us');
  expect(shapes('eu/web/a', 'us/web/b', 'eu/web/d')).toBe('one,two,one');
  await at('03:00', 'remove us/web/b');
  expect(state().holds).toEqual({ 'eu/web/a': { release: 'v1', since: '2030-01-01T01:00:00Z', reason: 'audit' } });
  project.edit('clusters/eu/web.csv', '\na\n', '\n');
  expect(await at('03:00', 'unhold eu/web/a')).toContain('no longer in the fleet');
  expect(state().holds).toEqual({});
  expect(await at('03:00', 'unhold eu/web/d')).toContain('is not held');
  await at('03:00', 'unhold eu/web/a', 1);
});

test('expire takes the holds of what it removes, and no others', async () => {
  const { project, at, state } = await staged();
  for (const name of ['x', 'y']) await at('01:00', `add eu/web/${name} --ttl 1h`);
  for (const name of ['x', 'y', 'a']) await at('01:00', `hold eu/web/${name}`);
  expect(await at('03:00', 'expire')).not.toContain('warning');
  expect(Object.keys(state().holds)).toEqual(['eu/web/a']);
  expect(project.read('dist/eu/web/a.yaml')).toContain('shape: one');
});

test('only a template with waves is told to make a release', async () => {
  const project = tempProject({ 'apps/web/index.ts': TEMPLATE, 'clusters/index.ts': FLEET });
  const outlook = async () => (await runCli(['rollout'], { cwd: project.root })).stdout;
  expect(await outlook()).toContain('Run "cdk8s-fleet release web"');
  project.edit('apps/web/index.ts', "name: 'web',", "name: 'web', waves: [],");
  expect(await outlook()).toContain('Nothing to promote: it has no waves, so a change reaches every instance at once.');
});

test('a rollback that removes objects needs no approval, and prints the trailer', async () => {
  const { project, at } = await staged("new ApiObject(scope, 'extra', { apiVersion: 'v1', kind: 'ConfigMap' });");
  await at('02:00', 'promote web --offline');
  project.commit();
  // What the rollback did not cause is still guarded.
  project.remove('clusters/us/web.csv');
  expect(await at('03:00', 'rollback web', 3)).toContain('us/');
  project.write({ 'clusters/us/web.csv': 'name\nu\n' });
  const { trailer } = JSON.parse(await at('03:00', 'rollback web --json'));
  await at('03:00', 'check --base HEAD', 3);
  project.commit(`Go back\n\n${trailer}`);
  await at('03:00', 'check --base HEAD~1');
});

test('a rollback that loses data needs approval', async () => {
  const spec = "{ accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } }";
  const { at, waves } = await staged(
    `new ApiObject(scope, 'disk', { apiVersion: 'v1', kind: 'PersistentVolumeClaim', spec: ${spec} });`,
  );
  expect(await at('03:00', 'rollback web', 3)).toContain('PersistentVolumeClaim');
  await at('03:00', 'rollback web --allow-data-loss can/web/c');
  expect(waves()).toBe('one,one,one');
});
