import { valueAt } from '../../core/data';
import { isEngineHook } from '../../delivery';
import { groupKindOf, type KubeObject } from '../../kubernetes/objects';

/** The kinds that are read from a cluster: every server has them, and the `view` role may list them. Never Secrets. */
const RESOURCES: ReadonlyMap<string, string> = new Map([
  ['ConfigMap', 'configmaps'],
  ['CronJob.batch', 'cronjobs.batch'],
  ['DaemonSet.apps', 'daemonsets.apps'],
  ['Deployment.apps', 'deployments.apps'],
  ['HorizontalPodAutoscaler.autoscaling', 'horizontalpodautoscalers.autoscaling'],
  ['Ingress.networking.k8s.io', 'ingresses.networking.k8s.io'],
  ['Job.batch', 'jobs.batch'],
  ['NetworkPolicy.networking.k8s.io', 'networkpolicies.networking.k8s.io'],
  ['PersistentVolumeClaim', 'persistentvolumeclaims'],
  ['Pod', 'pods'],
  ['PodDisruptionBudget.policy', 'poddisruptionbudgets.policy'],
  ['Service', 'services'],
  ['ServiceAccount', 'serviceaccounts'],
  ['StatefulSet.apps', 'statefulsets.apps'],
]);

const JUDGED_BY_ENGINE = /^(?:CronJob|HorizontalPodAutoscaler|Ingress)$/;
const WITHOUT_HEALTH = /^(?:Secret|Namespace|LimitRange|ResourceQuota|\w+\.rbac\.authorization\.k8s\.io)$/;

/** What kubectl calls an object's kind, if it is one that is read. */
export function resourceOf(object: KubeObject): string | undefined {
  return RESOURCES.get(groupKindOf(object));
}

/** Whether only the engine can have a view of its health. */
export function isJudgedByEngine(object: KubeObject): boolean {
  if (resourceOf(object) === undefined) return !WITHOUT_HEALTH.test(groupKindOf(object));
  return JUDGED_BY_ENGINE.test(object.kind) || valueAt(object, ['spec', 'type']) === 'LoadBalancer';
}

/** Hooks, and Jobs that clear themselves away, are absent when all is well. */
export function mayBeAbsent(object: KubeObject): boolean {
  const { annotations = {} } = object.metadata;
  const isHook = 'helm.sh/hook' in annotations || isEngineHook(object);
  return isHook || valueAt(object, ['spec', 'ttlSecondsAfterFinished']) !== undefined;
}
