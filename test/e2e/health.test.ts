import { ENGINES, type Stage, startStage } from './support/stage';

// The tests play the operators and the autoscaler themselves, by writing what those would.
jest.setTimeout(400_000);

const stages: Record<string, Stage> = {};
beforeAll(() => Promise.all(ENGINES.map(async (engine) => (stages[engine] = await startStage(engine)))));
afterAll(() => Promise.all(Object.values(stages).map((stage) => stage.stop())));

const MERGE = 'application/merge-patch+json';

const files = (id: string) => ({
  'apps/templates.ts': `import { defineTemplate, ownedElsewhere, PlainObject } from 'cdk8s-fleet';
import { z } from 'zod';
export default [defineTemplate({
  name: 'plain',
  namespace: '${id}',
  values: z.object({ objects: z.array(z.any()), owned: z.string().optional() }),
  health: { Bucket: (live) => ({ state: live.status?.colour === 'green' ? 'healthy' : 'unhealthy', reason: 'not green' }) },
  render(scope, { values }) {
    const [first] = values.objects.map((object, at) => new PlainObject(scope, 'o' + at, object));
    if (values.owned) ownedElsewhere(first, values.owned);
  },
})];`,
});

const service = (name: string, version: string) => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name, labels: { version } },
  spec: { type: 'ExternalName', externalName: 'placeholder' },
});
const deployment = (name: string, version: string) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name, labels: { version } },
  spec: {
    replicas: 1,
    selector: { matchLabels: { app: name } },
    template: { metadata: { labels: { app: name } }, spec: { containers: [{ name: 'c', image: 'app:1' }] } },
  },
});
// In KEDA's own group, Argo CD would wait for KEDA to report on it.
const scaledObject = (name: string) => ({
  apiVersion: 'scale.example.com/v1',
  kind: 'ScaledObject',
  metadata: { name },
  spec: { scaleTargetRef: { name } },
});

function crd(group: string, kind: string, additionalPrinterColumns: object[] = []) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const subresources = { status: {} };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: 'v1', served: true, storage: true, schema, subresources, additionalPrinterColumns }],
    },
  };
}

test.concurrent.each(ENGINES)(
  '%s leaves fields to their owners, from the start and after an upgrade',
  async (engine) => {
    const { cluster } = stages[engine];
    await cluster.apply(crd('scale.example.com', 'ScaledObject'));
    const fleet = await stages[engine].fleet('owned', files('owned'));
    const owned = '/spec/externalName';
    // Enough namesakes on both sides that Argo CD gets a jq rule, and not a list of names.
    const crowd = Array.from({ length: 9 }, (_, n) => n);
    const ship = async (version: string, isUpgraded: boolean) => {
      const [first, late] = ['first', 'late'].map((name) => [service(name, version), deployment(name, version)]);
      fleet.place('plain', [
        { name: 'first', values: { objects: [...first, scaledObject('first')], owned } },
        { name: 'late', values: isUpgraded ? { objects: [...late, scaledObject('late')], owned } : { objects: late } },
        { name: 'ours', values: { objects: ['ours', ...crowd.map((n) => `ours${n}`)].map((it) => service(it, '1')) } },
        ...crowd.map((n) => ({ name: `c${n}`, values: { objects: [service(`c${n}`, '1')], owned } })),
      ]);
      await fleet.ship();
      await fleet.settled();
    };
    const takeOver = async (name: string) => {
      const [core, apps] = ['/api/v1', '/apis/apps/v1'].map((api) => `${api}/namespaces/owned`);
      await cluster.request(
        'PATCH',
        `${core}/services/${name}?fieldManager=operator`,
        { spec: { externalName: 'proxy' } },
        MERGE,
      );
      await cluster.request(
        'PATCH',
        `${apps}/deployments/${name}/scale?fieldManager=scaler`,
        { spec: { replicas: 3 } },
        MERGE,
      );
    };
    const live = async (name: string) => {
      const both = await Promise.all([
        fleet.get('v1', 'Service', name, 'owned'),
        fleet.get('apps/v1', 'Deployment', name, 'owned'),
      ]);
      return both.map(({ metadata, spec }) => `${metadata.labels.version} ${spec.externalName ?? spec.replicas}`);
    };

    await ship('1', false);
    expect(await live('first')).toEqual(['1 placeholder', '1 1']);
    await takeOver('first');
    await ship('2', true);
    expect(await live('first')).toEqual(['2 proxy', '2 3']);

    await takeOver('late');
    await takeOver('ours');
    await ship('3', true);
    expect([await live('first'), await live('late')]).toEqual(Array(2).fill(['3 proxy', '3 3']));
    expect((await fleet.get('v1', 'Service', 'ours', 'owned')).spec.externalName).toBe('placeholder');
  },
);

test.concurrent.each(ENGINES)('under %s, status follows what operators say of their resources', async (engine) => {
  const { cluster } = stages[engine];
  const group = 'health.example.com';
  const column = { name: 'Ready', type: 'string', jsonPath: '.status.conditions[?(@.type=="Ready")].status' };
  for (const one of [crd(group, 'Topic', [column]), crd(group, 'Bucket'), crd(group, 'Rule')]) await cluster.apply(one);
  const syncKind = engine === 'argo' ? 'Application' : 'Kustomization';
  const patches = [{ target: { kind: syncKind }, patch: { metadata: { annotations: { team: 'data' } } } }];
  const fleet = await stages[engine].fleet('health', files('health'), { patches });
  const ship = async (size: number) => {
    const instances = ['Bucket', 'Rule', 'Topic'].map((kind) => ({
      name: kind.toLowerCase(),
      values: { objects: [{ apiVersion: `${group}/v1`, kind, metadata: { name: 'a' }, spec: { size } }] },
    }));
    fleet.place('plain', instances);
    await fleet.ship();
    await fleet.settled();
  };
  const report = (plural: string, status: object) =>
    cluster.request('PATCH', `/apis/${group}/v1/namespaces/health/${plural}/a/status`, { status }, MERGE);
  const ready = (status: string, observedGeneration: number) =>
    report('topics', { conditions: [{ type: 'Ready', status, observedGeneration, reason: 'Quota' }] });
  const expectStatus = (expected: object[], env = {}) =>
    fleet.eventually(async () => {
      const { stdout } = await fleet.cli(['status', '--json'], { allowFailure: true, env });
      expect(JSON.parse(stdout).clusters[0].instances).toMatchObject(expected);
    }, 40_000);
  const healthy = { state: 'healthy', healthySince: expect.any(String) };
  const not = (state: string, reason: string) => ({ state, reason: expect.stringContaining(reason) });

  await ship(1);
  expect((await fleet.units())[0].object.metadata.annotations.team).toBe('data');
  await expectStatus([not('unhealthy', 'not green'), healthy, not('progressing', 'a status yet')]);
  await report('buckets', { colour: 'green' });
  await ready('True', 1);
  await expectStatus([healthy, healthy, healthy]);

  await ship(2);
  await expectStatus([healthy, healthy, not('progressing', 'present spec')]);
  await ready('False', 2);
  await expectStatus([healthy, healthy, not('unhealthy', 'Ready is False (Quota)')]);

  // A user who may not list one kind still learns about the instances that lack it.
  const resources = ['buckets', 'topics', 'applications', 'kustomizations', 'gitrepositories'];
  const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name: 'viewer' } };
  const rules = [{ apiGroups: ['*'], resources, verbs: ['list'] }];
  await cluster.apply({ ...rbac, kind: 'ClusterRole', rules });
  await cluster.kubectl(['create', 'clusterrolebinding', 'viewer', '--clusterrole=viewer', '--user=viewer']);
  const config = JSON.parse((await cluster.kubectl(['config', 'view', '--raw', '--output=json'])).stdout);
  config.users[0].user.as = 'viewer';
  fleet.project.write({ '.fleet/viewer.json': JSON.stringify(config) });
  await expectStatus([healthy, not('unknown', 'not allowed to list'), not('unhealthy', 'Ready is False')], {
    KUBECONFIG: fleet.project.path('.fleet/viewer.json'),
  });
});

test.concurrent('status says what Argo CD excludes, and what it waits for', async () => {
  const { kubelet } = stages.argo;
  const fleet = await stages.argo.fleet('waits', files('waits'));
  const endpoints = { apiVersion: 'v1', kind: 'Endpoints', metadata: { name: 'db' } };
  const expectReason = (reason: string) =>
    fleet.eventually(async () => {
      expect(await fleet.cli(['status'], { allowFailure: true })).toMatchObject({
        code: 2,
        stdout: expect.stringContaining(reason),
      });
    });

  fleet.place('plain', [{ name: 'a', values: { objects: [endpoints] } }]);
  await expect(fleet.ship()).rejects.toThrow("includedKinds: ['Endpoints']");
  fleet.deliver({ includedKinds: ['Endpoints'] });
  await fleet.ship();
  await expectReason('waits/plain/a: Argo CD excludes Endpoints/db');

  kubelet.crash(({ metadata }) => metadata.namespace === 'waits');
  const later = service('later', '1');
  Object.assign(later.metadata, { annotations: { 'argocd.argoproj.io/sync-wave': '1' } });
  fleet.place('plain', [{ name: 'a', values: { objects: [endpoints, deployment('slow', '1'), later] } }]);
  await fleet.ship();
  await expectReason('Argo CD is syncing, and waiting for healthy state of apps/Deployment/slow');
});
