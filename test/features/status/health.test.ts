import { application, at, deployment, instance, kustomization, object, pod, statusWith } from './support';

const one = (objects, seen = {}, sync = kustomization()) =>
  statusWith(sync, [instance('a', ...objects)], seen).instances[0];
const selector = { matchLabels: { app: 'a' } };
const workload = (kind, spec, status) =>
  object('apps/v1', kind, 'a', { spec: { selector, ...spec }, status: { observedGeneration: 1, ...status } });
const set = (status, spec = {}) =>
  workload(
    'StatefulSet',
    { replicas: 2, ...spec },
    { replicas: 2, updatedReplicas: 2, availableReplicas: 2, ...status },
  );
const daemons = (status) =>
  workload('DaemonSet', {}, { desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 2, ...status });
const job = (type) => object('batch/v1', 'Job', 'a', { status: { conditions: [{ type, status: 'True' }] } });
const claim = (phase) => object('v1', 'PersistentVolumeClaim', 'a', { status: { phase } });
const crashing = { state: { waiting: { reason: 'CrashLoopBackOff' } } };

test.each([
  ['a rolled-out Deployment', deployment('a'), 'healthy'],
  ['a status of the spec before', deployment('a', {}, { generation: 2 }), 'progressing'],
  ['old pods alone available', deployment('a', { replicas: 4 }), 'progressing'],
  ['too few updated', deployment('a', { updatedReplicas: 1 }), 'progressing'],
  ['too few available', deployment('a', { availableReplicas: 1 }), 'progressing'],
  [
    'a deadline',
    deployment('a', { conditions: [{ type: 'Progressing', reason: 'ProgressDeadlineExceeded' }] }),
    'unhealthy',
  ],
  ['a quota', deployment('a', { conditions: [{ type: 'ReplicaFailure', status: 'True' }] }), 'unhealthy'],
  ['being deleted', deployment('a', {}, { deletionTimestamp: at('10:00') }), 'progressing'],
  ['no replicas', workload('Deployment', { replicas: 0 }, {}), 'healthy'],
  ['a StatefulSet', set({}), 'healthy'],
  ['a StatefulSet half updated', set({ updatedReplicas: 1 }), 'progressing'],
  ['a partition', set({ updatedReplicas: 1 }, { updateStrategy: { rollingUpdate: { partition: 1 } } }), 'healthy'],
  ['a DaemonSet', daemons({}), 'healthy'],
  ['a DaemonSet half available', daemons({ numberAvailable: 1 }), 'progressing'],
  ['a finished Job', job('Complete'), 'healthy'],
  ['a failed Job', job('Failed'), 'unhealthy'],
  ['a running Job', object('batch/v1', 'Job', 'a'), 'progressing'],
  ['a ready Pod', pod('a', '09:00', '09:01'), 'healthy'],
  ['a crashing Pod', pod('a', '09:00', '09:01', crashing), 'unhealthy'],
  ['a pending Pod', object('v1', 'Pod', 'a'), 'progressing'],
  ['a bound claim', claim('Bound'), 'healthy'],
  ['a pending claim', claim('Pending'), 'progressing'],
  ['a lost claim', claim('Lost'), 'unhealthy'],
])('%s', (_name, live, state) => expect(one([live])).toMatchObject({ state, health: state }));

test('a crash loop counts against its own Deployment, and an evicted pod against none', () => {
  const pods = [pod('b', '09:00', '09:01', crashing), pod('a', '09:00', '09:01', crashing, 'Failed')];
  const { instances, reason } = statusWith(kustomization(), undefined, { pods });
  expect(instances.map(({ state }) => state)).toEqual(['healthy', 'unhealthy']);
  expect(reason).toBe('eu/app/b: Deployment/apps/b: the container main of the pod b-1 is in CrashLoopBackOff');
});

test('an absent object is missing, unless it deletes itself', () => {
  expect(one([object('v1', 'Service', 'a')], { objects: [] })).toMatchObject({ state: 'unhealthy', health: 'missing' });
  const passing = object('batch/v1', 'Job', 'a', { spec: { ttlSecondsAfterFinished: 0 } });
  expect(one([passing], { objects: [] }).state).toBe('healthy');
});

test('an instance whose objects carry another release is behind', () => {
  const on = (release) => deployment('a', {}, { annotations: { 'cdk8s-fleet/release': release } });
  expect(one([on('v2')])).toMatchObject({ state: 'healthy', release: 'v2' });
  expect(one([on('v2')], { objects: [on('v1')] })).toMatchObject({ state: 'behind', health: 'healthy', release: 'v1' });
});

describe('healthySince', () => {
  const since = (...args: Parameters<typeof one>) => one(...args).healthySince;
  const written = (...managedFields) => object('v1', 'ConfigMap', 'a', { metadata: { managedFields } });
  const secret = object('v1', 'Secret', 'a');
  const unread = (sync) => since([deployment('a'), secret], { objects: [deployment('a')] }, sync);
  const run = (first, last) => ({ firstReconciled: at(first), lastReconciled: at(last) });

  test('is not reset by a later sync of other instances', () => {
    expect(since([deployment('a')], {}, application())).toBe(at('09:01'));
  });

  test('follows a change that restarts no pod, but no write of a status', () => {
    const config = written({ time: at('10:00') }, { time: at('11:00'), subresource: 'status' });
    expect(since([deployment('a'), config])).toBe(at('10:00'));
  });

  test('follows the last sync for an object with no record', () => {
    expect(since([written()], {}, application())).toBe(at('11:00'));
    expect(unread(application())).toBe(at('11:00'));
    expect(unread(kustomization({}, { history: [run('10:00', '12:00'), run('08:00', '09:59')] }))).toBe(at('10:00'));
    expect(unread(kustomization())).toBe(at('12:00'));
  });

  test('starts again after a rollback, which Flux merges into an old entry', () => {
    expect(unread(kustomization({}, { history: [run('07:00', '12:00'), run('10:00', '11:00')] }))).toBe(at('11:02'));
  });

  test.each([
    ['a restart', pod('a', '10:00', '10:05', { restartCount: 1 }), '10:05'],
    ['a pod that was unready for a while', pod('a', '10:00', '11:00'), '11:00'],
    ['a pod of the change itself', pod('a', '09:00', '09:05'), '09:05'],
    ['a pod that was added later and started well', pod('a', '10:00', '10:01'), '09:01'],
  ])('with %s', (_name, live, clock) => expect(since([deployment('a')], { pods: [live] })).toBe(at(clock)));

  test('comes from the pods of a StatefulSet, and is absent without them', () => {
    expect(since([set({})], { pods: [pod('a', '10:00', '10:01')] })).toBe(at('10:01'));
    expect(since([set({})])).toBeUndefined();
  });
});
