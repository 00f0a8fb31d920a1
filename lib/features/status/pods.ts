import { append, valueAt } from '../../core/data';
import { conditionOf, latest } from '../../kubernetes/conditions';
import type { KubeObject } from '../../kubernetes/objects';
import { matches, parseSelector, type Where } from '../../kubernetes/selector';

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

const STUCK = /^(?:CrashLoopBackOff|ImagePullBackOff|ErrImage\w+|InvalidImageName|(?:Create|Run)Container\w*Error)$/;

/** The pods that are meant to be running, found by their owners' selectors. */
export class PodIndex {
  private readonly lists = new Map<string, KubeObject[]>();

  constructor(pods: readonly KubeObject[]) {
    for (const pod of pods) {
      const { namespace, labels = {}, deletionTimestamp } = pod.metadata;
      // An evicted pod stays on record long after it was replaced.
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
export function troubleOf(pod: KubeObject): string | undefined {
  for (const { name, state, restartCount = 0 } of containersOf(pod)) {
    const waiting = state?.waiting?.reason ?? '';
    const subject = `the container ${name} of the pod ${pod.metadata.name}`;
    if (STUCK.test(waiting)) return `${subject} is in ${waiting}`;
    if (state?.terminated?.exitCode && restartCount > 0) return `${subject} keeps exiting`;
  }
  return undefined;
}

export function hasRestarted(pod: KubeObject): boolean {
  return containersOf(pod).some(({ restartCount }) => restartCount);
}

/** When it last became ready, or one of its containers last started. */
export function steadySince(pod: KubeObject): number | undefined {
  const starts = containersOf(pod).map(({ state }) => state?.running?.startedAt);
  return latest([conditionOf(pod, 'Ready')?.lastTransitionTime, ...starts]);
}

function containersOf(pod: KubeObject): ContainerStatus[] {
  const { initContainerStatuses = [], containerStatuses = [] } = Object(pod.status);
  return [...initContainerStatuses, ...containerStatuses];
}
