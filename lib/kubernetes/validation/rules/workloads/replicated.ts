import type { DaemonSet, Deployment, ReplicaSet, RollingUpdateDeployment } from 'kubernetes-types/apps/v1';
import type { ReplicationController } from 'kubernetes-types/core/v1';
import { quote } from '../../../../core/text';
import type { Field } from '../../field';
import { checkChoice, need } from '../kinds/values';
import { checkPodTemplate } from '../pod';
import { forbid, notNegative } from '../pod/values';
import { checkController, checkKeepsRunning, checkSelectsTemplate } from './selection';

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
    field.at('selector').refuse('there is no selector', 'Give the pod template labels.');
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
    field.at('progressDeadlineSeconds').refuse(message, 'Raise progressDeadlineSeconds.');
  }
  if (strategy === undefined) return;
  checkChoice(strategy.type || undefined, DEPLOYMENT_STRATEGIES, field.at('strategy').at('type'));
  const rolling = field.at('strategy').at('rollingUpdate');
  if (strategy.type === 'Recreate') forbid(strategy.rollingUpdate, rolling, 'with the type "Recreate"');
  else checkPace({ maxUnavailable: '25%', maxSurge: '25%', ...strategy.rollingUpdate }, Infinity, rolling);
}

export function checkDaemonSet(daemonSet: DaemonSet, root: Field): void {
  checkReplicaSet(daemonSet, root);
  notNegative(daemonSet.spec?.revisionHistoryLimit, root.at('spec').at('revisionHistoryLimit'));
  const { type, rollingUpdate } = daemonSet.spec?.updateStrategy ?? {};
  const field = root.at('spec').at('updateStrategy');
  checkChoice(type || undefined, ['RollingUpdate', 'OnDelete'], field.at('type'));
  if (type === 'OnDelete' || rollingUpdate === undefined) return;
  const { maxUnavailable = 1, maxSurge = 0 } = rollingUpdate;
  if (checkPace({ maxUnavailable, maxSurge }, 100, field.at('rollingUpdate'))) {
    const message = `maxSurge is ${quote(maxSurge)} while maxUnavailable is ${quote(maxUnavailable)}`;
    field.at('rollingUpdate').at('maxSurge').refuse(message, 'A DaemonSet takes only one: set the other to 0.');
  }
}

/** Returns whether both limits are above zero. */
function checkPace(pace: RollingUpdateDeployment, maxSurgePercent: number, field: Field): boolean {
  const unavailable = readAmount(pace.maxUnavailable, 100, field.at('maxUnavailable'));
  const surge = readAmount(pace.maxSurge, maxSurgePercent, field.at('maxSurge'));
  if (unavailable === 0 && surge === 0) {
    field
      .at('maxUnavailable')
      .refuse('maxUnavailable and maxSurge are both 0', 'Raise one, so that a pod can be replaced.');
  }
  return unavailable > 0 && surge > 0;
}

function readAmount(value: number | string | undefined, maxPercent: number, field: Field): number {
  if (typeof value !== 'string') {
    notNegative(value, field);
    return value ?? NaN;
  }
  const percent = /^\d+%$/.test(value) ? Number.parseInt(value, 10) : NaN;
  if (Number.isNaN(percent)) {
    field.refuse(`${quote(value)} is not a number or a percentage`, 'Use a number with no quotes, or such as "25%".');
  } else if (percent > maxPercent) field.refuse(`${quote(value)} is too large`, `Use at most ${maxPercent}%.`);
  return percent;
}
