import type * as core from 'kubernetes-types/core/v1';
import type { Toleration, TopologySpreadConstraint } from 'kubernetes-types/core/v1';
import { quote } from '../../../core/text';
import { type Field, supports } from '../rule';
import { dnsLabel, dnsSubdomain, labelKey, labelValue } from '../rules/formats';
import { checkLabelSelector, checkLabels } from '../rules/metadata';
import { checkChoice, checkRange, each, forbid, need, needChoice, unique } from '../rules/values';
import type { PodContext } from './index';

const EFFECTS = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'];
export const PREEMPTION_POLICIES = ['PreemptLowerPriority', 'Never'];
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
    if (pod.isPod) forbid(spec.nodeName, field.at('nodeName'), 'beside schedulingGates');
  }
}

export function checkToleration({ key, operator, value, effect, tolerationSeconds }: Toleration, field: Field): void {
  if (key) labelKey(key, field.at('key'));
  else if (operator !== 'Exists') {
    field.at('operator').error('a toleration with no key needs the operator "Exists"', 'Add a key, or that operator.');
  }
  // The comparisons came with 1.35, behind a feature gate.
  const comparisons = field.context.minor >= 35 ? ['Gt', 'Lt'] : [];
  if (operator) checkChoice(operator, ['Equal', 'Exists', ...comparisons], field.at('operator'));
  if (value && operator === 'Exists') {
    field.at('operator').error(`"Exists" takes no value, but has ${quote(value)}`, 'Use "Equal", or remove the value.');
  } else if (value) labelValue(value, field.at('value'));
  if (effect) checkChoice(effect, EFFECTS, field.at('effect'));
  if (tolerationSeconds !== undefined && effect !== 'NoExecute') {
    field.at('effect').error('tolerationSeconds needs the effect "NoExecute"', 'Use it, or remove tolerationSeconds.');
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
    if (seen.has(pair)) at.error(`there are two constraints for ${pair}`, 'Remove one of them.');
    seen.add(pair);
    if (whenUnsatisfiable === 'DoNotSchedule') checkRange(minDomains, 1, Infinity, at.at('minDomains'));
    else forbid(minDomains !== undefined, at.at('minDomains'), 'without "DoNotSchedule"');
    checkChoice(constraint.nodeAffinityPolicy, INCLUSION_POLICIES, at.at('nodeAffinityPolicy'));
    checkChoice(constraint.nodeTaintsPolicy, INCLUSION_POLICIES, at.at('nodeTaintsPolicy'));
    if (labelSelector) checkLabelSelector(labelSelector, at.at('labelSelector'));
    checkMatchLabelKeys(constraint, pod, supports(at, 'spreadKeysMerged'), at);
  });
}

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';
const OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt'];

function checkAffinity(affinity: core.Affinity, pod: PodContext, field: Field): void {
  if (affinity.nodeAffinity) checkNodeAffinity(affinity.nodeAffinity, field.at('nodeAffinity'));
  for (const key of ['podAffinity', 'podAntiAffinity'] as const) {
    each(affinity[key]?.[REQUIRED], field.at(key).at(REQUIRED), (term, at) => checkPodTerm(term, pod, at));
    each(affinity[key]?.[PREFERRED], field.at(key).at(PREFERRED), ({ weight = 0, podAffinityTerm }, at) => {
      checkRange(weight, 1, 100, at.at('weight'));
      if (need(podAffinityTerm, at.at('podAffinityTerm'))) checkPodTerm(podAffinityTerm, pod, at.at('podAffinityTerm'));
    });
  }
}

function checkNodeAffinity(affinity: core.NodeAffinity, field: Field): void {
  if (affinity[REQUIRED]) {
    const terms = field.at(REQUIRED).at('nodeSelectorTerms');
    need(affinity[REQUIRED].nodeSelectorTerms, terms);
    const checksValues = supports(field, 'nodeAffinityValues');
    each(affinity[REQUIRED].nodeSelectorTerms, terms, (term, at) => checkNodeTerm(term, checksValues, at));
  }
  each(affinity[PREFERRED], field.at(PREFERRED), ({ weight = 0, preference = {} }, at) => {
    checkRange(weight, 1, 100, at.at('weight'));
    checkNodeTerm(preference, false, at.at('preference'));
  });
}

export function checkNodeTerm(term: core.NodeSelectorTerm, checksValues: boolean, field: Field): void {
  each(term.matchExpressions, field.at('matchExpressions'), ({ key, operator, values = [] }, at) => {
    labelKey(key, at.at('key'));
    needChoice(operator, OPERATORS, at.at('operator'));
    if (operator === 'In' || operator === 'NotIn') need(values, at.at('values'));
    else if (operator === 'Gt' || operator === 'Lt') checkSingleValue(values, at.at('values'));
    else forbid(values.length, at.at('values'), `with the operator ${quote(operator)}`);
    if (checksValues) each(values, at.at('values'), labelValue);
  });
  each(term.matchFields, field.at('matchFields'), ({ key, operator, values = [] }, at) => {
    needChoice(key, ['metadata.name'], at.at('key'));
    needChoice(operator, ['In', 'NotIn'], at.at('operator'));
    checkSingleValue(values, at.at('values'));
    each(values, at.at('values'), dnsSubdomain);
  });
}

function checkSingleValue(values: readonly string[], field: Field): void {
  if (values.length !== 1) field.error(`there are ${values.length} values`, 'Give exactly one here.');
}

function checkPodTerm(term: core.PodAffinityTerm, pod: PodContext, field: Field): void {
  if (term.labelSelector) checkLabelSelector(term.labelSelector, field.at('labelSelector'));
  if (term.namespaceSelector) checkLabelSelector(term.namespaceSelector, field.at('namespaceSelector'));
  each(term.namespaces, field.at('namespaces'), dnsLabel);
  labelKey(term.topologyKey, field.at('topologyKey'));
  if (!supports(field, 'affinityLabelKeys')) return;
  checkMatchLabelKeys(term, pod, true, field);
  each(term.mismatchLabelKeys, field.at('mismatchLabelKeys'), (key, at) => {
    labelKey(key, at);
    need(term.labelSelector, field.at('labelSelector'));
    if (term.matchLabelKeys?.includes(key)) at.error(`${quote(key)} is also in matchLabelKeys`, 'Remove one of them.');
  });
}

/** Where the server merges these keys into a Pod's selector, it only refuses a key that the selector then has twice. */
function checkMatchLabelKeys(
  { matchLabelKeys, labelSelector }: Pick<core.PodAffinityTerm, 'matchLabelKeys' | 'labelSelector'>,
  pod: PodContext,
  merges: boolean,
  field: Field,
): void {
  each(matchLabelKeys, field.at('matchLabelKeys'), (key, at) => {
    labelKey(key, at);
    if (!need(labelSelector, field.at('labelSelector'))) return;
    let uses = labelSelector.matchExpressions?.filter((expression) => expression.key === key).length ?? 0;
    if (Object.hasOwn(labelSelector.matchLabels ?? {}, key)) uses++;
    if (!merges || (pod.isPod && Object.hasOwn(pod.metadata?.labels ?? {}, key))) uses++;
    if (uses > 1) at.error(`${quote(key)} is also in labelSelector`, 'Remove one of them.');
  });
}
