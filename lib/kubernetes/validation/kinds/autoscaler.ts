import type { HorizontalPodAutoscalerSpec as FirstSpec } from 'kubernetes-types/autoscaling/v1';
import type {
  CrossVersionObjectReference,
  HorizontalPodAutoscalerSpec,
  HPAScalingRules,
  MetricSpec,
  MetricTarget,
} from 'kubernetes-types/autoscaling/v2';
import { quote } from '../../../core/text';
import { type Field, supports } from '../rule';
import { checkFormat, dnsLabel, needFormat, PATH_SEGMENT } from '../rules/formats';
import { checkChoice, checkPositive, checkRange, each, forbid, need, needChoice } from '../rules/values';
import { CONTAINER_RESOURCE } from './quotas';

/** Each type of metric, its field, and the amounts of which its target needs one. */
const SOURCES = [
  { type: 'Resource', key: 'resource', amounts: ['averageUtilization', 'averageValue'] },
  { type: 'ContainerResource', key: 'containerResource', amounts: ['averageUtilization', 'averageValue'] },
  { type: 'Pods', key: 'pods', amounts: ['averageValue'] },
  { type: 'Object', key: 'object', amounts: ['value', 'averageValue'] },
  { type: 'External', key: 'external', amounts: ['value', 'averageValue'] },
] as const;
const TYPES = SOURCES.map(({ type }) => type);

type Amounts = readonly (keyof MetricTarget)[];

export function checkAutoscaler(
  { spec = {} }: { spec?: Partial<FirstSpec & HorizontalPodAutoscalerSpec> },
  root: Field,
): void {
  const field = root.at('spec');
  const { minReplicas = 1, maxReplicas, scaleTargetRef, behavior } = spec;
  checkRange(minReplicas, 1, Infinity, field.at('minReplicas'));
  if (need(maxReplicas, field.at('maxReplicas')) && maxReplicas < Math.max(minReplicas, 1)) {
    const message = `maxReplicas is ${maxReplicas}, and minReplicas is ${minReplicas}`;
    field.at('maxReplicas').error(message, 'Make it at least minReplicas, and at least 1.');
  }
  checkReference(scaleTargetRef, scaleTargetRef?.kind !== 'ReplicationController', field.at('scaleTargetRef'));
  checkRange(spec.targetCPUUtilizationPercentage, 1, Infinity, field.at('targetCPUUtilizationPercentage'));
  each(spec.metrics, field.at('metrics'), checkMetric);
  for (const key of ['scaleUp', 'scaleDown'] as const)
    checkScaling(behavior?.[key] ?? {}, field.at('behavior').at(key));
}

function checkReference(reference: CrossVersionObjectReference | undefined, needsGroup: boolean, field: Field): void {
  const { apiVersion = '', kind, name } = reference ?? {};
  needFormat(kind, PATH_SEGMENT, field.at('kind'));
  needFormat(name, PATH_SEGMENT, field.at('name'));
  const isMalformed = apiVersion.split('/').length > 2 || (needsGroup && apiVersion.indexOf('/') < 1);
  if (isMalformed && supports(field, 'autoscalerApiVersion')) {
    field.at('apiVersion').error(`${quote(apiVersion)} is not an API group and version`, 'Write it as "apps/v1".');
  }
}

function checkMetric(metric: MetricSpec, field: Field): void {
  needChoice(metric.type, TYPES, field.at('type'));
  for (const { type, key, amounts } of SOURCES) {
    const source = metric[key];
    const place = field.at(key);
    if (type !== metric.type) forbid(source, place, `unless the type is ${type}`);
    else if (need(source, place, `Describe the ${type} metric here.`)) {
      checkTarget(source.target, amounts, key === 'object', place.at('target'));
      if (key === 'resource' || key === 'containerResource') need(metric[key]?.name, place.at('name'));
      else needFormat(metric[key]?.metric?.name, PATH_SEGMENT, place.at('metric').at('name'));
    }
  }
  if (metric.object) checkReference(metric.object.describedObject, false, field.at('object').at('describedObject'));
  if (metric.containerResource) {
    const { container, name } = metric.containerResource;
    dnsLabel(container, field.at('containerResource').at('container'));
    checkFormat(name || undefined, CONTAINER_RESOURCE, field.at('containerResource').at('name'));
  }
}

function checkTarget(target: MetricTarget | undefined, amounts: Amounts, allowsBoth: boolean, field: Field): void {
  needChoice(target?.type, ['Utilization', 'Value', 'AverageValue'], field.at('type'));
  checkPositive(target?.value, field.at('value'));
  checkPositive(target?.averageValue, field.at('averageValue'));
  checkRange(target?.averageUtilization, 1, Infinity, field.at('averageUtilization'));
  const given = amounts.filter((key) => target?.[key] !== undefined);
  if (given.length === 0) field.error('the target has no amount', `Set ${amounts.join(' or ')}.`);
  if (given.length > 1 && !allowsBoth) field.error(`the target has both ${given.join(' and ')}`, 'Remove one of them.');
}

function checkScaling({ stabilizationWindowSeconds, selectPolicy, policies }: HPAScalingRules, field: Field): void {
  checkRange(stabilizationWindowSeconds, 0, 3600, field.at('stabilizationWindowSeconds'));
  checkChoice(selectPolicy, ['Max', 'Min', 'Disabled'], field.at('selectPolicy'));
  if (policies) need(policies, field.at('policies'), 'Give a policy, or leave the list out for the defaults.');
  each(policies, field.at('policies'), ({ type, value = 0, periodSeconds = 0 }, place) => {
    needChoice(type, ['Pods', 'Percent'], place.at('type'));
    checkRange(value, 1, Infinity, place.at('value'));
    checkRange(periodSeconds, 1, 1800, place.at('periodSeconds'));
  });
}
