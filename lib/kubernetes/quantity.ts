const QUANTITY = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+))(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d+))?$/;
const DECIMAL = 'num kMGTPE';

/** The value of a Kubernetes quantity such as `250m` or `1.5Gi`, or nothing if it is not one. */
export function parseQuantity(quantity: unknown): number | undefined {
  if (typeof quantity === 'number' || typeof quantity === 'bigint') return Number(quantity);
  const match = typeof quantity === 'string' ? QUANTITY.exec(quantity.trim()) : null;
  if (match === null) return undefined;
  const [, digits, binary, decimal, exponent = '0'] = match;
  if (binary !== undefined) return Number(digits) * 1024 ** ('KMGTPE'.indexOf(binary) + 1);
  // Parsed as one literal, so that `100m` and `0.1` give the same number.
  return Number(`${digits}e${decimal === undefined ? exponent : (DECIMAL.indexOf(decimal) - 3) * 3}`);
}

const NANO = 10n ** 9n;
/** The server reads larger exponents too, but no resource has such amounts. */
const LARGEST_EXPONENT = 300;

/** A quantity in billionths, rounded away from zero as on the server. Sums of these are exact, unlike those of numbers. */
export function toNanos(quantity: unknown): bigint | undefined {
  const match = typeof quantity === 'string' || typeof quantity === 'number' ? QUANTITY.exec(String(quantity)) : null;
  if (match === null) return undefined;
  const [, digits = '', binary, decimal, exponent = '0'] = match;
  const [whole = '', fraction = ''] = digits.replace(/^[+-]/, '').split('.');
  const power = 9 - fraction.length + (decimal === undefined ? Number(exponent) : (DECIMAL.indexOf(decimal) - 3) * 3);
  if (Math.abs(power) > LARGEST_EXPONENT) return undefined;
  const amount = BigInt(whole + fraction) * (binary === undefined ? 1n : 1024n ** BigInt('KMGTPE'.indexOf(binary) + 1));
  const scale = 10n ** BigInt(Math.abs(power));
  const nanos = power >= 0 ? amount * scale : (amount + scale - 1n) / scale;
  return digits.startsWith('-') ? -nanos : nanos;
}

/** Writes billionths as the server does, with the kind of suffix that the quantity `like` has. */
export function formatNanos(nanos: bigint, like: unknown): string {
  if (nanos === 0n) return '0';
  const isBinary =
    String(like).endsWith('i') && nanos % NANO === 0n && (nanos >= 1024n * NANO || nanos <= -1024n * NANO);
  const [base, suffixes] = isBinary ? [1024n, ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei']] : [1000n, [...DECIMAL]];
  let amount = isBinary ? nanos / NANO : nanos;
  let step = 0;
  for (; amount % base === 0n && step < suffixes.length - 1; step++) amount /= base;
  if (step !== 3 && /[eE][+-]?\d/.test(String(like))) return `${amount}e${(step - 3) * 3}`;
  return `${amount}${suffixes[step]?.trim()}`;
}
