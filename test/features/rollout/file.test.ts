import { rolloutText } from '../../../lib/features/rollout/rollout-file';
import { parseRollout } from '../../../lib/resolve/rollout/rollout-file';
import { percentileOf } from '../../../lib/resolve/rollout/waves';

const read = (text: string) => parseRollout(text, 'rollout.yaml').state;
const state = {
  waves: {
    no: { release: 'v2', since: '2027-01-31T12:00:00Z', previous: 'v1', forced: true, reason: 'yes' },
    1: { release: 'v1', reason: 'a: b\n# c\n<<<<<<< d' },
  },
  holds: { 'eu/web/a': { release: 'v1' } },
  rolledBack: ['v3'],
  head: { release: 'v4', since: '2027-02-01T12:00:00Z' },
};

test('what is written is read back', () => {
  expect(read(rolloutText(null, undefined, state))).toEqual(state);
});

test('an edit keeps comments, line ends and the pins that it does not touch', () => {
  const text = '\ufeffversion: 1\r\nwaves:\r\n  # Ask first\r\n  early: v1\r\n  rest: v1 # slow\r\n  1: v1\r\n';
  const before = read(text);
  const after = { ...before, waves: { ...before.waves, early: { release: 'v2' }, 1: { release: 'v2' } } };
  const edited = rolloutText(text, before, after);
  expect(edited).toMatch(
    /^\ufeffversion: 1\r\nwaves:\r\n {2}# Ask first\r\n {2}early:\r\n.*v2\r\n {2}rest: v1 # slow\r\n/,
  );
  expect(read(edited)).toEqual(after);
});

test.each([
  ['', 'not a rollout'],
  ['version: 2\nstages: {}', 'Upgrade cdk8s-fleet'],
  ['version: 1\nwave: {}', 'Did you mean "waves"'],
  ['version: 1\nwaves: { a: 2 }', "a release's name"],
  ['version: 1\nwaves: { a: { release: v1, since: soon } }', 'a time such as'],
])('%j is refused', (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test("an instance's percentile never changes, and spreads evenly", () => {
  expect(percentileOf('worker', 'billing')).toBeCloseTo(35.1836, 3);
  const below = Array.from({ length: 10_000 }, (_, index) => percentileOf('worker', `w-${index}`)).filter(
    (at) => at < 10,
  );
  expect(Math.abs(below.length - 1000)).toBeLessThan(100);
});
