import fc from 'fast-check';
import { formatDuration, parseDuration } from '../../lib/core/duration';
import { idMatcher } from '../../lib/core/id-glob';
import { formatTimestamp, normalizeTimestamp, parseTimestamp } from '../../lib/core/time';
import { readCsvTable } from '../../lib/formats/csv-table';
import { readWrittenJson } from '../../lib/formats/json-reader';
import { asText, mapWritten, readWrittenYaml } from '../../lib/formats/written';
import { writeYaml } from '../../lib/formats/yaml-writer';
import { parseSelector } from '../../lib/kubernetes/selector';
import { data, text, widget } from '../formats/samples';
import { PARSERS, readSet } from './parsers';
import { holds, nearly, outcome } from './support';

const like = (name) => nearly(PARSERS.find((parser) => parser.name === name));
const readJson = (json) => mapWritten(readWrittenJson(json, 'a.json')[0], (word) => JSON.parse(word.text));

test('a selector is read back from its text', () => {
  const word = fc.constantFrom('a', 'in', 'notin', 'a.b-c_D', '0');
  const key = fc.oneof(word, fc.constant('example.com/a'));
  const requirement = fc.oneof(
    fc.record({
      key,
      operator: fc.constantFrom('In', 'NotIn'),
      values: fc.array(word, { minLength: 1, maxLength: 3 }),
    }),
    fc.record({ key, operator: fc.constantFrom('Exists', 'DoesNotExist') }),
  );
  const format = ({ key, operator, values }, gap) => {
    if (values === undefined) return operator === 'Exists' ? key : `!${gap}${key}`;
    if (values.length === 1) return [key, operator === 'In' ? '=' : '!=', values[0]].join(gap);
    return `${key} ${operator.toLowerCase()}${gap}(${values.join(`${gap},${gap}`)})`;
  };
  holds(
    fc.property(fc.array(requirement), fc.constantFrom('', ' ', ' \t'), (selector, gap) => {
      expect(parseSelector(selector.map((one) => format(one, gap)).join(`,${gap}`))).toEqual(selector);
    }),
  );
});

test('a duration is read back', () => {
  holds(fc.property(fc.nat(2 ** 31), (seconds) => parseDuration(formatDuration(seconds * 1000)) === seconds * 1000));
});

test('a time that is accepted is read back from how it is stored', () => {
  const edges = fc.constantFrom('9999-12-31T23:59:59-01:00', '0000-01-01T00:00:00+01:00');
  holds(
    fc.property(fc.oneof(like('a time'), edges), (given) => {
      const timestamp = parseTimestamp(given);
      if (timestamp !== undefined) expect(parseTimestamp(formatTimestamp(timestamp))).toEqual(timestamp);
    }),
  );
});

test("a spreadsheet's format of a time means the same time", () => {
  const options = { dateStyle: 'medium', timeStyle: 'long', timeZone: 'UTC' };
  const format = new Intl.DateTimeFormat('en-US', options);
  holds(
    fc.property(fc.nat(2 ** 31), (seconds) => {
      const timestamp = new Date(seconds * 1000);
      const written = format.format(timestamp).replace(/\s/g, ' ').replace(' at ', ' ');
      expect(normalizeTimestamp(written)).toEqual({ iso: formatTimestamp(timestamp) });
    }),
  );
});

test('an id glob matches what the regular expression for it matches', () => {
  const part = (...units) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 3 });
  const globs = fc.array(part('a', 'b', '*', '*', '?'), { minLength: 1, maxLength: 3 });
  const ids = fc.array(part('a', 'b'), { minLength: 3, maxLength: 3 });
  const source = (one) => (one === '**' ? '(\\w+/)*' : `${one.replaceAll('*', '\\w*').replaceAll('?', '\\w')}/`);
  holds(
    fc.property(globs, ids, (glob, id) => {
      const expected = new RegExp(`^${glob.map(source).join('')}`).test(`${id.join('/')}/`);
      return idMatcher([glob.join('/')])(id.join('/')) === expected;
    }),
    3,
  );
});

test('--set keeps text as it is, and reads a number back', () => {
  holds(
    fc.property(text, fc.double({ min: -1e15, max: 1e15, noNaN: true }), (given, number) => {
      const set = { text: given, 'env.a.b': given, 'list[0].n': String(number) };
      expect(readSet(set)).toEqual({ text: given, env: { 'a.b': given }, list: [{ n: number + 0 }] });
    }),
  );
});

test('quoted CSV cells come back, with any separator and line end', () => {
  const cell = fc.oneof(text, like('a CSV list'));
  const separators = fc.constantFrom(',', ';', '\t', '|');
  holds(
    fc.property(fc.array(fc.tuple(cell, cell)), separators, fc.constantFrom('\n', '\r\n', '\r'), (pairs, mark, end) => {
      const rows = pairs.map((pair) => ['a', ...pair.map((one) => one.replaceAll('\r', ''))]);
      const lines = [['name', 'b', 'c'], ...rows].map((row) =>
        row.map((one) => `"${one.replaceAll('"', '""')}"`).join(mark),
      );
      expect(readCsvTable(lines.join(end), 'a.csv').rows.map(({ cells }) => cells)).toEqual(rows);
    }),
  );
});

test('JSON is read as JSON.parse reads it', () => {
  holds(
    fc.property(
      data,
      fc.nat(2),
      (value, indent) => void expect(readJson(JSON.stringify(value, null, indent))).toEqual(value),
    ),
  );
});

test('what JSON.parse accepts is accepted alike, except for duplicate keys', () => {
  holds(
    fc.property(like('a JSON list'), (json) => {
      let expected: unknown;
      try {
        expected = JSON.parse(json);
      } catch {
        return;
      }
      const { value, problems } = outcome(() => readJson(json));
      if (problems) expect(problems[0].message).toMatch(/^duplicate key/);
      else expect(value).toEqual(expected);
    }),
  );
});

test('the reader of YAML lists gives written text back', () => {
  holds(
    fc.property(fc.dictionary(text, fc.array(text, { maxLength: 3 }), { maxKeys: 3 }), (spec) => {
      expect(asText(readWrittenYaml(writeYaml([widget(spec)]), 'a.yaml'))).toEqual([widget(spec)]);
    }),
  );
});

test.each(['either.a', 'either.length'])(
  'the CSV column %s is not lost beside a column that makes a list',
  (column) => {
    const { read } = PARSERS.find(({ name }) => name === 'a CSV list');
    expect(outcome(() => read(`name,either.0,${column}\na,b,1\n`)).problems).toMatchObject([
      { line: 1, message: `the column "${column}" needs a map where "either.0" needs a list` },
    ]);
  },
);

test('--set reads no decimal comma', () => {
  expect(outcome(() => readSet({ n: '80,8080' })).problems).toMatchObject([
    { field: 'values.n', message: expect.stringContaining('decimal comma') },
  ]);
});
