import type { JobSpec, PodFailurePolicyOnExitCodesRequirement } from 'kubernetes-types/batch/v1';
import { quote } from '../../../../core/text';
import type { Field } from '../../field';
import { checkChoice, checkLength, checkRange, each, need, needChoice } from '../kinds/values';
import { forbid, labelKey } from '../pod/values';

export function checkFailurePolicy(spec: JobSpec, field: Field): void {
  const rules = spec.podFailurePolicy?.rules;
  checkLength(rules, 20, field.at('rules'));
  each(rules, field.at('rules'), ({ action, onExitCodes, onPodConditions }, at) => {
    needChoice(action, ['FailJob', 'FailIndex', 'Ignore', 'Count'], at.at('action'));
    if (action === 'FailIndex' && spec.backoffLimitPerIndex === undefined) {
      at.at('action').refuse('"FailIndex" needs backoffLimitPerIndex', 'Set that, or use another action.');
    }
    if (!onExitCodes === !onPodConditions?.length) {
      at.refuse(`the rule has ${onExitCodes ? 'two triggers' : 'no trigger'}`, 'Set onExitCodes or onPodConditions.');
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
  if (operator === 'In' && values.includes(0)) at.refuse('the exit code 0 is not a failure', 'Remove it.');
  if (values.some((value, index) => value <= (values[index - 1] ?? -Infinity))) {
    at.refuse(`${quote(values)} does not ascend`, 'Sort the codes, and list each once.');
  }
}

export function checkSuccessPolicy({ successPolicy, completionMode, completions = 0 }: JobSpec, field: Field): void {
  if (completionMode !== 'Indexed') forbid(successPolicy, field, 'without completionMode: Indexed');
  need(successPolicy?.rules, field.at('rules'));
  checkLength(successPolicy?.rules, 20, field.at('rules'));
  each(successPolicy?.rules, field.at('rules'), ({ succeededIndexes: indexes, succeededCount }, at) => {
    if (indexes === undefined && succeededCount === undefined) {
      at.refuse('the rule is empty', 'Set succeededIndexes or succeededCount.');
    }
    const total = indexes === undefined ? completions : countIndexes(indexes, completions);
    if (total !== undefined) checkRange(succeededCount, 0, total, at.at('succeededCount'));
    else {
      const hint = `List ascending indexes and ranges below completions, ${completions}, such as "0,2-4".`;
      at.at('succeededIndexes').refuse(`${quote(indexes)} is not a list of this job's indexes`, hint);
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
