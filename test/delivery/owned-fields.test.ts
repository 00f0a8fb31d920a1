import { ApiObject } from 'cdk8s';
import { defineCluster, defineFleet, defineTemplate, ownedElsewhere, TemplatedDeployment } from 'cdk8s-fleet';
import { z } from 'zod';
import { ignoring } from '../../lib/delivery/argo/ignore';
import { FLUX as ANY_FLUX, ARGO, built } from './sync-fleet';

const FLUX = { ...ANY_FLUX, fluxVersion: '2.9' };
const MARK = 'owned-elsewhere.cdk8s-fleet/spec.replicas';
let renders = 0;

/** Renders the objects that it is given. `owned` are pointers into the first. */
const any = defineTemplate({
  name: 'any',
  namespace: 'apps',
  values: z.object({ objects: z.array(z.any()), owned: z.array(z.string()).optional() }),
  render(scope, { values }) {
    renders++;
    const [first] = values.objects.map((object, index) => new ApiObject(scope, `o${index}`, structuredClone(object)));
    if (values.owned) ownedElsewhere(first, ...values.owned);
  },
});

const service = { apiVersion: 'v1', kind: 'Service', spec: { type: 'ExternalName', externalName: 'placeholder' } };
const workload = (replicas, kind = 'Deployment') => ({
  apiVersion: 'apps/v1',
  kind,
  metadata: { name: 'web' },
  spec: {
    replicas,
    selector: { matchLabels: { a: 'b' } },
    template: { metadata: { labels: { a: 'b' } }, spec: { containers: [{ name: 'c', image: 'i:1', args: ['x'] }] } },
  },
});
const hpa = (spec = {}, target = {}) => ({
  apiVersion: 'autoscaling/v2',
  kind: 'HorizontalPodAutoscaler',
  spec: {
    scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', ...target },
    maxReplicas: 9,
    ...spec,
  },
});
const keda = { apiVersion: 'keda.sh/v1alpha1', kind: 'ScaledObject', spec: { scaleTargetRef: { name: 'web' } } };

function build(delivery, ...values) {
  const instances = values.map((one, index) => any.instance(`i${index}`, { values: one }));
  const clusters = [
    defineCluster({ name: 'eu', delivery, instances }),
    defineCluster({ name: 'a-hub', delivery: ARGO }),
  ];
  const fleet = defineFleet({ name: 'acme', templates: [any], clusters });
  const { files } = built(fleet);
  const sync = files['a-hub/_fleet/sync-eu.yaml'] ?? files['eu/_fleet/sync.yaml'];
  return { fleet, files, object: files['eu/any/i0.yaml'].objects[0], spec: sync.objects.at(-1).spec };
}

test('each engine gets its rule, after those of a patch', () => {
  const values = { objects: [service], owned: ['/spec/externalName'] };
  const own = [{ paths: ['/x'] }];
  const patches = [{ target: { kind: 'Kustomization' }, patch: { spec: { ignore: own } } }];
  expect(build({ ...FLUX, patches }, values).spec.ignore).toEqual([
    ...own,
    { paths: ['/spec/externalName'], target: { annotationSelector: 'owned-elsewhere.cdk8s-fleet/spec.externalName' } },
  ]);
  const { spec } = build({ ...ARGO, split: 'template' }, values);
  expect(spec.ignoreDifferences).toEqual([{ kind: 'Service', jsonPointers: ['/spec/externalName'] }]);
  expect(spec.syncPolicy.syncOptions).toContain('RespectIgnoreDifferences=true');
});

test("a hub has its member's rules, renders it once, and also when it is built alone", () => {
  renders = 0;
  const { fleet, files, spec } = build({ ...ARGO, hub: 'a-hub' }, { objects: [workload(3), hpa()] });
  expect([spec.ignoreDifferences.length, renders]).toEqual([1, 1]);
  const file = 'a-hub/_fleet/sync-eu.yaml';
  expect(built(fleet, { clusters: ['a-hub'] }).files[file].text).toBe(files[file].text);
});

test.each([
  ['an autoscaler', [workload(3), hpa()], 3, true],
  ['a ScaledObject, which also scales up from 0', [workload(0), keda], 0, true],
  ['an autoscaler with a higher minimum', [workload(1), hpa({ minReplicas: 4 })], 4, true],
  ["a StatefulSet's autoscaler", [workload(3, 'StatefulSet'), hpa({}, { kind: 'StatefulSet' })], 3, true],
  ['an autoscaler, and no count', [workload(undefined), hpa({ minReplicas: 4 })], undefined, false],
  ['an autoscaler that the count of 0 turns off', [workload(0), hpa({ minReplicas: 4 })], 0, false],
  ["another kind's autoscaler", [workload(3), hpa({}, { kind: 'StatefulSet' })], 3, false],
  ["another namespace's autoscaler", [workload(3), { ...hpa(), metadata: { namespace: 'other' } }], 3, false],
])('replicas beside %s, in another instance', (_case, [first, second], replicas, isOwned) => {
  const { object, spec } = build(FLUX, { objects: [first] }, { objects: [second] });
  expect([object.spec.replicas, MARK in (object.metadata.annotations ?? {}), 'ignore' in spec]).toEqual([
    replicas,
    isOwned,
    isOwned,
  ]);
});

test('a Flux of unknown version gets no rule that it might refuse', () => {
  expect(() => build(ANY_FLUX, { objects: [workload(3), hpa()] })).toThrow('only Flux 2.9 or newer');
  expect(build(ANY_FLUX, { objects: [workload(undefined), hpa()] }).spec).not.toHaveProperty('ignore');
});

test("a custom resource's count is where its CRD says", () => {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const scale = { specReplicasPath: '.spec.pool.size', statusReplicasPath: '.status.size' };
  const crd = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'pools.example.com' },
    spec: {
      group: 'example.com',
      scope: 'Namespaced',
      names: { kind: 'Pool', plural: 'pools' },
      versions: [{ name: 'v1', served: true, storage: true, schema, subresources: { scale } }],
    },
  };
  const type = { apiVersion: 'example.com/v1', kind: 'Pool' };
  const pool = { ...type, metadata: { name: 'web' }, spec: { pool: { size: 2 } } };
  expect(build(FLUX, { objects: [pool, hpa({}, type), crd] }).spec.ignore[0].paths).toEqual(['/spec/pool/size']);
});

test('an injected CA and aggregated rules are left out, which needs no rule', () => {
  const api = (annotations, caBundle = 'Y2E=') => ({
    apiVersion: 'apiregistration.k8s.io/v1',
    kind: 'APIService',
    metadata: { name: 'v1.example.com', annotations },
    spec: { group: 'example.com', version: 'v1', groupPriorityMinimum: 1, versionPriority: 1, caBundle },
  });
  const injected = build(FLUX, { objects: [api({ 'cert-manager.io/inject-ca-from': 'apps/cert' })] });
  expect([injected.object.spec.caBundle, injected.spec.ignore]).toEqual([undefined, undefined]);
  expect(build(FLUX, { objects: [api({})] }).object.spec.caBundle).toBe('Y2E=');
  for (const blank of ['', 'Cg==']) {
    expect(build(FLUX, { objects: [api({}, blank)] }).object.spec).not.toHaveProperty('caBundle');
  }

  const role = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', rules: [] };
  const aggregationRule = { clusterRoleSelectors: [{ matchLabels: { a: 'b' } }] };
  expect(build(FLUX, { objects: [{ ...role, aggregationRule }] }).object).not.toHaveProperty('rules');
  expect(build(FLUX, { objects: [role] }).object).toHaveProperty('rules');
});

test('it takes a construct around an object, and leaves its pods as they are', () => {
  const render = (isOwned) => {
    const template = defineTemplate({
      name: 'web',
      render(scope) {
        const deployment = new TemplatedDeployment(scope, 'main', { image: 'i:1', replicas: 2 });
        if (isOwned) ownedElsewhere(deployment, '/spec/replicas');
      },
    });
    const clusters = [defineCluster({ name: 'eu', delivery: FLUX, instances: [template.instance('a')] })];
    return built(defineFleet({ name: 'acme', templates: [template], clusters })).files['eu/web/a.yaml'].objects[0];
  };
  expect(render(true).metadata.annotations).toEqual({ [MARK]: '/spec/replicas' });
  expect(render(true).spec).toEqual(render(false).spec);
});

test.each([
  [FLUX, service, 'spec.externalName', 'not a JSON pointer'],
  [FLUX, service, '/spec/externalname', 'has no such field'],
  [FLUX, service, '/metadata/labels', 'need this field'],
  [FLUX, service, '/metadata/labels/cdk8s-fleet~1instance', 'need this field'],
  [ANY_FLUX, service, '/spec/externalName', 'only Flux 2.9 or newer'],
  [{ ...FLUX, fluxVersion: '2.8' }, service, '/spec/externalName', 'Flux 2.8 would keep setting it back'],
  [ARGO, workload(1), '/spec/template/spec/containers/0/args/0', 'keep all of spec.template.spec.containers[0].args'],
])('what an engine cannot leave alone is an error (%#)', (delivery, object, pointer, message) => {
  expect(() => build(delivery, { objects: [object], owned: [pointer] })).toThrow(message);
});

describe("Argo CD's rules for 3,000 Deployments", () => {
  const rules = (placeOf, isOwned) =>
    ignoring.rulesFor(
      Array.from({ length: 3000 }, (_, n) => {
        const [namespace, name] = placeOf(n).split('/');
        return {
          ...workload(2),
          metadata: { namespace, name, annotations: isOwned(n) ? { [MARK]: '/spec/replicas' } : {} },
        };
      }),
    );

  test.each([
    ['all', (n) => `apps/w${n}`, () => true, [{}]],
    ['one', (n) => `ns${n % 10}/w${Math.floor(n / 10)}`, (n) => n === 7, [{ namespace: 'ns7', name: 'w0' }]],
    ['those of one namespace', (n) => `ns${n % 2}/w${n >> 1}`, (n) => n % 2, [{ namespace: 'ns1' }]],
    ["each tenant's web", (n) => `t${n >> 1}/${n % 2 ? 'web' : 'db'}`, (n) => n % 2, [{ name: 'web' }]],
  ])('with %s autoscaled are one plain rule', (_case, placeOf, isOwned, places) => {
    const common = { group: 'apps', kind: 'Deployment', jsonPointers: ['/spec/replicas'] };
    expect(rules(placeOf, isOwned)).toEqual(places.map((place) => ({ ...common, ...place })));
  });

  test('list the exceptions, whichever side they are on', () => {
    for (const isOwned of [(n) => n >= 10, (n) => n < 10]) {
      expect(JSON.stringify(rules((n) => `apps/w${n}`, isOwned)).length).toBeLessThan(400);
    }
  });
});
