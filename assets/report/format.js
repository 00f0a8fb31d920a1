const MINUTE = 60_000;
const UNITS = [
  ['day', 1440 * MINUTE],
  ['hour', 60 * MINUTE],
];

export const number = (amount) => amount.toLocaleString('en');

export const count = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? '' : 's'}`;

export const timestamp = (time) => `${time.slice(0, 16).replace('T', ' ')} UTC`;

export const place = ({ file, line }) => (line ? `${file}:${line}` : file);

export const pairs = (labels) => Object.entries(labels).map(([key, value]) => `${key}=${value}`);

export const formatValue = (value) =>
  typeof value === 'string' && value !== '' ? value : JSON.stringify(value, null, 2);

/** Such as `in 3 hours`, counted from when the report was made. */
export function distance(time, now) {
  const span = Date.parse(time) - Date.parse(now);
  const [unit, size] = UNITS.find(([, size]) => Math.abs(span) >= 2 * size) ?? ['minute', MINUTE];
  const text = count(Math.round(Math.abs(span) / size), unit);
  return span > 0 ? `in ${text}` : `${text} ago`;
}
