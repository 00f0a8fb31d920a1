import * as path from 'node:path';
import { ApiObject } from 'cdk8s';
import { defineFleet } from 'cdk8s-fleet';
import * as kplus from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import { KEEP_ANNOTATIONS } from '../../lib/delivery';
import { echoTemplate, filesOf, fleetOf, problemsOf, thisLine } from '../build-fleet';

function fleetRendering(render, props = {}, fleetProps = {}) {
  const template = echoTemplate({ namespace: 'apps', render });
  return fleetOf(template, [template.instance('shop', props)], fleetProps);
}
const objectsOf = (...args) => filesOf(fleetRendering(...args))['one/echo/shop'].objects;
const configMap = (scope, id = 'main', metadata = {}) =>
  new ApiObject(scope, id, { apiVersion: 'v1', kind: 'ConfigMap', metadata });

test("objects get the instance's namespace, labels and annotations", () => {
  const [object] = objectsOf((scope) => configMap(scope), { labels: { team: 'a' }, annotations: { note: 'b' } });
  expect(object.metadata).toEqual({
    name: 'shop',
    namespace: 'apps',
    labels: { team: 'a', 'cdk8s-fleet/template': 'echo', 'cdk8s-fleet/instance': 'shop' },
    annotations: { note: 'b' },
  });
});

test('an object keeps a namespace of its own', () => {
  expect(objectsOf((scope) => configMap(scope, 'main', { namespace: 'other' }))[0].metadata.namespace).toBe('other');
});

test('unnamed objects get readable names with no hash', () => {
  const objects = objectsOf((scope) => {
    new kplus.ConfigMap(scope, 'AppConfig');
    configMap(new Construct(scope, 'db'), 'tuning');
  });
  expect(objects.map((object) => object.metadata.name)).toEqual(['shop-app-config', 'shop-db-tuning']);
});

test("a ClusterRole has no namespace, and a binding's subject has the instance's", () => {
  const objects = objectsOf((scope) =>
    new kplus.ClusterRole(scope, 'role').bind(new kplus.ServiceAccount(scope, 'main')),
  );
  const byKind = Object.fromEntries(objects.map((object) => [object.kind, object]));
  expect(byKind.ClusterRole.metadata).not.toHaveProperty('namespace');
  expect(byKind.ClusterRoleBinding.metadata).not.toHaveProperty('namespace');
  expect(byKind.ClusterRoleBinding.subjects[0].namespace).toBe('apps');
});

test('a custom kind has no namespace when its CRD says so', () => {
  const [, widget] = objectsOf((scope) => {
    const names = { kind: 'Widget', plural: 'widgets' };
    const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
    const spec = { group: 'example.com', scope: 'Cluster', names, versions };
    const metadata = { name: 'widgets.example.com' };
    new ApiObject(scope, 'crd', {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata,
      spec,
    });
    new ApiObject(scope, 'main', { apiVersion: 'example.com/v1', kind: 'Widget' });
  });
  expect(widget.metadata).not.toHaveProperty('namespace');
});

test("neither the fleet's name, a neighbour nor a label changes the selector of a cdk8s-plus workload", () => {
  const template = echoTemplate({
    render: (scope) => new kplus.Deployment(scope, 'main', { containers: [{ image: 'a:1' }] }),
  });
  const before = fleetOf(template, [template.instance('shop')]);
  const after = fleetOf(template, [template.instance('first'), template.instance('shop', { labels: { a: 'b' } })], {
    name: 'renamed',
  });
  expect(filesOf(after)['one/echo/shop'].objects[0].spec).toEqual(filesOf(before)['one/echo/shop'].objects[0].spec);
});

test("a throw shows the user's file and line", () => {
  const line = thisLine() + 1;
  const fleet = fleetRendering(() => new kplus.Deployment(undefined, 'main'));
  expect(problemsOf(fleet)[0]).toMatchObject({ instance: 'one/echo/shop', file: 'test/render/objects.test.ts', line });
});

test("a construct's own validation fails the instance", () => {
  const fleet = fleetRendering((scope) => configMap(scope).node.addValidation({ validate: () => ['too small'] }));
  expect(problemsOf(fleet)[0].message).toContain('too small');
});

test('an async render is refused, since its later objects would be lost', () => {
  expect(problemsOf(fleetRendering(async () => undefined))[0].message).toBe('render returned a promise');
});

test('patches change the objects, and one that matches nothing is an error at the instance', () => {
  const patch = { data: { a: 'b' } };
  expect(
    objectsOf((scope) => configMap(scope), { patches: [{ target: { kind: 'ConfigMap' }, patch }] })[0].data,
  ).toEqual({ a: 'b' });
  const [problem] = problemsOf(
    fleetRendering((scope) => configMap(scope), { patches: [{ target: { kind: 'Secret' }, patch }] }),
  );
  expect(problem).toMatchObject({
    instance: 'one/echo/shop',
    field: 'patches[0].target',
    file: 'test/render/objects.test.ts',
  });
});

test('file() and cluster.file() resolve inside their folders only, and need a root', () => {
  const root = path.join(__dirname, 'no-such-project');
  let paths;
  objectsOf(
    (_scope, { file, cluster }) => {
      paths = [file('a.conf'), cluster.file('b/c.pem')];
    },
    {},
    { root },
  );
  expect(paths).toEqual([path.join(root, 'apps/echo/a.conf'), path.join(root, 'clusters/one/files/b/c.pem')]);
  expect(problemsOf(fleetRendering((_scope, { file }) => file('../x'), {}, { root }))[0].message).toContain(
    'leads out of apps/echo/',
  );
  expect(problemsOf(fleetRendering((_scope, { file }) => file('x')))[0].message).toContain("needs the fleet's root");
});

describe('namespaces', () => {
  function namespacesOf(...settings) {
    const templates = settings.map((props, index) => echoTemplate({ name: `t${index}`, namespace: 'apps', ...props }));
    const { clusters } = fleetOf(
      templates[0],
      templates.map((template) => template.instance(template.name)),
    );
    const files = Object.values(filesOf(defineFleet({ name: 'f', templates, clusters })));
    return files
      .flatMap((file) => file.objects)
      .filter((object) => object.kind === 'Namespace')
      .map((object) => object.metadata);
  }
  const kept = { name: 'apps', annotations: KEEP_ANNOTATIONS };

  test.each([
    [[{}, {}], [kept]],
    [[{ namespacePolicy: 'prune' }], [{ name: 'apps' }]],
    [[{ namespacePolicy: 'external' }], []],
    [[{ namespacePolicy: 'prune' }, { namespacePolicy: 'external' }], [kept]],
    [[{ namespace: 'kube-system', namespacePolicy: 'prune' }], []],
    [[{ namespace: undefined }], [{ ...kept, name: 't0' }]],
    [[{ namespace: ({ name, cluster }) => `${name}-${cluster.labels.env}` }], [{ ...kept, name: 't0-prod' }]],
  ])('templates with %j give %j', (settings, expected) => {
    expect(namespacesOf(...settings)).toEqual(expected);
  });

  test('one that the template renders is not made twice, and is kept', () => {
    const render = (scope) => new kplus.Namespace(scope, 'ns', { metadata: { name: 'apps', labels: { a: 'b' } } });
    expect(namespacesOf({ render })).toEqual([{ ...kept, labels: expect.objectContaining({ a: 'b' }) }]);
  });

  test('an invalid one from a function is an error', () => {
    expect(() => namespacesOf({ namespace: () => 'Apps' })).toThrow('gave "Apps"');
  });
});
