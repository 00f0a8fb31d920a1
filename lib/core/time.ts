const TIMESTAMP = /^(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?(Z|[+-]\d\d:?\d\d))?$/i;

export const TIMESTAMP_RULE = 'Write a date such as 2027-01-31, or a time with its zone such as 2027-01-31T12:00:00Z.';

/** Reads an ISO date, or a time with its zone. A time with no zone would differ between machines, so it is refused. */
export function parseTimestamp(text: string): Date | undefined {
  const parts = TIMESTAMP.exec(text.trim());
  if (parts === null) return undefined;
  const [, year, month, day, hour = '00', minute = '00', second = '00', zone = 'Z'] = parts;
  const local = `${year}-${month}-${day}T${hour}:${minute}:${second}`;
  const timestamp = new Date(local + zone.toUpperCase());
  // `Date` takes February 30 for March 2.
  if (Number.isNaN(timestamp.getTime()) || !new Date(`${local}Z`).toISOString().startsWith(local)) return undefined;
  // A zone can carry it out of the years that have four digits, where it could not be read back.
  return /^\d/.test(timestamp.toISOString()) ? timestamp : undefined;
}

/** In UTC to the second: `2027-01-31T12:00:00Z`. */
export function formatTimestamp(timestamp: Date): string {
  return timestamp.toISOString().replace(/\.\d+Z$/, 'Z');
}

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const CLOCK = /(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)? *([ap]m)? *(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$/i;

/** A date or time in ISO format, or why it is ambiguous. Text that is not a date has neither. */
interface NormalizedTimestamp {
  readonly iso?: string;
  readonly ambiguity?: string;
}

/** Reads dates as people and spreadsheets write them: `2027/1/31`, `31.01.2027`, `Jan 31, 2027 2:00 PM UTC`. */
export function normalizeTimestamp(text: string): NormalizedTimestamp {
  if (text.length > 64) return {};
  const clock = CLOCK.exec(text.trim());
  const day = normalizeDay(text.trim().slice(0, clock?.index));
  if (clock === null || day.iso === undefined) return day;
  const [, hours, minute, second = '00', fraction = '', half, zone] = clock;
  if (zone === undefined) return { ambiguity: 'the time has no zone' };
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  const offset = /\d/.test(zone) ? `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : '00'}` : 'Z';
  return { iso: `${day.iso}T${twoDigits(hour)}:${minute}:${second}${fraction}${offset}` };
}

function normalizeDay(text: string): NormalizedTimestamp {
  const parts = text.toLowerCase().split(/[-/., ]+/);
  if (parts.length !== 3) return {};
  const named = parts.map((part) => MONTHS.findIndex((month) => part.length > 2 && month.startsWith(part)) + 1);
  const [a = 0, b = 0, c = 0] = parts.map((part, at) => named[at] || Number(part.replace(/(st|nd|rd|th)$/, '')));
  if (Number.isNaN(a + b + c)) return {};
  if (a < 1000 && c < 1000) return { ambiguity: 'the year does not have four digits' };
  if (a < 1000 && a <= 12 && b <= 12 && a !== b && !named.some(Boolean)) {
    return { ambiguity: 'the day or the month could come first' };
  }
  const [year, month, day] = a >= 1000 ? [a, b, c] : named[0] || b > 12 ? [c, a, b] : [c, b, a];
  const iso = `${year}-${twoDigits(month)}-${twoDigits(day)}`;
  return parseTimestamp(iso) ? { iso } : {};
}

function twoDigits(number: number): string {
  return String(number).padStart(2, '0');
}
