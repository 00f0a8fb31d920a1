import { FleetError, fail, failOnErrors } from '../core/errors';
import { idMatcher } from '../core/id-glob';
import { error } from '../core/problem';
import { closest, quote, suggest } from '../core/text';
import { matches, parseSelector } from '../kubernetes/selector';
import type { PlacedInstance, ResolvedCluster, ResolvedFleet } from '../resolve/model';
import type { ClusterSelection } from './options';

/** The clusters that `--cluster` and `--where` pick. A name may also be one of `formerClusters`, which picks nothing. */
export function selectClusters(
  fleet: ResolvedFleet,
  { clusters: names = [], where }: ClusterSelection,
  formerClusters: readonly string[] = [],
): ResolvedCluster[] {
  const known = fleet.clusters.map((cluster) => cluster.name);
  const unknown = names
    .filter((name) => !known.includes(name) && !formerClusters.includes(name))
    .map((name) => error(`the fleet has no cluster ${quote(name)}`, { hint: suggest(name, known) }));
  if (unknown.length > 0) throw new FleetError([...fleet.problems, ...unknown]);

  const selector = parseSelector(where);
  const picked = fleet.clusters.filter(
    ({ name, view }) => (names.length === 0 || names.includes(name)) && matches(selector, view.labels),
  );
  if (picked.length === 0 && selector.length > 0) {
    const hint = "Compare it with the clusters' labels.";
    throw new FleetError([...fleet.problems, error(`the selector ${quote(where)} picks no cluster`, { hint })]);
  }
  return picked;
}

/** Narrows a command to some instances. `where` sees their own labels as well as their clusters'. */
export interface InstanceSelection extends ClusterSelection {
  /** Ids, or globs of them such as `prod-*`. @default all */
  readonly ids?: readonly string[];
}

interface FoundInstance {
  readonly cluster: ResolvedCluster;
  readonly placed: PlacedInstance;
  readonly isExpired: boolean;
}

/** The instances that a selection picks, cluster by cluster, with the expired ones last in each. */
export function selectInstances(fleet: ResolvedFleet, { clusters, where, ids }: InstanceSelection): FoundInstance[] {
  const selector = parseSelector(where);
  const isNamed = ids === undefined || ids.length === 0 ? (): boolean => true : idMatcher(ids);
  return selectClusters(fleet, { clusters }).flatMap((cluster) =>
    [...cluster.instances, ...cluster.expired]
      .map((placed, index) => ({ cluster, placed, isExpired: index >= cluster.instances.length }))
      .filter(({ placed }) => isNamed(placed.id) && matches(selector, cluster.view.labels, placed.labels)),
  );
}

/** The instance with an id, expired or not. */
export function findInstance(fleet: ResolvedFleet, id: string): FoundInstance {
  return selectInstances(fleet, {}).find(({ placed }) => placed.id === id) ?? failOnMissing(fleet, id);
}

export function failOnMissing(fleet: ResolvedFleet, id: string): never {
  // A problem in the definitions may be why it is missing.
  failOnErrors(fleet.problems);
  const ids = selectInstances(fleet, {}).map(({ placed }) => placed.id);
  const match = ids.find((other) => other.endsWith(`/${id}`)) ?? closest(id, ids);
  const hint = match
    ? `Did you mean "${match}"?`
    : 'Write <cluster>/<template>/<name>; "cdk8s-fleet list" shows them all.';
  return fail(`the fleet has no instance ${quote(id)}`, { hint });
}
