import { KEEP_ANNOTATIONS } from '../../../lib/delivery';
import { findHazards, restartsPods } from '../../../lib/gate/hazards';
import * as o from './objects';
import { TEMPLATE_CHANGES } from './template-changes';
import { CLASSES, UPDATES } from './updates';

const hazards = (before, after, ...others) =>
  findHazards(before, after, { objects: after ? [after, ...others] : others });
const summary = (found) => found.map(({ type, field }) => `${type} ${field ?? ''}`.trim());
const withMetadata = (object, metadata) => ({ ...object, metadata: { ...object.metadata, ...metadata } });
const ofInstance = (object) =>
  withMetadata(object, { labels: { 'cdk8s-fleet/template': 't', 'cdk8s-fleet/instance': 'i' } });

test.each(UPDATES)('agrees with the server on $name', ({ before, after, refusal }) => {
  const found = hazards(before, after, ...CLASSES);
  expect(summary(found.filter(({ type }) => type !== 'outage'))).toEqual(refusal ? [refusal] : []);
  expect(JSON.stringify(found)).not.toMatch(/hunter|aHVudGVy/);
});

test('of the updates that the server accepts, only those that close a way in or stop pods raise anything', () => {
  const raising = UPDATES.filter((it) => !it.refusal && hazards(it.before, it.after, ...CLASSES).length > 0);
  expect(raising.map((it) => it.name)).toEqual([
    'Service: from NodePort to ClusterIP',
    'Service: from LoadBalancer to ClusterIP',
    'Service: from LoadBalancer to NodePort',
    'Service: from LoadBalancer to ExternalName',
    'Service: to ClusterIP with other ports',
  ]);
});

test('a custom kind is not taken for a built-in one', () => {
  const custom = (object) => ({ ...object, apiVersion: 'example.com/v1' });
  for (const { before, after } of UPDATES) expect(hazards(custom(before), custom(after))).toEqual([]);
});

test('an old file that was edited by hand may hold anything', () => {
  for (const { before, after } of UPDATES) {
    for (const junk of [null, 'a', 1, [null], {}]) {
      const specs = [
        junk,
        ...Object.keys(before.spec ?? {}).map((key) => ({ ...(before.spec as object), [key]: junk })),
      ];
      for (const spec of specs) {
        const found = [...hazards({ ...before, spec }, after), ...hazards({ ...before, spec }, undefined, o.service())];
        expect(found.every((it) => it.message && it.hint)).toBe(true);
      }
    }
  }
});

test('old servers freeze the history limit of a StatefulSet', () => {
  const on = (kubernetesVersion) =>
    summary(
      findHazards(o.statefulSet(), o.statefulSet({ revisionHistoryLimit: 3 }), { kubernetesVersion, objects: [] }),
    );
  expect([on('1.32'), on('1.33')]).toEqual([['immutable-field spec.revisionHistoryLimit'], []]);
});

test('a Service that drops "None" is told that it stays headless', () => {
  expect(hazards(o.service({ clusterIP: 'None' }), o.service())).toMatchObject([
    { type: 'immutable-field', message: expect.stringContaining('stays headless') },
  ]);
});

describe('data loss', () => {
  const retaining = (policy, replicas = 3) =>
    o.statefulSet({ ...o.claims(), replicas, persistentVolumeClaimRetentionPolicy: policy });

  test.each([o.claim(), o.volume(), o.namespace(), o.crd('a'), retaining({ whenDeleted: 'Delete' })])(
    'deleting a $kind, unless it is protected',
    (object) => {
      expect(summary(hazards(object, undefined))).toEqual(['data-loss']);
      expect(hazards(withMetadata(object, { annotations: KEEP_ANNOTATIONS }), undefined)).toEqual([]);
    },
  );

  test('claims go with replicas only when the policy says so', () => {
    const policy = { whenScaled: 'Delete' };
    expect(summary(hazards(retaining(policy), retaining(policy, 2)))).toEqual(['data-loss spec.replicas']);
    expect(hazards(retaining(policy), retaining(policy, 4))).toEqual([]);
    expect(hazards(retaining({}), retaining({}, 2))).toEqual([]);
    expect(hazards(retaining(policy), undefined)).toEqual([]);
  });
});

describe('outages', () => {
  const scaled = (replicas?) => o.deployment({ replicas });
  const listening = (containerPort, name = 'web') => o.deployment(o.pods({ ports: [{ containerPort, name }] }));
  const sending = (targetPort, port = 80) => o.service({ ports: [{ name: 'http', port, targetPort }] });
  const selecting = (selector) => o.service({ selector });
  const exposed = (nodePort?) => o.service({ type: 'NodePort', ports: [{ name: 'http', port: 80, nodePort }] });
  const recreated = (image) => o.deployment({ strategy: { type: 'Recreate' }, ...o.pods({ image }) });
  const using = (container, pod = {}) => o.deployment(o.pods(container, pod));
  const relabelled = o.deployment(o.pods({}, {}, { tier: 'api' }));
  const keyUser = using({ env: [{ name: 'A', valueFrom: { secretKeyRef: { name: 'a', key: 'k' } } }] });
  const withAccount = using({}, { serviceAccountName: 'a' });
  const elsewhere = (object) => withMetadata(object, { namespace: 'other' });

  test.each([
    ['drops to 1 pod', scaled(6), scaled(), []],
    ['scaled to zero', scaled(), scaled(0), []],
    ['every pod stops', recreated('a:1'), recreated('a:2'), []],
    ['matches no pods', o.service(), selecting({ app: 'b' }), [o.deployment()]],
    [
      'matches no pods',
      ofInstance(selecting({ app: 'x' })),
      ofInstance(selecting({ app: 'b' })),
      [ofInstance(scaled())],
    ],
    ['selects no pods', o.deployment(), relabelled, [selecting({ tier: 'web' })]],
    ['selects no pods', o.deployment(), undefined, [o.service()]],
    ['have no port 9090', sending(8080), sending(9090), [listening(8080)]],
    ['have no port api', sending('web'), sending('api'), [listening(8080)]],
    ['sends to port 8080', listening(8080), listening(9090), [sending(8080)]],
    ['sends to port web', listening(8080), o.deployment(), [sending('web')]],
    ['Ingress/a still sends to port 80', sending(1), sending(1, 81), [o.ingress({ number: 80 })]],
    ['Ingress/a still needs it', o.service(), undefined, [o.ingress({ name: 'http' })]],
    ['node port 30001 closes', exposed(30001), exposed(30002), []],
    ['load balancer is deleted', o.service({ type: 'LoadBalancer' }), undefined, []],
    ['replaced by Deployment/b', ofInstance(o.deployment()), undefined, [ofInstance(o.deployment({}, 'b'))]],
    ['replaced by Service/other/a', ofInstance(o.service()), undefined, [elsewhere(ofInstance(o.service()))]],
    ['Deployment/a still needs it', o.configMap(), undefined, [using({ envFrom: [{ configMapRef: { name: 'a' } }] })]],
    ['still needs it', o.secret(), undefined, [using({}, { volumes: [{ name: 'v', secret: { secretName: 'a' } }] })]],
    ['still needs it', o.account(), undefined, [withAccount]],
    ['a key is removed', o.secret({ stringData: { k: '1' } }), o.secret(), [keyUser]],
    ['keeps the ServiceAccount a', withAccount, o.deployment(), []],
  ])('%s (%#)', (text, before, after, others) => {
    expect(hazards(before, after, ...others)).toMatchObject([
      { type: 'outage', message: expect.stringContaining(text) },
    ]);
  });

  test.each([
    ['one replica handed over', scaled(1), scaled(), []],
    ['fewer replicas', scaled(6), scaled(2), []],
    ['a selector for pods that an operator makes', o.service(), selecting({ app: 'b' }), []],
    ['a selector that still matches', o.service(), selecting({ tier: 'web' }), [o.deployment()]],
    ['a label that no Service selects', o.deployment(), relabelled, [o.service()]],
    ['other pods behind the Service', o.deployment(), undefined, [o.service(), o.deployment({}, 'b')]],
    ['a port that moves on both sides', sending(8080), sending(9090), [listening(9090)]],
    ['a named port with a new number', listening(8080), listening(9090), [sending('web')]],
    ['pods that declare no ports', sending(8080), sending(9090), [o.deployment()]],
    ['an Ingress that goes by name', sending(1), sending(1, 81), [o.ingress({ name: 'http' })]],
    ['a node port left to the server', exposed(30001), exposed(), []],
    [
      'an optional reference',
      o.configMap(),
      undefined,
      [using({ envFrom: [{ configMapRef: { name: 'a', optional: true } }] })],
    ],
    ['a user in another namespace', o.secret(), undefined, [elsewhere(keyUser)]],
    ['an unused key', o.secret({ data: { k: '', x: '' } }), o.secret({ stringData: { k: '' } }), [keyUser]],
    ['a whole instance that goes', ofInstance(o.deployment()), undefined, []],
  ])('none for %s', (_name, before, after, others) => {
    expect(hazards(before, after, ...others)).toEqual([]);
  });

  test('removing one of two workloads is no rename', () => {
    const objects = [ofInstance(o.deployment({}, 'b'))];
    expect(findHazards(ofInstance(o.deployment()), undefined, { objects, added: new Set() })).toEqual([]);
  });
});

describe('restarts', () => {
  const changed = o.pods({ image: 'example.com/app:2' });

  test.each(TEMPLATE_CHANGES)('%s', (_name, before, after, restarts) => {
    expect(restartsPods(o.deployment(before), o.deployment(after))).toBe(restarts);
  });

  test.each([
    [true, o.statefulSet, {}],
    [true, o.daemonSet, {}],
    [true, o.statefulSet, { replicas: 3, updateStrategy: { rollingUpdate: { partition: 2 } } }],
    [false, o.statefulSet, { replicas: 3, updateStrategy: { rollingUpdate: { partition: 3 } } }],
    [false, o.daemonSet, { updateStrategy: { type: 'OnDelete' } }],
    [false, o.deployment, { paused: true }],
    [false, o.deployment, { replicas: 0 }],
    [false, o.replicaSet, {}],
    [false, o.cronJob, {}],
  ])('a new image gives %s (%#)', (restarts, make, spec) => {
    expect(restartsPods(make({ ...spec, ...o.pods() }), make({ ...spec, ...changed }))).toBe(restarts);
  });

  test("a Pod's new image restarts it, and adding or removing restarts nothing", () => {
    expect(restartsPods(o.pod(), o.pod({ image: 'a:2' }))).toBe(true);
    expect([restartsPods(undefined, o.deployment()), restartsPods(o.deployment(), undefined)]).toEqual([false, false]);
  });
});
