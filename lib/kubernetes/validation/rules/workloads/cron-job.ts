import type { CronJob } from 'kubernetes-types/batch/v1';
import type { Field } from '../../field';
import { checkChoice, each, need } from '../kinds/values';
import { SINCE } from '../pod/types';
import { forbid, notNegative } from '../pod/values';
import { checkJobSpec } from './job';
import { checkSchedule } from './schedule';
import { checkTimeZone } from './time-zone';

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
  forbid(job.selector, at.at('selector'), 'in a CronJob');
  forbid(job.manualSelector || undefined, at.at('manualSelector'), 'in a CronJob');
  if (root.minor >= SINCE.cronJobConditionDefault) return;
  each(job.podFailurePolicy?.rules, at.at('podFailurePolicy').at('rules'), ({ onPodConditions }, rule) => {
    each(onPodConditions, rule.at('onPodConditions'), ({ status }, item) =>
      need(status, item.at('status'), 'Use "True".'),
    );
  });
}
