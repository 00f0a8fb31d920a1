import type { HealthCheck } from '../../config/health';
import { append, valueAt } from '../../core/data';
import type { StateWithReason } from '../../delivery/status';
import { changedAt, conditionOf, conditionsOf, latest } from '../../kubernetes/conditions';
import { groupKindOf, type KubeObject } from '../../kubernetes/objects';
import { matches, parseSelector, type Where } from '../../kubernetes/selector';
import { isBuiltInGroup } from '../../kubernetes/validation/schema/versions';
import { checkedHealth, conventionalHealth, hasStatus } from './custom-health';

export interface ObjectHealth extends StateWithReason<'healthy' | 'progressing' | 'unhealthy' | 'unknown'> {
  /** When it became healthy, by its status. Absent when that does not say. */
  readonly since?: number;
}

interface ContainerStatus {
  readonly name: string;
  readonly ready?: boolean;
  readonly restartCount?: number;
  readonly state?: {
    readonly waiting?: { readonly reason?: string };
    readonly running?: { readonly startedAt?: string };
    readonly terminated?: { readonly exitCode?: number };
  };
}

type Counts = Readonly<Record<string, number | undefined>>;

/** For an object that is healthy as soon as it is written. */
export const AT_ONCE: ObjectHealth = { state: 'healthy', since: 0 };
const REPLACEMENT_AFTER_MS = 60_000;
const START_UP_MS = 600_000;
const STUCK = /^(?:CrashLoopBackOff|ImagePullBackOff|ErrImage\w+|InvalidImageName|(?:Create|Run)Container\w*Error)$/;

const HEALTH_BY_KIND: Readonly<Record<string, (live: KubeObject, pods: readonly KubeObject[]) => ObjectHealth>> = {
  'Deployment.apps': deployment,
  'StatefulSet.apps': statefulSet,
  'DaemonSet.apps': daemonSet,
  'Job.batch': job,
  Pod: pod,
  PersistentVolumeClaim: claim,
};

/** Whether its health also depends on its pods, which must then be listed. */
export function runsPods(object: KubeObject): boolean {
  return /^(?:Deployment|StatefulSet|DaemonSet)\.apps$/.test(groupKindOf(object));
}

export interface Surroundings {
  readonly pods: PodIndex;
  /** The kinds, as `Kind.group`, whose objects are to get a status. */
  readonly reporting?: ReadonlySet<string>;
}

/** Gives nothing for an object that tells no more than that it exists. `check` is the template's own. */
export function healthOf(live: KubeObject, around: Surroundings, check?: HealthCheck): ObjectHealth | undefined {
  if (live.metadata.deletionTimestamp) return progressing('it is being deleted');
  const own = check && checkedHealth(live, check);
  if (own) return own;
  if (!isBuiltInGroup(live.apiVersion)) {
    const isAwaited = !hasStatus(live) && around.reporting?.has(groupKindOf(live));
    return isAwaited ? progressing('its controller has not given it a status yet') : conventionalHealth(live);
  }
  if (!runsPods(live)) return HEALTH_BY_KIND[groupKindOf(live)]?.(live, []);
  if ((countsOf(live).observedGeneration ?? 0) < Number(live.metadata.generation ?? 1)) {
    return progressing('its controller has not seen its present spec yet');
  }
  const pods = around.pods.of(live);
  const problem = pods.map(problemOfPod).find(Boolean);
  return problem ? unhealthy(problem) : HEALTH_BY_KIND[groupKindOf(live)]?.(live, pods);
}

function deployment(live: KubeObject, pods: readonly KubeObject[]): ObjectHealth {
  const { replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = countsOf(live);
  const wanted = replicasOf(live);
  const [rollout, available] = [conditionOf(live, 'Progressing'), conditionOf(live, 'Available')];
  const failure = conditionOf(live, 'ReplicaFailure');
  if (rollout?.reason === 'ProgressDeadlineExceeded') return unhealthy('its rollout passed its deadline');
  if (failure?.status === 'True') return unhealthy(`its pods cannot be made (${failure.reason})`);
  if (updatedReplicas < wanted) return progressing(`${updatedReplicas} of ${wanted} pods are updated`);
  if (replicas > updatedReplicas) return progressing('old pods are still running');
  if (availableReplicas < wanted) return progressing(`${availableReplicas} of ${wanted} pods are available`);
  if (available?.status === 'False') return progressing('it is not available');
  const rolledOut = latest([available?.lastTransitionTime, rollout?.lastUpdateTime, rollout?.lastTransitionTime]);
  if (rolledOut === undefined) return wanted === 0 ? AT_ONCE : { state: 'healthy' };
  // Ignore pods that came after the rollout and started well, as from an autoscaler. Each would restart the soak.
  const settled = Math.max(rolledOut, changedAt(live) ?? 0) + REPLACEMENT_AFTER_MS;
  const relevant = pods.filter((one) => {
    const made = latest([one.metadata.creationTimestamp as string]) ?? 0;
    return made <= settled || hasRestarted(one) || (steadySince(one) ?? 0) > made + START_UP_MS;
  });
  return { state: 'healthy', since: latest([rolledOut, ...relevant.map(steadySince)]) };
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
  const problem = phase === 'Failed' ? 'it failed' : problemOfPod(live);
  if (problem) return unhealthy(problem);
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

/** The pods that are meant to be running, found by their owners' selectors. */
export class PodIndex {
  private readonly lists = new Map<string, KubeObject[]>();

  constructor(pods: readonly KubeObject[]) {
    for (const pod of pods) {
      const { namespace, labels = {}, deletionTimestamp } = pod.metadata;
      // An evicted pod stays listed long after it was replaced.
      if (deletionTimestamp || /^(?:Failed|Succeeded)$/.test(String(valueAt(pod, ['status', 'phase'])))) continue;
      append(this.lists, `${namespace}`, pod);
      for (const [key, value] of Object.entries(labels)) append(this.lists, `${namespace} ${key}=${value}`, pod);
    }
  }

  of(workload: KubeObject): KubeObject[] {
    const where = valueAt(workload, ['spec', 'selector']) as Where | undefined;
    if (where === undefined) return [];
    const { namespace } = workload.metadata;
    const keys = Object.entries(matchLabelsOf(workload)).map(([key, value]) => `${namespace} ${key}=${value}`);
    const fewest = [`${namespace}`, ...keys]
      .map((key) => this.lists.get(key) ?? [])
      .reduce((a, b) => (b.length < a.length ? b : a));
    const selector = parseSelector(where);
    return fewest.filter(({ metadata }) => matches(selector, metadata.labels ?? {}));
  }
}

export function matchLabelsOf(workload: KubeObject): Record<string, string> {
  return Object(valueAt(workload, ['spec', 'selector', 'matchLabels']));
}

/** What keeps a pod from running, where waiting will not help. */
function problemOfPod(pod: KubeObject): string | undefined {
  for (const { name, state, restartCount = 0 } of containersOf(pod)) {
    const waiting = state?.waiting?.reason ?? '';
    const subject = `the container ${name} of the pod ${pod.metadata.name}`;
    if (STUCK.test(waiting)) return `${subject} is in ${waiting}`;
    if (state?.terminated?.exitCode && restartCount > 0) return `${subject} keeps exiting`;
  }
  return undefined;
}

function hasRestarted(pod: KubeObject): boolean {
  return containersOf(pod).some(({ restartCount }) => restartCount);
}

/** When it last became ready, or one of its containers last started. */
function steadySince(pod: KubeObject): number | undefined {
  const starts = containersOf(pod).map(({ state }) => state?.running?.startedAt);
  return latest([conditionOf(pod, 'Ready')?.lastTransitionTime, ...starts]);
}

function containersOf(pod: KubeObject): ContainerStatus[] {
  const { initContainerStatuses = [], containerStatuses = [] } = Object(pod.status);
  return [...initContainerStatuses, ...containerStatuses];
}
