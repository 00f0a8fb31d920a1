import fc from 'fast-check';
import { parse } from 'yaml';
import { readManifests } from '../../lib/formats/manifest-reader';
import { writeYaml } from '../../lib/formats/yaml-writer';
import { data, LONG, problemsOf, TRICKY, widget } from './samples';

function expectToSurvive(spec) {
  const written = writeYaml([widget(spec)]);
  expect(parse(written, { version: '1.1' }).spec).toEqual(spec);
  expect(parse(written, { version: '1.2' }).spec).toEqual(spec);
  expect(readManifests(written, 'a.yaml')[0].object.spec).toEqual(spec);
  expect(written).not.toContain('+argocd:skip-file-rendering');
  expect(written).not.toMatch(/[ \t]\n|\n---/);
}

test('arbitrary nested values survive for YAML 1.1 and 1.2 readers', () => {
  fc.assert(fc.property(data, expectToSurvive), { seed: 1, numRuns: 500 });
});

test('strings that look like something else survive as keys, values and items', () => {
  expectToSurvive([...TRICKY, ...LONG].map((text) => ({ [text]: [text, { [text]: text }] })));
});

test('the layout is canonical, and keeps empty values', () => {
  const spec = { z: [[1, 2], { b: 0, a: '' }, undefined], '9': {}, '10': [], gone: undefined, B: null, t: 'a\n\n b\n' };
  const object = { spec, data: { big: 1e21, cpu: '100m' }, metadata: { name: 'a' }, kind: 'K', apiVersion: 'v1' };
  expect(writeYaml([object])).toBe(`---
apiVersion: v1
kind: K
metadata:
  name: a
data:
  big: 1.0e+21
  cpu: 100m
spec:
  "10": []
  "9": {}
  B: null
  t: |
    a

     b
  z:
    - - 1
      - 2
    - a: ""
      b: 0
`);
});

test.each([
  [Number.NaN, 'NaN'],
  [Number.POSITIVE_INFINITY, 'Infinity'],
  ['a\ud800', 'lone surrogate'],
  [() => 1, 'a function'],
  [2n ** 63n, 'over 64 bits'],
  [new Date(0), 'an instance of Date'],
])('a value that YAML cannot hold is refused with its path (%#)', (value, found) => {
  expect(problemsOf(() => writeYaml([widget({ list: [1, { value }] })]))).toMatchObject([
    { object: 'Widget/a', field: 'spec.list[1].value', message: expect.stringContaining(found) },
  ]);
});

test('a value that contains itself is refused', () => {
  const loop = [];
  loop.push(loop);
  expect(problemsOf(() => writeYaml([widget(loop)]))[0].message).toContain('nested over 200');
});
