import fc from 'fast-check';
import { parse } from 'yaml';
import { formatDuration, parseDuration } from '../../lib/core/duration';
import { removeFromCsvList } from '../../lib/project/edit/csv-list';
import { writeInstanceFile } from '../../lib/project/edit/instance-file';
import { removeFromYamlList } from '../../lib/project/edit/yaml-list';

const without = (text, ...names) => removeFromYamlList(text, 'list.yaml', new Set(names));

test.each([
  ['the title stays', '# Workers\n- name: a\n- name: b\n', '# Workers\n- name: b\n'],
  ['an opening comment that names it goes', '# a: billing\n- name: a\n- name: b\n', '- name: b\n'],
  ['a commented-out entry stays', '- name: b\n# - name: old\n- name: a\n', '- name: b\n# - name: old\n'],
  ['a comment inside it goes', '- name: a\n# why\n  values: {}\n# b\n- name: b\n', '# b\n- name: b\n'],
  ['a byte-order mark stays', '\ufeff- name: a\r\n- name: b\r\n', '\ufeff- name: b\r\n'],
  ['a document goes with its marker', 'name: b\n---\nname: a\n---\nname: c\n', 'name: b\n---\nname: c\n'],
  ['an inline list loses one comma', '[ {name: b}, {name: a} ]', '[ {name: b} ]'],
  ['a trailing comma stays', '[\n  {name: b}, # b\n  {name: a}, # a\n]\n', '[\n  {name: b}, # b\n]\n'],
  ['an anchor that nobody uses goes', '- &x {name: a}\n- {name: b}\n', '- {name: b}\n'],
  ['the last entry takes the file along', '- name: a\n', null],
])('when an entry is removed, %s', (_title, before, after) => {
  expect(without(before, 'a')).toBe(after);
});

test('an anchor that another entry uses is an error at the line of its use', () => {
  const text = '- name: a\n  values: &base { n: 1 }\n- name: b\n  values: *base\n- name: c\n';
  expect(() => without(text, 'a')).toThrow(/list.yaml:4[\s\S]*&base/);
  expect(without(text, 'a', 'b')).toBe('- name: c\n');
});

const picks = fc.array(fc.record({ style: fc.nat(), leaves: fc.boolean() }), { minLength: 1, maxLength: 5 });
const BLOCKS = [
  (name) => `- name: ${name}\n`,
  (name) => `# about ${name}\n- name: "${name}" # here\n  values: { a: 1.10 }\n  # more\n`,
  (name) => `-\n  values:\n    text: |\n      - name: n0\n\n      # text\n  name: '${name}'\n`,
  (name) => `- { name: ${name},\n    values: {} }\n`,
];

test('removing any entries of a YAML list leaves the text of the others', () => {
  const property = fc.property(
    picks,
    fc.constantFrom('\n', '\r\n'),
    fc.constantFrom('', '\n', '---\n'),
    (all, eol, gap) => {
      const build = (isKept) =>
        `# Title\n\n${all.map((pick, index) => (isKept(pick) ? BLOCKS[pick.style % 4](`n${index}`) : '')).join(gap)}`.replaceAll(
          '\n',
          eol,
        );
      const names = all.flatMap(({ leaves }, index) => (leaves ? [`n${index}`] : []));
      expect(
        without(
          build(() => true),
          ...names,
        ),
      ).toBe(names.length === all.length ? null : build(({ leaves }) => !leaves));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('removing any entries of a JSON list gives the text that the others have alone', () => {
  const property = fc.property(
    picks,
    fc.constantFrom('', '  ', '\t'),
    fc.jsonValue({ maxDepth: 2 }),
    (all, indent, value) => {
      const items = all.map((_pick, index) => ({ name: `n${index}`, values: { value } }));
      const kept = items.filter((_item, index) => !all[index].leaves);
      const names = items.filter((item) => !kept.includes(item)).map(({ name }) => name);
      expect(without(JSON.stringify(items, null, indent), ...names)).toBe(
        kept.length ? JSON.stringify(kept, null, indent) : null,
      );
    },
  );
  fc.assert(property, { seed: 2, numRuns: 200 });
});

test('removing any rows of a CSV list leaves the text of the others', () => {
  const property = fc.property(
    picks,
    fc.constantFrom(',', ';', '\t'),
    fc.constantFrom('\n', '\r\n'),
    (all, mark, eol) => {
      const rows = all.map(
        ({ style }, index) => `n${index}${mark}${['', ' x ', `"a${mark}""b"`, `"a${eol}b"`][style % 4]}${eol}`,
      );
      const head = `\ufeffTenants${eol}${eol}Name${mark}text${eol}`;
      const lineOf = (index) => (head + rows.slice(0, index).join('')).split('\n').length;
      const lines = new Set(all.flatMap(({ leaves }, index) => (leaves ? [lineOf(index)] : [])));
      const kept = rows.filter((_row, index) => !all[index].leaves).join('');
      expect(removeFromCsvList(head + rows.join(''), 'list.csv', lines)).toBe(kept === '' ? null : head + kept);
    },
  );
  fc.assert(property, { seed: 5, numRuns: 200 });
});

test('text in an instance file stays text', () => {
  const text = fc.oneof(
    fc.string({ unit: 'grapheme' }),
    fc.constantFrom('1.10', 'no', '~', 'a\n# b\n', ' a\r\nb', '*x'),
  );
  const property = fc.property(text, (value) => {
    const values = { value, list: [value, { value }] };
    expect(parse(writeInstanceFile({ values }))).toEqual({ values });
  });
  fc.assert(property, { seed: 3, numRuns: 200 });
});

test('durations are read and written with units, largest first', () => {
  expect(['90s', '2h', '1h30m', '7d'].map(parseDuration)).toEqual([90e3, 7200e3, 5400e3, 604800e3]);
  for (const text of ['', '2', '1M', '-1h', '30m1h', '1.5h', '999999d']) expect(parseDuration(text)).toBeUndefined();
  expect([0, 90e3, 93600e3].map(formatDuration)).toEqual(['0s', '1m30s', '1d2h']);
});

test('removing a CSV row keeps the notes of the others, and mixed line ends', () => {
  const [head, tail] = ['\ufeff# Tenants\r#,name\r\n# Europe\n', 'why,b\r\r\n'];
  expect(removeFromCsvList(`${head}"x\r\ny",a\n${tail}`, 'list.csv', new Set([4]))).toBe(head + tail);
});
