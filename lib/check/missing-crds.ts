import { displaySource } from '../core/call-site';
import { error, type Problem } from '../core/problem';
import { definedKinds, groupsMadeAtRunTime, isCustom } from '../kubernetes/custom-kinds';
import { groupKindOf, groupOf, objectName } from '../kubernetes/objects';
import type { RenderedCluster, RenderedInstance } from '../render/model';
import { renderInstances } from '../render/render-cluster';
import type { RenderRun } from '../render/render-run';
import type { PlacedInstance } from '../resolve/model';

/** The first object of a kind on a cluster that has no CRD for it. */
interface Use {
  readonly kind: string;
  readonly instance: PlacedInstance;
  readonly object: string;
}

/** Finds custom resources whose CRD the fleet installs, but only on other clusters. */
export class MissingCrds {
  private readonly uses: Use[] = [];
  /** An instance that renders the CRD, by kind. */
  private readonly installers = new Map<string, PlacedInstance>();
  private readonly seen = new Set<string>();

  constructor(private readonly run: RenderRun) {}

  addCluster({ cluster, instances }: RenderedCluster): void {
    this.seen.add(cluster.name);
    const known = new Set([...this.addInstallers(instances), ...definedKinds(this.run.crdsOn(cluster.name))]);
    let madeHere: Set<string> | undefined;
    for (const { instance, objects } of instances) {
      for (const object of objects) {
        if (!isCustom(object) || known.has(groupKindOf(object))) continue;
        known.add(groupKindOf(object));
        madeHere ??= new Set(instances.flatMap((other) => groupsMadeAtRunTime(other.objects)));
        if (madeHere.has(groupOf(object.apiVersion))) continue;
        this.uses.push({ kind: groupKindOf(object), instance, object: objectName(object) });
      }
    }
  }

  check(): Problem[] {
    if (this.uses.length > 0) this.sampleOtherClusters();
    return this.uses.flatMap(({ kind, instance, object }) => {
      const installer = this.installers.get(kind);
      if (installer === undefined) return [];
      const { name } = instance.cluster;
      return error(`${name} has no CRD for ${kind}, which ${installer.id} installs on another cluster`, {
        ...displaySource(this.run.fleet.folder, instance.declared.locate()),
        instance: instance.id,
        object,
        hint: `Add an instance of "${installer.template.name}" that installs it to ${name}. If the cluster gets the CRD in another way, add the CRD to the fleet's \`crds\`.`,
      });
    });
  }

  private addInstallers(instances: readonly RenderedInstance[]): string[] {
    return instances.flatMap(({ instance, objects }) => {
      const kinds = definedKinds(objects);
      for (const kind of kinds) if (!this.installers.has(kind)) this.installers.set(kind, instance);
      return kinds;
    });
  }

  /** A run for some clusters must stay quick, so of the others it renders one instance for each release. */
  private sampleOtherClusters(): void {
    const sampled = new Set<PlacedInstance['template']>();
    for (const cluster of this.run.fleet.clusters.filter(({ name }) => !this.seen.has(name))) {
      const instances = cluster.instances.filter(({ template }) => !sampled.has(template) && sampled.add(template));
      // Their problems belong to a run that selects them.
      if (instances.length > 0) this.addInstallers(renderInstances({ ...cluster, instances }, this.run, []));
    }
  }
}
