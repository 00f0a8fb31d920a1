import { deepFreeze, formatPath } from '../../../lib/core/data';
import { ClusterApi } from '../../../lib/kubernetes/validation/cluster-api';
import { crdWith, FULL_GADGET, GADGET_CRD, gadget, UPDATES } from './gadget';

const api = new ClusterApi(undefined, [deepFreeze(GADGET_CRD)]);
const linesOf = (problems) => problems.map(({ path, message }) => `${formatPath(path)}: ${message}`);
const BROKEN = 'it breaks a rule of the CRD';

test('a valid object passes, and every rule is run', () => {
  expect(api.check(deepFreeze(FULL_GADGET))).toEqual([]);
  expect(api.skippedRules).toEqual([]);
});

test.each([
  ['a default, and fieldPath', { max: 0 }, 'spec.max: is too small'],
  ['messageExpression', { min: 4 }, 'spec.max: is below min'],
  ['a missing field', { max: undefined }, 'spec: the rule "is too small" ends in an error: field not found: max'],
  [
    'an item',
    {
      ports: [
        { name: 'a', number: 1 },
        { name: 'b', number: 1, protocol: 'UDP' },
      ],
    },
    'spec.ports[1]: a low port is for TCP',
  ],
  ["a map's value", { env: { A: '' } }, `spec.env.A: ${BROKEN}`],
  ['a whole number as a double', { ratio: 3 }, `spec.ratio: ${BROKEN}`],
  ['a duration', { timeout: '61m' }, `spec.timeout: ${BROKEN}`],
  ['a duration in words', { timeout: '2 days' }, `spec.timeout: ${BROKEN}`],
  ['bytes', { key: 'aGkh' }, `spec.key: ${BROKEN}`],
  ['a keyword as a name', { namespace: 'None' }, 'spec: escaped'],
  ['a name with a dash', { 'max-age': 0 }, 'spec: escaped'],
  ['optionalOldSelf', { mode: 'legacy' }, `spec.mode: ${BROKEN}`],
])('rules see %s, each time', (_, spec, line) => {
  expect(linesOf([...api.check(gadget(spec)), ...api.check(gadget(spec))])).toEqual([line, line]);
});

test('a rule at the top sees the name, and a null is absent', () => {
  expect(linesOf(api.check(gadget({ note: null }, 'x')))).toEqual([': the name is reserved']);
});

test('no rule runs on an object that does not fit the schema', () => {
  expect(linesOf(api.check(gadget({ max: 'many' })))).toEqual([expect.stringContaining('expected a whole number')]);
});

test.each(UPDATES)('the update %j', (...[change, refusal]) => {
  const after = gadget({ ...FULL_GADGET.spec, ...change });
  expect(linesOf(api.checkUpdate(FULL_GADGET, after))).toEqual(refusal ? [refusal] : []);
});

test('a rule that cannot be run is reported once, and the others still run', () => {
  const rules = [{ rule: 'self.max.isPrime()' }, { rule: 'self.max < 4' }];
  const crd = crdWith({ type: 'object', properties: { max: { type: 'integer' } }, 'x-kubernetes-validations': rules });
  for (const cluster of [new ClusterApi('1.33', [crd]), new ClusterApi('1.34', [crd])]) {
    expect([3, 3, 5].map((max) => cluster.check(gadget({ max })).length)).toEqual([0, 0, 1]);
    expect(cluster.skippedRules.map(({ message }) => message)).toEqual([
      'the CRD of Gadget has a rule that is not checked, because it uses the unknown function isPrime(): self.max.isPrime()',
    ]);
  }
});

test.each([
  'self.a == self.b',
  'self.a in [self.b]',
  'self.a.x == 1',
  'self.a.?x.orValue(0) == 1',
  '[self.a, self.b].distinct().size() == 1',
])('a value that has passed %s excuses no other', (rule) => {
  const part = { type: 'object', properties: { x: { type: 'integer' } } };
  const properties = { max: { type: 'integer' }, a: part, b: part };
  const cluster = new ClusterApi(undefined, [
    crdWith({ type: 'object', properties, 'x-kubernetes-validations': [{ rule }] }),
  ]);
  expect([1, 2, 1].map((x) => cluster.check(gadget({ a: { x }, b: { x: 1 } })).length)).toEqual([0, 1, 0]);
});
