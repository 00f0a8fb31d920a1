import type {
  DaemonSet,
  Deployment,
  ReplicaSet,
  RollingUpdateDeployment,
  StatefulSet,
  StatefulSetSpec,
} from 'kubernetes-types/apps/v1';
import type { PodTemplateSpec, ReplicationController } from 'kubernetes-types/core/v1';
import type { LabelSelector } from 'kubernetes-types/meta/v1';
import { ownValue, type StringMap } from '../../../core/data';
import { quote } from '../../../core/text';
import { checkPodTemplate } from '../pod';
import { collect, type Field, supports } from '../rule';
import { dnsLabel } from '../rules/formats';
import { checkLabelSelector, checkLabelsAndAnnotations } from '../rules/metadata';
import { checkChoice, each, forbid, need, notNegative, percentOf } from '../rules/values';
import { checkClaimSpec } from './storage';

const DEPLOYMENT_STRATEGIES = ['RollingUpdate', 'Recreate'];

export function checkReplicationController({ spec = {} }: ReplicationController, root: Field): void {
  const field = root.at('spec');
  const { selector = {}, template } = spec;
  checkKeepsRunning(spec, field);
  if (!need(template, field.at('template'))) return;
  checkPodTemplate(template, field.at('template'));
  checkSelectsTemplate({ matchLabels: selector }, template, field);
  // The selector defaults to the template's labels.
  if (Object.keys({ ...selector, ...template.metadata?.labels }).length === 0) {
    field.at('selector').error('there is no selector', 'Give the pod template labels.');
  }
}

export function checkReplicaSet({ spec }: ReplicaSet | Deployment | DaemonSet, root: Field): void {
  const field = root.at('spec');
  if (!need(spec, field)) return;
  checkController(spec, field);
  checkPodTemplate(spec.template, field.at('template'));
}

export function checkDeployment(deployment: Deployment, root: Field): void {
  checkReplicaSet(deployment, root);
  if (deployment.spec === undefined) return;
  const field = root.at('spec');
  const { strategy, revisionHistoryLimit, minReadySeconds = 0, progressDeadlineSeconds = 600 } = deployment.spec;
  notNegative(revisionHistoryLimit, field.at('revisionHistoryLimit'));
  if (progressDeadlineSeconds <= minReadySeconds) {
    const message = `the progress deadline, ${progressDeadlineSeconds}, is not above minReadySeconds, ${minReadySeconds}`;
    field.at('progressDeadlineSeconds').error(message, 'Raise progressDeadlineSeconds.');
  }
  if (strategy === undefined) return;
  checkChoice(strategy.type || undefined, DEPLOYMENT_STRATEGIES, field.at('strategy').at('type'));
  const rolling = field.at('strategy').at('rollingUpdate');
  if (strategy.type === 'Recreate') forbid(strategy.rollingUpdate, rolling, 'with the type "Recreate"');
  else checkRollingUpdate({ maxUnavailable: '25%', maxSurge: '25%', ...strategy.rollingUpdate }, Infinity, rolling);
}

export function checkDaemonSet(daemonSet: DaemonSet, root: Field): void {
  checkReplicaSet(daemonSet, root);
  notNegative(daemonSet.spec?.revisionHistoryLimit, root.at('spec').at('revisionHistoryLimit'));
  const { type, rollingUpdate } = daemonSet.spec?.updateStrategy ?? {};
  const field = root.at('spec').at('updateStrategy');
  checkChoice(type || undefined, ['RollingUpdate', 'OnDelete'], field.at('type'));
  if (type === 'OnDelete' || rollingUpdate === undefined) return;
  const { maxUnavailable = 1, maxSurge = 0 } = rollingUpdate;
  if (checkRollingUpdate({ maxUnavailable, maxSurge }, 100, field.at('rollingUpdate'))) {
    const message = `maxSurge is ${quote(maxSurge)} while maxUnavailable is ${quote(maxUnavailable)}`;
    field.at('rollingUpdate').at('maxSurge').error(message, 'A DaemonSet takes only one: set the other to 0.');
  }
}

/** Returns whether both limits are above zero. */
function checkRollingUpdate(limits: RollingUpdateDeployment, maxSurgePercent: number, field: Field): boolean {
  const unavailable = readAmount(limits.maxUnavailable, 100, field.at('maxUnavailable'));
  const surge = readAmount(limits.maxSurge, maxSurgePercent, field.at('maxSurge'));
  if (unavailable === 0 && surge === 0) {
    field
      .at('maxUnavailable')
      .error('maxUnavailable and maxSurge are both 0', 'Raise one, so that a pod can be replaced.');
  }
  return unavailable > 0 && surge > 0;
}

function readAmount(value: number | string | undefined, maxPercent: number, field: Field): number {
  if (typeof value !== 'string') {
    notNegative(value, field);
    return value ?? NaN;
  }
  const percent = percentOf(value);
  if (Number.isNaN(percent)) {
    field.error(`${quote(value)} is not a number or a percentage`, 'Use a number with no quotes, or such as "25%".');
  } else if (percent > maxPercent) field.error(`${quote(value)} is too large`, `Use at most ${maxPercent}%.`);
  return percent;
}

export function checkStatefulSet({ spec }: StatefulSet, root: Field): void {
  const field = root.at('spec');
  if (!need(spec, field)) return;
  checkController(spec, field);
  if (spec.serviceName && supports(root, 'statefulSetServiceName')) dnsLabel(spec.serviceName, field.at('serviceName'));
  checkChoice(spec.podManagementPolicy || undefined, ['OrderedReady', 'Parallel'], field.at('podManagementPolicy'));
  notNegative(spec.ordinals?.start, field.at('ordinals').at('start'));
  const { type, rollingUpdate } = spec.updateStrategy ?? {};
  const strategy = field.at('updateStrategy');
  checkChoice(type || undefined, ['RollingUpdate', 'OnDelete'], strategy.at('type'));
  if (type === 'OnDelete') forbid(rollingUpdate, strategy.at('rollingUpdate'), 'with the type "OnDelete"');
  else notNegative(rollingUpdate?.partition, strategy.at('rollingUpdate').at('partition'));
  const retention = 'persistentVolumeClaimRetentionPolicy';
  for (const key of ['whenDeleted', 'whenScaled'] as const) {
    checkChoice(spec[retention]?.[key] || undefined, ['Retain', 'Delete'], field.at(retention).at(key));
  }
  if (supports(root, 'statefulSetPods')) checkPodsAndClaims(spec, field);
  else checkPodsAndClaimsOnOlderServer(spec, field);
}

function checkPodsAndClaims(spec: StatefulSetSpec, field: Field): void {
  const claimNames: string[] = [];
  each(spec.volumeClaimTemplates, field.at('volumeClaimTemplates'), (claim, at) => {
    dnsLabel(claim.metadata?.name, at.at('metadata').at('name'));
    checkClaimSpec(claim.spec ?? {}, at.at('spec'));
    if (claim.metadata?.name) claimNames.push(claim.metadata.name);
  });
  checkPodTemplate(spec.template, field.at('template'), claimNames);
}

/** Older servers check only the template's labels and annotations, and later refuse each pod or claim. */
function checkPodsAndClaimsOnOlderServer(spec: StatefulSetSpec, field: Field): void {
  checkLabelsAndAnnotations(spec.template?.metadata, field.at('template').at('metadata'));
  for (const { severity, isMistake, path, message, hint } of collect(field.context, (root) =>
    checkPodsAndClaims(spec, root),
  )) {
    if (path[0] === 'template' && path[1] === 'metadata') continue;
    field.atPath(path)[severity === 'error' || isMistake ? 'mistake' : 'warn'](message, hint);
  }
}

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
    .atPath(['template', 'metadata', 'labels'])
    .error(message, 'Give the pod template the labels that spec.selector asks for.');
}

/** What the workloads that keep their pods running have in common. */
function checkController(spec: ControllerSpec, field: Field): void {
  const { selector } = spec;
  const at = field.at('selector');
  if (need(selector, at)) {
    checkLabelSelector(selector, at);
    if (!selector.matchExpressions?.length && Object.keys(selector.matchLabels ?? {}).length === 0) {
      at.error('the selector is empty', "Set matchLabels to some of the pod template's labels.");
    }
    checkSelectsTemplate(selector, spec.template, field);
  }
  checkKeepsRunning(spec, field);
}

function checkKeepsRunning(spec: Omit<ControllerSpec, 'selector'>, field: Field): void {
  notNegative(spec.replicas, field.at('replicas'));
  notNegative(spec.minReadySeconds, field.at('minReadySeconds'));
  const pod = spec.template?.spec;
  const at = field.at('template').at('spec');
  if (pod?.restartPolicy && pod.restartPolicy !== 'Always') {
    const message = `restartPolicy is ${quote(pod.restartPolicy)}, but this kind only supports "Always"`;
    at.at('restartPolicy').error(message, 'Remove it, or use a Job for pods that end.');
  }
  const hasDeadline = pod?.activeDeadlineSeconds !== undefined;
  forbid(hasDeadline, at.at('activeDeadlineSeconds'), 'for pods that keep running', 'Remove it.');
}
