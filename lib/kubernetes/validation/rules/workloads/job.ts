import type { Job, JobSpec } from 'kubernetes-types/batch/v1';
import { quote } from '../../../../core/text';
import { isDnsLabel, isDnsSubdomain } from '../../../names';
import type { Field } from '../../field';
import { checkChoice, checkRange, need } from '../kinds/values';
import { checkPodTemplate } from '../pod';
import { SINCE } from '../pod/types';
import { forbid, notNegative } from '../pod/values';
import { checkLabelSelector } from '../selectors';
import { checkFailurePolicy, checkSuccessPolicy } from './job-policies';
import { checkSelectsTemplate, unmatchedKey } from './selection';

const COUNTS = [
  'parallelism',
  'completions',
  'activeDeadlineSeconds',
  'backoffLimit',
  'ttlSecondsAfterFinished',
  'backoffLimitPerIndex',
  'maxFailedIndexes',
] as const;
const MAX_INDEXES = 100_000;
/** For a job with more than `MAX_INDEXES` completions that counts failures by index. */
const MAX_TRACKED_INDEXES = 10_000;

export function checkJob({ metadata, spec }: Job, root: Field): void {
  const field = root.at('spec');
  if (!need(spec, field)) return;
  const completions = spec.completions ?? (spec.parallelism === undefined ? 1 : undefined);
  checkJobSpec({ ...spec, completions }, field);
  const name = metadata?.name;
  if (spec.selector) checkLabelSelector(spec.selector, field.at('selector'));
  if (!spec.manualSelector) checkGeneratedSelector(spec, name, field);
  else if (need(spec.selector, field.at('selector'))) checkSelectsTemplate(spec.selector, spec.template, field);
  if (name && spec.completionMode === 'Indexed' && completions && !isDnsLabel(`${name}-${completions - 1}`)) {
    const message = `the last pod's host name, ${quote(`${name}-${completions - 1}`)}, is not legal`;
    root
      .at('metadata')
      .at('name')
      .refuse(message, 'Use a name with no ".", that leaves room for the index in 63 characters.');
  }
}

function checkGeneratedSelector({ selector, template }: JobSpec, name: string | undefined, field: Field): void {
  if (name === undefined) return;
  const generated: Record<string, string> = {};
  for (const prefix of ['', 'batch.kubernetes.io/']) {
    generated[`${prefix}job-name`] = name;
    generated[`${prefix}controller-uid`] = '<not yet known>';
  }
  const hint = 'Remove it, or set manualSelector: true.';
  for (const [key, value] of Object.entries(template?.metadata?.labels ?? {})) {
    if (!Object.hasOwn(generated, key) || generated[key] === value) continue;
    field
      .at('template')
      .at('metadata')
      .at('labels')
      .at(key)
      .refuse(`the server sets the label ${quote(key)}`, hint);
  }
  if (selector && unmatchedKey(selector, generated) !== undefined) {
    field.at('selector').refuse("the server generates a Job's selector", hint);
  }
}

/** What a Job shares with a CronJob's template. */
export function checkJobSpec(spec: JobSpec, field: Field): void {
  for (const key of COUNTS) notNegative(spec[key], field.at(key));
  checkPodTemplate(spec.template, field.at('template'));
  const restartPolicy = spec.template?.spec?.restartPolicy;
  const at = field.at('template').at('spec').at('restartPolicy');
  if (restartPolicy !== 'Never' && restartPolicy !== 'OnFailure') {
    at.refuse(
      `a job's pods cannot have the restartPolicy ${quote(restartPolicy || 'Always')}`,
      'Set it to "Never" or "OnFailure".',
    );
  } else if (spec.podFailurePolicy && restartPolicy !== 'Never') {
    at.refuse('podFailurePolicy does not work with "OnFailure"', 'Use "Never".');
  }
  checkChoice(spec.completionMode, ['NonIndexed', 'Indexed'], field.at('completionMode'));
  if (spec.completionMode === 'Indexed') checkIndexed(spec, field);
  else {
    for (const key of ['backoffLimitPerIndex', 'maxFailedIndexes'] as const) {
      forbid(spec[key], field.at(key), 'without completionMode: Indexed');
    }
  }
  const replacements = spec.podFailurePolicy ? ['Failed'] : ['Failed', 'TerminatingOrFailed'];
  checkChoice(spec.podReplacementPolicy, replacements, field.at('podReplacementPolicy'));
  if (spec.podFailurePolicy) checkFailurePolicy(spec, field.at('podFailurePolicy'));
  if (spec.successPolicy && field.minor >= SINCE.jobSuccessPolicy) checkSuccessPolicy(spec, field.at('successPolicy'));
  if (spec.managedBy !== undefined && field.minor >= SINCE.jobManagedBy)
    checkManager(spec.managedBy, field.at('managedBy'));
}

function checkIndexed(
  { completions, parallelism, maxFailedIndexes, backoffLimitPerIndex }: JobSpec,
  field: Field,
): void {
  if (!need(completions, field.at('completions'))) return;
  const tracksMany = completions > MAX_INDEXES && backoffLimitPerIndex !== undefined;
  const most = tracksMany ? MAX_TRACKED_INDEXES : MAX_INDEXES;
  checkRange(parallelism, 0, most, field.at('parallelism'));
  checkRange(maxFailedIndexes, 0, Math.min(most, completions), field.at('maxFailedIndexes'));
  if (tracksMany) need(maxFailedIndexes, field.at('maxFailedIndexes'));
  if (maxFailedIndexes !== undefined) need(backoffLimitPerIndex, field.at('backoffLimitPerIndex'));
}

function checkManager(name: string, field: Field): void {
  const domain = /^([^/]+)\/[-\w/.~%!$&'()*+,;=:]+$/.exec(name)?.[1];
  if (domain !== undefined && isDnsSubdomain(domain) && name.length <= 63) return;
  field.refuse(`${quote(name)} is not a controller's name`, 'Use "domain/name", in at most 63 characters.');
}
