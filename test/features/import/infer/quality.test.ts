import { templateSource } from '../../../../lib/features/import/codegen/template-source';
import { inferTemplate } from '../../../../lib/features/import/infer/infer-template';
import { inferExactly } from './rebuild';

function app(name, { labels = {}, env = {}, tag = '1.0.0', spec = {}, extra = [] } = {}) {
  const variables = Object.entries(env).map(([key, value]) => ({ name: key, value }));
  const containers = [{ name: 'main', image: `example.com/app:${tag}`, env: variables }];
  const metadata = { name: `${name}-app`, namespace: `team-${name}`, labels };
  const deployment = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata,
    spec: { ...spec, template: { spec: { containers } } },
  };
  return {
    name,
    objects: [
      deployment,
      ...extra.map((object) => ({ ...object, metadata: { namespace: metadata.namespace, ...object.metadata } })),
    ],
  };
}
const config = (name, data) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data });
const many = (length, options) => Array.from({ length }, (_, at) => app(`w${at}`, options(at)));
const keysOf = ({ parameters }) => parameters.map(({ key }) => key);

test('200 overlays give a parameter for the label and each variable', () => {
  const inference = inferExactly(
    many(200, (at) => ({
      labels: { 'example.com/team': ['red', 'green', 'blue'][at % 3] },
      env: { QUEUE: `queue-${at}`, LOG_LEVEL: at % 7 === 0 ? 'debug' : 'info' },
    })),
  );
  expect(inference.parameters).toEqual([
    { key: 'team', type: 'string', default: 'red' },
    { key: 'queue', type: 'string' },
    { key: 'logLevel', type: 'string', default: 'info' },
  ]);
  expect(inference.namespace).toEqual({ type: 'text', parts: ['team-', { type: 'name' }] });
  expect(inference.entries[3]).toEqual({ name: 'w3', values: { queue: 'queue-3' }, patches: [] });
});

test('a tag in three places is one parameter, and equal counts stay apart', () => {
  const inference = inferExactly(
    many(2, (at) => ({
      tag: `1.4.${at}`,
      labels: { version: `1.4.${at}` },
      env: { AGENT: `app/1.4.${at} (linux)` },
      spec: { replicas: at, minReadySeconds: at },
    })),
  );
  expect(keysOf(inference)).toEqual(['tag', 'replicas', 'minReadySeconds']);
});

test('a one-off is a patch among many, and a value among few', () => {
  const options = (at) => ({ spec: { replicas: at === 1 ? 5 : 1 } });
  expect(inferExactly(many(8, options)).entries.flatMap(({ patches }) => patches)).toEqual([
    { target: { kind: 'Deployment', name: 'w1-app' }, patch: { spec: { replicas: 5 } } },
  ]);
  expect(inferExactly(many(3, options)).parameters).toEqual([{ key: 'replicas', type: 'integer', default: 1 }]);
});

test('an object that some have is a switch, and a variable an optional value', () => {
  const inference = inferExactly([app('a', { env: { PROXY: 'x' }, extra: [config('c', {})] }), app('b'), app('d')]);
  expect(inference.parameters).toEqual([
    { key: 'proxy', type: 'string', isOptional: true },
    { key: 'configMap', type: 'boolean', default: false },
  ]);
});

test('hashed names match, and one line of a file is a value', () => {
  const file = (at) => ({ 'app.ini': `a=1\npool_size = ${at}\nb=2\n` });
  const inference = inferExactly(
    many(2, (at) => ({ extra: [config(`c-${['6g68cb86kk', '6d62b7m2kc'][at]}`, file(at))] })),
  );
  expect(inference.entries[1].values).toEqual({ configHash: '6d62b7m2kc', poolSize: '1' });
});

test('keys that come and go are a text map', () => {
  const inference = inferExactly(many(6, (at) => ({ extra: [config('c', { all: 'x', [`k${at}`]: 'y' })] })));
  expect(inference.parameters).toEqual([{ key: 'data', type: 'text map', default: { all: 'x' } }]);
});

test('a single original needs no parameter, and no Namespace is made', () => {
  const inference = inferExactly([{ name: 'a', objects: [config('c', {})] }]);
  expect(inference).toMatchObject({ namespace: { type: 'literal', value: 'default' }, parameters: [] });
  expect(templateSource('app', inference)).toContain("namespacePolicy: 'external',");
});

test('paths that share nothing are refused', () => {
  expect(() => inferTemplate('app', [app('a'), { name: 'b', objects: [config('c', {})] }])).toThrow(/share nothing/);
});
