import { nextStep } from '../../../lib/features/rollout/next-step';
import { planRollback } from '../../../lib/features/rollout/rollback';
import { liveHealth, offlineHealth } from '../../../lib/features/rollout/wave-health';

const NOON = '2030-01-01T12:00:00Z';

/** The waves canary, early and rest. `=v2` is a head that equals v2, `v2<v1` a pin with its previous, `()` no instance. */
function rolloutStatus(text: string, { releases = 3, rolledBack = [], head = undefined } = {}) {
  const waves = text.split(' ').map((word, index) => {
    const name = ['canary', 'early', 'rest'][index];
    const [release, previous] = word.replace(/[=()]/g, '').split('<');
    const pin = word.startsWith('=') ? undefined : { release, previous, since: NOON };
    const instances = word.endsWith('()') ? [] : [{ id: `eu/web/${name}`, cluster: { name: 'eu' } }];
    return { name, followsHead: index === 0, soakMs: 3_600_000, pin, release: release || undefined, instances };
  });
  return {
    template: 'web',
    state: { rolledBack, head },
    releases: Array.from({ length: releases }, (_, index) => `v${index + 1}`),
    workingCopy: waves[0].pin ? undefined : waves[0].release,
    waves,
  } as never as Parameters<typeof nextStep>[0];
}

test.each([
  ['=v3 v2 v2', {}, 'early after canary'],
  ['= v2 v2', {}, 'differs from v3'],
  ['= v3 v2', {}, 'rest after early'],
  ['=v3 v3() v2', {}, 'rest after canary'],
  ['= v3() v2', {}, 'differs from v3'],
  ['=v3() v2 v2', {}, 'nothing has tried v3'],
  ['=v3() v2() v2', {}, 'early after undefined'],
  ['=v3() v3() v2', {}, 'nothing has tried v3'],
  ['v2 v2 v2', {}, 'was pinned back'],
  ['=v3 v3 v3', {}, 'every wave runs v3'],
  ['= v3 v3', {}, 'cdk8s-fleet release web'],
  ['=v3 v2 v2', { rolledBack: ['v3'] }, 'v3 was rolled back'],
])('the step from %s %j: %s', (text, options, expected) => {
  const step = nextStep(rolloutStatus(text, options));
  const said =
    typeof step === 'string' ? step : (step.blocker?.reason ?? `${step.wave.name} after ${step.previousWave?.name}`);
  expect(said).toContain(expected);
});

test.each([
  ['mid-rollout', '=v3 v3<v2 v2<v1', {}, [], 'v2: canary,early'],
  ['two changes on their way', '= v3<v2 v2<v1', {}, [], 'v2: canary,early'],
  ['fully rolled out', '=v3 v3<v2 v3<v1', {}, [], 'v1: canary,early,rest'],
  ['only the head has it', '= v3<v2 v3<v2', {}, [], 'v3: canary'],
  ['an edit that nothing renders', '=() v3<v2 v3<v2', {}, [], 'v2: canary,early,rest'],
  ['again, mid-rollout', 'v2 v2 v2<v1', { rolledBack: ['v3'] }, [], 'v2: '],
  ['again, after the head alone', 'v3 v3<v2 v3<v2', {}, [], 'v3: '],
  ['the head by name', '= v3<v2 v2<v1', {}, ['canary'], 'v3: canary'],
  ['the head by name, again', 'v3 v3<v2 v2<v1', {}, ['canary'], 'v3: '],
  ['a later wave comes along', '=v3 v3<v2 v3<v2', {}, ['early'], 'v2: early,rest'],
  ['two by name', '= v3<v2 v2<v1', {}, ['early', 'canary'], 'v2: canary,early'],
  ['the others after the last', '=v3 v3<v2 v2', { rolledBack: ['v3'] }, [], 'v2: canary,early'],
])('a rollback: %s', (_what, text, options, names, expected) => {
  const { to, waves } = planRollback(rolloutStatus(text, options), names);
  expect(`${to}: ${waves.map(({ name }) => name)}`).toBe(expected);
});

test('a rollback moves no wave forwards', () => {
  expect(planRollback(rolloutStatus('=v3 v3 v1'), [], 'v2').waves.map(({ name }) => name)).toEqual(['canary', 'early']);
});

test.each([
  ['=v1 v1 v1', { releases: 1 }, [], undefined, 'no earlier release'],
  ['=v2 v2<v1 v2<v1', {}, [], undefined, 'not clear what to take back'],
  ['=v3 v3<v2 v3<v2', { rolledBack: ['v2'] }, [], undefined, '--to: v1'],
  ['=v3 v3 v1', { rolledBack: ['v2'] }, [], 'v2', 'rolled back itself'],
  ['=v3 v3 v1', {}, ['rest'], 'v2', 'no wave forwards'],
  ['=v3 v3 v1', {}, [], '2', 'There are: v1, v2, v3'],
  ['=v3 v3 v1', {}, ['erly'], undefined, 'Did you mean "early"'],
])('a rollback from %s %j %j to %s is refused: %s', (text, options, names, to, message) => {
  expect(() => planRollback(rolloutStatus(text, options), names, to)).toThrow(message);
});

const healthy = { id: 'eu/web/early', state: 'healthy', release: 'v3', healthySince: NOON };
const other = { id: 'eu/db/a', state: 'unhealthy' };

test.each([
  ['soaked', {}, {}, undefined],
  ['another template is ill', { state: 'unhealthy', syncs: [{ state: 'unhealthy' }] }, {}, undefined],
  ['a second short', {}, { healthySince: '2030-01-01T12:00:01Z' }, 'until 2030-01-01T13:00:01Z, 1s from now'],
  ['undated', {}, { healthySince: undefined }, 'does not record since when'],
  ['another release', {}, { release: 'v2' }, 'runs v2, not v3'],
  ['behind', {}, { state: 'behind', reason: 'old' }, 'eu/web/early is behind: old'],
  ['not reported', { instances: [] }, {}, 'not in dist/'],
  ['another sync failed', { syncs: [{ state: 'failed', reason: 'no' }] }, {}, 'the sync of eu failed: no'],
  ['unreachable', { state: 'unknown', reason: 'down', instances: [] }, {}, 'eu is unknown: down'],
])('the promotion checks: %s', (_what, cluster, instance, reason) => {
  const instances = [{ ...healthy, ...instance }, other];
  const status = { name: 'eu', state: 'healthy', syncs: [], errors: [], instances, ...cluster };
  const { waits } = liveHealth(
    rolloutStatus('=v3 v3 v2').waves[1],
    [status as never],
    new Date('2030-01-01T13:00:00Z'),
  );
  expect(waits.map((wait) => wait.reason)).toEqual(reason ? [expect.stringContaining(reason)] : []);
});

test("offline, a head wave's soak does not count from another release's time", () => {
  const waits = (release: string) => {
    const at = rolloutStatus('=v3 v2 v2', { head: { release, since: NOON } });
    return offlineHealth(at, at.waves[0], new Date('2031-01-01')).waits;
  };
  expect(waits('v3')).toEqual([]);
  expect(waits('v2')).toMatchObject([{ reason: expect.stringContaining('does not say since when') }]);
});
