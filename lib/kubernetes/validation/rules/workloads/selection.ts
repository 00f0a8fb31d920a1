import type { PodTemplateSpec } from 'kubernetes-types/core/v1';
import type { LabelSelector } from 'kubernetes-types/meta/v1';
import { ownValue, type StringMap } from '../../../../core/data';
import { quote } from '../../../../core/text';
import type { Field } from '../../field';
import { need } from '../kinds/values';
import { forbid, notNegative } from '../pod/values';
import { checkLabelSelector } from '../selectors';

interface ControllerSpec {
  readonly selector?: LabelSelector;
  readonly template?: PodTemplateSpec;
  readonly replicas?: number;
  readonly minReadySeconds?: number;
}

/** The first label key on which the selector rejects these labels. */
export function unmatchedKey(selector: LabelSelector, labels: StringMap = {}): string | undefined {
  for (const key in selector.matchLabels) if (labels[key] !== selector.matchLabels[key]) return key;
  return selector.matchExpressions?.find(({ key, operator, values }) => {
    const value = ownValue(labels, key);
    if (operator === 'Exists') return value === undefined;
    if (operator === 'DoesNotExist') return value !== undefined;
    const listed = value !== undefined && values?.includes(value);
    return operator === 'In' ? !listed : operator === 'NotIn' && listed;
  })?.key;
}

export function checkSelectsTemplate(
  selector: LabelSelector,
  template: PodTemplateSpec | undefined,
  spec: Field,
): void {
  const labels = template?.metadata?.labels;
  const key = unmatchedKey(selector, labels);
  if (key === undefined) return;
  const message = `the selector does not match the pod's labels, which have ${quote(labels?.[key])} for ${quote(key)}`;
  spec
    .at('template')
    .at('metadata')
    .at('labels')
    .refuse(message, 'Give the pod template the labels that spec.selector asks for.');
}

/** What the workloads that keep their pods running have in common. */
export function checkController(spec: ControllerSpec, field: Field): void {
  const { selector } = spec;
  const at = field.at('selector');
  if (need(selector, at)) {
    checkLabelSelector(selector, at);
    if (!selector.matchExpressions?.length && Object.keys(selector.matchLabels ?? {}).length === 0) {
      at.refuse('the selector is empty', "Set matchLabels to some of the pod template's labels.");
    }
    checkSelectsTemplate(selector, spec.template, field);
  }
  checkKeepsRunning(spec, field);
}

export function checkKeepsRunning(spec: Omit<ControllerSpec, 'selector'>, field: Field): void {
  notNegative(spec.replicas, field.at('replicas'));
  notNegative(spec.minReadySeconds, field.at('minReadySeconds'));
  const pod = spec.template?.spec;
  const at = field.at('template').at('spec');
  if (pod?.restartPolicy && pod.restartPolicy !== 'Always') {
    const message = `restartPolicy is ${quote(pod.restartPolicy)}, but this kind only supports "Always"`;
    at.at('restartPolicy').refuse(message, 'Remove it, or use a Job for pods that end.');
  }
  forbid(pod?.activeDeadlineSeconds, at.at('activeDeadlineSeconds'), 'for pods that keep running');
}
