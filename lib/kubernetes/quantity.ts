const QUANTITY = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+))(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d+))?$/;
const DECIMAL = 'num kMGTPE';

/** The value of a Kubernetes quantity such as `250m` or `1.5Gi`, or nothing if it is not one. */
export function parseQuantity(quantity: unknown): number | undefined {
  if (typeof quantity === 'number') return quantity;
  const match = typeof quantity === 'string' ? QUANTITY.exec(quantity.trim()) : null;
  if (match === null) return undefined;
  const [, digits, binary, decimal, exponent = '0'] = match;
  if (binary !== undefined) return Number(digits) * 1024 ** ('KMGTPE'.indexOf(binary) + 1);
  // Parsed as one literal, so that `100m` and `0.1` give the same number.
  return Number(`${digits}e${decimal === undefined ? exponent : (DECIMAL.indexOf(decimal) - 3) * 3}`);
}
