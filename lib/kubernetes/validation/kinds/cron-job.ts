import type { CronJob } from 'kubernetes-types/batch/v1';
import { memoize } from '../../../core/data';
import { count, quote } from '../../../core/text';
import { type Field, supports } from '../rule';
import { checkChoice, each, forbid, need, notNegative } from '../rules/values';
import { checkJobSpec } from './job';

const COUNTS = ['startingDeadlineSeconds', 'successfulJobsHistoryLimit', 'failedJobsHistoryLimit'] as const;

export function checkCronJob({ spec }: CronJob, root: Field): void {
  const field = root.at('spec');
  if (!need(spec, field)) return;
  if (need(spec.schedule, field.at('schedule'))) checkSchedule(spec.schedule, field.at('schedule'));
  if (spec.timeZone !== undefined) checkTimeZone(spec.timeZone, field.at('timeZone'));
  checkChoice(spec.concurrencyPolicy || undefined, ['Allow', 'Forbid', 'Replace'], field.at('concurrencyPolicy'));
  for (const key of COUNTS) notNegative(spec[key], field.at(key));
  const job = spec.jobTemplate?.spec;
  const at = field.at('jobTemplate').at('spec');
  if (!need(job, at)) return;
  checkJobSpec(job, at);
  forbid(job.selector, at.at('selector'), 'in a CronJob', 'Remove it.');
  forbid(job.manualSelector, at.at('manualSelector'), 'in a CronJob', 'Remove it.');
  if (supports(root, 'cronJobConditionDefault')) return;
  each(job.podFailurePolicy?.rules, at.at('podFailurePolicy').at('rules'), ({ onPodConditions }, rule) => {
    each(onPodConditions, rule.at('onPodConditions'), ({ status }, item) =>
      need(status, item.at('status'), 'Use "True".'),
    );
  });
}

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
function checkSchedule(schedule: string, field: Field): void {
  if (schedule.includes('TZ')) {
    field.error(`${quote(schedule)} holds a time zone`, 'Move it to spec.timeZone.');
  } else if (schedule.startsWith('@')) {
    if (MACROS.includes(schedule) || EVERY.test(schedule)) return;
    field.error(`${quote(schedule)} is not a schedule`, `Use one of: ${MACROS.join(', ')}, or such as "@every 1h30m".`);
  } else checkColumns(schedule, field);
}

function checkColumns(schedule: string, field: Field): void {
  const texts = schedule.match(/\S+/g) ?? [];
  if (texts.length !== COLUMNS.length) {
    const hint = 'Give five: minute, hour, day of the month, month and day of the week.';
    field.error(`${quote(schedule)} has ${count(texts.length, 'field')}`, hint);
    return;
  }
  COLUMNS.forEach((column, index) => {
    const bad = texts[index]?.split(',').find((item) => item !== '' && !isRange(item, column));
    if (bad === undefined) return;
    const hint = `Use ${column.min} to ${column.max}, "*", a list, an ascending range, or a step such as "*/2".`;
    field.error(`${quote(bad)} is not a valid ${column.name} in ${quote(schedule)}`, hint);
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

/** The abbreviations in the IANA database. Node also accepts others, such as `PST`. */
const ABBREVIATIONS = 'CET EET EST GMT HST MET MST PRC ROC ROK UCT UTC WET'.split(' ');
/** In the IANA database, but unknown to some supported versions of Node. */
const UNKNOWN_TO_NODE = ['Factory', 'America/Coyhaique'];

function checkTimeZone(name: string, field: Field): void {
  if (isTimeZone(name)) return;
  const hint = 'Use an IANA name with its capitals, such as Europe/Berlin or Etc/UTC.';
  field.error(`${quote(name)} is not a time zone`, hint);
}

// Asking `Intl` is slow.
const isTimeZone = memoize((name: string): boolean => {
  if (UNKNOWN_TO_NODE.includes(name)) return true;
  if (name.length === 3) return ABBREVIATIONS.includes(name);
  if (!/^[A-Z][-+\w]*(?:\/[A-Z][-+\w]*)*$/.test(name) || name.startsWith('SystemV/')) return false;
  try {
    // `Intl` ignores case, and the server does not.
    const known = new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions().timeZone;
    return known === name || known.toLowerCase() !== name.toLowerCase();
  } catch {
    return false;
  }
});
