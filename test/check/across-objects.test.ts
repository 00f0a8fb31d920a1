import { ApiObject } from 'cdk8s';
import { defineTemplate } from 'cdk8s-fleet';
import { Build } from '../../lib/fleet/build';
import { fleetOf } from '../build-fleet';

/** Errors and warnings alike, each as `severity field`. */
function findingsOn(objects, props = {}, names = ['a']) {
  const template = defineTemplate({
    name: 'app',
    namespace: ({ name }) => name,
    render: (scope) => objects.map((object, index) => new ApiObject(scope, String(index), object)),
    ...props,
  });
  const fleet = fleetOf(
    template,
    names.map((name) => template.instance(name)),
  );
  const summarize = (problems) => problems.map(({ severity, field, message }) => `${severity} ${field ?? message}`);
  try {
    return summarize(new Build({ fleet, root: process.cwd() }, {}).validate());
  } catch (thrown) {
    return summarize(thrown.problems);
  }
}

const core = (kind, rest) => ({ apiVersion: 'v1', kind, metadata: { name: 'it' }, ...rest });
const configMap = core('ConfigMap', { data: { host: 'db' } });
const pod = (container, spec = {}) => ({
  ...core('Pod', { spec: { containers: [{ name: 'main', image: 'a:1', ...container }], ...spec } }),
  metadata: { name: 'it', labels: { app: 'it' } },
});
const envFrom = (configMapKeyRef) => pod({ env: [{ name: 'A', valueFrom: { configMapKeyRef } }] });

test('a pod needs the keys that it takes from a ConfigMap of its instance', () => {
  expect(findingsOn([configMap, envFrom({ name: 'it', key: 'hots' })])).toEqual([
    'error spec.containers[0].env[0].valueFrom.configMapKeyRef.key',
  ]);
  const volumes = (items) => ({ volumes: [{ name: 'v', configMap: { name: 'it', items } }] });
  expect(findingsOn([configMap, pod({}, volumes([{ key: 'port', path: 'port' }]))])).toEqual([
    'error spec.volumes[0].configMap.items[0].key',
  ]);
  const volumeMounts = [{ name: 'v', mountPath: '/port', subPath: 'port' }];
  expect(findingsOn([configMap, pod({ volumeMounts }, volumes(undefined))])).toEqual([
    'error spec.containers[0].volumeMounts[0].subPath',
  ]);
});

test.each([
  { name: 'it', key: 'host' },
  { name: 'it', key: 'port', optional: true },
  { name: 'made-elsewhere', key: 'port' },
])('%j is no problem', (reference) => {
  expect(findingsOn([configMap, envFrom(reference)])).toEqual([]);
});

test.each([
  ['http', []],
  [8080, []],
  ['web', ['error spec.ports[0].targetPort']],
  [undefined, ['warning spec.ports[0].targetPort']],
])("a Service's target port %p is looked up in its pods", (targetPort, expected) => {
  const service = core('Service', { spec: { selector: { app: 'it' }, ports: [{ port: 80, targetPort }] } });
  expect(findingsOn([service, pod({ ports: [{ name: 'http', containerPort: 8080 }] })])).toEqual(expected);
});

test("an Ingress needs its Service's port", () => {
  const service = core('Service', { spec: { ports: [{ port: 80 }] } });
  const ingress = (number) => ({
    ...core('Ingress', { spec: { defaultBackend: { service: { name: 'it', port: { number } } } } }),
    apiVersion: 'networking.k8s.io/v1',
  });
  expect(findingsOn([service, ingress(80)])).toEqual([]);
  expect(findingsOn([service, ingress(8080)])).toEqual(['error spec.defaultBackend.service.port']);
});

test('a Secret in clear text needs permission, and one that SOPS encrypted passes whole', () => {
  const plain = core('Secret', { data: { key: 'aHVudGVyMg==' } });
  expect(findingsOn([plain])).toEqual(['error data.key']);
  expect(findingsOn([plain], { allowPlainSecrets: true })).toEqual([]);
  const encrypted = core('Secret', { data: { key: 'ENC[AES256_GCM,data:abc]' }, sops: { mac: 'ENC[…]' } });
  expect(findingsOn([encrypted])).toEqual([]);
  expect(findingsOn([{ ...encrypted, stringData: { forgotten: 'x' } }])).toEqual(['error stringData.forgotten']);
});

test('an unknown kind is one warning, however many objects have it', () => {
  expect(findingsOn([{ apiVersion: 'example.com/v1', kind: 'Widget' }], {}, ['a', 'b', 'c'])).toEqual([
    'warning the kind Widget.example.com has no known CRD, so it is not checked',
  ]);
});

test("a Gateway route needs the ports of its instance's Services", () => {
  const service = core('Service', { spec: { ports: [{ port: 80, targetPort: 8080 }] } });
  const errorsOn = (rule, kind = 'HTTPRoute') => {
    const route = { ...core(kind, { spec: { rules: [rule] } }), apiVersion: 'gateway.networking.k8s.io/v1' };
    return findingsOn([service, route]).filter((line) => line.startsWith('error'));
  };
  const wrong = { name: 'it', port: 8080 };
  expect(errorsOn({ backendRefs: [{ name: 'it', port: 80 }, wrong] }, 'GRPCRoute')).toEqual([
    'error spec.rules[0].backendRefs[1].port',
  ]);
  expect(errorsOn({ filters: [{ requestMirror: { backendRef: { ...wrong, namespace: 'a' } } }] })).toEqual([
    'error spec.rules[0].filters[0].requestMirror.backendRef.port',
  ]);
  const others = [{ name: 'other' }, { namespace: 'other' }, { kind: 'Bucket' }, { group: 'example.com' }];
  expect(errorsOn({ backendRefs: [...others.map((other) => ({ ...wrong, ...other })), 'text'] })).toEqual([]);
});
