import type * as core from 'kubernetes-types/core/v1';
import { quote } from '../../../../core/text';
import { isLabelValue, LABEL_VALUE_RULE } from '../../../names';
import type { Field } from '../../field';
import { checkRange, each, need, needChoice } from '../kinds/values';
import { checkLabelSelector } from '../selectors';
import { type PodContext, SINCE } from './types';
import { dnsLabel, dnsSubdomain, forbid, labelKey } from './values';

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';
const OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt'];

export function checkAffinity(affinity: core.Affinity, pod: PodContext, field: Field): void {
  if (affinity.nodeAffinity) checkNodeAffinity(affinity.nodeAffinity, field.at('nodeAffinity'));
  for (const key of ['podAffinity', 'podAntiAffinity'] as const) {
    each(affinity[key]?.[REQUIRED], field.at(key).at(REQUIRED), (term, at) => checkPodTerm(term, pod, at));
    each(affinity[key]?.[PREFERRED], field.at(key).at(PREFERRED), ({ weight = 0, podAffinityTerm }, at) => {
      checkRange(weight, 1, 100, at.at('weight'));
      if (need(podAffinityTerm, at.at('podAffinityTerm'))) checkPodTerm(podAffinityTerm, pod, at.at('podAffinityTerm'));
    });
  }
}

export function labelValue(value: string, field: Field): void {
  if (!isLabelValue(value)) field.refuse(`${quote(value)} is not a legal label value`, LABEL_VALUE_RULE);
}

function checkNodeAffinity(affinity: core.NodeAffinity, field: Field): void {
  if (affinity[REQUIRED]) {
    const terms = field.at(REQUIRED).at('nodeSelectorTerms');
    need(affinity[REQUIRED].nodeSelectorTerms, terms);
    const checksValues = field.minor >= SINCE.nodeAffinityValues;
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
    else forbid(values[0], at.at('values'), `with the operator ${quote(operator)}`);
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
  if (values.length !== 1) field.refuse(`there are ${values.length} values`, 'Give exactly one here.');
}

function checkPodTerm(term: core.PodAffinityTerm, pod: PodContext, field: Field): void {
  if (term.labelSelector) checkLabelSelector(term.labelSelector, field.at('labelSelector'));
  if (term.namespaceSelector) checkLabelSelector(term.namespaceSelector, field.at('namespaceSelector'));
  each(term.namespaces, field.at('namespaces'), dnsLabel);
  labelKey(term.topologyKey, field.at('topologyKey'));
  if (field.minor < SINCE.affinityLabelKeys) return;
  checkMatchLabelKeys(term, pod, true, field);
  each(term.mismatchLabelKeys, field.at('mismatchLabelKeys'), (key, at) => {
    labelKey(key, at);
    need(term.labelSelector, field.at('labelSelector'));
    if (term.matchLabelKeys?.includes(key)) at.refuse(`${quote(key)} is also in matchLabelKeys`, 'Remove one of them.');
  });
}

/** Where the server merges these keys into a Pod's selector, it only refuses a key that the selector then has twice. */
export function checkMatchLabelKeys(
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
    if (!merges || (pod.isPod && Object.hasOwn(pod.labels ?? {}, key))) uses++;
    if (uses > 1) at.refuse(`${quote(key)} is also in labelSelector`, 'Remove one of them.');
  });
}
