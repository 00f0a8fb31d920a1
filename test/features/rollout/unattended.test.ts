import { statusOf } from '../../../lib/features/status/status';
import { parseRollout } from '../../../lib/resolve/rollout/rollout-file';
import { runCli, tempProject } from '../../support';

jest.mock('../../../lib/features/status/status', () => ({ statusOf: jest.fn() }));

const template = (name: string, more = '') => `
import { ApiObject } from 'cdk8s';
import { defineTemplate } from 'cdk8s-fleet';
import { z } from 'zod';

export default defineTemplate({
  name: '${name}',
  values: z.object({ size: z.number().default(1) }),
  ${more}
  render(scope, { fleet }) {
    new ApiObject(scope, 'main', { apiVersion: 'v1', kind: 'ConfigMap', data: { shape: 'one' } });
    new ApiObject(scope, 'extra', { apiVersion: 'v1', kind: 'ConfigMap' });
  },
});`;
const FLEET = `
import { readFileSync } from 'node:fs';
import { defineFleet } from 'cdk8s-fleet';
import db from '../apps/db';
import web from '../apps/web';

async function smoke({ instances, release }) {
  const answer = readFileSync(__dirname + '/../answer', 'utf8');
  if (answer === 'throw') throw new Error('no route to https://me:sesame@host');
  if (answer === 'hang') return new Promise(() => {});
  return { passed: JSON.parse(answer), message: release + ' on ' + instances.map(({ name }) => name) };
}
const checks = { verify: [smoke], onFailure: 'rollback' };

export default defineFleet({
  name: 'acme',
  root: __dirname + '/..',
  templates: [web, db],
  delivery: { engine: 'flux', split: 'template', source: { git: { url: 'https://git.example.com/acme.git' } } },
  waves: [
    { name: 'canary', where: 'env=canary', follow: 'head', soak: '1h', ...checks },
    { name: 'early', where: 'env=early', soak: '1h', tolerate: '25%', window: 'Tue 04:00-10:00 Europe/Berlin', ...checks },
    { name: 'rest', soak: '1h', ...checks },
  ],
});`;
const FILE = 'apps/web/rollout.yaml';
let released: Record<string, string>;

/** v1 is everywhere, and v2 was released on a Tuesday at 01:00. */
async function staged() {
  const project = tempProject({
    'apps/web/index.ts': template('web'),
    'apps/db/index.ts': template('db', "waves: [], namespace: ({ name }) => 'db-' + name,"),
    'clusters/index.ts': FLEET,
    'clusters/can/cluster.yaml': 'labels: { env: canary }',
    'clusters/can/web.csv': 'name\nc\n',
    'clusters/can/db.csv': 'name,size\np,1\nq,2\n',
    'clusters/eu/cluster.yaml': 'labels: { env: early }',
    'clusters/eu/web.csv': 'name\na\nb\nd\ne\n',
    'clusters/us/cluster.yaml': 'labels: { env: prod }',
    'clusters/us/web.csv': 'name\nu\n',
    answer: 'true',
  });
  /** By name, how the instances differ that have not been healthy on their release since 01:00. */
  const live: Record<string, object> = {};
  jest.mocked(statusOf).mockImplementation(async (_project, _fleet, clusters) =>
    clusters.map(({ name, instances }) => {
      const healthy = { state: 'healthy', reason: 'so', healthySince: '2030-01-01T01:00:00Z' };
      const seen = instances.map((one) => ({ id: one.id, release: one.stage.release, ...healthy, ...live[one.name] }));
      return { name, state: 'healthy', syncs: [], errors: [], instances: seen } as never;
    }),
  );
  async function at(time: string, line: string, code = 0) {
    const result = await runCli(line.split(' '), { cwd: project.root, env: { FLEET_NOW: `2030-01-01T${time}:00Z` } });
    if (result.code !== code) throw new Error(`${line} gave ${result.code}: ${result.stderr}${result.stdout}`);
    return (line.endsWith('--json') ? '' : result.stderr) + result.stdout;
  }
  if (released === undefined) {
    await at('00:00', 'release web');
    project.edit('apps/web/index.ts', "'one'", "'two'");
    await at('01:00', 'release web');
    released = { ...project.tree('apps'), ...project.tree('dist') };
  } else project.write(released);
  const shapeOf = (id: string) => /shape: (\w+)/.exec(project.read(`dist/${id}.yaml`))[1];
  const waves = () => ['can/web/c', 'eu/web/a', 'us/web/u'].map(shapeOf).join();
  const answer = (text: string) => project.write({ answer: text });
  return { project, at, live, answer, waves, state: () => parseRollout(project.read(FILE), FILE).state };
}

test('a release passes the checks of each wave, in its window, and the views say so', async () => {
  const { project, at, live, answer, waves, state } = await staged();
  project.commit();
  const [waiting] = JSON.parse(await at('01:30', 'promote --json')).waiting;
  expect(waiting).toMatchObject({
    until: '2030-01-01T03:00:00Z',
    reasons: [/window/, /soak/].map(expect.stringMatching),
  });
  expect(await at('01:30', 'plan')).toMatch(/web: Next: v2 to "early".*passes smoke.*opens at 2030-01-01T03:00:00Z/);
  answer('throw');
  const thrown = await at('03:00', 'promote web', 3);
  expect(thrown).toContain('"canary" has no answer from smoke: it threw: no route to');
  expect(thrown).not.toContain('sesame');
  answer('hang');
  expect(await at('03:00', 'promote web --timeout 1s', 3)).toContain('did not answer within 1s');
  answer('"yes"');
  await at('03:00', 'promote web --offline', 3);
  answer('false');
  expect(await at('03:00', 'promote web --offline', 3)).toContain('"canary" fails smoke');
  expect(waves()).toBe('two,one,one');

  answer('true');
  expect(await at('03:00', 'promote web')).toContain('Verified in canary: smoke: v2 on c');
  expect(await at('03:00', 'plan --base HEAD')).toContain('web: v2 was verified in canary: smoke: v2 on c');
  project.commit();

  // Silence beyond the tolerance waits, and never rolls back.
  Object.assign(live, { a: { state: 'unknown' }, b: { state: 'unhealthy' } });
  expect(await at('05:00', 'promote web', 3)).toContain('waits for 2 of its 4 instances, and tolerates 1');
  delete live.b;
  await at('05:00', 'promote web');
  expect(state().waves.rest).toMatchObject({
    onTrial: true,
    verified: ['early: smoke: v2 on b,d,e', 'early: tolerated eu/web/a'],
  });
  project.commit();
  expect(await at('05:00', 'rollout web')).toContain(
    'v2 is on trial until "rest" has been healthy for 1h and passes smoke',
  );
  expect(await at('06:00', 'promote')).toContain('v2 has passed its trial in "rest"');
  project.commit();
  answer('false');
  await at('07:00', 'promote');
  expect(waves()).toBe('two,two,two');
  expect(await at('07:00', 'history us/web/u')).toContain('web: v2 was verified in rest: smoke: v2 on u');
  expect(JSON.parse(await at('07:00', 'history us/web/u --json')).rollouts.map(({ notes }) => notes.length)).toEqual([
    1, 2, 1,
  ]);
});

test('a failure is rolled back during the soak, outside the window and despite a bad row, but not while paused', async () => {
  const { project, at, answer, waves, state } = await staged();
  answer('false');
  await at('01:10', 'pause --reason freeze');
  await at('01:10', 'pause web --reason incident');
  project.commit();
  expect(await at('01:10', 'promote web --force --reason now', 3)).toContain('its rollout is paused since');
  expect(await at('01:10', 'resume web')).toContain('The whole fleet is paused: freeze');
  expect(await at('01:10', 'promote')).toContain('the whole fleet is paused');
  expect(waves()).toBe('two,one,one');
  expect(await at('01:10', 'resume')).toContain('deleted apps/rollout.yaml');

  project.edit('clusters/can/db.csv', 'q,2', 'q,many');
  const { rolledBack, leftAlone } = JSON.parse(await at('01:20', 'promote --json'));
  const reason = 'v2 failed in "canary": smoke: v2 on c';
  expect({ rolledBack, leftAlone }).toMatchObject({
    rolledBack: [{ release: 'v2', to: 'v1', reason }],
    leftAlone: ['db'],
  });
  expect(waves()).toBe('one,one,one');
  expect(state()).toMatchObject({ rolledBack: ['v2'], waves: { canary: { reason } } });
  project.commit();
  const history = await at('01:20', 'history');
  for (const note of [`web: back to v1: ${reason}`, 'web: paused: incident', 'the whole fleet: resumed']) {
    expect(history).toContain(note);
  }
});

test('a failure spares the older release that is on its way, and one in the last wave takes all back', async () => {
  const { project, at, live, waves, state } = await staged();
  await at('03:00', 'promote web');
  project.edit('apps/web/index.ts', "'two'", "'three'");
  await at('03:00', 'release web');
  live.c = { state: 'unhealthy' };
  expect(await at('03:10', 'promote')).toContain(
    'v3 failed in "canary": 1 of 1 instance failed: can/web/c is unhealthy',
  );
  expect([waves(), state().rolledBack]).toEqual(['two,two,one', ['v3']]);

  delete live.c;
  project.edit('apps/web/index.ts', "'three'", "'four'");
  await at('04:00', 'release web');
  await at('05:00', 'promote web');
  // The tolerance also excuses an instance that has only just recovered.
  live.a = { healthySince: '2030-01-01T05:59:00Z' };
  await at('06:00', 'promote web');
  live.u = { state: 'failed' };
  await at('06:10', 'promote');
  expect([waves(), state().rolledBack]).toEqual(['one,one,one', ['v3', 'v4']]);
});

test('a release that only removes an object writes to one that stays, which restarts the soak', async () => {
  const { project, at } = await staged();
  const main = () =>
    project
      .read('dist/can/web/c.yaml')
      .split(/^---\n/m)
      .find((text) => text.includes('shape:'));
  const before = project.tree('dist/eu');
  expect(main()).toContain('cdk8s-fleet/objects: "2"');
  project.edit('apps/web/index.ts', "new ApiObject(scope, 'extra'", '// ');
  await at('02:00', 'release web --allow-delete can/web/c');
  expect(main()).toContain('cdk8s-fleet/objects: "1"');
  expect(project.tree('dist/eu')).toEqual(before);
});

test('rollback and expire leave a template with errors as it is, and report it', async () => {
  const { project, at, waves } = await staged();
  await at('01:00', 'add eu/web/x --ttl 1h');
  await at('01:00', 'add can/db/old --ttl 1h');
  const ofOthers = () => ({ ...project.tree('dist/can/db'), ...project.tree('dist/can/_fleet') });
  const before = ofOthers();
  project.write({ 'clusters/can/db.csv': 'name,size\np,1\n"q,2\n' });
  const expired = await at('03:00', 'expire');
  expect(expired).toMatch(/- eu\/web\/x/);
  expect(expired).toMatch(
    /"db" has errors, so its files in dist\/ are left as they are[\s\S]*at clusters\/can\/db.csv/,
  );
  // Nothing else is due, and an instance outlives its deadline.
  expect(await at('03:00', 'expire', 1)).toContain('can/db/old');

  project.write({ 'clusters/can/db.csv': 'name,size\np,7\nq,many\n', 'clusters/us/web.csv': 'name,size\nu,many\n' });
  expect(await at('03:00', 'rollback web', 1)).toContain('us/web/u');
  project.write({ 'clusters/us/web.csv': 'name\nu\n' });
  expect(await at('03:00', 'rollback web')).toMatch(/warning: .*many/);
  expect(waves()).toBe('one,one,one');
  expect(ofOthers()).toEqual(before);
  await at('03:00', 'synth', 1);
});

test('what lists a template with errors is not rendered from the rest of the list', async () => {
  const { project, at } = await staged();
  project.edit('apps/db/index.ts', "'one'", "fleet.instances('web').map(({ name }) => name).join('')");
  await at('01:00', 'synth');
  await at('01:00', 'add can/db/old --ttl 1h');
  const before = project.tree('dist');
  project.write({ 'clusters/eu/web.csv': 'name\n"a\n' });
  expect(await at('03:00', 'expire', 1)).toContain('it reads the template "web", which has errors');
  expect(project.tree('dist')).toEqual(before);
});

test('settings that could not work are errors', async () => {
  const waves = `[{ name: 'a', follow: 'head', window: '09:00-10:00 UTC', tolerate: 0.02 },
    { name: 'b', window: 'Mon 9-5', tolerate: '100%', verify: [1], onFailure: 'undo' }]`;
  const project = tempProject({
    'apps/web/index.ts': template('web', `waves: ${waves},`),
    'apps/db/index.ts': template('db', 'waves: [],'),
    'clusters/index.ts': FLEET,
  });
  const { problems } = JSON.parse((await runCli(['rollout', '--json'], { cwd: project.root })).stdout);
  expect(problems.map(({ field }) => field.replace('waves', '')).sort()).toEqual([
    '[0].tolerate',
    '[0].window',
    '[1].onFailure',
    '[1].tolerate',
    '[1].verify[0]',
    '[1].window',
  ]);
});
