import { CLUSTER_LABEL, FLEET_LABEL } from '../../delivery/layout';
import { listObjects } from '../../exec/kubectl';
import { KubectlError } from '../../exec/kubectl-errors';
import { groupOf, INSTANCE_LABEL, type KubeObject, TEMPLATE_LABEL } from '../../kubernetes/objects';
import type { Observation, WantedCluster } from './judge-cluster';
import { resourceOf } from './kinds';
import { runsPods } from './object-health';
import { matchLabelsOf } from './pods';

export interface Access {
  readonly fleet: string;
  readonly context: string;
  /** Where the sync objects are. */
  readonly hostContext: string;
  /** For each call. */
  readonly timeoutMs: number;
}

/** Reads a cluster with at most three calls. Gives the reason instead if not even the sync objects can be read. */
export async function observe(wanted: WantedCluster, access: Access): Promise<Observation | string> {
  const { fleet, context, hostContext, timeoutMs } = access;
  const syncObjects = wanted.syncs.flatMap(({ object, source }) => (source ? [object, source] : [object]));
  const read = wanted.instances.flatMap(({ objects }) => objects).filter(resourceOf);
  const workloads = read.filter(runsPods);
  let syncs: KubeObject[] | undefined;
  try {
    // In this order, so that no object is older than the revision that it is taken for.
    syncs = await listObjects({
      context: hostContext,
      resources: distinct(syncObjects.map(({ kind, apiVersion }) => `${kind.toLowerCase()}.${groupOf(apiVersion)}`)),
      namespace: soleNamespace(syncObjects),
      selector: `${FLEET_LABEL}=${fleet},${CLUSTER_LABEL}=${wanted.name}`,
      timeoutMs,
    });
    if (read.length === 0) return { syncs, objects: [], pods: [] };
    const objects = await listObjects({
      context,
      resources: distinct(read.map((object) => resourceOf(object) as string)),
      namespace: soleNamespace(read),
      selector: `${TEMPLATE_LABEL},${INSTANCE_LABEL}`,
      managedFields: true,
      timeoutMs,
    });
    if (workloads.length === 0) return { syncs, objects, pods: [] };
    // Pods do not carry their instance's labels.
    const selector = sharedKeys(workloads).join(',');
    const namespace = soleNamespace(workloads);
    return {
      syncs,
      objects,
      pods: await listObjects({ context, resources: ['pods'], namespace, selector, timeoutMs }),
    };
  } catch (thrown) {
    if (!(thrown instanceof KubectlError) || thrown.fault === 'missing') throw thrown;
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
