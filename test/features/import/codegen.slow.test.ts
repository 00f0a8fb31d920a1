import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { transformSync } from '@swc/core';
import { ApiObject } from 'cdk8s';
import fc from 'fast-check';
import * as library from '../../../lib';
import { InstanceChart } from '../../../lib/constructs/instance-chart';
import { canonicalJson } from '../../../lib/core/canonical-json';
import { templateSource } from '../../../lib/features/import/codegen/template-source';
import { Evaluator } from '../../../lib/features/import/inferred-template';

class Dynamic {
  constructor(readonly part) {}
}
const value = (key) => new Dynamic({ value: { type: 'value', key } });
const NAME = new Dynamic({ value: { type: 'name' } });
const text = (...parts) => new Dynamic({ value: { type: 'text', parts: parts.map((one) => one.part?.value ?? one) } });
const when = (key, data) => new Dynamic({ ...partOf(data), when: key });

function partOf(data) {
  if (data instanceof Dynamic) return data.part;
  if (Array.isArray(data)) return { value: { type: 'list', items: data.map(partOf) } };
  if (typeof data !== 'object' || data === null) return { value: { type: 'literal', value: data } };
  return { value: { type: 'map', fields: Object.entries(data).map(([key, item]) => ({ key, ...partOf(item) })) } };
}

function inferenceOf(objects, parameters = [], values = [{}]) {
  const entries = values.map((one, index) => ({ name: `team-${index}`, values: one, patches: [] }));
  return { namespace: { type: 'name' }, parameters, objects: objects.map(partOf), entries };
}

/** Runs the text for one entry. cdk8s tells plain objects by their realm, so this stays in the test's. */
function run(source, entry) {
  const { code } = transformSync(source, {
    jsc: { parser: { syntax: 'typescript' }, target: 'es2022' },
    module: { type: 'commonjs' },
  });
  const exports = { default: undefined };
  new Function('exports', 'require', code)(exports, (name) => (name === 'cdk8s-fleet' ? library : require(name)));
  const { props, values } = exports.default;
  const context = { name: entry.name, namespace: entry.name, values: values.parse(entry.values) };
  const chart = new InstanceChart({ template: 'shop', ...context });
  props.render(chart, context);
  return chart.node.findAll().flatMap((child) => (ApiObject.isApiObject(child) ? [(child as ApiObject).toJson()] : []));
}

const sorted = (objects) => objects.map((object) => canonicalJson(object)).sort();
const placed = (object, namespace) => ({ ...object, metadata: { namespace, ...object.metadata } });

function expectExact(inference, options = {}) {
  const source = templateSource('shop', inference, options);
  for (const entry of inference.entries) {
    const evaluator = new Evaluator(inference, entry);
    const wanted = inference.objects.map((part) => evaluator.part(part)).filter(Boolean);
    expect(sorted(run(source, entry))).toEqual(sorted(wanted.map((object) => placed(object, entry.name))));
  }
  return source;
}

const deployment = (container = {}, pod = {}, podMetadata = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: text(NAME, '-web'), labels: { app: NAME, tier: 'web' } },
  spec: {
    selector: { matchLabels: { app: NAME } },
    template: {
      metadata: { labels: { app: NAME, tier: 'web' }, ...podMetadata },
      spec: { containers: [{ name: 'web', image: 'web:1', ports: [{ containerPort: 8080 }], ...container }], ...pod },
    },
  },
});
const service = (selector: object = { app: NAME }) => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: NAME, labels: { app: NAME } },
  spec: { selector, ports: [{ port: 80, targetPort: 8080 }] },
});
const custom = (spec, name: unknown = NAME) => ({
  apiVersion: 'example.com/v1',
  kind: 'Thing',
  metadata: { name },
  spec,
});
const LONG = 'long-'.repeat(24);

const ordinary = inferenceOf(
  [service(), deployment({ image: text('web:', value('tag')), env: [{ name: 'MODE', value: value('name') }] })],
  [
    { key: 'tag', type: 'string', default: '1.10' },
    { key: 'name', type: 'string' },
  ],
  [{ name: 'a' }, { name: 'b', tag: '2' }],
);
const varied = inferenceOf(
  [
    deployment(
      {
        args: value('args'),
        resources: value('resources'),
        env: [
          when('debug', { name: 'DEBUG', value: '1' }),
          { name: 'POD', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
        ],
        readinessProbe: when('debug', { httpGet: { path: '/', port: 8080 } }),
      },
      { initContainers: [{ name: 'init', image: 'init:1' }], nodeSelector: value('scope') },
      { annotations: { zone: value('zone'), note: LONG } },
    ),
    when(
      'debug',
      custom({ a: LONG, four: LONG, fives: LONG, sixsix: LONG, numbers: Array.from({ length: 60 }, (_, n) => n) }),
    ),
    when(
      'debug',
      custom(
        {
          list: [
            when('debug', 1),
            when('zone', {
              a: LONG,
              b: [
                [1, 2],
                [3, 4],
              ],
            }),
            value('zone'),
          ],
        },
        'fixed',
      ),
    ),
    {
      ...custom({ file: text('a: 1 \n  b: ${X} ', NAME, '\n'), none: null, ...JSON.parse('{"then":{}}') }, 'other'),
      kind: 'ConfigMap',
    },
  ],
  [
    { key: 'debug', type: 'boolean', default: false },
    { key: 'zone', type: 'string', isOptional: true },
    { key: 'args', type: 'text list', default: [LONG, 'two\nlines'] },
    { key: 'resources', type: 'data' },
    { key: 'scope', type: 'text map', default: { disk: 'ssd' } },
    { key: 'unused', type: 'string', default: LONG },
  ],
  [{ resources: {} }, { debug: true, zone: '', resources: { limits: { cpu: 1 } } }, { debug: true, resources: {} }],
);

const PIECES = [
  ...'\'"`\\${}\n\r\t \0\u2028\u2029\ufeff\ud800é',
  '${',
  '*/',
  '//',
  '${process.exit(1)}',
  '\\u',
  '__proto__',
  'constructor',
  'resolve',
  'produce',
  'toJSON',
  'name',
  '0',
  '😀',
  '名',
  'null',
  'true',
];
const awkward = fc.array(fc.constantFrom(...PIECES), { maxLength: 5 }).map((pieces) => pieces.join(''));
const key = fc.oneof(awkward, fc.constantFrom(...PIECES));
const { data } = fc.letrec((tie) => ({
  data: fc.oneof(
    { maxDepth: 3 },
    awkward,
    fc.constantFrom(null, true, 0, -1.5, 1e21),
    fc.array(tie('data'), { maxLength: 3 }),
    fc.array(fc.tuple(key, tie('data')), { maxLength: 3 }).map(Object.fromEntries),
  ),
}));
const hostile = fc.tuple(data, awkward, awkward, key).map(([spec, a, b, label]) => ({
  wanted: {
    ...custom({ spec, text: `${a}${b}team-0${a}${b}` }, `x${a}`),
    metadata: { name: `x${a}`, labels: { [label]: b } },
  },
  inference: inferenceOf(
    [
      {
        ...custom({ spec, text: text(a, b, NAME, a, value('word')) }),
        metadata: { name: `x${a}`, labels: { [label]: b } },
      },
    ],
    [{ key: 'word', type: 'string', default: b }],
  ),
}));

test('a Deployment and its Service become one TemplatedDeployment', () => {
  expect(expectExact(ordinary)).toBe(`import { defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
import { z } from 'zod';

export default defineTemplate({
  name: 'shop',
  namespace: ({ name }) => name,
  namespacePolicy: 'external',
  values: z.object({
    tag: z.string().default('1.10'),
    name: z.string(),
  }),
  render(scope, { name, values }) {
    new TemplatedDeployment(scope, 'deployment', {
      name: \`\${name}-web\`,
      labels: { app: name, tier: 'web' },
      selector: { app: name },
      podLabels: { tier: 'web' },
      image: \`web:\${values.tag}\`,
      env: { MODE: values.name },
      port: 8080,
      container: { name: 'web' },
      service: { name, labels: { tier: null }, ports: [{ port: 80, targetPort: 8080 }] },
      securityDefaults: false,
    });
  },
});
`);
  expect(expectExact(ordinary, { plain: true })).not.toContain('TemplatedDeployment');
});

test('switches, optional values and long defaults give the same objects', () => {
  expect(expectExact(varied)).toMatch(/TemplatedDeployment[\s\S]*restartOnConfigChange: false/);
  expectExact(varied, { plain: true });
});

test('variables that the construct would reorder stay a list', () => {
  const env = [
    { name: 'A', value: '$(B)' },
    { name: 'B', value: 'b' },
  ];
  expect(expectExact(inferenceOf([deployment({ env })]))).toMatch(/TemplatedDeployment[\s\S]*env: \[/);
});

test("another workload's Service stays an object of its own", () => {
  expect(expectExact(inferenceOf([deployment(), service({ app: 'db' })]))).toMatch(
    /service: false[\s\S]*new ApiObject/,
  );
});

test.each([
  ['a null', deployment({}, {}, { creationTimestamp: null })],
  ['an empty list', deployment({}, { volumes: [] })],
  ['a port that the construct refuses', deployment({ ports: [{ containerPort: 80, name: 'NO' }] })],
  [
    'a quantity that its types refuse',
    deployment({}, { initContainers: [{ name: 'i', image: 'i', resources: { limits: { cpu: 1 } } }] }),
  ],
])('a Deployment with %s stays plain', (_, object) => {
  expect(expectExact(inferenceOf([object]))).not.toContain('TemplatedDeployment');
});

test('imported text never becomes code', () => {
  const property = fc.property(hostile, ({ inference, wanted }) => {
    expect(sorted(run(templateSource('shop', inference, {}), inference.entries[0]))).toEqual(
      sorted([placed(wanted, 'team-0')]),
    );
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test('the text passes Biome and the compiler', () => {
  const root = join(__dirname, '../../..');
  const folder = mkdtempSync(join(tmpdir(), 'imported-'));
  const check = (program, ...args) => {
    const { status, stdout, stderr } = spawnSync(process.execPath, [join(root, 'node_modules', program), ...args], {
      cwd: folder,
      encoding: 'utf8',
    });
    expect(status === 0 ? '' : `failed: ${stdout}${stderr}`).toBe('');
  };
  try {
    const samples = fc.sample(hostile, { seed: 7, numRuns: 60 }).map(({ inference }) => inference);
    mkdirSync(join(folder, 'apps'));
    [ordinary, varied, inferenceOf([custom({}, 'fixed')]), ...samples].forEach((inference, index) => {
      for (const plain of index < 2 ? [true, false] : [true]) {
        writeFileSync(join(folder, `apps/${index}-${plain}.ts`), templateSource('shop', inference, { plain }));
      }
    });
    symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'), 'junction');
    const biome = JSON.parse(readFileSync(join(root, 'biome.json'), 'utf8'));
    writeFileSync(join(folder, 'biome.json'), JSON.stringify({ ...biome, vcs: { enabled: false } }));
    const compilerOptions = { noEmit: true, rootDir: '/' };
    writeFileSync(
      join(folder, 'tsconfig.json'),
      JSON.stringify({ extends: join(root, 'tsconfig.json'), compilerOptions, include: ['apps'] }),
    );
    check(
      '@biomejs/biome/bin/biome',
      'check',
      '--error-on-warnings',
      '--colors=off',
      '--max-diagnostics=8',
      join(folder, 'apps'),
    );
    check('typescript/bin/tsc', '-p', folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
});

test('an object starts with its identity, and its id tells it from others of its kind', () => {
  const objects = [text(NAME, '-db'), 'a.b', 'a-b'].map((name) => ({ data: 1, ...custom({}, name) }));
  const source = expectExact(inferenceOf(objects));
  expect(source.match(/(?<=scope, ')[^']+/g)).toEqual(['db-thing', 'a-b-thing', 'a-b-thing-2']);
  expect(source).toMatch(/'db-thing', \{\s+apiVersion: .*\s+kind: .*\s+metadata: .*\s+data: 1/);
});

test("an entry's labels are merged into their default, so that the selector still matches the pods", () => {
  const labels = { key: 'labels', type: 'text map', default: { app: 'web' } };
  const object = deployment({}, {}, { labels: value('labels') });
  const selected = { ...object, spec: { ...object.spec, selector: { matchLabels: { app: 'web' } } } };
  const inference = inferenceOf([selected], [labels], [{ labels: { team: 'red' } }]);
  expect(templateSource('shop', inference as never)).toContain('new TemplatedDeployment(');
});
