import { diffLines } from '../../../lib/features/plan/changes/describe-changes';
import { escapeText, matcherOf, patternsOf, readPattern } from '../../../lib/features/plan/changes/placeholders';
import { diffValues } from '../../../lib/kubernetes/diff-values';

const SERVICE = { apiVersion: 'v1', kind: 'Service' };
const paths = (before: unknown, after: unknown) =>
  diffValues(before, after, SERVICE).map((it) => `${it.action} ${it.path}`);

function seeded(seed: number) {
  let state = seed;
  return <T>(choices: readonly T[]) => {
    state = (state * 48271) % 2147483647;
    return choices[state % choices.length] as T;
  };
}

test('a second merge key tells apart the items that share the first', () => {
  const dns = (targetPort: number) => ({
    spec: {
      ports: [
        { port: 53, protocol: 'TCP' },
        { port: 53, protocol: 'UDP', targetPort },
      ],
    },
  });
  expect(paths(dns(1), dns(2))).toEqual(['changed spec.ports[port=53,protocol=UDP].targetPort']);
});

test.each([
  [{}, { a: {} }, ['added a']],
  [{ a: [] }, {}, ['removed a']],
  [{ a: null }, { a: { b: 1 } }, ['changed a']],
  [{ a: 1 }, { a: '1' }, ['changed a']],
  [{ a: ['x', 'y'] }, { a: ['y', 'x'] }, ['changed a']],
  [{ a: 1 }, { a: 1, b: undefined }, []],
  [{}, { constructor: 'x' }, ['added constructor']],
  [{ a: [{ name: 'x', v: 1 }, { name: 'x' }] }, { a: [{ name: 'x', v: 2 }, { name: 'x' }] }, ['changed a[0].v']],
])('%j against %j', (before, after, expected) => {
  expect(paths(before, after)).toEqual(expected);
});

test('a line diff accounts for every line, and is empty only for equal texts', () => {
  const pick = seeded(7);
  const text = () => Array.from({ length: pick([1, 2, 5, 8]) }, () => pick(['a', 'b', 'c', ''])).join('\n');
  for (let run = 0; run < 500; run++) {
    const [before, after] = [text(), text()];
    const diff = diffLines(before, after);
    const side = (sign: string) => diff.filter((line) => line[0] === sign).map((line) => line.slice(1));
    expect([...before.split('\n'), ...side('+')].sort()).toEqual([...after.split('\n'), ...side('-')].sort());
    expect(diff.length === 0).toBe(before === after);
  }
});

test('every pattern is readable, and gives back the text that it was made from', () => {
  const pick = seeded(11);
  const words = ['a', 'n', '1', '1,2', '"', '\\', '\n', 'a-1', ']', 'true', '\0', '😀', ' '];
  let made = 0;
  for (let run = 0; run < 1000; run++) {
    const bindings = new Map(['name', 'values.a', 'values.b'].map((label) => [label, escapeText(pick(words))]));
    const json = JSON.stringify({ [pick(words)]: [1, 2, true, pick(words) + pick(words) + pick(words)] });
    for (const pattern of patternsOf(json, bindings)) {
      made++;
      expect(matcherOf(pattern)(json, bindings)).toBe(true);
      expect(JSON.stringify(readPattern(pattern))).toMatch(/<(name|values\.[ab])>/);
    }
  }
  expect(made).toBeGreaterThan(500);
});

test('a line diff of huge texts finds a few edits, and gives up on very many', () => {
  const lines = Array.from({ length: 50_000 }, (_, at) => `line ${at}`);
  const edited = lines.with(1, 'first').with(-2, 'last');
  expect(diffLines(lines.join('\n'), edited.join('\n'))).toEqual(['-line 1', '+first', '-line 49998', '+last']);
  const framed = (middle: string[]) => ['start', ...middle, 'end'].join('\n');
  expect(diffLines(framed(lines), framed(lines.toReversed()))).toHaveLength(100_000);
});

test('-0 and a key that is undefined are no change, even in a list that is shown whole', () => {
  expect(paths({ a: [[{ b: 0 }]] }, { a: [[{ b: -0, c: undefined }]] })).toEqual([]);
});
