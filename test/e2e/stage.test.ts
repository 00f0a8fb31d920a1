import { ENGINES, type Stage, startStage } from './support/stage';

// Other tests trust the Flux double and Argo CD's settings, so these show that both refuse and skip what they should.
jest.setTimeout(300_000);

const stages: Record<string, Stage> = {};
beforeAll(() => Promise.all(ENGINES.map(async (engine) => (stages[engine] = await startStage(engine)))));
afterAll(() => Promise.all(Object.values(stages).map((stage) => stage.stop())));

const files = (id: string) => ({
  'apps/templates.ts': `import { defineTemplate, PlainObject } from 'cdk8s-fleet';
import { z } from 'zod';
export default [defineTemplate({
  name: 'plain',
  namespace: '${id}',
  values: z.object({ objects: z.array(z.any()) }),
  render: (scope, { values }) => values.objects.forEach((object, at) => new PlainObject(scope, 'o' + at, object)),
})];`,
});
const map = (name: string, data: object, marks: object = {}, rest: object = {}) => {
  const annotations = Object.fromEntries(
    Object.entries(marks).map(([key, it]) => [`kustomize.toolkit.fluxcd.io/${key}`, it]),
  );
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, annotations }, data, ...rest };
};

test.concurrent('Argo CD skips the kinds that its stock settings exclude', async () => {
  const fleet = await stages.argo.fleet('stock', files('stock'));
  const lease = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { name: 'lease' } };
  fleet.place('plain', [{ name: 'a', values: { objects: [map('a', { n: '1' })] } }]);
  await fleet.ship();
  await fleet.settled();
  expect((await fleet.get('v1', 'ConfigMap', 'a', 'stock')).data).toEqual({ n: '1' });

  const unchecked = { ...lease, metadata: { name: 'lease', namespace: 'stock' } };
  fleet.project.write({ 'dist/stock/lease.yaml': JSON.stringify(unchecked) }).commit();
  await fleet.publish();
  await fleet.eventually(async () => expect((await fleet.units())[0].message).toContain('ExcludedResourceWarning'));
  expect(await fleet.get(lease.apiVersion, 'Lease', 'lease', 'stock')).toBeUndefined();
});

test.concurrent('the Flux double honours the marks on objects, and applies nothing of a stage that fails', async () => {
  const { cluster } = stages.flux;
  const fleet = await stages.flux.fleet('marks', files('marks'), { split: 'template' });
  const get = (name: string) => fleet.get('v1', 'ConfigMap', name, 'marks');
  const objects = (n: string) => [map('plain', { n }), map('once', { n }, { ssa: 'IfNotPresent' })];
  const leaving = [map('kept', {}, { prune: 'disabled' }), map('pruned', {})];
  fleet.place('plain', [{ name: 'a', values: { objects: [...objects('1'), ...leaving] } }]);
  await fleet.ship();
  await fleet.settled();

  await cluster.kubectl(['patch', 'configmap', 'plain', '-n', 'marks', '-p', '{"data":{"n":"edited","extra":"x"}}']);
  await fleet.eventually(async () => expect((await get('plain')).data).toEqual({ n: '1' }));

  const sealed = (n: string, marks?: object) =>
    map('sealed', { n }, marks, {
      immutable: true,
      metadata: { ...map('sealed', {}, marks).metadata, namespace: 'marks' },
    });
  await cluster.apply(sealed('0'));
  fleet.place('plain', [{ name: 'a', values: { objects: [...objects('2'), sealed('2')] } }]);
  await fleet.ship();
  await fleet.eventually(async () => expect(JSON.stringify(await fleet.units())).toContain('sealed dry-run failed'));
  expect((await get('plain')).data).toEqual({ n: '1' });
  expect(await get('pruned')).toBeDefined();

  fleet.place('plain', [{ name: 'a', values: { objects: [...objects('2'), sealed('2', { force: 'enabled' })] } }]);
  await fleet.ship();
  await fleet.settled();
  const live = await Promise.all(['plain', 'once', 'sealed', 'kept', 'pruned'].map(get));
  expect(live.map((it) => it && (it.data?.n ?? 'there'))).toEqual(['2', '1', '2', 'there', undefined]);
});

test.concurrent('the Flux double honours ignore rules, health checks and dependencies', async () => {
  const { cluster, kubelet } = stages.flux;
  const fleet = await stages.flux.fleet('waits', files('waits'));
  fleet.place('plain', [{ name: 'a', values: { objects: [map('a', {})] } }]);
  await fleet.ship();
  await fleet.settled();

  const inWaits = (object) => JSON.stringify({ ...object, metadata: { ...object.metadata, namespace: 'waits' } });
  const pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'first' },
    spec: { containers: [{ name: 'c', image: 'app:1' }] },
  };
  const publish = (n: string) => {
    fleet.project
      .write({ 'first/pod.yaml': inWaits(pod), 'second/map.yaml': inWaits(map('second', { n, theirs: 'ours' })) })
      .commit();
    return fleet.publish();
  };
  kubelet.crash(({ metadata }) => metadata.namespace === 'waits');
  await publish('1');
  const { apiVersion, kind, spec } = (await fleet.units())[0].object;
  const ignore = [{ paths: ['/data/theirs'], target: { kind: 'ConfigMap', name: 'second' } }];
  for (const [name, own] of Object.entries({
    first: { wait: true },
    second: { dependsOn: [{ name: 'first' }], ignore },
  })) {
    const unit = {
      apiVersion,
      kind,
      metadata: { name, namespace: 'flux-system' },
      spec: { ...spec, path: `./${name}`, ...own },
    };
    expect((await cluster.apply(unit)).status).toBe(201);
  }
  const reasonOf = async (name: string) =>
    (await fleet.get(apiVersion, kind, name, 'flux-system')).status.conditions[0].reason;
  const data = async () => (await fleet.get('v1', 'ConfigMap', 'second', 'waits'))?.data;
  await fleet.eventually(async () => expect(await reasonOf('first')).toBe('HealthCheckFailed'));
  expect([await reasonOf('second'), await data()]).toEqual(['DependencyNotReady', undefined]);

  kubelet.crash();
  await fleet.eventually(async () => expect(await data()).toEqual({ n: '1', theirs: 'ours' }));
  await cluster.request(
    'PATCH',
    '/api/v1/namespaces/waits/configmaps/second',
    { data: { theirs: 'theirs' } },
    'application/merge-patch+json',
  );
  await publish('2');
  await fleet.eventually(async () => expect(await data()).toEqual({ n: '2', theirs: 'theirs' }));
});
