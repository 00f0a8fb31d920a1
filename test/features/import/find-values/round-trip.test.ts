import { transformSync } from '@swc/core';
import * as library from 'cdk8s-fleet';
import fc from 'fast-check';
import { templateSource } from '../../../../lib/features/import/codegen/template-source';
import { inferTemplate } from '../../../../lib/features/import/infer/infer-template';
import { fit } from './support';

const traits = fc.record({
  tag: fc.constantFrom('1.0', '1.10', '2.0-rc1'),
  replicas: fc.integer({ min: 0, max: 4 }),
  team: fc.constantFrom('red', 'blue', 'green'),
  queue: fc.stringMatching(/^[a-z]{3,8}$/),
  args: fc.subarray(['-v', '--fast', '--port=80']),
  isDebug: fc.boolean(),
  hasService: fc.boolean(),
});

/** Changes that no inferred value covers. */
const ODDITIES = [
  (pod) => pod.containers.push({ name: 'proxy', image: 'proxy:1' }),
  (pod) => pod.containers[0].env.reverse(),
  (pod) => pod.containers[0].env.push({ name: 'QUEUE', value: 'twice' }),
  (pod) => delete pod.containers[0].resources,
  (pod) => Object.assign(pod, { nodeSelector: { $patch: 'delete', 'a/b~c': '' }, affinity: null }),
  (_pod, objects) => Object.assign(objects[1].metadata, { name: 'settings-5k7h' }),
  (_pod, objects) => Object.assign(objects[1].metadata, { namespace: 'elsewhere' }),
  (_pod, objects) => objects.splice(1, 1),
];

function originalOf({ tag, replicas, team, queue, args, isDebug, hasService }, name, oddities = []) {
  const metadata = (suffix = '') => ({ name: name + suffix, namespace: `ns-${name}`, labels: { team } });
  const env = [
    { name: 'QUEUE', value: queue },
    ...(isDebug ? [{ name: 'DEBUG', value: 'on' }] : []),
    { name: 'SELF', value: `http://${name}.ns-${name}` },
  ];
  const resources = { limits: { memory: '1Gi' } };
  const pod = { containers: [{ name: 'main', image: `shop:${tag}`, args: ['run', ...args], env, resources }] };
  const spec = {
    replicas,
    selector: { matchLabels: { app: name } },
    template: { metadata: { labels: { app: name } }, spec: pod },
  };
  const service = {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: metadata(),
    spec: { selector: { app: name }, ports: [{ port: 80 }] },
  };
  const objects = [
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata: metadata(), spec },
    {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: metadata('-settings'),
      data: { 'app.ini': `[app]\nversion=${tag}\n` },
    },
    ...(hasService ? [service] : []),
  ];
  for (const change of oddities) change(pod, objects);
  return { name, objects };
}

function templateFrom(originals) {
  const { code } = transformSync(templateSource('shop', inferTemplate('shop', originals)), {
    jsc: { parser: { syntax: 'typescript' }, target: 'es2022' },
    module: { type: 'commonjs' },
  });
  const exports = { default: undefined };
  new Function('exports', 'require', code)(exports, (name) => (name === 'cdk8s-fleet' ? library : require(name)));
  return exports.default;
}

test.each([1, 2, 3, 4])('an inferred template takes further originals exactly, with seed %d', (seed) => {
  const template = templateFrom(fc.sample(traits, { seed, numRuns: 16 }).map((one, n) => originalOf(one, `first${n}`)));
  const later = fc.sample(fc.tuple(traits, fc.subarray(ODDITIES, { minLength: 1 })), { seed: -seed, numRuns: 8 });
  const entries = fit(template, [
    ...later.map(([one], n) => originalOf(one, `plain${n}`)),
    ...later.map(([one, oddities], n) => originalOf(one, `odd${n}`, oddities)),
  ]);
  expect(entries.slice(0, later.length).flatMap(({ patches }) => patches)).toEqual([]);
});
