import type { Problem } from '../core/problem';
import { groupKindOf, type KubeObject } from '../kubernetes/objects';
import { clusterScopedKindsIn } from '../kubernetes/scope';
import type { ResolvedCluster, ResolvedInstance } from '../resolve/model';
import type { RenderedCluster, RenderedInstance } from './model';
import { renderNamespaces } from './namespaces';
import { renderInstance } from './render-instance';
import type { RenderRun } from './render-run';
import { renderSync } from './sync-objects';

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
  return { cluster, instances, shared: [...renderNamespaces(instances), ...renderSync(cluster, fleet)] };
}

/** A custom kind's scope is known only once its CRD, perhaps from another instance, has been rendered. */
function unsetCustomNamespaces(instances: readonly RenderedInstance[], crds: readonly KubeObject[]): void {
  const kinds = new Set([crds, ...instances.map(({ objects }) => objects)].flatMap(clusterScopedKindsIn));
  if (kinds.size === 0) return;
  for (const object of instances.flatMap(({ objects }) => objects)) {
    if (kinds.has(groupKindOf(object))) delete object.metadata.namespace;
  }
}
