const GO_DURATION = /^[+-]?(?:0|(?:(?:\d+(?:\.\d*)?|\.\d+)(?:ns|us|µs|μs|ms|s|m|h))+)$/;

/** Each unit's names, and its length in nanoseconds. */
const UNITS: readonly (readonly [RegExp, bigint])[] = [
  [/^(ns$|nano)/i, 1n],
  [/^(us$|µs$|micro)/i, 10n ** 3n],
  [/^(ms$|milli)/i, 10n ** 6n],
  [/^(s$|sec)/i, 10n ** 9n],
  [/^(m$|min)/i, 60n * 10n ** 9n],
  [/^(h$|hr$|hour)/i, 3600n * 10n ** 9n],
  [/^(d$|day)/i, 86_400n * 10n ** 9n],
  [/^(w$|wk$|week)/i, 604_800n * 10n ** 9n],
];

/** A CRD's `duration` in Go's syntax, or nothing if it is none. The server also finds amounts such as `3 days` anywhere in a text. */
export function asGoDuration(text: string): string | undefined {
  if (GO_DURATION.test(text)) return text.replaceAll('μ', 'µ');
  const amounts = [...text.matchAll(/(?<!\d)(\d+)\s*([A-Za-zµ]+)/g)].flatMap(([, digits = '', unit = '']) =>
    UNITS.filter(([names]) => names.test(unit)).map(([, nanos]) => BigInt(digits) * nanos),
  );
  return amounts.length > 0 ? `${amounts.reduce((a, b) => a + b)}ns` : undefined;
}
