import fc from 'fast-check';
import { inferExactly } from './rebuild';

const word = fc.constantFrom('a', 'b', 'web', 'prod', '1', '1.2', '8080', '', '6g68cb86kk', '😀', '😁', '--x=', 'k: "');
const text = fc
  .tuple(fc.array(word, { maxLength: 3 }), fc.constantFrom('-', '', ':', '\n', '.'))
  .map(([words, separator]) => words.join(separator));
const key = fc.constantFrom(...'name value image env a/b~ __proto__ constructor $patch class 0 namespace'.split(' '));
const { data } = fc.letrec((tie) => ({
  data: fc.oneof(
    { maxDepth: 3 },
    text,
    fc.constantFrom(null, true, false, 0, 1, 8080, 1.5),
    fc.array(tie('data'), { maxLength: 3 }),
    fc.array(fc.tuple(key, tie('data')), { maxLength: 3 }).map(Object.fromEntries),
  ),
}));
const env = fc.array(fc.record({ name: fc.constantFrom('A', 'B', 'C'), value: text }), { maxLength: 3 });
const fields = {
  data,
  env,
  image: text,
  note: text,
  args: fc.array(text, { maxLength: 3 }),
  replicas: fc.constantFrom(undefined, null, 1, 8080, '1'),
  labels: fc.array(fc.tuple(key, text), { maxLength: 4 }).map(Object.fromEntries),
  namespace: fc.constantFrom('apps', 'web', 'a-ns'),
  extras: fc.uniqueArray(fc.constantFrom('a', 'web', 'a-6g68cb86kk', 'b-6d62b7m2kc'), { maxLength: 2 }),
  extraNamespace: fc.constantFrom('apps', 'other'),
};

function original(name, { data, env, image, note, args, replicas, labels, namespace, extras, extraNamespace }) {
  const containers = [{ name: 'main', image, env, args }];
  const spec = {
    ...(replicas !== undefined && { replicas }),
    data,
    note: note + name,
    template: { spec: { containers } },
  };
  const objects = [
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: `${name}-app`, namespace, labels }, spec },
    ...extras.map((extra) => ({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: extra, namespace: extraNamespace },
      data: { note, image },
    })),
  ];
  return { name, objects };
}

test.each([
  ['a few changes', 1],
  ['many changes', 10],
])('every original comes back exactly, with %s to each', (_title, most) => {
  const change = fc.oneof(...Object.entries(fields).map(([field, values]) => values.map((value) => [field, value])));
  const changes = fc.array(fc.array(change, { maxLength: most }), { minLength: 1, maxLength: 8 });
  const names = ['a', 'b', 'web', 'prod', '1', 'a-b', 'app', 'x'];
  fc.assert(
    fc.property(fc.record(fields), changes, (base, all) => {
      inferExactly(all.map((own, index) => original(names[index], { ...base, ...Object.fromEntries(own) })));
    }),
    { seed: 7, numRuns: 300 },
  );
});
