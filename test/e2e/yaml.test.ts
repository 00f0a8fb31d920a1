import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import * as path from 'node:path';
import fc from 'fast-check';
import { writeHeader } from '../../lib/formats/header';
import { readManifests } from '../../lib/formats/manifest-reader';
import { escapeJson } from '../../lib/formats/yaml-scalars';
import { writeYaml } from '../../lib/formats/yaml-writer';
import { applyPatches } from '../../lib/kubernetes/patches';
import { data, LONG, TRICKY, widget } from '../formats/samples';
import { makeTempFolder, removeFolder, toolPath } from './support';

const folder = makeTempFolder('yaml');
afterAll(() => removeFolder(folder));

function run(program, args, input = '') {
  const env = { HOME: folder, KUBECONFIG: path.join(folder, 'none') };
  return execFileSync(toolPath(program), args, { input, stdio: 'pipe', env, encoding: 'utf8', maxBuffer: 2 ** 28 });
}

/** The objects as kubectl reads them, after an optional patch. No server is involved. */
function kubectl(text, type = 'merge', patch = {}) {
  const args = ['patch', '--local', '-f', '-', '--type', type, '-p', JSON.stringify(patch), '-o', 'json'];
  return JSON.parse(`[${run('kubectl', args, text).replaceAll('\n}\n{', '\n},{')}]`);
}

function kustomize(text, patches = []) {
  const kustomization = { resources: ['objects.yaml'], sortOptions: { order: 'fifo' }, patches };
  writeFileSync(path.join(folder, 'objects.yaml'), text);
  writeFileSync(path.join(folder, 'kustomization.yaml'), JSON.stringify(kustomization));
  return kubectl(run('kustomize', ['build', folder]));
}

/** kustomize drops a `<<` key, and parses its own JSON as YAML on the way out. No spelling of the input helps. */
function defeatsKustomize(value) {
  if (typeof value === 'string') return /[\x7f-\x9f\ufffe\uffff]/.test(value);
  if (typeof value !== 'object' || value === null) return false;
  const isLost = (key) => key === '<<' || key.length > 1022 || defeatsKustomize(key);
  return Object.entries(value).some(([key, child]) => isLost(key) || defeatsKustomize(child));
}

describe('what we write', () => {
  const specs = [
    ...[...TRICKY, ...LONG].map((text) => ({ [text]: [text, { [text]: text }] })),
    ...fc.sample(data, { seed: 5, numRuns: 400 }),
  ];
  const objects = specs.map((value, index) => widget({ value }, `w${index}`));
  const text = writeHeader({ id: 'a/b/c', values: { specs } }) + writeYaml(objects);

  test('is the same data to kubectl', () => {
    expect(kubectl(text)).toEqual(objects);
  });

  test('is the same data to kustomize', () => {
    const carried = objects.filter((object) => !defeatsKustomize(object));
    expect(carried.length).toBeGreaterThan(350);
    expect(kustomize(writeYaml(carried))).toEqual(carried);
  });

  test.each([['\x7f'], ['a\x85b'], ['\uffff'], [{ '<<': 'a' }], [{ ['k'.repeat(1100)]: 1 }]])(
    'leaves out only what kustomize loses from JSON too (%#)',
    (value) => {
      expect(defeatsKustomize(value)).toBe(true);
      const json = escapeJson(JSON.stringify(widget(value)));
      expect(kubectl(json)).toEqual([widget(value)]);
      expect(() => expect(kustomize(json)).toEqual([widget(value)])).toThrow();
    },
  );
});

test('we read a manifest as kubectl does', () => {
  const numbers = fc.string({ unit: fc.constantFrom(...'01789eExXob_.:-+'), minLength: 2, maxLength: 5 });
  const scalars = [
    ...'y N yes oN Off ~ Null 0644 0o17 0089 0X1F 0b11 -0x1f 1_000 1e3 .5 5. 12:30 2001-12-14 = 1e999'.split(' '),
    ...[
      '!!str 1',
      '!!int "1"',
      '!!binary aGk=',
      '&a { p: 1 }',
      '{ <<: *a, q: 2 }',
      '{ on: 1, 0x10: 2 }',
      '>\n  a\n  b',
      '"a\nb"',
      "\n  - 'a\n\n b'",
      '[a\nb,\n{ c: "d\ne" }]',
    ],
    ...fc.sample(numbers, { seed: 6, numRuns: 3000 }).filter((text) => !/:$|^-[0_.]*(?:e.*)?$/i.test(text)),
  ];
  const fields = scalars.map((scalar, index) => `${JSON.stringify(`${index} ${scalar}`)}: ${scalar}\n`);
  const text = writeYaml([widget(1)]) + fields.join('');
  expect(readManifests(text, 'a.yaml').map(({ object }) => object)).toEqual(kubectl(text));
});

describe('a strategic merge patch', () => {
  const main = {
    name: 'main',
    image: 'a',
    args: ['a'],
    env: [{ name: 'A', value: '1' }],
    ports: [{ containerPort: 80, protocol: 'TCP' }],
    volumeMounts: [{ name: 'a', mountPath: '/a' }],
  };
  const pod = {
    containers: [main, { name: 'side', image: 'b' }],
    nodeSelector: { a: 'a', b: 'b' },
    tolerations: [{ key: 'a' }],
    volumes: [{ name: 'a', emptyDir: {} }],
  };
  const metadata = { name: 'a', finalizers: ['a/a', 'a/b'] };
  const object = { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: { template: { spec: pod } } };
  const text = writeYaml([object]);
  const target = { kind: 'Deployment' };
  const inPod = (spec) => ({ spec: { template: { spec } } });
  const inMain = (fields) => inPod({ containers: [{ name: 'main', ...fields }] });
  const ours = (patch) => applyPatches([object], [{ target, patch }]);

  test.each([
    inMain({ image: 'c', args: ['b'], env: [{ name: 'A', value: null, valueFrom: { fieldRef: { fieldPath: 'a' } } }] }),
    inMain({ ports: [{ containerPort: 81, protocol: 'TCP' }], volumeMounts: [{ name: 'a', mountPath: '/b' }] }),
    inPod({ containers: [{ name: 'new', image: 'c' }], tolerations: [{ key: 'b' }], nodeSelector: { a: null } }),
    inPod({ containers: [{ name: 'side', $patch: 'delete' }] }),
    inPod({ containers: [{ name: 'only' }, { $patch: 'replace' }] }),
    inPod({ nodeSelector: { $patch: 'replace', c: 'c' } }),
    { metadata: { finalizers: ['a/c'] } },
  ])('gives what kubectl and kustomize give (%#)', (patch) => {
    const whole = { apiVersion: 'apps/v1', ...target, ...patch, metadata: { name: 'a', ...patch.metadata } };
    expect(ours(patch)).toEqual(kubectl(text, 'strategic', patch));
    expect(ours(patch)).toEqual(kustomize(text, [{ target, patch: JSON.stringify(whole) }]));
  });

  test.each([
    inPod({ containers: [{ name: 'side', image: 'c' }, { name: 'new' }] }),
    inPod({ containers: [{ name: 'side' }, { name: 'main' }] }),
    inPod({ containers: [{ name: 'new' }], '$setElementOrder/containers': [{ name: 'side' }, { name: 'new' }] }),
    inPod({ volumes: [{ name: 'a', $retainKeys: ['name', 'secret'], secret: { secretName: 'a' } }] }),
    { metadata: { '$deleteFromPrimitiveList/finalizers': ['a/a'] } },
  ])('follows kubectl in order and further directives (%#)', (patch) => {
    expect(ours(patch)).toEqual(kubectl(text, 'strategic', patch));
  });
});
