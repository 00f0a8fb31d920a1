import { type HealthChecks, healthCheckFor } from '../../config/health';
import { valueAt } from '../../core/data';
import { isEngineHook } from '../../delivery';
import { CLUSTER_LABEL, FLEET_LABEL } from '../../delivery/layout';
import { KubectlError, listObjects } from '../../exec/kubectl';
import { groupKindOf, groupOf, INSTANCE_LABEL, type KubeObject, TEMPLATE_LABEL } from '../../kubernetes/objects';
import { isBuiltInGroup } from '../../kubernetes/validation/schema/versions';
import { matchLabelsOf, runsPods } from './object-health';
import { type CustomObservation, observeCustom } from './observe-custom';
import type { WantedCluster } from './wanted';

/** The built-in kinds that are read unasked: every server has them, and the `view` role may list them. Never Secrets. */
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

const CHECKED_BY_ENGINE = /^(?:CronJob|HorizontalPodAutoscaler|Ingress)$/;
const WITHOUT_HEALTH = /^(?:Secret|Namespace|LimitRange|ResourceQuota|\w+\.rbac\.authorization\.k8s\.io)$/;

/** What a cluster, and its hub if it has one, answered. */
export interface Observation {
  readonly syncs: readonly KubeObject[];
  readonly objects: readonly KubeObject[];
  readonly pods: readonly KubeObject[];
  readonly custom?: CustomObservation;
  /** Why the objects and pods could not be read, though the sync objects could. */
  readonly failure?: string;
}

interface Access {
  readonly fleet: string;
  readonly context: string;
  /** Where the sync objects are. */
  readonly hostContext: string;
  /** For each call. */
  readonly timeoutMs: number;
}

/** Reads a cluster with a few calls, whatever its size. Gives the reason instead if not even the sync objects can be read. */
export async function observe(wanted: WantedCluster, access: Access): Promise<Observation | string> {
  const { fleet, context, hostContext, timeoutMs } = access;
  const syncObjects = wanted.syncs.flatMap(({ object, source }) => (source ? [object, source] : [object]));
  const all = wanted.instances.flatMap(({ objects, health }) => objects.filter((object) => isRead(object, health)));
  const read = all.filter(resourceOf);
  const ofInstances = { context, selector: `${TEMPLATE_LABEL},${INSTANCE_LABEL}`, managedFields: true, timeoutMs };
  const workloads = read.filter(runsPods);
  let syncs: KubeObject[] | undefined;
  try {
    // The sync objects are read first, so that the other objects are at least as new as the revision in their status.
    syncs = await listObjects({
      context: hostContext,
      resources: distinct(syncObjects.map(({ kind, apiVersion }) => `${kind.toLowerCase()}.${groupOf(apiVersion)}`)),
      namespace: soleNamespace(syncObjects),
      selector: `${FLEET_LABEL}=${fleet},${CLUSTER_LABEL}=${wanted.name}`,
      timeoutMs,
    });
    const custom = await observeCustom(
      all.filter((object) => !resourceOf(object)),
      ofInstances,
    );
    if (read.length === 0) return { syncs, custom, objects: [], pods: [] };
    const objects = await listObjects({
      ...ofInstances,
      resources: distinct(read.map((object) => resourceOf(object) as string)),
      namespace: soleNamespace(read),
    });
    if (workloads.length === 0) return { syncs, custom, objects, pods: [] };
    // Pods do not carry their instance's labels.
    const selector = sharedKeys(workloads).join(',');
    const namespace = soleNamespace(workloads);
    const pods = await listObjects({ context, resources: ['pods'], namespace, selector, timeoutMs });
    return { syncs, custom, objects, pods };
  } catch (thrown) {
    if (!(thrown instanceof KubectlError) || thrown.reason === 'missing') throw thrown;
    const failure = thrown.problems[0]?.message as string;
    return syncs ? { syncs, objects: [], pods: [], failure } : failure;
  }
}

/** The label keys that every one of the workloads selects by. */
function sharedKeys(workloads: readonly KubeObject[]): string[] {
  const [first = {}, ...others] = workloads.map(matchLabelsOf);
  return Object.keys(first).filter((key) => others.every((labels) => Object.hasOwn(labels, key)));
}

function soleNamespace(objects: readonly KubeObject[]): string | undefined {
  const namespaces = new Set(objects.map(({ metadata }) => metadata.namespace));
  return namespaces.size === 1 ? [...namespaces][0] : undefined;
}

function distinct(items: readonly string[]): string[] {
  return [...new Set(items)].sort();
}

export function isRead(object: KubeObject, checks: HealthChecks | undefined): boolean {
  const check = healthCheckFor(checks, object);
  if (check !== undefined) return check !== false;
  return resourceOf(object) !== undefined || !isBuiltInGroup(object.apiVersion);
}

/** What kubectl calls an object's kind, if it is one of the usual built-in ones. */
function resourceOf(object: KubeObject): string | undefined {
  return RESOURCES.get(groupKindOf(object));
}

/** Whether the engine may know more of its health than `status` does. */
export function isCheckedByEngine(object: KubeObject): boolean {
  if (resourceOf(object) === undefined) return !WITHOUT_HEALTH.test(groupKindOf(object));
  return CHECKED_BY_ENGINE.test(object.kind) || valueAt(object, ['spec', 'type']) === 'LoadBalancer';
}

/** Hooks, and Jobs with a TTL, are absent when all is well. */
export function mayBeAbsent(object: KubeObject): boolean {
  const { annotations = {} } = object.metadata;
  const isHook = 'helm.sh/hook' in annotations || isEngineHook(object);
  return isHook || valueAt(object, ['spec', 'ttlSecondsAfterFinished']) !== undefined;
}
