import { readManifests } from '../../lib/formats/manifest-reader';
import { problemsOf } from './samples';

const HEAD = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n';
const read = (text) => readManifests(text, 'a.yaml');

test.each([
  ['0644', 420],
  ['0o17', 15],
  ['0089', 89],
  ['1_000', 1000],
  ['12:30', '12:30'],
  ['2001-12-14', '2001-12-14'],
  ['y', true],
  ['Off', false],
  ['"no"', 'no'],
  ['!!str 1', '1'],
  ['', null],
  ['{ maximum: 9223372036854775807 }', { maximum: 2 ** 63 }],
  ['"a\nb"', 'a b'],
  ["\n  - 'it''s\n\n  b'\n  - \"c\\\"\n\td\"", ["it's\nb", 'c" d']],
  ['\n  a: [1,\n{ b: "c\nd" }\n]\n  e: |\n    "f\n  g: 1', { a: [1, { b: 'c d' }], e: '"f\n', g: 1 }],
])('%j is read as %j', (written, value) => {
  expect(read(`${HEAD}spec: ${written}\n`)[0].object.spec).toEqual(value);
});

test('an integer stays exact as far as int64 goes', () => {
  const [{ object }] = read(`${HEAD}spec: [9007199254740993, 9223372036854775809]\n`);
  expect(object.spec).toEqual([2n ** 53n + 1n, 2 ** 63]);
});

test('aliases are copies, and own keys win over merged ones', () => {
  const [{ object }] = read(`${HEAD}a: &a { p: 1, q: [1] }\nb: { p: 2, <<: *a }\nc: *a\n`);
  expect(object.b).toEqual({ p: 2, q: [1] });
  expect(object.c).toEqual(object.a);
  expect(object.c).not.toBe(object.a);
});

test.each([
  ['LF', (text) => text],
  ['a BOM and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
])('lists are flattened and empty documents ignored, with %s', (_, save) => {
  const item = '- apiVersion: v1\n  kind: A\n  metadata:\n    name: b\n    namespace:\n  t: |\n    x\n    z\n';
  const manifests = read(save(`---\n# none\n---\n${HEAD}---\nkind: List\nitems:\n${item}---\n`));
  expect(manifests.map(({ line }) => line)).toEqual([4, 11]);
  expect(manifests[1].object).toEqual({ apiVersion: 'v1', kind: 'A', metadata: { name: 'b' }, t: 'x\nz\n' });
  expect(manifests[1].lineOf(['metadata', 'name'])).toBe(14);
  expect(manifests[1].lineOf(['metadata', 'labels', 'a'])).toBe(13);
});

test.each([
  [`${HEAD}data:\n  a: hunter2\n  a: hunter2\n`, 7, 'duplicate key "a"'],
  [`${HEAD}data: [hunter2`, 5, 'bracket'],
  [`${HEAD}data: *hunter2\n`, 5, 'no anchor'],
  [`${HEAD}data: |hunter2\n`, 5, 'not valid YAML'],
  [`${HEAD}data: {{ hunter2 }}\n`, 5, 'a key is null, a list or a map'],
  [`${HEAD}data: "hunter2\nmore: "a"\n`, 5, 'closing quote'],
  [`${HEAD}data: "a\nb"\ndata: hunter2\n`, 7, 'duplicate key'],
  [`${HEAD}data: &a [*a]\n`, 5, 'nested over'],
  [`${HEAD}---\nhunter2\n`, 6, 'found a string'],
  [HEAD.replace('name: a', 'name: 1'), 4, 'found a number'],
  [HEAD.replace('name:', 'generateName:'), 3, 'no metadata.name'],
  [HEAD.replace('kind', 'Kind'), 1, 'no kind'],
])('a broken file is refused with its line and without its data (%#)', (text, line, message) => {
  const problems = problemsOf(() => read(text));
  expect(problems).toMatchObject([{ file: 'a.yaml', line, message: expect.stringContaining(message) }]);
  expect(JSON.stringify(problems)).not.toContain('hunter2');
});

test('aliases that multiply are refused', () => {
  const levels = Array.from({ length: 30 }, (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}]\n`);
  expect(problemsOf(() => read(`${HEAD}a0: &a0 x\n${levels.join('')}`))[0].message).toContain('aliases expand');
});
