import type { NamespacePolicy } from '../config/template';
import { compareText } from '../core/data';
import type { Problem } from '../core/problem';
import { KEEP_ANNOTATIONS } from '../delivery';
import { syncFiles } from '../delivery/sync-objects';
import { groupKindOf, type KubeObject } from '../kubernetes/objects';
import { clusterScopedKindsIn } from '../kubernetes/scope';
import type { ResolvedCluster, ResolvedInstance } from '../resolve/model';
import type { RenderedCluster, RenderedInstance, SharedObjects } from './model';
import { renderInstance } from './render-instance';
import type { RenderRun } from './render-run';

/** Renders every instance that can be, and adds the faults of the others to `problems`. */
export function renderCluster(
  cluster: ResolvedCluster,
  run: RenderRun,
  problems: Problem[],
  onInstance?: () => void,
): RenderedCluster {
  const { charts } = run.includes;
  const { fleet } = run;
  const slots: (RenderedInstance | undefined)[] = [];
  const waiting = new Map<number, ResolvedInstance>();
  // Rendering is synchronous, so instances first only ask for the charts that they lack, and helm runs for all at once.
  for (const placed of cluster.instances) {
    const resolved = fleet.resolveInstance(placed, problems);
    const known = problems.length;
    const isWhole = charts.withoutHelm(() => slots.push(resolved && renderInstance(resolved, run, problems)));
    if (isWhole || resolved === undefined) onInstance?.();
    else {
      problems.length = known;
      waiting.set(slots.length - 1, resolved);
    }
  }
  charts.renderMissing();
  for (const [slot, resolved] of waiting) {
    slots[slot] = renderInstance(resolved, run, problems);
    onInstance?.();
  }
  const instances = slots.filter((rendered) => rendered !== undefined);
  problems.push(...run.crds.problems);
  unsetCustomNamespaces(instances, run.crds.objects);
  const outline = { name: fleet.definition.name, templates: [...fleet.templates.keys()] };
  return {
    cluster,
    instances,
    shared: [...renderNamespaces(instances), ...syncFiles(outline, cluster, fleet.clusters)],
  };
}

/** A custom kind's scope is known only once its CRD, perhaps from another instance, has been rendered. */
function unsetCustomNamespaces(instances: readonly RenderedInstance[], crds: readonly KubeObject[]): void {
  const kinds = new Set([crds, ...instances.map(({ objects }) => objects)].flatMap(clusterScopedKindsIn));
  if (kinds.size === 0) return;
  for (const object of instances.flatMap(({ objects }) => objects)) {
    if (kinds.has(groupKindOf(object))) delete object.metadata.namespace;
  }
}

/** Every cluster has these, and no fleet should own them. */
const BUILT_IN = new Set(['default', 'kube-node-lease', 'kube-public', 'kube-system']);

/**
 * The Namespaces that a cluster's instances use, a file each, so that two additions never conflict in git. Where an
 * instance renders the Namespace itself, that object serves, and gets the policy's annotations.
 */
function renderNamespaces(instances: readonly RenderedInstance[]): SharedObjects[] {
  const policies = new Map<string, NamespacePolicy>();
  const rendered = new Map<string, KubeObject>();
  for (const { instance, objects } of instances) {
    const policy = policyOf(instance, objects);
    for (const object of objects) {
      const isNamespace = object.kind === 'Namespace' && object.apiVersion === 'v1';
      if (isNamespace) rendered.set(object.metadata.name, object);
      if ((isNamespace ? object.metadata.name : object.metadata.namespace) !== instance.namespace) continue;
      // Templates that disagree get the policy that can neither delete the namespace nor leave it unmade.
      const agreed = (policies.get(instance.namespace) ?? policy) === policy;
      policies.set(instance.namespace, agreed ? policy : 'keep');
    }
  }
  return [...policies]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([name, policy]): SharedObjects[] => {
      const own = rendered.get(name);
      const namespace = own ?? { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
      if (policy === 'keep')
        namespace.metadata.annotations = { ...KEEP_ANNOTATIONS, ...namespace.metadata.annotations };
      if (own !== undefined || policy === 'external' || BUILT_IN.has(name)) return [];
      return [{ name: `namespace-${name}`, objects: [namespace] }];
    });
}

function policyOf({ declared, template }: ResolvedInstance, objects: readonly KubeObject[]): NamespacePolicy {
  if (!declared.origin?.discoveredBy) return template.props.namespacePolicy ?? 'keep';
  // A discovered namespace is someone else's: it is not made, and it is kept if the template renders it.
  return objects.some(({ kind }) => kind === 'Namespace') ? 'keep' : 'external';
}
