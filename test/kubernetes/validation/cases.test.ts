import { deepFreeze } from '../../../lib/core/data';
import { CASES, errorsOf } from './all-cases';

test('valid objects pass', () => {
  const valid = CASES.filter(({ refused }) => refused === undefined);
  const alarms = valid.flatMap(({ name, object }) => errorsOf(deepFreeze(object)).map((error) => `${name}: ${error}`));
  expect(alarms).toEqual([]);
  expect(valid).not.toEqual([]);
});

test('invalid objects are refused at the faulty field', () => {
  const invalid = CASES.filter(({ refused }) => refused !== undefined);
  const misses = invalid
    .map(({ name, object, refused }) => ({ name, refused, errors: errorsOf(deepFreeze(object)) }))
    .filter(({ refused, errors }) => !errors.some((error) => error.startsWith(refused as string)));
  expect(misses).toEqual([]);
  expect(invalid).not.toEqual([]);
});
