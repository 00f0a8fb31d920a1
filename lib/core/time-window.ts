/** Hours of some weekdays, by the clocks of one time zone. */
export interface TimeWindow {
  readonly text: string;
  /** The days on which it opens, from 0 for Sunday. */
  readonly days: ReadonlySet<number>;
  /** In minutes after midnight. If `end` is the smaller, it closes on the next day. */
  readonly start: number;
  readonly end: number;
  readonly zone: string;
}

const DAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];
const WINDOW = /^(?:([a-z,-]+) )?(\d\d?):([0-5]\d)-(\d\d?):([0-5]\d) ([a-z][\w/+-]*)$/i;
const MINUTE = 60_000;
const DAY_MINUTES = 1440;
/** Every zone changes its offset on a quarter of an hour. */
const STEADY_MINUTES = 15;
/** A weekly window can fall into the hour that a change to summer time skips, but not twice in a row. */
const SEARCHED_MINUTES = 15 * DAY_MINUTES;

/** Reads `Mon-Thu 09:00-16:00 Europe/Berlin`. With no days, it opens on each. */
export function parseWindow(text: string): TimeWindow | undefined {
  const parts = WINDOW.exec(text.trim().replaceAll('–', '-').replace(/\s+/g, ' ').replaceAll(', ', ','));
  if (parts === null) return undefined;
  const [, names = 'sun-sat', startHour, startMinute, endHour, endMinute, zone = ''] = parts;
  const [start, end] = [Number(startHour) * 60 + Number(startMinute), Number(endHour) * 60 + Number(endMinute)];
  const days = parseDays(names);
  if (days === undefined || start === end || start >= DAY_MINUTES || end > DAY_MINUTES) return undefined;
  return isZone(zone) ? { text, days, start, end, zone } : undefined;
}

function parseDays(text: string): Set<number> | undefined {
  const days = new Set<number>();
  for (const range of text.toLowerCase().split(',')) {
    const [first = -1, last = first, ...more] = range.split('-').map((name) => DAYS.indexOf(name));
    if (first < 0 || last < 0 || more.length > 0) return undefined;
    for (let step = 0; step <= (last - first + 7) % 7; step++) days.add((first + step) % 7);
  }
  return days;
}

/** `Intl` also takes short names, but reads `BST` as Bangladesh and `EST` as a zone without summer time. */
function isZone(zone: string): boolean {
  if (!zone.includes('/')) return zone === 'UTC';
  try {
    return Boolean(clockOf(zone));
  } catch {
    return false;
  }
}

function clockOf(timeZone: string): Intl.DateTimeFormat {
  const fields = { weekday: 'short', hour: 'numeric', minute: 'numeric' } as const;
  return new Intl.DateTimeFormat('en-US', { timeZone, hourCycle: 'h23', ...fields });
}

/** When one of the windows opens next, or nothing if one is open now. With no windows, any time will do. */
export function closedUntil(windows: readonly TimeWindow[], now: Date): Date | undefined {
  const minute = Math.floor(now.getTime() / MINUTE);
  const opening = Math.min(...windows.map((window) => firstOpenMinute(window, minute)));
  return windows.length === 0 || opening === minute ? undefined : new Date(opening * MINUTE);
}

/** Walks along real time and reads the zone's clock, so that hours which are skipped or repeated need no care. */
function firstOpenMinute(window: TimeWindow, from: number): number {
  const clock = clockOf(window.zone);
  for (let minute = from; minute < from + SEARCHED_MINUTES; ) {
    const parts = Object.fromEntries(clock.formatToParts(minute * MINUTE).map(({ type, value }) => [type, value]));
    const day = DAYS.indexOf(String(parts.weekday).toLowerCase());
    let time = Number(parts.hour) * 60 + Number(parts.minute);
    do {
      if (isOpen(window, day, time++)) return minute;
    } while (++minute % STEADY_MINUTES !== 0);
  }
  return from + SEARCHED_MINUTES;
}

function isOpen({ days, start, end }: TimeWindow, day: number, time: number): boolean {
  if (start < end) return days.has(day) && time >= start && time < end;
  return (days.has(day) && time >= start) || (days.has((day + 6) % 7) && time < end);
}
