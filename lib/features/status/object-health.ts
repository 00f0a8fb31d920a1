import { valueAt } from '../../core/data';
import type { Verdict } from '../../delivery/status';
import { changedAt, conditionOf, conditionsOf, latest } from '../../kubernetes/conditions';
import { groupKindOf, type KubeObject } from '../../kubernetes/objects';
import { hasRestarted, type PodIndex, steadySince, troubleOf } from './pods';

export interface ObjectHealth extends Verdict<'healthy' | 'progressing' | 'unhealthy'> {
  /** When it became healthy, by its status. Absent when that does not say. */
  readonly since?: number;
}

type Counts = Readonly<Record<string, number | undefined>>;

/** For what is healthy from the moment that it is written. */
const AT_ONCE: ObjectHealth = { state: 'healthy', since: 0 };
const REPLACEMENT_AFTER_MS = 60_000;
const START_UP_MS = 600_000;

const JUDGES: Readonly<Record<string, (live: KubeObject, pods: readonly KubeObject[]) => ObjectHealth>> = {
  'Deployment.apps': deployment,
  'StatefulSet.apps': statefulSet,
  'DaemonSet.apps': daemonSet,
  'Job.batch': job,
  Pod: pod,
  PersistentVolumeClaim: claim,
};

/** Whether pods that it does not list itself bear on its health. */
export function runsPods(object: KubeObject): boolean {
  return /^(?:Deployment|StatefulSet|DaemonSet)\.apps$/.test(groupKindOf(object));
}

export function judgeObject(live: KubeObject, index: PodIndex): ObjectHealth {
  if (live.metadata.deletionTimestamp) return progressing('it is being deleted');
  if (!runsPods(live)) return JUDGES[groupKindOf(live)]?.(live, []) ?? AT_ONCE;
  if ((countsOf(live).observedGeneration ?? 0) < Number(live.metadata.generation ?? 1)) {
    return progressing('its controller has not seen its present spec yet');
  }
  const pods = index.of(live);
  const trouble = pods.map(troubleOf).find(Boolean);
  return trouble ? unhealthy(trouble) : (JUDGES[groupKindOf(live)]?.(live, pods) ?? AT_ONCE);
}

function deployment(live: KubeObject, pods: readonly KubeObject[]): ObjectHealth {
  const { replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = countsOf(live);
  const wanted = replicasOf(live);
  const [rollout, available] = [conditionOf(live, 'Progressing'), conditionOf(live, 'Available')];
  const refusal = conditionOf(live, 'ReplicaFailure');
  if (rollout?.reason === 'ProgressDeadlineExceeded') return unhealthy('its rollout passed its deadline');
  if (refusal?.status === 'True') return unhealthy(`its pods cannot be made (${refusal.reason})`);
  if (updatedReplicas < wanted) return progressing(`${updatedReplicas} of ${wanted} pods are updated`);
  if (replicas > updatedReplicas) return progressing('old pods are still running');
  if (availableReplicas < wanted) return progressing(`${availableReplicas} of ${wanted} pods are available`);
  if (available?.status === 'False') return progressing('it is not available');
  const rolledOut = latest([available?.lastTransitionTime, rollout?.lastUpdateTime, rollout?.lastTransitionTime]);
  if (rolledOut === undefined) return wanted === 0 ? AT_ONCE : { state: 'healthy' };
  // Pods that an autoscaler or a drained node adds later, and that start well, would keep any soak from ending.
  const settled = Math.max(rolledOut, changedAt(live) ?? 0) + REPLACEMENT_AFTER_MS;
  const telling = pods.filter((one) => {
    const made = latest([one.metadata.creationTimestamp as string]) ?? 0;
    return made <= settled || hasRestarted(one) || (steadySince(one) ?? 0) > made + START_UP_MS;
  });
  return { state: 'healthy', since: latest([rolledOut, ...telling.map(steadySince)]) };
}

function statefulSet(live: KubeObject, pods: readonly KubeObject[]): ObjectHealth {
  const { replicas = 0, updatedReplicas = 0, readyReplicas = 0, availableReplicas = readyReplicas } = countsOf(live);
  const wanted = replicasOf(live);
  const due = wanted - Number(valueAt(live, ['spec', 'updateStrategy', 'rollingUpdate', 'partition']) ?? 0);
  if (updatedReplicas < due) return progressing(`${updatedReplicas} of ${due} pods are updated`);
  if (availableReplicas < wanted) return progressing(`${availableReplicas} of ${wanted} pods are available`);
  if (replicas > wanted) return progressing('old pods are still running');
  return wanted === 0 ? AT_ONCE : { state: 'healthy', since: latest(pods.map(steadySince)) };
}

function daemonSet(live: KubeObject, pods: readonly KubeObject[]): ObjectHealth {
  const { desiredNumberScheduled: wanted = 0, updatedNumberScheduled = 0, numberAvailable = 0 } = countsOf(live);
  if (updatedNumberScheduled < wanted) return progressing(`${updatedNumberScheduled} of ${wanted} pods are updated`);
  if (numberAvailable < wanted) return progressing(`${numberAvailable} of ${wanted} pods are available`);
  return wanted === 0 ? AT_ONCE : { state: 'healthy', since: latest(pods.map(steadySince)) };
}

function job(live: KubeObject): ObjectHealth {
  const met = conditionsOf(live).filter(({ status }) => status === 'True');
  const failure = met.find(({ type }) => type === 'Failed' || type === 'FailureTarget');
  if (failure) return unhealthy(`it failed (${failure.reason})`);
  const complete = met.find(({ type }) => type === 'Complete');
  if (complete) return { state: 'healthy', since: latest([complete.lastTransitionTime]) };
  return valueAt(live, ['spec', 'suspend']) === true ? AT_ONCE : progressing('it has not finished');
}

function pod(live: KubeObject): ObjectHealth {
  const phase = valueAt(live, ['status', 'phase']);
  const trouble = phase === 'Failed' ? 'it failed' : troubleOf(live);
  if (trouble) return unhealthy(trouble);
  const isUp = phase === 'Succeeded' || conditionOf(live, 'Ready')?.status === 'True';
  return isUp ? { state: 'healthy', since: steadySince(live) } : progressing('it is not ready');
}

function claim(live: KubeObject): ObjectHealth {
  const phase = valueAt(live, ['status', 'phase']);
  if (phase === 'Lost') return unhealthy('it has lost its volume');
  // Binding writes the volume's name into the claim, which counts as a change.
  return phase === 'Bound' ? AT_ONCE : progressing('it is not bound');
}

function countsOf(live: KubeObject): Counts {
  return Object(live.status);
}

function replicasOf(live: KubeObject): number {
  return Number(valueAt(live, ['spec', 'replicas']) ?? 1);
}

function progressing(reason: string): ObjectHealth {
  return { state: 'progressing', reason };
}

function unhealthy(reason: string): ObjectHealth {
  return { state: 'unhealthy', reason };
}
