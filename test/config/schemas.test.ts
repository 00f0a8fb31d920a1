import { areValidInstanceProps, fleetSchema, instanceSchema } from '../../lib/config/schemas';
import { SOURCES } from '../../lib/discovery/sources';
import { parseRollout } from '../../lib/resolve/rollout/rollout-file';

test('a limit of the guard may be Infinity, but not NaN', () => {
  const takes = (maxTotal: number) => fleetSchema.safeParse({ name: 'a', templates: [], guard: { maxTotal } }).success;
  expect([Infinity, 0, -1, NaN].map(takes)).toEqual([true, true, false, false]);
});

test('the quick check of an instance takes nothing that its schema refuses', () => {
  const keys = ['namespace', 'labels', 'annotations', 'values', 'expiresAt', 'patches', 'constructor', '__proto__'];
  const values = [null, 3, 'a', 'A b', '2027-01-31', [], {}, { a: 1 }, { a: 'b' }, new Map()];
  for (const props of [...values, ...keys.flatMap((key) => values.map((value) => ({ [key]: value })))]) {
    expect([props, areValidInstanceProps(props)]).toEqual([props, instanceSchema.safeParse(props).success]);
  }
});

test('a pin named __proto__ is read like any other, so that it is reported', () => {
  const { state } = parseRollout('version: 1\nwaves: { __proto__: v1 }', 'rollout.yaml');
  expect(Object.keys(state.waves)).toEqual(['__proto__']);
});

test('each discovery source has its own name, and lists either clusters or instances', () => {
  expect(new Set(SOURCES.map(({ from }) => from)).size).toBe(SOURCES.length);
  expect(SOURCES.filter((source) => 'listClusters' in source === 'listInstances' in source)).toEqual([]);
});

test('guard.maxPercent is a percentage, and guard.branch a plain name', () => {
  const takes = (guard: object) => fleetSchema.safeParse({ name: 'a', templates: [], guard }).success;
  const shares = [0, 100, Infinity, 100.5, 150, -1, NaN, '10'];
  expect(shares.filter((maxPercent) => takes({ maxPercent }))).toEqual([0, 100, Infinity]);
  expect(['release/1', 'refs/heads/main', 'a b', ''].filter((branch) => takes({ branch }))).toEqual(['release/1']);
});
