import { versionHookJobs } from '../../lib/constructs/helm/hook-jobs';
import { hookWarnings, withHooks } from '../../lib/constructs/helm/hooks';
import { copyData } from '../../lib/core/data';

const WAVE = 'argocd.argoproj.io/sync-wave';
const PRE = 'pre-install,pre-upgrade';
const API = { Job: 'batch/v1', Deployment: 'apps/v1' };

const object = (kind, name, rest = {}) => ({ apiVersion: API[kind] ?? 'v1', kind, metadata: { name }, ...rest });
const workload = (kind, name, pod = {}, container = {}) =>
  object(kind, name, { spec: { template: { spec: { containers: [{ image: 'a:1', ...container }], ...pod } } } });
const job = (name, pod?, container?) => workload('Job', name, pod, container);
const hook = (events, one, others = {}) => ({
  ...one,
  metadata: { ...one.metadata, annotations: { 'helm.sh/hook': events, ...others } },
});
const weight = (value) => ({ 'helm.sh/hook-weight': String(value) });
const mounting = (claimName) => ({ volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] });

const once = (...objects) => withHooks(objects, 'once', 'app');
const stepsOf = (...objects) =>
  Object.fromEntries(
    once(...objects).map(({ metadata }) => [metadata.name, Number(metadata.annotations?.[WAVE] ?? 0)]),
  );

describe('each mode', () => {
  const policy = { 'helm.sh/hook-delete-policy': 'hook-succeeded', 'argocd.argoproj.io/hook': 'PreSync', own: 'x' };
  const chart = [
    object('Service', 'web'),
    hook('test, Pre-Upgrade', job('migrate'), policy),
    ...['test', 'pre-delete', 'post-rollback', 'crd-install'].map((event) => hook(event, job(event))),
  ];

  test.each([
    ['drop', []],
    ['engine', [{ 'helm.sh/hook': 'pre-upgrade', ...policy }]],
    ['once', [{ 'cdk8s-fleet/hook': 'pre-upgrade', [WAVE]: '-1', own: 'x' }]],
  ] as const)('%s', (mode, annotations) => {
    const before = copyData(chart);
    const objects = withHooks(chart, mode, 'app');
    expect(objects.map(({ metadata }) => metadata.annotations)).toEqual([undefined, ...annotations]);
    versionHookJobs(objects);
    expect(chart).toEqual(before);
  });
});

test('a claim that is a hook outlasts its release, and is warned of only if it is left to the engine', () => {
  const claim = hook('pre-install', object('PersistentVolumeClaim', 'data'));
  expect(once(claim)[0].metadata.annotations).toMatchObject({ 'helm.sh/resource-policy': 'keep' });
  expect(hookWarnings(once(claim))).toEqual([]);
  expect(hookWarnings(withHooks([claim], 'engine', 'app'))).toMatchObject([{ object: 'PersistentVolumeClaim/data' }]);
});

test('hooks may share a name, as they may in helm', () => {
  const objects = once(
    object('ServiceAccount', 'a'),
    hook(PRE, object('ServiceAccount', 'a')),
    hook('pre-install', job('same')),
    hook('pre-upgrade', job('same')),
    hook('pre-install', job('other', {}, { args: ['install'] })),
    hook('pre-upgrade', job('other', {}, { args: ['upgrade'] })),
  );
  expect(objects.map(({ metadata }) => [metadata.name, metadata.annotations?.['cdk8s-fleet/hook']])).toEqual([
    ['a', undefined],
    ['same', PRE],
    ['other', 'pre-install'],
    ['other-2', 'pre-upgrade'],
  ]);
});

describe('the order', () => {
  test('goes by phase, weight and name', () => {
    expect(
      stepsOf(
        hook('post-install', object('Issuer', 'last'), weight(10)),
        hook('post-install', job('after'), weight(9)),
        hook(PRE, job('b')),
        hook(PRE, job('a')),
        hook(PRE, job('first'), weight(-5)),
        hook(`${PRE},post-install`, object('ServiceAccount', 'z')),
        workload('Deployment', 'web'),
        object('CustomResourceDefinition', 'crd'),
      ),
    ).toEqual({ crd: -3, first: -3, z: -2, a: -2, b: -1, web: 0, after: 1, last: 2 });
  });

  test('has no step where there is nothing to wait for', () => {
    expect(stepsOf(hook(PRE, object('ConfigMap', 'a')), workload('Deployment', 'web'))).toEqual({ a: 0, web: 0 });
  });

  test('never waits for a claim before a pod uses it', () => {
    const claims = ['of-web', 'of-job', 'unused'].map((name) =>
      hook(PRE, object('PersistentVolumeClaim', name), weight(-1)),
    );
    const users = [workload('Deployment', 'web', mounting('of-web')), hook(PRE, job('b', mounting('of-job')))];
    expect(stepsOf(...claims, ...users, hook(PRE, job('a')))).toMatchObject({ 'of-web': 0, 'of-job': -1, unused: 0 });
  });

  test("brings forward what a pre-upgrade Job's pod needs on an empty cluster", () => {
    expect(
      stepsOf(
        hook(
          'pre-upgrade',
          job('job', { serviceAccountName: 'account' }, { envFrom: [{ secretRef: { name: 'key' } }] }),
        ),
        object('ServiceAccount', 'account'),
        object('RoleBinding', 'binding', { subjects: [{ name: 'account' }], roleRef: { name: 'role' } }),
        object('Role', 'role'),
        object('Secret', 'key'),
        object('ConfigMap', 'other'),
      ),
    ).toEqual({ job: -1, account: -1, binding: -1, role: -1, key: -1, other: 0 });
  });

  test.each([
    ['names a Service', 'pre-upgrade', job('job', {}, { env: [{ name: 'DB', value: 'pg://db.app:5432' }] }), 0],
    ['reads its name', 'pre-upgrade', job('job', {}, { envFrom: [{ configMapRef: { name: 'settings' } }] }), 0],
    ['mounts a claim', 'pre-upgrade', job('job', mounting('data')), 0],
    ['follows an install', 'post-install,pre-upgrade', job('job'), 0],
    ['is for an install too', PRE, job('job', {}, { args: ['db'] }), -1],
  ])('lets a first sync pass a pre-upgrade Job that %s', (_, events, one, step) => {
    const release = [object('Service', 'db'), object('PersistentVolumeClaim', 'data')];
    const settings = object('ConfigMap', 'settings', { data: { host: 'db' } });
    expect(stepsOf(hook(events, one), ...release, settings).job).toBe(step);
  });

  test("keeps a chart's own wave", () => {
    expect(stepsOf(hook('post-install', job('a'), { [WAVE]: '0' }))).toEqual({ a: 0 });
  });
});

describe('a version of a Job', () => {
  function versioned({ events = PRE, name = 'migrate', image = 'a:1', script = 'a', ttl = 1, label = 'a' }, rerun?) {
    const one = hook(events, job(name, { volumes: [{ configMap: { name: 'script' } }] }, { image }));
    one.spec.ttlSecondsAfterFinished = ttl;
    one.metadata.labels = { label };
    const objects = once(one, object('ConfigMap', 'script', { data: { script } }));
    versionHookJobs(objects, rerun);
    return objects[1];
  }
  const nameOf = (changes) => versioned(changes).metadata.name;

  test('has a name that changes with its spec and its script, and with nothing else', () => {
    expect(nameOf({})).toMatch(/^migrate-[\da-f]{8}$/);
    expect(nameOf({ ttl: 5, label: 'b' })).toBe(nameOf({}));
    expect(new Set([{}, { image: 'a:2' }, { script: 'b' }].map(nameOf)).size).toBe(3);
    expect(nameOf({ events: 'pre-install', script: 'b' })).toBe(nameOf({ events: 'pre-install' }));
  });

  test('has a name that fits a label, and stays distinct', () => {
    const [a, b] = ['a', 'b'].map((end) => nameOf({ name: 'x'.repeat(62) + end }));
    expect([a.length, a === b]).toEqual([63, false]);
  });

  test('keeps its name and its pod where the engine replaces it', () => {
    const { metadata, spec } = versioned({ events: 'pre-install' }, { replace: 'yes' });
    expect(metadata).toMatchObject({ name: 'migrate', annotations: { replace: 'yes' } });
    expect(spec).toEqual(job('migrate', { volumes: [{ configMap: { name: 'script' } }] }).spec);
  });
});
