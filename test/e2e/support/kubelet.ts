import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiClient } from './api-client';

export interface Pod {
  readonly metadata: {
    readonly name: string;
    readonly namespace: string;
    readonly labels?: Record<string, string>;
    readonly ownerReferences?: readonly { readonly kind: string }[];
  };
  readonly spec: { readonly containers: readonly { readonly name: string; readonly image: string }[] };
  readonly status: {
    readonly phase?: string;
    readonly conditions?: readonly { readonly type: string; readonly status: string }[];
  };
}

export interface Kubelet {
  /** From now on the pods that match crash, and all others are ready, or succeed if they are a Job's. With no argument, none crashes. */
  crash(which?: (pod: Pod) => boolean): void;
  stop(): Promise<void>;
}

/** Stands in for a kubelet: it runs nothing, and writes each pod's status. Pods need `controllerManager: true`. */
export function startKubelet(cluster: ApiClient): Kubelet {
  let crashes: ((pod: Pod) => boolean) | undefined;
  let stopped = false;

  async function report(pod: Pod): Promise<void> {
    const ready = !crashes?.(pod);
    if (pod.status.phase === 'Succeeded') return;
    if (pod.status.conditions?.find((it) => it.type === 'Ready')?.status === (ready ? 'True' : 'False')) return;
    const url = `/api/v1/namespaces/${pod.metadata.namespace}/pods/${pod.metadata.name}/status`;
    await cluster.request('PATCH', url, { status: statusOf(pod, ready) }, 'application/merge-patch+json');
  }

  const running = (async () => {
    for (; !stopped; await sleep(250)) {
      try {
        await Promise.all((await cluster.request('GET', '/api/v1/pods')).body.items.map(report));
      } catch {
        // Tests stop clusters on purpose.
      }
    }
  })();

  return {
    crash(which) {
      crashes = which;
    },
    stop() {
      stopped = true;
      return running;
    },
  };
}

function statusOf(pod: Pod, ready: boolean): object {
  const now = new Date().toISOString();
  if (ready && pod.metadata.ownerReferences?.some(({ kind }) => kind === 'Job')) return { phase: 'Succeeded' };
  const state = ready ? { running: { startedAt: now } } : { waiting: { reason: 'CrashLoopBackOff' } };
  return {
    phase: 'Running',
    conditions: ['ContainersReady', 'Ready'].map((type) => {
      return { type, status: ready ? 'True' : 'False', lastTransitionTime: now };
    }),
    containerStatuses: pod.spec.containers.map(({ name, image }) => {
      return { name, image, imageID: '', ready, started: ready, restartCount: ready ? 0 : 3, state };
    }),
  };
}
