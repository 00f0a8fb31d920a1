import { readWrittenJson } from '../../lib/formats/json-reader';
import { readKustomizeOutput, readManifests } from '../../lib/formats/manifest-reader';
import { asText, readWrittenYaml } from '../../lib/formats/written';
import { parseRollout } from '../../lib/resolve/rollout/rollout-file';
import { problemsOf } from './samples';

const HEAD = 'apiVersion: v1\nkind: A\nmetadata: { name: a }\n';
const READERS = [readWrittenYaml, readManifests, parseRollout];
const CHARACTERS = [
  ['\u00a0', 'a no-break space (U+00A0)'],
  ['\u202f', 'a no-break space (U+202F)'],
  ['\u3000', 'a Unicode space (U+3000)'],
  ['\u200b', 'a zero-width space (U+200B)'],
  ['\ufeff', 'a zero-width space (U+FEFF)'],
  ['\u200e', 'an invisible character (U+200E)'],
];

// Each has the character in place of "°", on its third line.
test.each([
  'a:\n  b: 1\n  c°: 2',
  'a:\n  b: 1\n  c:°2',
  'a: 1\nb:\n  c:°2',
  'a: 1\nb: 1\nc:°\n  d: 2',
  'a:\n  b: 1\n  c: °2',
  'a:\n  b: 1\n  c: 2°',
  'a:\n  b: 1\n  c: 2°# why',
  'a:\n  b: 1\n  c: "2"°',
  'a:\n  b: 1\n  "c":°2',
  'a:\n  b: 1\n°°c: 2',
  'a:\n  b: 1\n  °c: 2',
  'a:\n  b: 1\n°\nc: 2',
  'a: 1\nb:\n  -°c',
  'a: 1\nb: 1\nc: { d:°2 }',
  'a: 1\nb: 1\nc: [d,°e]',
  'a: |\n  text\nc°: 2',
])('an odd space is named with its line in %j', (text) => {
  for (const read of READERS) {
    for (const [character, name] of CHARACTERS) {
      const problems = problemsOf(() => read(text.replaceAll('°', character), 'a.yaml'));
      expect(problems).toMatchObject([{ file: 'a.yaml', line: 3, message: expect.stringContaining(name) }]);
    }
  }
});

test.each([
  ['a: "°b:°c°"', { a: '°b:°c°' }],
  ["'a°': 'b\n  °c'", { 'a°': 'b °c' }],
  ['a: |\n  °b°:°c\n  \td°\n', { a: '°b°:°c\n\td°\n' }],
  ['a: >- #°\n  °b\n', { a: '°b' }],
  ['#°why°\na: b #°', { a: 'b' }],
  ['a: Note°:°10°km', { a: 'Note°:°10°km' }],
  ['description: °pasted°\nreason: why°', { description: '°pasted°', reason: 'why°' }],
])('text keeps its odd spaces in %j', (text, value) => {
  const withSpaces = (one) => one.replaceAll('°', '\u00a0');
  const expected = JSON.parse(withSpaces(JSON.stringify(value)));
  expect(asText(readWrittenYaml(withSpaces(text), 'a.yaml'))).toEqual([expected]);
  expect(readManifests(HEAD + withSpaces(text), 'a.yaml')[0].object).toMatchObject(expected);
});

test('what a program printed is not checked for odd spaces', () => {
  expect(readKustomizeOutput(Buffer.from(`${HEAD}a: b\u00a0\n`), 'a')[0].object.a).toBe('b\u00a0');
});

test('an odd space between the tokens of JSON is named', () => {
  expect(problemsOf(() => readWrittenJson('{\n"a":\u00a01}', 'a.json'))).toMatchObject([
    { line: 2, message: expect.stringContaining('a no-break space') },
  ]);
});

test.each(['a: 1\nb:\n\tc: 2', 'a:\n  b: 1\n\tc: 2', 'a:\n  b: 1\n  \tc: 2', 'a:\n  - b\n\t- c', 'a: 1\nb: |\n\tc\n'])(
  'a tab in the indent is named with its line in %j',
  (text) => {
    for (const read of READERS) {
      expect(problemsOf(() => read(text, 'a.yaml'))).toMatchObject([
        { line: 3, message: 'not valid YAML: a tab is used to indent' },
      ]);
    }
  },
);

test('tabs in JSON are not blamed for another syntax error', () => {
  expect(problemsOf(() => readManifests('{\n\t"a": "b"\n\t"c": "d"\n}', 'a.json'))[0].message).not.toContain('tab');
});
