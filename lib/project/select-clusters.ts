import { FleetError } from '../core/errors';
import { error } from '../core/problem';
import { quote, suggest } from '../core/text';
import { matches, parseSelector } from '../kubernetes/selector';
import type { ResolvedCluster, ResolvedFleet } from '../resolve/model';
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
