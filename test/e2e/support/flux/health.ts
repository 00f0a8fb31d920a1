import { conditionOf, groupOf, type Live } from './objects';

export type Health = 'Current' | 'InProgress' | 'Failed' | 'NotFound';

const isTrue = (object: Live, type: string): boolean => conditionOf(object, type)?.status === 'True';
const currentIf = (isDone: boolean): Health => (isDone ? 'Current' : 'InProgress');
const hasAll = (status: Live, wanted: number, counts: readonly string[]): Health =>
  currentIf(counts.every((count) => (status[count] ?? 0) === wanted));

const KINDS: Record<string, (object: Live) => Health> = {
  'apiextensions.k8s.io/CustomResourceDefinition': (crd) => currentIf(isTrue(crd, 'Established')),
  'apps/Deployment': (it) =>
    conditionOf(it, 'Progressing')?.reason === 'ProgressDeadlineExceeded'
      ? 'Failed'
      : hasAll(it.status, it.spec.replicas, ['replicas', 'updatedReplicas', 'readyReplicas', 'availableReplicas']),
  'apps/StatefulSet': ({ spec, status }) =>
    hasAll(status, spec.replicas, ['replicas', 'readyReplicas', 'updatedReplicas']),
  'apps/DaemonSet': ({ status }) =>
    hasAll(status, status.desiredNumberScheduled, ['updatedNumberScheduled', 'numberAvailable', 'numberReady']),
  'batch/Job': (job) => (isTrue(job, 'Failed') ? 'Failed' : currentIf(isTrue(job, 'Complete'))),
  '/Pod': (pod) => currentIf(['Succeeded', 'Failed'].includes(pod.status.phase) || isTrue(pod, 'Ready')),
  '/PersistentVolumeClaim': ({ status }) => currentIf(status.phase === 'Bound'),
};

/** The rules of kstatus, by which Flux waits, for the kinds that tests use. */
export function healthOf(object: Live): Health {
  if (object === undefined) return 'NotFound';
  const { generation, deletionTimestamp } = object.metadata;
  if (deletionTimestamp || (object.status?.observedGeneration ?? generation) !== generation) return 'InProgress';
  if (isTrue(object, 'Reconciling')) return 'InProgress';
  if (isTrue(object, 'Stalled')) return 'Failed';
  const ofKind = KINDS[`${groupOf(object)}/${object.kind}`];
  return ofKind?.(object) ?? currentIf((conditionOf(object, 'Ready')?.status ?? 'True') === 'True');
}
