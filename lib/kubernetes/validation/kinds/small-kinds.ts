import type { Lease } from 'kubernetes-types/coordination/v1';
import type { Namespace } from 'kubernetes-types/core/v1';
import type { RuntimeClass } from 'kubernetes-types/node/v1';
import type { PodDisruptionBudget } from 'kubernetes-types/policy/v1';
import type { PriorityClass } from 'kubernetes-types/scheduling/v1';
import { ownValue } from '../../../core/data';
import { quote } from '../../../core/text';
import { checkToleration, PREEMPTION_POLICIES } from '../pod/scheduling';
import type { Field } from '../rule';
import { checkFormat, dnsLabel, QUALIFIED_NAME } from '../rules/formats';
import { checkFinalizerDomain, checkLabelSelector, checkLabels } from '../rules/metadata';
import { checkChoice, checkRange, each, forbid, percentOf } from '../rules/values';
import { CONTAINER_RESOURCE, checkAmounts } from './quotas';

const EVICTION_POLICIES = ['IfHealthyBudget', 'AlwaysAllow'];
const SYSTEM_PRIORITIES = { 'system-cluster-critical': 2_000_000_000, 'system-node-critical': 2_000_001_000 };

export function checkDisruptionBudget({ spec = {} }: PodDisruptionBudget, root: Field): void {
  const field = root.at('spec');
  const hasBoth = spec.minAvailable !== undefined && spec.maxUnavailable !== undefined;
  forbid(hasBoth, field.at('maxUnavailable'), 'beside minAvailable');
  for (const key of ['minAvailable', 'maxUnavailable'] as const) {
    const value = spec[key];
    if (typeof value !== 'string') checkRange(value, 0, Infinity, field.at(key));
    else if (!(percentOf(value) <= 100)) {
      field.at(key).error(`${quote(value)} is not a percentage`, 'Write "0%" to "100%", or a number without quotes.');
    }
  }
  checkLabelSelector(spec.selector, field.at('selector'));
  checkChoice(spec.unhealthyPodEvictionPolicy, EVICTION_POLICIES, field.at('unhealthyPodEvictionPolicy'));
}

export function checkNamespace({ spec }: Namespace, root: Field): void {
  each(spec?.finalizers, root.at('spec').at('finalizers'), (name, field) => {
    checkFormat(name, QUALIFIED_NAME, field);
    checkFinalizerDomain(name, field);
  });
}

export function checkPriorityClass(object: PriorityClass, root: Field): void {
  const { metadata, value, globalDefault, preemptionPolicy } = object;
  const name = metadata?.name ?? '';
  if (!name.startsWith('system-')) checkRange(value, -(2 ** 31), 1_000_000_000, root.at('value'));
  else if (globalDefault || (value ?? 0) !== ownValue(SYSTEM_PRIORITIES, name)) {
    root.at('metadata').at('name').error('names that start with "system-" are reserved', 'Choose another name.');
  }
  checkChoice(preemptionPolicy, PREEMPTION_POLICIES, root.at('preemptionPolicy'));
}

export function checkLease({ spec }: Lease, root: Field): void {
  checkRange(spec?.leaseDurationSeconds, 1, Infinity, root.at('spec').at('leaseDurationSeconds'));
  checkRange(spec?.leaseTransitions, 0, Infinity, root.at('spec').at('leaseTransitions'));
}

export function checkRuntimeClass({ handler, overhead, scheduling }: RuntimeClass, root: Field): void {
  dnsLabel(handler, root.at('handler'));
  checkAmounts(overhead?.podFixed, CONTAINER_RESOURCE, root.at('overhead').at('podFixed'));
  checkLabels(scheduling?.nodeSelector, root.at('scheduling').at('nodeSelector'));
  each(scheduling?.tolerations, root.at('scheduling').at('tolerations'), checkToleration);
}
