import type { Toleration, TopologySpreadConstraint } from 'kubernetes-types/core/v1';
import { quote } from '../../../../core/text';
import type { Field } from '../../field';
import { checkChoice, checkRange, each, need, needChoice } from '../kinds/values';
import { checkLabels } from '../metadata';
import { checkLabelSelector } from '../selectors';
import { checkAffinity, checkMatchLabelKeys, labelValue } from './affinity';
import { type PodContext, SINCE } from './types';
import { dnsSubdomain, forbid, labelKey, unique } from './values';

const EFFECTS = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'];
const PREEMPTION_POLICIES = ['PreemptLowerPriority', 'Never'];
const INCLUSION_POLICIES = ['Honor', 'Ignore'];

export function checkScheduling(pod: PodContext, field: Field): void {
  const { spec } = pod;
  if (spec.nodeSelector) checkLabels(spec.nodeSelector, field.at('nodeSelector'));
  if (spec.nodeName) dnsSubdomain(spec.nodeName, field.at('nodeName'));
  if (spec.priorityClassName) dnsSubdomain(spec.priorityClassName, field.at('priorityClassName'));
  checkChoice(spec.preemptionPolicy, PREEMPTION_POLICIES, field.at('preemptionPolicy'));
  if (spec.affinity) checkAffinity(spec.affinity, pod, field.at('affinity'));
  if (spec.tolerations) each(spec.tolerations, field.at('tolerations'), checkToleration);
  if (spec.topologySpreadConstraints) {
    checkSpread(spec.topologySpreadConstraints, pod, field.at('topologySpreadConstraints'));
  }
  if (spec.schedulingGates?.length) {
    unique(spec.schedulingGates, 'name', field.at('schedulingGates'));
    each(spec.schedulingGates, field.at('schedulingGates'), ({ name }, at) => labelKey(name, at.at('name')));
    if (pod.isPod) forbid(spec.nodeName || undefined, field.at('nodeName'), 'beside schedulingGates');
  }
}

export function checkToleration({ key, operator, value, effect, tolerationSeconds }: Toleration, field: Field): void {
  if (key) labelKey(key, field.at('key'));
  else if (operator !== 'Exists') {
    field.at('operator').refuse('a toleration with no key needs the operator "Exists"', 'Add a key, or that operator.');
  }
  if (operator) checkChoice(operator, ['Equal', 'Exists'], field.at('operator'));
  if (value && operator === 'Exists') {
    field
      .at('operator')
      .refuse(`"Exists" takes no value, but has ${quote(value)}`, 'Use "Equal", or remove the value.');
  } else if (value) labelValue(value, field.at('value'));
  if (effect) checkChoice(effect, EFFECTS, field.at('effect'));
  if (tolerationSeconds !== undefined && effect !== 'NoExecute') {
    field.at('effect').refuse('tolerationSeconds needs the effect "NoExecute"', 'Use it, or remove tolerationSeconds.');
  }
}

function checkSpread(constraints: readonly TopologySpreadConstraint[], pod: PodContext, field: Field): void {
  const seen = new Set<string>();
  each(constraints, field, (constraint, at) => {
    const { maxSkew, topologyKey, whenUnsatisfiable, minDomains, labelSelector } = constraint;
    if (need(maxSkew, at.at('maxSkew'))) checkRange(maxSkew, 1, Infinity, at.at('maxSkew'));
    need(topologyKey, at.at('topologyKey'));
    needChoice(whenUnsatisfiable, ['DoNotSchedule', 'ScheduleAnyway'], at.at('whenUnsatisfiable'));
    const pair = `${topologyKey} with ${whenUnsatisfiable}`;
    if (seen.has(pair)) at.refuse(`there are two constraints for ${pair}`, 'Remove one of them.');
    seen.add(pair);
    if (whenUnsatisfiable === 'DoNotSchedule') checkRange(minDomains, 1, Infinity, at.at('minDomains'));
    else forbid(minDomains, at.at('minDomains'), 'without "DoNotSchedule"');
    checkChoice(constraint.nodeAffinityPolicy, INCLUSION_POLICIES, at.at('nodeAffinityPolicy'));
    checkChoice(constraint.nodeTaintsPolicy, INCLUSION_POLICIES, at.at('nodeTaintsPolicy'));
    if (labelSelector) checkLabelSelector(labelSelector, at.at('labelSelector'));
    checkMatchLabelKeys(constraint, pod, at.minor >= SINCE.spreadKeysMerged, at);
  });
}
