import { displaySource } from '../core/call-site';
import { error, type Problem } from '../core/problem';
import { definedKinds, groupsMadeAtRunTime, isCustom } from '../kubernetes/custom-kinds';
import { groupKindOf, groupOf, objectName } from '../kubernetes/objects';
import type { RenderedCluster, RenderedInstance } from '../render/model';
import { renderInstances } from '../render/render-cluster';
import type { RenderRun } from '../render/render-run';
import type { PlacedInstance } from '../resolve/model';

/** A custom kind, and an instance that has to do with it. */
interface KindOf {
  readonly kind: string;
  readonly id: string;
}

/** What one cluster does with custom kinds. */
export interface CustomKinds {
  readonly installed: readonly KindOf[];
  /** The first object of each kind that it has no CRD for. */
  readonly lacking: readonly (KindOf & { readonly object: string })[];
}

export function customKindsOf({ cluster, instances }: RenderedCluster, run: RenderRun): CustomKinds {
  const installed = installedBy(instances);
  const known = new Set([...installed.map(({ kind }) => kind), ...definedKinds(run.crdsOn(cluster.name))]);
  const lacking: CustomKinds['lacking'][number][] = [];
  let madeHere: Set<string> | undefined;
  for (const { instance, objects } of instances) {
    for (const object of objects) {
      if (!isCustom(object) || known.has(groupKindOf(object))) continue;
      known.add(groupKindOf(object));
      madeHere ??= new Set(instances.flatMap((other) => groupsMadeAtRunTime(other.objects)));
      if (madeHere.has(groupOf(object.apiVersion))) continue;
      lacking.push({ kind: groupKindOf(object), id: instance.id, object: objectName(object) });
    }
  }
  return { installed, lacking };
}

/** Finds custom resources whose CRD the fleet installs, but only on other clusters. `built` is by cluster. */
export function checkMissingCrds(built: ReadonlyMap<string, CustomKinds>, run: RenderRun): Problem[] {
  const lacking = [...built.values()].flatMap((kinds) => kinds.lacking);
  if (lacking.length === 0) return [];
  const installed = [...[...built.values()].flatMap((kinds) => kinds.installed), ...sampleOtherClusters(built, run)];
  const installers = new Map(installed.reverse().map(({ kind, id }) => [kind, id]));
  return lacking.flatMap(({ kind, id, object }) => {
    const installer = installers.get(kind);
    if (installer === undefined) return [];
    const [name] = id.split('/');
    const instance = run.fleet.clusters.find((one) => one.name === name)?.instances.find((one) => one.id === id);
    return error(`${name} has no CRD for ${kind}, which ${installer} installs on another cluster`, {
      ...displaySource(run.fleet.folder, instance?.declared.locate()),
      instance: id,
      object,
      hint: `Add an instance of "${installer.split('/')[1]}" that installs it to ${name}. If the cluster gets the CRD in another way, add the CRD to the fleet's \`crds\`.`,
    });
  });
}

function installedBy(instances: readonly RenderedInstance[]): KindOf[] {
  return instances.flatMap(({ instance: { id }, objects }) => definedKinds(objects).map((kind) => ({ kind, id })));
}

/** A run for some clusters must stay quick, so of the others it renders one instance for each release. */
function sampleOtherClusters(built: ReadonlyMap<string, unknown>, run: RenderRun): KindOf[] {
  const sampled = new Set<PlacedInstance['template']>();
  return run.fleet.clusters.flatMap((cluster) => {
    if (built.has(cluster.name)) return [];
    const instances = cluster.instances.filter(({ template }) => !sampled.has(template) && sampled.add(template));
    // Their problems belong to a run that selects them.
    return instances.length > 0 ? installedBy(renderInstances({ ...cluster, instances }, run, [])) : [];
  });
}
