import fc from 'fast-check';
import { FleetError } from '../../lib/core/errors';
import { matches, parseSelector } from '../../lib/kubernetes/selector';

const labels = { env: 'prod', region: 'eu', empty: '', 'example.com/gpu': 'a100' };

test.each([
  ['', true],
  ['env=prod', true],
  ['env == prod', true],
  ['env=Prod', false],
  ['env!=prod', false],
  ['absent!=x', true],
  ['env=prod,region in (eu, us),!legacy', true],
  ['region notin (eu)', false],
  ['absent notin (eu)', true],
  ['absent in (eu)', false],
  ['example.com/gpu', true],
  ['empty=', true],
  ['absent=', false],
  ['constructor', false],
  [{ env: 'prod', region: 'us' }, false],
  [{ matchLabels: { env: 'prod' }, matchExpressions: [{ key: 'x', operator: 'DoesNotExist' }] }, true],
  [{ matchExpressions: [{ key: 'region', operator: 'NotIn', values: ['eu'] }] }, false],
])('%j gives %s', (where, expected) => {
  expect(matches(parseSelector(where), labels)).toBe(expected);
});

test.each([
  ['env=prod,', 'an empty requirement'],
  ['env=prod region=eu', 'unreadable requirement'],
  ['env in (a', 'unreadable requirement'],
  ['env in ()', 'unreadable requirement'],
  ['env: prod', 'unreadable requirement'],
  ['env="prod"', 'bad value'],
  ['a/b/c=x', 'bad key'],
  [{ env: 1 }, 'bad value 1'],
  [{ env: undefined }, 'bad value nothing'],
  [{ matchLabels: {}, env: 'prod' }, 'not a label selector'],
  [{ matchExpressions: [{ key: 'a', operator: 'in', values: ['x'] }] }, 'Did you mean "In"?'],
  [{ matchExpressions: [{ key: 'a', operator: 'In', values: [] }] }, 'wrong values'],
  [null, 'a string or a map'],
])('%j is refused', (where, message) => {
  expect(() => parseSelector(where)).toThrow(message);
});

test('any text gives a selector or a clear error', () => {
  const pieces = fc.constantFrom('a', 'in', 'notin', ' ', ',', '(', ')', '=', '!', '/', '.', '\n', 'é');
  const property = fc.property(fc.array(pieces, { maxLength: 12 }), (parts) => {
    try {
      return Array.isArray(parseSelector(parts.join('')));
    } catch (thrown) {
      return FleetError.isFleetError(thrown);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
