import { flux } from '../../../lib/delivery/engines';
import { clusterStatus } from '../../../lib/features/status/cluster-status';
import {
  application,
  at,
  deployment,
  instance,
  kustomization,
  NEW,
  OLD,
  object,
  revisions,
  statusWith,
  TARGET,
} from './support';

const states = ({ state, instances }) => [state, ...instances.map((it) => it.state)].join(' ');
const [NEW_REF, OLD_REF] = [NEW, OLD].map((commit) => `main@sha1:${commit}`);
const running = { status: 'Unknown', reason: 'Progressing' };
const waiting = { status: 'False', reason: 'DependencyNotReady' };
const failed = (message, reason = 'ReconciliationFailed') => ({ status: 'False', reason, message });
const run = (lastReconciledStatus, revision = NEW_REF) => ({
  history: [{ lastReconciledStatus, metadata: { revision } }],
});
const onOld = { lastAppliedRevision: OLD_REF, lastAttemptedRevision: OLD_REF };

describe('Flux', () => {
  test.each([
    ['ready', kustomization(), 'healthy'],
    ['ready on an older revision', kustomization({}, onOld), 'behind'],
    ['a routine run', kustomization(running, run('ReconciliationSucceeded')), 'healthy'],
    ['a routine run, with no history', kustomization(running), 'healthy'],
    ["waiting for its dependency's routine run", kustomization(waiting), 'healthy'],
    ['waiting to apply a new revision', kustomization(waiting, onOld), 'behind'],
    ['the first run of a revision', kustomization(running, { lastAppliedRevision: OLD_REF }), 'behind'],
    ['a retry', kustomization(running, run('ReconciliationFailed')), 'failed'],
    ['applying something else', kustomization(running, { lastAttemptedRevision: OLD_REF }), 'behind'],
    ['suspended', kustomization({}, {}, { suspend: true }), 'unknown'],
    ['a spec that it has not seen', kustomization({ observedGeneration: 0 }), 'behind'],
    ['a spec that it has not applied', kustomization(running, { observedGeneration: 0 }), 'behind'],
    ['another path', kustomization({}, {}, { path: './dist/us' }), 'behind'],
    ['no status', { ...kustomization(), status: { observedGeneration: -1 } }, 'behind'],
    ['a failure with the wanted revision applied', kustomization(failed('x')), 'failed'],
  ])('%s', (_name, sync, state) => {
    const result = statusWith(sync);
    expect([result.state, result.current]).toEqual([state, state === 'healthy']);
    expect(result.instances.map((it) => it.healthySince)).toEqual(
      Array(2).fill(state === 'healthy' ? at('09:01') : undefined),
    );
  });

  test.each([
    'Deployment/apps/b dry-run failed (Forbidden): admission webhook "rules.example.com" denied the request: no',
    'Deployment/apps/b dry-run failed, reason: Invalid, error: Deployment.apps "b" is invalid: spec.selector',
    'Deployment/apps/b namespace not specified',
    'failed to decode Kubernetes YAML from /tmp/kustomization-1/dist/eu/app/b.yaml: MalformedYAMLError',
  ])('finds the instance in %s', (message) => {
    const result = statusWith(kustomization(failed(message), { lastAppliedRevision: OLD_REF }));
    expect([states(result), result.applied]).toEqual(['failed behind failed', OLD]);
    expect(result.errors).toMatchObject([{ sync: 'Kustomization/apps/acme', instance: 'eu/app/b', message }]);
  });

  test('finds no instance for a name that only starts alike, or is in another namespace', () => {
    const result = statusWith(kustomization(failed('Deployment/apps/b-2 and Deployment/other/b dry-run failed')));
    expect(result.errors.map((error) => error.instance)).toEqual([undefined]);
  });

  test('a failed health check leaves the other instances healthy', () => {
    const message = "health check failed after 5m: timeout waiting for: [Deployment/apps/b status: 'InProgress']";
    const sync = kustomization(failed(message, 'HealthCheckFailed'), { lastAppliedRevision: OLD_REF });
    expect(states(statusWith(sync))).toBe('unhealthy healthy unhealthy');
  });

  test("hides a message that may quote a Secret's data", () => {
    const secret = object('v1', 'Secret', 'key');
    const result = statusWith(kustomization(failed('Secret/apps/key dry-run failed: "aHVudGVy"')), [
      instance('a', secret),
    ]);
    expect(result.errors[0].instance).toBe('eu/app/a');
    expect(JSON.stringify(result)).not.toContain('aHVudGVy');
  });
});

describe('Argo CD', () => {
  const outOfSync = { status: 'OutOfSync' };
  const refused = { kind: 'Deployment', namespace: 'apps', name: 'b', status: 'SyncFailed', message: 'denied' };
  const operation = (phase, revision, resources = [], message = '') => ({
    operationState: { phase, message, syncResult: { revision, resources } },
  });
  const hook = { kind: 'Job', namespace: 'apps', name: 'migrate', hookType: 'PostSync', hookPhase: 'Failed' };
  const elsewhere = { ...TARGET, source: { ...TARGET.source, path: 'dist/us' } };

  test.each([
    ['synced, with no sync of this commit', application(), 'healthy healthy healthy'],
    ['synced with an older commit', application({}, { revision: OLD }), 'behind behind behind'],
    ['compared, and not applied', application({}, outOfSync), 'behind behind behind'],
    ['compared with an older spec', application({}, { comparedTo: elsewhere }), 'behind behind behind'],
    [
      'a spec that the hub has not updated',
      application({}, { comparedTo: elsewhere }, elsewhere),
      'behind behind behind',
    ],
    ['never compared', { ...application(), status: undefined }, 'behind behind behind'],
    ['syncing', application(operation('Running', NEW)), 'behind behind behind'],
    ['an unknown sync status', application({}, { status: 'Unknown' }), 'unknown unknown unknown'],
    ['a comparison error', application({ conditions: [{ type: 'ComparisonError' }] }), 'failed behind behind'],
    ['a warning', application({ conditions: [{ type: 'SharedResourceWarning' }] }), 'healthy healthy healthy'],
    ['a refused object', application(operation('Failed', NEW, [refused]), outOfSync), 'failed behind failed'],
    ['a retry', application(operation('Running', NEW, [refused]), outOfSync), 'failed behind failed'],
    ['a failure that was reverted', application(operation('Failed', OLD, [refused])), 'healthy healthy healthy'],
    ['a failed hook', application(operation('Failed', NEW, [hook])), 'failed behind behind'],
    ['a failure that left it synced', application(operation('Failed', NEW, [refused])), 'failed behind failed'],
    ['an error that names no object', application(operation('Error', NEW)), 'failed behind behind'],
    ['degraded', application({ health: { status: 'Degraded' } }), 'unhealthy healthy healthy'],
  ])('%s', (_name, sync, expected) => expect(states(statusWith(sync))).toBe(expected));

  test.each([
    [NEW, 'Argo CD is syncing, and waiting for healthy state of apps/Deployment/b'],
    [OLD, 'Argo CD is still syncing bbbbbbbbbbbb, and waiting for healthy state of apps/Deployment/b'],
  ])('says what the sync of %s waits for', (revision, reason) => {
    const sync = application(operation('Running', revision, [], 'waiting for healthy state of apps/Deployment/b'));
    expect(statusWith(sync).syncs).toMatchObject([{ state: 'behind', reason }]);
  });

  test('an object that it excludes is missing', () => {
    const message = 'Resource discovery.k8s.io/EndpointSlice db is excluded in the settings';
    const instances = ['db', 'web'].map((name) => instance(name, object('discovery.k8s.io/v1', 'EndpointSlice', name)));
    const result = statusWith(application({ conditions: [{ type: 'ExcludedResourceWarning', message }] }), instances);
    expect([states(result), result.reason]).toEqual([
      'unhealthy unhealthy healthy',
      expect.stringContaining('eu/app/db: Argo CD excludes EndpointSlice/db'),
    ]);
  });

  test('gives the last applied commit, not the one compared', () => {
    expect(statusWith(application({}, outOfSync))).toMatchObject({ wanted: NEW, applied: OLD, current: false });
  });

  test.each([
    'deployments.apps "b" is forbidden: ValidatingAdmissionPolicy denied request. Retrying attempt #2 at 2:00PM.',
    'error when patching: Resource: "apps/v1, Resource=deployments", GroupVersionKind: "apps/v1, Kind=Deployment"\nName: "b", Namespace: "apps". Retrying attempt #1',
  ])('reads the instance from %s', (message) => {
    expect(states(statusWith(application(operation('Running', NEW, [], message), outOfSync)))).toBe(
      'failed behind failed',
    );
  });

  test('does not guess among tenants that share a name', () => {
    const tenants = ['x', 'y'].map((name) => instance(name, deployment('common', {}, { namespace: name })));
    const sync = application(operation('Failed', NEW, [], 'Deployment.apps "common" is invalid'), outOfSync);
    expect(states(statusWith(sync, tenants))).toBe('failed behind behind');
  });

  test('an instance with a custom resource is unknown while the Application is degraded', () => {
    const instances = [instance('a', deployment('a')), instance('b', object('example.com/v1', 'Topic', 'b'))];
    const result = statusWith(application({ health: { status: 'Degraded' } }), instances);
    expect(states(result)).toBe('unhealthy healthy unknown');
  });

  test('a ready custom resource is cleared only once another object explains the bad health', () => {
    const topic = (name, status) =>
      instance(name, object('example.com/v1', 'Topic', name, { status: { conditions: [{ type: 'Ready', status }] } }));
    const sync = application({ health: { status: 'Degraded' } });
    expect(states(statusWith(sync, [topic('a', 'True'), topic('b', 'False')]))).toBe('unhealthy healthy unhealthy');
    expect(states(statusWith(sync, [topic('a', 'True'), topic('b', 'True')]))).toBe('unhealthy unknown unknown');
  });
});

test('a missing sync object is behind, and says what to do', () => {
  expect(statusWith(kustomization(), undefined, { syncs: [] })).toMatchObject({
    state: 'behind',
    reason: expect.stringContaining('bootstrap'),
  });
});

test('a cluster that does not answer is unknown, whatever its hub says', () => {
  expect(states(statusWith(application(), undefined, { objects: [], failure: 'no answer' }))).toBe(
    'unknown unknown unknown',
  );
});

test('with split, an instance follows the sync object of its own folder', () => {
  const named = (name, sync) => ({ ...sync, metadata: { ...sync.metadata, name } });
  const syncs = [named('1', kustomization()), named('10', kustomization({}, onOld))];
  const instances = ['1', '10', '2'].map((shard) => ({
    ...instance(shard, deployment(shard)),
    file: `app/${shard}/a.yaml`,
  }));
  const wanted = {
    name: 'eu',
    instances,
    syncs: syncs.map((it) => ({ engine: flux, object: it, folder: `app/${it.metadata.name}/` })),
  };
  const result = clusterStatus(
    wanted,
    { syncs, objects: instances.flatMap((it) => it.objects), pods: [] },
    revisions,
    String,
  );
  expect([states(result), result.applied]).toEqual(['unknown healthy behind unknown', OLD]);
});
