import type { ClusterView, FleetView, InstanceView } from '../config/context';
import { FleetError, fail } from '../core/errors';
import type { Problem } from '../core/problem';
import { suggest } from '../core/text';
import type { Where } from '../kubernetes/selector';
import { LabelIndex } from './label-index';
import type { PlacedInstance, ResolvedFleet, ResolvedInstance } from './model';

type Parts = Pick<ResolvedFleet, 'definition' | 'templates' | 'clusters' | 'resolveInstance'>;

/** What templates may know of the rest of the fleet. Nothing is indexed or resolved until one asks. */
export function createFleetView(fleet: Parts): FleetView {
  let clusters: LabelIndex<ClusterView> | undefined;
  const instancesByTemplate = new Map<string, LabelIndex<InstanceView>>();

  function indexInstances(template: string): LabelIndex<InstanceView> {
    if (!fleet.templates.has(template)) {
      fail(`the fleet has no template "${template}"`, { hint: suggest(template, fleet.templates.keys()) });
    }
    const views = fleet.clusters.flatMap((cluster) =>
      cluster.instances.filter((one) => one.template.name === template && one.isValid).map((one) => viewOf(one, fleet)),
    );
    const index = new LabelIndex(views, (view) => ({ ...view.labels, ...view.cluster.labels }));
    instancesByTemplate.set(template, index);
    return index;
  }

  return Object.freeze({
    name: fleet.definition.name,
    clusters(where?: Where): readonly ClusterView[] {
      clusters ??= new LabelIndex(
        fleet.clusters.map((cluster) => cluster.view),
        (view) => view.labels,
      );
      return clusters.select(where);
    },
    instances<Values>(template: { readonly name: string } | string, where?: Where): readonly InstanceView<Values>[] {
      const name = typeof template === 'string' ? template : template.name;
      return (instancesByTemplate.get(name) ?? indexInstances(name)).select(where) as readonly InstanceView<Values>[];
    },
  });
}

function viewOf(placed: PlacedInstance, fleet: Parts): InstanceView {
  let resolved: ResolvedInstance | undefined;
  const resolve = (): ResolvedInstance => {
    const problems: Problem[] = [];
    resolved ??= fleet.resolveInstance(placed, problems);
    if (resolved === undefined) throw new FleetError(problems);
    return resolved;
  };
  const { id, name, labels, expiresAt, cluster } = placed;
  return Object.freeze({
    id,
    name,
    labels,
    expiresAt,
    cluster,
    get namespace(): string {
      return resolve().namespace;
    },
    get values(): Record<string, unknown> {
      return resolve().values;
    },
  });
}
