export interface WorkerEntry {
  readonly name: string;
  readonly queue: string;
  readonly replicas: number;
}

export interface ClusterList {
  readonly name: string;
  readonly workers: readonly WorkerEntry[];
}

/** What every contender renders: a Deployment, a Service and a ConfigMap for each worker, and a Namespace. */
export type Workload = readonly ClusterList[];

/** What every workload starts with. */
export const FIRST_WORKER = { cluster: 'cluster-0', name: 'n0-worker', queue: 'queue-0', replicas: 1 } as const;

export function createWorkload(instances: number, clusters: number): Workload {
  const lists = Array.from({ length: clusters }, (_, index) => ({
    name: `cluster-${index}`,
    workers: [] as WorkerEntry[],
  }));
  for (let index = 0; index < instances; index++) {
    lists[index % clusters]?.workers.push({
      // The number comes first, so that kustomize's `namePrefix` can make the name.
      name: `n${index}-worker`,
      queue: `queue-${index}`,
      replicas: 1 + (index % 3),
    });
  }
  return lists;
}
