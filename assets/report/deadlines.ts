import { h } from './dom';
import { count, timestamp } from './format';
import type { ReportRow } from './model';

// A report is read long after it was made, so deadlines go by the reader's clock.

export type Expiry = 'expiring' | 'expired';

export const SOON_DAYS = 7;
const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const UNITS = [
  ['day', DAY],
  ['hour', 60 * MINUTE],
] as const;

export function expiryOf({ expiresAt, absent }: ReportRow): Expiry | undefined {
  if (expiresAt === undefined) return undefined;
  const left = Date.parse(expiresAt) - Date.now();
  if (absent === 'expired' || left <= 0) return 'expired';
  return left <= SOON_DAYS * DAY ? 'expiring' : undefined;
}

/** The date, and how far off it is. */
export function deadline(row: ReportRow): HTMLElement | undefined {
  const { expiresAt } = row;
  if (expiresAt === undefined) return undefined;
  const when =
    expiryOf(row) === 'expired'
      ? h('span.badge.grey', {}, 'expired')
      : h('time.badge.violet', { datetime: expiresAt }, timeLeft(expiresAt));
  return h('span', {}, timestamp(expiresAt), ' ', when);
}

/** Keeps a page right that stays open. It calls `onChange` when an instance starts to expire, or has expired. */
export function watchDeadlines(rows: readonly ReportRow[], onChange: () => void): void {
  const current = (): string => rows.map(expiryOf).join();
  let known = current();
  setInterval(() => {
    for (const time of document.querySelectorAll('time')) time.textContent = timeLeft(time.dateTime);
    if (known === current()) return;
    known = current();
    onChange();
  }, MINUTE);
}

function timeLeft(time: string): string {
  const left = Date.parse(time) - Date.now();
  const [unit, size] = UNITS.find(([, size]) => left >= 2 * size) ?? ['minute', MINUTE];
  return left > 0 ? `in ${count(Math.max(1, Math.round(left / size)), unit)}` : 'expired';
}
