import type { Job, JobSpec, PodFailurePolicyOnExitCodesRequirement } from 'kubernetes-types/batch/v1';
import { quote } from '../../../core/text';
import { isDnsLabel } from '../../names';
import { checkPodTemplate } from '../pod';
import { type Field, supports } from '../rule';
import { checkFormat, controllerName, labelKey } from '../rules/formats';
import { checkLabelSelector } from '../rules/metadata';
import { checkChoice, checkLength, checkRange, each, forbid, need, needChoice, notNegative } from '../rules/values';
import { checkSelectsTemplate, unmatchedKey } from './workloads';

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
    const message = `the last pod's host name, ${quote(`${name}-${completions - 1}`)}, is not valid`;
    const hint = 'Use a name with no ".", that leaves room for the index in 63 characters.';
    root.at('metadata').at('name').error(message, hint);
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
    field.atPath(['template', 'metadata', 'labels', key]).error(`the server sets the label ${quote(key)}`, hint);
  }
  if (selector && unmatchedKey(selector, generated) !== undefined) {
    field.at('selector').error("the server generates a Job's selector", hint);
  }
}

/** What a Job shares with a CronJob's template. */
export function checkJobSpec(spec: JobSpec, field: Field): void {
  for (const key of COUNTS) notNegative(spec[key], field.at(key));
  checkPodTemplate(spec.template, field.at('template'));
  const restartPolicy = spec.template?.spec?.restartPolicy;
  const at = field.at('template').at('spec').at('restartPolicy');
  if (restartPolicy !== 'Never' && restartPolicy !== 'OnFailure') {
    const message = `a job's pods cannot have the restartPolicy ${quote(restartPolicy || 'Always')}`;
    at.error(message, 'Set it to "Never" or "OnFailure".');
  } else if (spec.podFailurePolicy && restartPolicy !== 'Never') {
    at.error('podFailurePolicy does not work with "OnFailure"', 'Use "Never".');
  }
  checkChoice(spec.completionMode, ['NonIndexed', 'Indexed'], field.at('completionMode'));
  if (spec.completionMode === 'Indexed') checkIndexed(spec, field);
  else {
    for (const key of ['backoffLimitPerIndex', 'maxFailedIndexes'] as const) {
      forbid(spec[key] !== undefined, field.at(key), 'without completionMode: Indexed');
    }
  }
  const replacements = spec.podFailurePolicy ? ['Failed'] : ['Failed', 'TerminatingOrFailed'];
  checkChoice(spec.podReplacementPolicy, replacements, field.at('podReplacementPolicy'));
  if (spec.podFailurePolicy) checkFailurePolicy(spec, field.at('podFailurePolicy'));
  if (spec.successPolicy && supports(field, 'jobSuccessPolicy')) checkSuccessPolicy(spec, field.at('successPolicy'));
  if (supports(field, 'jobManagedBy')) checkFormat(spec.managedBy, controllerName(63), field.at('managedBy'));
}

function checkIndexed(spec: JobSpec, field: Field): void {
  const { completions, parallelism, maxFailedIndexes, backoffLimitPerIndex } = spec;
  if (!need(completions, field.at('completions'))) return;
  const tracksMany = completions > MAX_INDEXES && backoffLimitPerIndex !== undefined;
  const most = tracksMany ? MAX_TRACKED_INDEXES : MAX_INDEXES;
  checkRange(parallelism, 0, most, field.at('parallelism'));
  checkRange(maxFailedIndexes, 0, Math.min(most, completions), field.at('maxFailedIndexes'));
  if (tracksMany) need(maxFailedIndexes, field.at('maxFailedIndexes'));
  if (maxFailedIndexes !== undefined) need(backoffLimitPerIndex, field.at('backoffLimitPerIndex'));
}

function checkFailurePolicy(spec: JobSpec, field: Field): void {
  const rules = spec.podFailurePolicy?.rules;
  checkLength(rules, 20, field.at('rules'));
  each(rules, field.at('rules'), ({ action, onExitCodes, onPodConditions }, at) => {
    needChoice(action, ['FailJob', 'FailIndex', 'Ignore', 'Count'], at.at('action'));
    if (action === 'FailIndex' && spec.backoffLimitPerIndex === undefined) {
      at.at('action').error('"FailIndex" needs backoffLimitPerIndex', 'Set that, or use another action.');
    }
    if (!onExitCodes === !onPodConditions?.length) {
      at.error(`the rule has ${onExitCodes ? 'two triggers' : 'no trigger'}`, 'Set onExitCodes or onPodConditions.');
    }
    if (onExitCodes) checkExitCodes(onExitCodes, spec, at.at('onExitCodes'));
    checkLength(onPodConditions, 20, at.at('onPodConditions'));
    each(onPodConditions, at.at('onPodConditions'), ({ type, status }, condition) => {
      labelKey(type, condition.at('type'));
      checkChoice(status || undefined, ['True', 'False', 'Unknown'], condition.at('status'));
    });
  });
}

function checkExitCodes(codes: PodFailurePolicyOnExitCodesRequirement, spec: JobSpec, field: Field): void {
  const { containerName, operator, values = [] } = codes;
  const { containers = [], initContainers = [] } = spec.template?.spec ?? {};
  const names = [...containers, ...initContainers].flatMap(({ name }) => name || []);
  checkChoice(containerName, names, field.at('containerName'));
  needChoice(operator, ['In', 'NotIn'], field.at('operator'));
  const at = field.at('values');
  need(values, at);
  checkLength(values, 255, at);
  if (operator === 'In' && values.includes(0)) at.error('the exit code 0 is not a failure', 'Remove it.');
  if (values.some((value, index) => value <= (values[index - 1] ?? -Infinity))) {
    at.error(`${quote(values)} does not ascend`, 'Sort the codes, and list each once.');
  }
}

function checkSuccessPolicy({ successPolicy, completionMode, completions = 0 }: JobSpec, field: Field): void {
  forbid(completionMode !== 'Indexed', field, 'without completionMode: Indexed');
  need(successPolicy?.rules, field.at('rules'));
  checkLength(successPolicy?.rules, 20, field.at('rules'));
  each(successPolicy?.rules, field.at('rules'), ({ succeededIndexes: indexes, succeededCount }, at) => {
    if (indexes === undefined && succeededCount === undefined) {
      at.error('the rule is empty', 'Set succeededIndexes or succeededCount.');
    }
    const total = indexes === undefined ? completions : countIndexes(indexes, completions);
    if (total !== undefined) checkRange(succeededCount, 0, total, at.at('succeededCount'));
    else {
      const hint = `List ascending indexes and ranges below completions, ${completions}, such as "0,2-4".`;
      at.at('succeededIndexes').error(`${quote(indexes)} is not a list of this job's indexes`, hint);
    }
  });
}

function countIndexes(list: string, completions: number): number | undefined {
  let total = 0;
  let previous = -1;
  for (const range of list === '' ? [] : list.split(',')) {
    const [, from, to] = /^(\+?\d+)(?:-(\+?\d+))?$/.exec(range) ?? [];
    const [first, last] = [Number(from), Number(to ?? from)];
    if (!(first > previous && last < completions && (to === undefined || first < last))) return undefined;
    total += last - first + 1;
    previous = last;
  }
  return total;
}
