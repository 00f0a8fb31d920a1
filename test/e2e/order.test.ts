import { parseAllDocuments, stringify } from 'yaml';
import { gadgetCrd, startOperator } from './support/operator';
import { ENGINES, type Stage, type StagedFleet, startStage } from './support/stage';

// Each scenario runs on the real Argo CD and on the Flux double, first on an empty server and then as an upgrade.
jest.setTimeout(400_000);

const stages: Record<string, Stage> = {};
const operators: { stop(): Promise<void> }[] = [];
beforeAll(async () => {
  await Promise.all(ENGINES.map(async (engine) => (stages[engine] = await startStage(engine))));
  operators.push(...Object.values(stages).map(({ cluster }) => startOperator(cluster)));
});
afterAll(async () => {
  await Promise.all(operators.map((operator) => operator.stop()));
  await Promise.all(Object.values(stages).map((stage) => stage.stop()));
});

/** Templates by name, with their `needs`. Each renders the objects in its values, in the namespace `id`. */
const templates = (id: string, needs: Record<string, string[]>) => ({
  'apps/templates.ts': `import { defineTemplate, PlainObject } from 'cdk8s-fleet';
import { z } from 'zod';
export default Object.entries(${JSON.stringify(needs)}).map(([name, needs]) => defineTemplate({
  name,
  needs,
  namespace: '${id}',
  values: z.object({ json: z.string() }),
  render: (scope, { values }) => JSON.parse(values.json).forEach((it, at) => new PlainObject(scope, 'o' + at, it)),
}));`,
});
const put = (fleet: StagedFleet, template: string, ...objects: object[]) =>
  fleet.place(template, [{ name: 'main', values: { json: JSON.stringify(objects) } }]);

const object = (apiVersion: string, kind: string, name: string, rest = {}) => ({
  apiVersion,
  kind,
  metadata: { name },
  ...rest,
});
const map = (name: string, text = '1') => object('v1', 'ConfigMap', name, { data: { text } });
const gadget = (id: string, name: string, spec = {}) =>
  object(`${id}.example.com/v1`, 'Gadget', name, { spec: { parts: [{ name: 'gear' }], ...spec } });
const workload = (kind: string, name: string, image: string, spec = {}) => {
  const template = { metadata: { labels: { app: name } }, spec: { containers: [{ name: 'main', image }] } };
  return object('apps/v1', kind, name, { spec: { selector: { matchLabels: { app: name } }, template, ...spec } });
};
const database = (image: string) => {
  const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  const volumeClaimTemplates = [{ metadata: { name: 'data' }, spec: claim }];
  return workload('StatefulSet', 'db', image, { serviceName: 'db', volumeClaimTemplates });
};
const bare = (name: string) => [
  object('v1', 'ServiceAccount', name),
  object('v1', 'Pod', name, { spec: { serviceAccountName: name, containers: [{ name: 'main', image: 'app:1' }] } }),
];
const operator = (id: string, version: number) => [
  workload('Deployment', 'operator', `gadgets:${version}`),
  object('rbac.authorization.k8s.io/v1', 'ClusterRole', `${id}-operator`, {
    rules: [
      { apiGroups: ['apiextensions.k8s.io'], resources: ['customresourcedefinitions'], verbs: ['create', 'patch'] },
      { apiGroups: [`${id}.example.com`], resources: ['gadgets'], verbs: ['watch'] },
    ],
  }),
];

/** Built-in kinds that get defaults inside their lists too. */
const withListDefaults = (id: string) => {
  const rules = [
    { apiGroups: ['unused.example.com'], apiVersions: ['v1'], operations: ['CREATE'], resources: ['things'] },
  ];
  const clientConfig = { service: { name: 'hook', namespace: id } };
  const hook = {
    name: 'unused.example.com',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig,
    rules,
  };
  const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'view' };
  return [
    object('networking.k8s.io/v1', 'NetworkPolicy', 'web', {
      spec: { podSelector: {}, ingress: [{ ports: [{ port: 80 }] }] },
    }),
    object('rbac.authorization.k8s.io/v1', 'RoleBinding', 'view', {
      roleRef,
      subjects: [{ kind: 'Group', name: 'team' }],
    }),
    object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', id, { webhooks: [hook] }),
  ];
};

const liveOf = (fleet: StagedFleet, id: string) => (wanted) =>
  fleet.get(wanted.apiVersion, wanted.kind, wanted.metadata.name, id);
const uidsOf = (fleet: StagedFleet, id: string, objects: object[]) =>
  Promise.all(objects.map(async (it) => (await liveOf(fleet, id)(it)).metadata.uid));

test.concurrent.each(ENGINES)(
  '%s: a template waits for an operator that makes its CRD, and no other does',
  async (engine) => {
    const id = 'runtime';
    const { kubelet } = stages[engine];
    const fleet = await stages[engine].fleet(id, templates(id, { operator: [], app: ['operator'], other: [] }), {
      split: 'template',
    });
    const live = liveOf(fleet, id);
    const unit = async (name: string) => (await fleet.units()).find((it) => it.name === `${id}.${id}.${name}`);
    kubelet.crash(({ metadata }) => metadata.namespace === id);
    put(fleet, 'operator', ...operator(id, 1));
    put(fleet, 'app', map('app'), gadget(id, 'app'));
    put(fleet, 'other', map('other'));
    await fleet.ship();
    await fleet.eventually(async () =>
      expect((await unit('operator'))?.message).toMatch(/waiting for.*Deployment.*operator/),
    );

    put(fleet, 'other', map('other', '2'));
    await fleet.ship();
    await fleet.eventually(async () => expect((await live(map('other'))).data.text).toBe('2'));
    expect((await unit('app'))?.message).toMatch(/DependencyNotReady|tasks are not valid/);
    expect(await live(map('app'))).toBeUndefined();

    kubelet.crash();
    await fleet.settled();
    const lasting = [...operator(id, 1), map('app'), gadget(id, 'app')];
    const before = await uidsOf(fleet, id, lasting);

    // The field exists only once the new operator runs, and the operator's own template uses it too.
    put(fleet, 'operator', ...operator(id, 2), gadget(id, 'own', { colour: 'red' }));
    put(fleet, 'app', map('app'), gadget(id, 'app', { colour: 'blue' }));
    await fleet.ship();
    await fleet.settled();
    expect((await live(gadget(id, 'own'))).spec.colour).toBe('red');
    expect((await live(gadget(id, 'app'))).spec.colour).toBe('blue');
    expect(await uidsOf(fleet, id, lasting)).toEqual(before);
    await fleet.eventually(async () => expect((await fleet.cli(['status'], { allowFailure: true })).code).toBe(0));
  },
);

test.concurrent.each(ENGINES)(
  '%s: one template has an operator and its resource, and one a Pod and its account',
  async (engine) => {
    const id = 'own';
    const fleet = await stages[engine].fleet(id, templates(id, { operator: [], pods: [] }), { split: 'template' });
    const live = liveOf(fleet, id);
    put(fleet, 'operator', ...operator(id, 1), gadget(id, 'own'), map('leaving'));
    put(fleet, 'pods', ...bare('first'));
    await fleet.ship();
    await fleet.settled();
    const lasting = [...operator(id, 1), gadget(id, 'own')];
    const before = await uidsOf(fleet, id, lasting);
    expect(await live(bare('first')[1])).toBeDefined();

    put(fleet, 'operator', ...operator(id, 1), gadget(id, 'own'));
    put(fleet, 'pods', ...bare('second'));
    await fleet.ship('**');
    await fleet.settled();
    expect(await Promise.all([map('leaving'), ...bare('first')].map(live))).toEqual([undefined, undefined, undefined]);
    expect(await live(bare('second')[1])).toBeDefined();

    // With the last late object, Flux's first pass leaves too.
    fleet.place('pods', []);
    await fleet.ship('**');
    await fleet.settled();
    expect(await Promise.all(bare('second').map(live))).toEqual([undefined, undefined]);
    expect(await uidsOf(fleet, id, lasting)).toEqual(before);
  },
);

test.concurrent.each(ENGINES)(
  '%s: a CRD, its users and a StatefulSet sync, and a new field arrives with its use',
  async (engine) => {
    const id = 'fields';
    const fleet = await stages[engine].fleet(id, templates(id, { crds: [], app: [] }), { split: 'template' });
    const live = liveOf(fleet, id);
    // Too large for the annotation of a client-side apply.
    const large = (letter: string) => map('large', letter.repeat(300_000));
    const settings = (data: object) => object('v1', 'ConfigMap', 'settings', { data });
    put(fleet, 'crds', gadgetCrd(`${id}.example.com`, 1), gadget(id, 'own', { note: 'old' }));
    put(
      fleet,
      'app',
      gadget(id, 'app'),
      database('db:1'),
      large('a'),
      settings({ a: '1', b: '2' }),
      ...withListDefaults(id),
    );
    await fleet.ship();
    await fleet.settled();
    const lasting = [gadget(id, 'own'), gadget(id, 'app'), database('db:1')];
    const before = await uidsOf(fleet, id, lasting);

    put(fleet, 'crds', gadgetCrd(`${id}.example.com`, 2), gadget(id, 'own', { colour: 'red' }));
    put(
      fleet,
      'app',
      gadget(id, 'app', { colour: 'blue' }),
      database('db:2'),
      large('b'),
      settings({ a: '1' }),
      ...withListDefaults(id),
    );
    await fleet.ship();
    await fleet.settled();
    const parts = [{ name: 'gear', weight: 1 }];
    expect((await live(gadget(id, 'own'))).spec).toEqual({ parts, colour: 'red' });
    expect((await live(gadget(id, 'app'))).spec).toEqual({ parts, colour: 'blue' });
    expect((await live(settings({}))).data).toEqual({ a: '1' });
    expect((await live(database(''))).spec.template.spec.containers[0].image).toBe('db:2');
    expect(await uidsOf(fleet, id, lasting)).toEqual(before);
  },
);

/** Makes dist/ what it was when each Application had `ServerSideApply=true`, and no object said how it is applied. */
function asEarlierVersion({ project }: StagedFleet) {
  for (const file of project.list('dist').filter((it) => it.endsWith('.yaml'))) {
    const text = project.read(file);
    const objects = parseAllDocuments(text).map((document) => document.toJS());
    for (const { kind, metadata, spec } of objects) {
      if (kind !== 'Namespace') delete metadata.annotations;
      if (kind === 'Application') spec.syncPolicy.syncOptions.unshift('ServerSideApply=true');
    }
    project.write({ [file]: /^(?:#.*\n)*/.exec(text)?.[0] + objects.map((it) => stringify(it)).join('---\n') });
  }
  project.commit();
}

test.concurrent.each(ENGINES)(
  '%s: upgrading the package, splitting and adding a need delete nothing',
  async (engine) => {
    const id = 'moves';
    const fleet = await stages[engine].fleet(id, templates(id, { crds: [], app: [] }));
    const live = liveOf(fleet, id);
    const lasting = [workload('Deployment', 'web', 'web:1'), database('db:1'), gadget(id, 'app', { note: 'old' })];
    put(fleet, 'crds', gadgetCrd(`${id}.example.com`, 1));
    put(fleet, 'app', ...lasting);
    await fleet.cli(['synth']);
    asEarlierVersion(fleet);
    await fleet.publish();
    await stages[engine].cluster.kubectl([
      'apply',
      '--server-side',
      '-f',
      fleet.project.path(`dist/${id}/_fleet/sync.yaml`),
    ]);
    const pods = async () =>
      (await stages[engine].cluster.request('GET', `/api/v1/namespaces/${id}/pods`)).body.items.map(
        (it) => it.metadata.uid,
      );
    await fleet.eventually(async () => expect([await pods(), await uidsOf(fleet, id, lasting)].flat()).toHaveLength(5));
    const state = async () => [await uidsOf(fleet, id, lasting), await pods()];
    const before = await state();

    await fleet.commit();
    await fleet.publish();
    await fleet.settled();
    expect(await state()).toEqual(before);

    // The field was set by a server-side apply, and must go all the same.
    put(fleet, 'app', ...lasting.slice(0, 2), gadget(id, 'app'));
    fleet.project.write(templates(id, { crds: [], app: ['crds'] }));
    await expect(fleet.commit()).rejects.toThrow("Set split: 'template'");
    for (const split of ['template', { shards: 2 }]) {
      fleet.deliver({ split });
      await fleet.commit();
      await fleet.publish();
      await fleet.settled();
      expect(await state()).toEqual(before);
      expect((await live(gadget(id, 'app'))).spec).not.toHaveProperty('note');
    }
  },
);
