import type { NamespacePolicy } from '../config/template';
import { compareText } from '../core/data';
import type { Problem } from '../core/problem';
import { KEEP_ANNOTATIONS } from '../delivery';
import { syncTarget } from '../delivery/layout';
import { namespaceFolders } from '../delivery/namespace-units';
import { type FactsByUnit, syncFiles, unitFacts } from '../delivery/sync-objects';
import { groupKindOf, type KubeObject } from '../kubernetes/objects';
import { clusterScopedKindsIn } from '../kubernetes/scope';
import type { ResolvedCluster, ResolvedInstance } from '../resolve/model';
import { makeDeliverable } from './deliverable';
import { yieldToKnownOwners } from './known-owners';
import type { RenderedCluster, RenderedInstance, SharedObjects } from './model';
import { renderInPasses } from './passes';
import type { RenderRun } from './render-run';

/** Every cluster has these, and no fleet should own them. */
const BUILT_IN_NAMESPACES = new Set(['default', 'kube-node-lease', 'kube-public', 'kube-system']);

/** Renders a cluster's instances. Those that fail are left out, and their errors are added to `problems`. */
export function renderCluster(
  cluster: ResolvedCluster,
  run: RenderRun,
  problems: Problem[],
  onInstance?: () => void,
): RenderedCluster {
  const { fleet } = run;
  const { instances, shared } = renderDelivered(cluster, run, problems, onInstance);
  const sync = syncFiles(fleet, cluster, fleet.clusters, (served) => unitFactsOf(served, run, problems));
  return { cluster, instances, shared: [...shared, ...sync] };
}

/** A cluster's sync objects depend on its instances. So a hub renders each member that this run has not rendered. */
export function unitFactsOf(cluster: ResolvedCluster, run: RenderRun, problems: Problem[]): FactsByUnit {
  if (!run.unitFacts.has(cluster.name)) {
    const ofRender: Problem[] = [];
    renderDelivered(cluster, run, ofRender);
    problems.push(...ofRender.filter(({ severity }) => severity === 'error'));
  }
  return run.unitFacts.get(cluster.name) ?? new Map();
}

function renderDelivered(
  cluster: ResolvedCluster,
  run: RenderRun,
  problems: Problem[],
  onInstance?: () => void,
): Omit<RenderedCluster, 'cluster'> {
  const instances = renderInstances(cluster, run, problems, onInstance);
  makeDeliverable(cluster, instances, run.crds.objects, problems);
  yieldToKnownOwners(instances, run.crds.objects);
  const namespaces = renderNamespaces(instances);
  const { name, delivery } = cluster;
  const moved = delivery?.split ? namespaceFolders(delivery.engine, namespaces) : new Map<KubeObject, string>();
  if (delivery) run.unitFacts.set(name, unitFacts(syncTarget(run.fleet, name, delivery), instances, moved.size > 0));
  return { instances, shared: namespaces.map((namespace) => namespaceFile(namespace, moved.get(namespace))) };
}

/** A file each, so that two additions never conflict in git. */
function namespaceFile(namespace: KubeObject, folder: string | undefined): SharedObjects {
  const name = `namespace-${namespace.metadata.name}`;
  return { name, ...(folder && { path: `${folder}/${name}.yaml` }), objects: [namespace] };
}

/** What the templates give for a cluster, before anything is changed for its delivery. */
export function renderInstances(
  cluster: ResolvedCluster,
  run: RenderRun,
  problems: Problem[],
  onInstance?: () => void,
): RenderedInstance[] {
  const instances = renderInPasses(cluster, run, problems, onInstance);
  problems.push(...run.crds.problems);
  unsetCustomNamespaces(instances, run.crds.objects);
  return instances;
}

/** A custom kind's scope is known only once its CRD, perhaps from another instance, has been rendered. */
function unsetCustomNamespaces(instances: readonly RenderedInstance[], crds: readonly KubeObject[]): void {
  const kinds = new Set([crds, ...instances.map(({ objects }) => objects)].flatMap(clusterScopedKindsIn));
  if (kinds.size === 0) return;
  for (const object of instances.flatMap(({ objects }) => objects)) {
    if (kinds.has(groupKindOf(object))) delete object.metadata.namespace;
  }
}

/**
 * The Namespaces that a cluster's instances use. Where an instance renders the Namespace itself, that object is used,
 * and gets the policy's annotations.
 */
function renderNamespaces(instances: readonly RenderedInstance[]): KubeObject[] {
  const policies = new Map<string, NamespacePolicy>();
  const rendered = new Map<string, KubeObject>();
  for (const { instance, objects, chartNamespaces } of instances) {
    const ownPolicy = policyOf(instance, objects);
    for (const object of objects) {
      const isNamespace = object.kind === 'Namespace' && object.apiVersion === 'v1';
      if (isNamespace) rendered.set(object.metadata.name, object);
      const name = isNamespace ? object.metadata.name : (object.metadata.namespace ?? '');
      if (name !== instance.namespace && !chartNamespaces?.has(name)) continue;
      const policy = name === instance.namespace ? ownPolicy : (instance.template.props.namespacePolicy ?? 'keep');
      // If templates disagree, `keep` is the safe policy: it creates the namespace and never deletes it.
      policies.set(name, (policies.get(name) ?? policy) === policy ? policy : 'keep');
    }
  }
  return [...policies]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([name, policy]): KubeObject[] => {
      const own = rendered.get(name);
      const namespace = own ?? { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
      if (policy === 'keep')
        namespace.metadata.annotations = { ...KEEP_ANNOTATIONS, ...namespace.metadata.annotations };
      if (own !== undefined || policy === 'external' || BUILT_IN_NAMESPACES.has(name)) return [];
      return [namespace];
    });
}

function policyOf({ declared, template }: ResolvedInstance, objects: readonly KubeObject[]): NamespacePolicy {
  if (!declared.origin?.discoveredBy || !declared.props.namespace) return template.props.namespacePolicy ?? 'keep';
  // A discovered namespace is someone else's: it is not created, and it is kept if the template renders it.
  return objects.some(({ kind }) => kind === 'Namespace') ? 'keep' : 'external';
}
