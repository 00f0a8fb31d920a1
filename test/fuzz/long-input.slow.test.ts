import fc from 'fast-check';
import { PARSERS } from './parsers';
import { holds, outcome, unlessItHangs } from './support';

const read = (name, text) => unlessItHangs(() => outcome(() => PARSERS.find((one) => one.name === name).read(text)));

test.each(PARSERS)('$name: a long run of a few tokens gives a result or a FleetError', (parser) => {
  const length = parser.isYaml ? 10_000 : 300_000;
  const unit = fc.array(fc.constantFrom(...parser.tokens), { minLength: 1, maxLength: 3 });
  const property = fc.property(fc.constantFrom(...parser.samples), fc.nat(999), unit, (sample, place, tokens) => {
    const [at, run] = [place % (sample.length + 1), tokens.join('')];
    read(parser.name, sample.slice(0, at) + run.repeat(length / run.length) + sample.slice(at));
  });
  holds(property, 0.01);
});

// Each is long enough to overflow a stack, or to take minutes in quadratic time.
test.each([
  ['a selector', () => `${'a,'.repeat(1e5)}a`],
  ['a quantity or a plain scalar', () => `${'1'.repeat(1e6)}!`],
  ['a misspelt word', () => 'a'.repeat(1e5)],
  ['a CSV list', () => `name\na${'\r'.repeat(4e5)}b`],
  ['a CSV list', () => `name,text\na,"${'""'.repeat(2.4e6)}"`],
  ['a JSON list', () => `{"name": "${'\\n'.repeat(6e6)}"}`],
])('%s: a very long token is read (%#)', (name, text) => {
  expect(Object.keys(read(name, text()))).toEqual(['value']);
});

test.each(['a YAML list', 'a manifest'])('%s: deep nesting is refused in each syntax', (name) => {
  const indented = Array.from({ length: 300 }, (_, depth) => `${' '.repeat(depth)}a:\n`).join('');
  for (const text of [indented, ...['[', '[\n', '{a: ', '- ', '? ', '- ? '].map((unit) => `${unit.repeat(1e5)}\nb`)]) {
    expect(read(name, text).problems[0].message).toMatch(/^values are nested over \d+ levels deep$/);
  }
});

test('brackets in text are not nesting', () => {
  const text = '['.repeat(1000);
  expect(read('a YAML list', `- name: a\n  values: { text: "${text}" }`)).toEqual({ value: [{ text }] });
});

test('a CSV file with millions of stray quotes is refused at the first', () => {
  expect(read('a CSV list', `name\n${'"x'.repeat(4.9e6)}`).problems).toMatchObject([{ line: 2 }]);
});
