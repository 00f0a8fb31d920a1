import { count, quote } from '../../../../core/text';
import type { Field } from '../../field';

interface Column {
  readonly name: string;
  readonly min: number;
  readonly max: number;
  readonly words?: readonly string[];
}

const COLUMNS: readonly Column[] = [
  { name: 'minute', min: 0, max: 59 },
  { name: 'hour', min: 0, max: 23 },
  { name: 'day of the month', min: 1, max: 31 },
  { name: 'month', min: 1, max: 12, words: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ') },
  { name: 'day of the week', min: 0, max: 6, words: 'sun mon tue wed thu fri sat'.split(' ') },
];
const MACROS = ['@yearly', '@annually', '@monthly', '@weekly', '@daily', '@midnight', '@hourly'];
const EVERY = /^@every [-+]?(?:0|(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[nuµμm]?s|m|h))+)$/;

/** The cron dialect of Kubernetes: five columns, no `L`, `W` or `#`, and Sunday only as 0. */
export function checkSchedule(schedule: string, field: Field): void {
  if (schedule.includes('TZ')) {
    field.refuse(`${quote(schedule)} holds a time zone`, 'Move it to spec.timeZone.');
  } else if (schedule.startsWith('@')) {
    if (MACROS.includes(schedule) || EVERY.test(schedule)) return;
    field.refuse(
      `${quote(schedule)} is not a schedule`,
      `Use one of: ${MACROS.join(', ')}, or such as "@every 1h30m".`,
    );
  } else checkColumns(schedule, field);
}

function checkColumns(schedule: string, field: Field): void {
  const texts = schedule.match(/\S+/g) ?? [];
  if (texts.length !== COLUMNS.length) {
    const hint = 'Give five: minute, hour, day of the month, month and day of the week.';
    field.refuse(`${quote(schedule)} has ${count(texts.length, 'field')}`, hint);
    return;
  }
  COLUMNS.forEach((column, index) => {
    const bad = texts[index]?.split(',').find((item) => item !== '' && !isRange(item, column));
    if (bad === undefined) return;
    const hint = `Use ${column.min} to ${column.max}, "*", a list, an ascending range, or a step such as "*/2".`;
    field.refuse(`${quote(bad)} is not a legal ${column.name} in ${quote(schedule)}`, hint);
  });
}

function isRange(text: string, column: Column): boolean {
  const [range = '', step = '1', ...moreSteps] = text.split('/');
  if (moreSteps.length > 0 || !(readNumber(step) > 0)) return false;
  const [from = '', to = from, ...moreEnds] = range.split('-');
  if (from === '*' || from === '?') return true;
  const [first, last] = [readValue(from, column), readValue(to, column)];
  return moreEnds.length === 0 && first >= column.min && first <= last && last <= column.max;
}

function readValue(text: string, { words, min }: Column): number {
  const index = words?.indexOf(text.toLowerCase()) ?? -1;
  return index < 0 ? readNumber(text) : min + index;
}

function readNumber(text: string): number {
  return /^\+?\d+$/.test(text) ? Number(text) : NaN;
}
