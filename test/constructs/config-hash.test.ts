import { JsonPatch } from 'cdk8s';
import { ConfigMap } from 'cdk8s-plus-28';
import { restartsOnConfigChange, stampConfigHash } from '../../lib/constructs/deployment/config-hash';
import { TemplatedDeployment } from '../../lib/constructs/deployment/templated-deployment';
import { InstanceChart } from '../../lib/constructs/instance-chart';
import { image, newChart, synth, view } from './support';

function hashWith(props, data, metadata = {}) {
  const chart = newChart();
  new TemplatedDeployment(chart, 'web', { image, ...props });
  new ConfigMap(chart, 'shared', { metadata: { name: 'shared', ...metadata }, data });
  return view(chart).hashes[0];
}

const envFrom = [{ configMapRef: { name: 'shared' } }];
const env = { A: { configMap: 'shared', key: 'a' } };
const items = [{ key: 'a', path: 'a' }];

test.each([
  ['envFrom', { envFrom }, true],
  ['a volume', { volumes: { v: { configMap: { name: 'shared' } } } }, true],
  ['a sidecar', { sidecars: [{ name: 's', image, envFrom }] }, true],
  ['a key', { env }, false],
  ['an init container', { initContainers: [{ name: 'i', image, env }] }, false],
  [
    'projected items',
    { volumes: { v: { projected: { sources: [{ configMap: { name: 'shared', items } }] } } } },
    false,
  ],
])('a pod follows just what it reads through %s', (_title, props, readsAll) => {
  const hash = hashWith(props, { a: '1', b: '1' });
  expect(hashWith(props, { b: '1', a: '1' }, { labels: { x: 'y' } })).toBe(hash);
  expect(hashWith(props, { a: '2', b: '1' })).not.toBe(hash);
  expect(hashWith(props, { a: '1', b: '2' }) !== hash).toBe(readsAll);
});

test('a ConfigMap that is unused, or in another namespace, gives no annotation', () => {
  expect(hashWith({}, { a: '1' })).toBeUndefined();
  expect(hashWith({ envFrom }, { a: '1' }, { namespace: 'other' })).toBeUndefined();
});

test('the hash is pinned, since a new recipe would restart every pod', () => {
  expect(synth({ config: { A: 1 } }).hashes).toEqual(['cd0396d513e73c62']);
});

test('a later synth sees a patched ConfigMap, and only its own pods change', () => {
  const chart = newChart();
  const [first] = ['a', 'b'].map((id) => new TemplatedDeployment(chart, id, { image, config: { A: 1 } }));
  const before = view(chart).hashes;
  first.node.findChild('Config').addJsonPatch(JsonPatch.replace('/data/A', '2'));
  expect(view(chart).hashes.map((hash, index) => hash === before[index])).toEqual([false, true]);
});

test('a shared ConfigMap is not rendered again for each Deployment', () => {
  const chart = newChart();
  const toJson = jest.spyOn(new ConfigMap(chart, 'shared', { metadata: { name: 'shared' } }).apiObject, 'toJson');
  for (let index = 0; index < 20; index++) new TemplatedDeployment(chart, `web-${index}`, { image, envFrom });
  view(chart);
  expect(toJson).toHaveBeenCalledTimes(2);
});

test('in an instance the Deployment is marked, and stamping it gives the same hash', () => {
  const chart = new InstanceChart({ template: 'app', name: 'web', namespace: 'apps' });
  const on = new TemplatedDeployment(chart, 'main', { image, config: { A: 1 } });
  const off = new TemplatedDeployment(chart, 'off', { image, restartOnConfigChange: false });
  expect([on, off].map(({ apiObject }) => restartsOnConfigChange(apiObject))).toEqual([true, false]);
  const { deployment, objects, hashes } = view(chart);
  expect(hashes).toEqual([undefined, undefined]);
  stampConfigHash(deployment, objects);
  expect(deployment.spec.template).toEqual(synth({ config: { A: 1 } }).deployment.spec.template);
});
