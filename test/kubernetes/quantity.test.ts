import { parseQuantity } from '../../lib/kubernetes/quantity';

test.each([
  ['100m', 0.1],
  ['1.5Gi', 1.5 * 2 ** 30],
  ['2k', 2000],
  ['1E', 1e18],
  ['1E3', 1000],
  ['5n', 5e-9],
  [2, 2],
  ['1GB', undefined],
  ['1K', undefined],
  ['1 Gi', undefined],
])('%p is %p', (text, amount) => {
  expect(parseQuantity(text)).toBe(amount);
});
