import { defineCluster, defineFleet, defineTemplate, PlainObject } from 'cdk8s-fleet';
import { problemsOf } from '../build-fleet';
import { ARGO, built, FLUX } from './sync-fleet';

const OPTIONS = 'argocd.argoproj.io/sync-options';
const object = (apiVersion, kind, name, rest = {}, annotations = undefined) => {
  return { apiVersion, kind, metadata: { name, ...(annotations && { annotations }) }, ...rest };
};
const map = (name, annotations = undefined) => object('v1', 'ConfigMap', name, {}, annotations);
const resource = (group, rest = {}) => object(`${group}.example.com/v1`, 'Thing', 'thing', rest);
const crd = (group) => {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1', served: true, storage: true, schema }];
  const spec = {
    group: `${group}.example.com`,
    scope: 'Namespaced',
    names: { kind: 'Thing', plural: 'things' },
    versions,
  };
  return object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `things.${group}.example.com`, { spec });
};
const role = (verbs, group) =>
  object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'operator', {
    rules: [
      { apiGroups: ['apiextensions.k8s.io'], resources: ['customresourcedefinitions'], verbs },
      { apiGroups: [group], resources: ['things'], verbs: ['watch'] },
    ],
  });
const podSpec = { containers: [{ name: 'main', image: 'app:1' }] };
const pod = (serviceAccountName) => object('v1', 'Pod', 'pod', { spec: { ...podSpec, serviceAccountName } });
const account = (name) => object('v1', 'ServiceAccount', name);

const template = (name, objects, props = {}) =>
  defineTemplate({
    name,
    render(scope, context) {
      for (const [index, data] of objects.entries()) {
        const copy = structuredClone(data);
        if (context.name !== 'main') copy.metadata.name += `-${context.name}`;
        new PlainObject(scope, `o${index}`, copy);
      }
    },
    ...props,
  });

/** Each cluster has one instance of each template that it lists. By default `eu` has them all. */
function fleetOf(delivery, templates, clusters: Record<string, unknown[]> = { eu: templates }, props = {}) {
  return defineFleet({
    name: 'acme',
    templates,
    delivery,
    clusters: Object.entries(clusters).map(([name, own]) =>
      defineCluster({ name, instances: own.map((it) => it.instance?.('main') ?? it) }),
    ),
    ...props,
  });
}
const split = (delivery, how: unknown = 'template') => ({ ...delivery, split: how });
const errorsOf = (fleet, options = {}) => problemsOf(fleet, options).filter(({ severity }) => severity === 'error');
const specsOf = (fleet, file = 'eu/_fleet/sync.yaml') =>
  Object.fromEntries(
    built(fleet).files[file].objects.map(({ metadata, spec }) => [metadata.name.replace('acme.eu.', ''), spec]),
  );
const dependenciesOf = (spec) => spec.dependsOn.map(({ name }) => name.replace('acme.eu.', ''));

describe('needs', () => {
  const operator = template('operator', [crd('a')]);
  const other = template('other', [map('other')]);

  test.each([
    ['as a template', template('app', [map('app')], { needs: [operator] })],
    ['by name', template('app', [map('app')], { needs: ['operator'] })],
    ['by using its CRD', template('app', [resource('a')])],
  ])('Flux waits for a template that is needed %s, and for no other', (_how, app) => {
    const specs = specsOf(fleetOf(split(FLUX), [operator, app, other]));
    expect(dependenciesOf(specs.app)).toEqual(['fleet.root', 'operator']);
    expect(dependenciesOf(specs.other)).toEqual(['fleet.root']);
    expect(Object.keys(specs).filter((name) => specs[name].wait)).toEqual(['operator']);
  });

  test('each shard waits for every shard of the needed template that has instances', () => {
    const [base, app] = [template('base', [map('base')]), template('app', [map('app')], { needs: ['base'] })];
    const instances = [...'abcdefgh'].flatMap((name) => [base.instance(name), app.instance(name)]);
    const specs = specsOf(fleetOf(split(FLUX, { shards: 2 }), [base, app], { eu: instances }));
    for (const name of ['app.1-of-2', 'app.2-of-2']) {
      expect(dependenciesOf(specs[name])).toEqual(['fleet.root', 'base.1-of-2', 'base.2-of-2']);
    }
  });

  test('a patch keeps the order, and may say what else to wait for', () => {
    const healthChecks = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'x', namespace: 'x' }];
    const patches = [
      { target: { kind: 'Kustomization', name: 'acme.eu.app' }, patch: { spec: { dependsOn: [{ name: 'infra' }] } } },
      { target: { kind: 'Kustomization', name: 'acme.eu.operator' }, patch: { spec: { healthChecks } } },
    ];
    const specs = specsOf(fleetOf({ ...split(FLUX), patches }, [operator, template('app', [resource('a')])]));
    expect(dependenciesOf(specs.app)).toEqual(['infra', 'operator']);
    expect(specs.operator).not.toHaveProperty('wait');
  });

  test("under Argo CD, a unit has an object of a kind that the needed unit's last wave defines", () => {
    const { files } = built(fleetOf(split(ARGO), [operator, template('app', [], { needs: [operator] }), other]));
    const [ready, waiting, free] = ['operator', 'app', 'other'].map((name) =>
      files[`eu/${name}/_marker.yaml`].objects.slice(1),
    );
    expect(ready).toMatchObject([{ metadata: { annotations: { 'argocd.argoproj.io/sync-wave': '1000000' } } }]);
    expect(waiting).toMatchObject([{ apiVersion: `${ready[0].spec.group}/v1`, kind: ready[0].spec.names.kind }]);
    expect(waiting[0].metadata.annotations[OPTIONS]).not.toContain('SkipDryRun');
    expect(free).toEqual([]);
  });

  test.each([undefined, split(FLUX), split(ARGO)])('a need that a cluster lacks is an error (%#)', (delivery) => {
    const app = template('app', [map('app')], { needs: [operator] });
    const fleet = fleetOf(delivery, [operator, app], { eu: [operator, app], us: [app], ap: [app], empty: [] });
    expect(errorsOf(fleet, { clusters: ['eu'] })).toMatchObject([
      { field: 'needs', line: expect.any(Number), message: '"app" needs "operator", which has no instance on ap, us' },
    ]);
  });

  test.each([
    [['opertor'], 'Did you mean "operator"?'],
    [[undefined], 'import each other'],
    [operator, 'a list'],
  ])('a need that is no template of the fleet is an error, even with no instance (%#)', (needs, text) => {
    const errors = errorsOf(fleetOf(undefined, [operator, template('app', [], { needs })], { eu: [] }));
    expect(errors.map(({ message, hint }) => `${message} ${hint}`)).toEqual([expect.stringContaining(text)]);
  });

  const namespace = object('v1', 'Namespace', 'b');
  test.each([
    [[template('a', [], { needs: ['a'] })], '"a" needs "a"'],
    [[...'abc'].map((name, at) => template(name, [], { needs: ['bca'[at]] })), '"b" needs "c", and "c" needs "a"'],
    [[template('a', [crd('a'), resource('b')]), template('b', [crd('b'), resource('a')])], 'whose CRD is in "a"'],
    [
      [template('a', [crd('a')], { needs: ['b'] }), template('b', [resource('a')])],
      '"a" needs "b", and "b" has a Thing',
    ],
    [[template('a', [namespace], { needs: ['b'] }), template('b', [map('b')])], '"b" uses the Namespace b of "a"'],
  ])('a cycle is an error that names each step (%#)', (templates, text) => {
    expect(errorsOf(fleetOf(split(FLUX), templates))).toMatchObject([{ message: expect.stringContaining(text) }]);
  });

  test("two templates may use each other's CRDs where one sync applies them both", () => {
    const templates = [template('a', [crd('a'), resource('b')]), template('b', [crd('b'), resource('a')])];
    expect(built(fleetOf(FLUX, templates)).problems).toEqual([]);
  });
});

describe('a resource whose CRD is on other clusters only', () => {
  const [operator, app] = [template('operator', [crd('a')]), template('app', [resource('a')])];
  const clusters = { eu: [app], us: [operator, app] };

  test.each([{}, { clusters: ['eu'] }])('is an error with the options %j', (options) => {
    expect(errorsOf(fleetOf(FLUX, [operator, app], clusters), options)).toMatchObject([
      {
        instance: 'eu/app/main',
        object: 'Thing/app/thing',
        message: expect.stringContaining('us/operator/main installs'),
      },
    ]);
  });

  test('passes if the fleet says that clusters have the CRD, or an operator there makes it', () => {
    expect(built(fleetOf(FLUX, [operator, app], clusters, { crds: [crd('a')] })).problems).toEqual([]);
    const maker = template('maker', [role(['create'], 'a.example.com')]);
    const { files } = built(fleetOf(split(FLUX), [operator, app, maker], { ...clusters, eu: [app, maker] }));
    expect(files['eu/app/main.yaml']).toBeDefined();
  });
});

describe('a cluster with one sync object', () => {
  const other = template('other', [map('other')]);
  const withOther = (...objects) => [template('app', objects), other];

  test.each([
    [FLUX, [template('app', [], { needs: [other] }), other]],
    [ARGO, [template('app', [], { needs: [other] }), other]],
    [
      ARGO,
      withOther(map('a', { 'argocd.argoproj.io/sync-wave': '-1' }), map('b', { 'argocd.argoproj.io/sync-wave': '2' })),
    ],
    [ARGO, withOther(map('a', { 'argocd.argoproj.io/hook': 'Skip, PostSync' }))],
    [ARGO, withOther(map('a', { 'helm.sh/hook': 'pre-install' }))],
    [ARGO, withOther(map('a', { [OPTIONS]: 'PruneLast=true' }))],
    [FLUX, [template('app', [account('own'), pod('own')])]],
    [FLUX, [template('app', [resource('a')]), template('operator', [role(['create'], 'a.example.com')])]],
    [FLUX, withOther(role(['*'], '*'), resource('a'))],
  ])('is refused what would wait or stall, and the split that the error names works (%#)', (delivery, templates) => {
    expect(errorsOf(fleetOf(delivery, templates))).toMatchObject([
      { instance: 'eu/app/main', field: 'delivery.split', hint: expect.stringContaining("split: 'template'") },
    ]);
    expect(built(fleetOf(split(delivery), templates)).files['eu/app/main.yaml']).toBeDefined();
  });

  test.each([
    [ARGO, [template('app', [map('a', { 'argocd.argoproj.io/sync-wave': '1' })])]],
    [ARGO, withOther(map('a', { 'argocd.argoproj.io/sync-wave': '0', 'argocd.argoproj.io/hook': 'Skip' }))],
    [ARGO, withOther(account('own'), pod('own'), role(['create'], 'a.example.com'), resource('a'))],
    [FLUX, withOther(map('a', { 'argocd.argoproj.io/sync-wave': '1' }))],
    [FLUX, withOther(account('own'), pod('elsewhere'))],
    [FLUX, withOther(role(['get'], 'a.example.com'), resource('a'))],
    [FLUX, withOther(role(['create'], 'b.example.com'), resource('a'))],
    [FLUX, withOther(role(['create'], 'a.example.com'), crd('a'), resource('a'))],
    [FLUX, [template('app', [resource('a')]), template('admin', [role(['*'], '*')])]],
    [FLUX, [template('app', [resource('a')]), template('operator', [crd('a')])]],
  ])('keeps it where nothing waits (%#)', (delivery, templates) => {
    const specs = Object.values(specsOf(fleetOf(delivery, templates)));
    expect(specs.filter((spec) => spec.path || spec.source)).toEqual([expect.not.objectContaining({ wait: true })]);
  });
});

describe("Flux's first pass", () => {
  const webhook = (failurePolicy) => {
    const rules = [
      { apiGroups: ['a.example.com'], apiVersions: ['v1'], operations: ['CREATE'], resources: ['things'] },
    ];
    const clientConfig = { service: { name: 'hook', namespace: 'app' } };
    const hook = { name: 'a.example.com', admissionReviewVersions: ['v1'], sideEffects: 'None', clientConfig, rules };
    return object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'hook', {
      webhooks: [{ ...hook, failurePolicy }],
    });
  };

  test('skips only the late kinds, comes after what the unit needs, and waits for no health', () => {
    const app = template('app', [role(['create'], 'a.example.com'), resource('a'), resource('b')]);
    const specs = specsOf(
      fleetOf(split(FLUX), [app, template('base', [crd('b')]), template('top', [], { needs: [app] })]),
    );
    expect(dependenciesOf(specs.app)).toEqual(['fleet.root', 'base', 'app.first']);
    expect(dependenciesOf(specs['app.first'])).toEqual(['fleet.root', 'base']);
    expect(specs['app.first']).toMatchObject({
      path: specs.app.path,
      patches: [{ target: { group: 'a.example.com', kind: 'Thing' } }],
    });
    // `status` goes by the first one with the path.
    expect(Object.keys(specs).find((name) => specs[name].path === specs.app.path)).toBe('app');
    expect([specs.app.wait, specs['app.first'].wait]).toEqual([true, undefined]);
  });

  test.each([
    ['Fail', true],
    ['Ignore', false],
  ])('is there for a webhook with the policy %s: %s', (policy, isThere) => {
    const templates = [template('app', [crd('a'), webhook(policy), resource('a')])];
    expect('app.first' in specsOf(fleetOf(split(FLUX), templates))).toBe(isThere);
    expect(Object.keys(specsOf(fleetOf(FLUX, templates)))).toEqual(['acme.eu']);
  });
});

describe('how Argo CD applies an object', () => {
  const set = (spec = {}) => {
    const pods = { metadata: { labels: { a: 'b' } }, spec: podSpec };
    return object('apps/v1', 'StatefulSet', 'db', {
      spec: { serviceName: 'db', selector: { matchLabels: { a: 'b' } }, template: pods, ...spec },
    });
  };
  const claim = {
    metadata: { name: 'data' },
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
  };

  test.each([
    [map('a'), 'ServerSideApply=true'],
    [map('a', { [OPTIONS]: 'Validate=false' }), 'Validate=false,ServerSideApply=true'],
    [map('a', { [OPTIONS]: 'ServerSideApply=false' }), 'ServerSideApply=false'],
    [set(), 'ServerSideApply=true'],
    [set({ volumeClaimTemplates: [claim] }), 'ServerSideApply=false'],
    [resource('a'), 'ServerSideApply=false'],
    [resource('a', { spec: { text: '<'.repeat(50_000) } }), 'ServerSideApply=true'],
    [resource('b'), 'ServerSideApply=false,SkipDryRunOnMissingResource=true'],
  ])('is in its annotation, on such clusters alone (%#)', (data, options) => {
    const templates = [template('app', [data]), template('operator', [crd('a')])];
    const annotationOf = (delivery) =>
      built(fleetOf(delivery, templates)).files['eu/app/main.yaml'].objects[0].metadata.annotations?.[OPTIONS];
    expect(annotationOf(ARGO)).toBe(options);
    expect(annotationOf(FLUX)).toBe(data.metadata.annotations?.[OPTIONS]);
  });

  test('a unit that may wait for another, or for an operator, retries without a limit unless a patch sets one', () => {
    const templates = [
      template('plain', [map('a')]),
      template('custom', [resource('a')]),
      template('needy', [], { needs: ['plain'] }),
      template('patched', [resource('b')]),
    ];
    const target = { kind: 'Application', name: 'acme.eu.patched' };
    const patches = [{ target, patch: { spec: { syncPolicy: { retry: { limit: 3 } } } } }];
    const specs = specsOf(fleetOf({ ...split(ARGO), patches }, templates));
    expect(templates.map(({ name }) => specs[name].syncPolicy.retry.limit)).toEqual([10, -1, -1, 3]);
  });

  test('a unit with a Job before its workloads applies everything, also from a hub', () => {
    const spec = { template: { spec: { ...podSpec, restartPolicy: 'Never' } } };
    const job = (name, wave) =>
      template(name, [object('batch/v1', 'Job', name, { spec }, { 'argocd.argoproj.io/sync-wave': wave })]);
    const templates = [job('before', '-1'), job('after', '1')];
    const specs = specsOf(
      fleetOf({ ...split(ARGO), hub: 'hub' }, templates, { eu: templates, hub: [] }),
      'hub/_fleet/sync-eu.yaml',
    );
    expect(specs.before.syncPolicy.syncOptions).not.toContain('ApplyOutOfSyncOnly=true');
    expect(specs.after.syncPolicy.syncOptions).toContain('ApplyOutOfSyncOnly=true');
  });
});
