import { defineCluster, defineFleet, defineTemplate, PlainObject } from 'cdk8s-fleet';
import { built, FLUX } from '../../delivery/sync-fleet';
import { at, deployment, instance, kustomization, object, statusWith } from './support';

const is = (type, status, rest = {}) => ({ type, status, lastTransitionTime: at('10:00'), ...rest });
const topic = (status, metadata = {}) => object('example.com/v1', 'Topic', 'a', { status, metadata });
const having = (...conditions) => topic({ conditions });
const read = (live, health?, seen?) => statusWith(kustomization(), [{ ...instance('a', live), health }], seen);
const custom = (rest) => ({
  objects: [],
  custom: { objects: [], unreadable: new Map(), reporting: new Set(), ...rest },
});

test.each([
  ['ready', having(is('Ready', 'True')), 'healthy'],
  ['not ready', having(is('Ready', 'False')), 'unhealthy'],
  ['not ready, and at work', having(is('Ready', 'False'), is('Issuing', 'True')), 'progressing'],
  ['undecided', having(is('Ready', 'Unknown')), 'progressing'],
  ['ready on an older spec', having(is('Ready', 'True', { observedGeneration: 0 })), 'progressing'],
  ['a status of an older spec', topic({ observedGeneration: '0', conditions: [is('Ready', 'True')] }), 'progressing'],
  ['ready, and reconciling', having(is('Ready', 'True'), is('Reconciling', 'True')), 'progressing'],
  ['available, as a Deployment says it', having(is('Available', 'True'), is('Progressing', 'True')), 'healthy'],
  ['partly available', having(is('Available', 'Degraded')), 'progressing'],
  ['ready, and its update refused', having(is('Ready', 'True'), is('Synced', 'False')), 'unhealthy'],
  ['stalled', having(is('Stalled', 'True')), 'unhealthy'],
  ['NotReady', having(is('NotReady', 'True')), 'unhealthy'],
  ['ready, and idle', having(is('Ready', 'True'), is('Active', 'False'), is('Degraded', 'False')), 'healthy'],
  [
    'a route that one parent refuses',
    topic({ parents: ['True', 'False'].map((it) => ({ conditions: [is('Accepted', it)] })) }),
    'unhealthy',
  ],
  ['a failed phase', topic({ phase: 'Failed' }), 'unhealthy'],
  ['a pending phase', topic({ phase: 'Pending' }), 'progressing'],
  ['no status', topic(undefined), 'healthy'],
  ['conditions that are no list', topic({ conditions: { a: 1 }, parents: 'x' }), 'healthy'],
  ['being deleted', topic({ conditions: [is('Ready', 'True')] }, { deletionTimestamp: at('11:00') }), 'progressing'],
])('a custom resource: %s', (_case, live, state) => expect(read(live).state).toBe(state));

test('the soak starts when it became ready, whatever its other conditions do', () => {
  const live = having(is('Ready', 'True'), is('Active', 'True', { lastTransitionTime: at('11:00') }));
  expect(read(live).instances[0].healthySince).toBe(at('10:00'));
});

test("the reason has the controller's words on one line, without secret values", () => {
  const live = having(is('Ready', 'False', { reason: 'Denied', message: 'bad password\n"hunter2"' }));
  expect(read(live).reason).toBe('eu/app/a: Topic/apps/a: Ready is False (Denied): bad password "<secret>"');
});

test.each([
  ['absent', {}, 'unhealthy', 'is missing'],
  ['forbidden', { unreadable: new Map([['Topic.example.com', 'no rights']]) }, 'unknown', 'cannot be read: no rights'],
  ['not looked at', { objects: [topic({})], reporting: new Set(['Topic.example.com']) }, 'progressing', 'a status yet'],
  ['cluster-scoped', { objects: [topic({ phase: 'Failed' }, { namespace: undefined })] }, 'unhealthy', 'is Failed'],
])('a custom resource that is %s', (_case, seen, state, reason) => {
  expect(read(topic(undefined), undefined, custom(seen))).toMatchObject({
    state,
    reason: expect.stringContaining(reason),
  });
});

describe("a template's health", () => {
  const broken = having(is('Ready', 'False'));

  test.each([
    [{ Topic: () => ({ state: 'healthy' }) }, 'healthy'],
    [{ Topic: () => ({ state: 'healthy' }), 'Topic.example.com': () => ({ state: 'progressing' }) }, 'progressing'],
    [{ 'Topic.other.com': () => ({ state: 'healthy' }) }, 'unhealthy'],
    [{ Topic: () => undefined }, 'unhealthy'],
    [{ Topic: false }, 'healthy'],
    [{ Topic: (live) => live.status.a.b }, 'unknown'],
    [{ Topic: () => true }, 'unknown'],
    [{ Topic: () => null }, 'unknown'],
    [{ Topic: () => ({ state: 'Healthy' }) }, 'unknown'],
    [{ Topic: () => Promise.reject(new Error('late')) }, 'unknown'],
  ])('comes before the conditions (%#)', (health, state) => expect(read(broken, health).state).toBe(state));

  function problemsWith(health) {
    const render = (scope) =>
      void new PlainObject(scope, 'main', { apiVersion: 'example.com/v1', kind: 'Topic', metadata: { name: 'a' } });
    const template = defineTemplate({ name: 'app', health, render });
    const clusters = [defineCluster({ name: 'eu', delivery: FLUX, instances: [template.instance('a')] })];
    return built(defineFleet({ name: 'acme', templates: [template], clusters })).problems;
  }

  test.each([
    [{ Topik: false }, ['Did you mean "Topic"?']],
    [{ 'Topic.strimzi.io': false }, ['Did you mean "Topic.example.com"?']],
    [{ 'Topic.example.com': false, Certificate: false }, []],
  ])('is warned about for a misspelt kind (%#)', (health, hints) => {
    expect(problemsWith(health).flatMap(({ field, hint }) => (field === 'health' ? hint : []))).toEqual(hints);
  });

  test.each([
    [() => undefined, 'expected a map'],
    [{ 'example.com/Topic': false }, 'not a kind'],
    [{ Topic: 'Ready' }, 'a function or false'],
    [{ Secret: () => undefined }, 'never reads Secrets'],
  ])('is refused if it cannot work (%#)', (health, message) => expect(() => problemsWith(health)).toThrow(message));

  test('can judge a built-in kind, and say since when', () => {
    const health = { Deployment: () => ({ state: 'healthy', since: at('11:30') }) };
    expect(read(deployment('a', { availableReplicas: 1 }), health).instances).toMatchObject([
      { state: 'healthy', healthySince: at('11:30') },
    ]);
  });
});
