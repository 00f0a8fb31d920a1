import { groupBy } from '../../../core/data';
import { isDeliveryObject } from '../../../delivery/layout';
import { type ChangeSet, isAbandoned } from '../../../gate/change-set';
import { isKept } from '../../../gate/hazards';
import { hazardContextOf } from '../../../gate/rules/object-hazards';
import { containerKey, containersAround } from '../../../gate/rules/taken-along';
import { losesUnit } from '../../../gate/rules/units';
import type { KubeObject } from '../../../kubernetes/objects';
import type { FormerFile } from '../../../output/compare';
import type { PlanFate, PlanRemoval, PlanResult } from '../model';

/** Says what the cluster does with an object that leaves its files. */
export type FateFinder = (object: KubeObject, from: FormerFile) => PlanFate;

export function fateFinder(change: ChangeSet): FateFinder {
  if (isAbandoned(change)) return () => 'unmanaged';
  const cluster = hazardContextOf(change);
  const isOrphaned = losesUnit(change);
  const ownFate: FateFinder = (object, from) => {
    if (isKept(object, cluster)) return 'protected';
    return isOrphaned(from) && !isDeliveryObject(object) ? 'unpruned' : 'deleted';
  };
  // Nothing protects an object from the deletion of its Namespace or its CRD.
  const deletedContainers = new Set(
    change.pairs.flatMap(({ before, after, from }) =>
      before && from && !after && ownFate(before, from) === 'deleted' ? (containerKey(before) ?? []) : [],
    ),
  );
  return (object, from) =>
    containersAround(object).some((key) => deletedContainers.has(key)) ? 'deleted' : ownFate(object, from);
}

/** The ids that leave the files, by whether their cluster leaves the fleet and keeps running them. */
export interface GoneIds {
  readonly removed: readonly string[];
  readonly unmanaged: readonly string[];
}

export function goneIds(plan: PlanResult): GoneIds {
  const unmanaged = new Set(plan.removals.filter(({ fate }) => fate === 'unmanaged').map(({ instance }) => instance));
  // Only `removals` has the generated files that were deleted from `dist/` by hand.
  const gone = new Set([...plan.removed, ...plan.shared.removed, ...plan.removals.map(({ instance }) => instance)]);
  return { removed: [...gone].filter((id) => !unmanaged.has(id)), unmanaged: [...unmanaged] };
}

/** What becomes of the ids that have no file any more. Objects are not named, since a name may hold a former secret. */
export function removalsOf({ pairs, gone }: ChangeSet, fateOf: FateFinder): PlanRemoval[] {
  const lost = pairs.flatMap(({ before, after, from }) =>
    before && from && !after && gone.has(from.id)
      ? [{ id: from.id, fate: fateOf(before, from), kind: before.kind }]
      : [],
  );
  return groupBy(lost, ({ id, fate }) => `${id} ${fate}`).map((same): PlanRemoval => {
    const { id, fate } = same[0] as (typeof lost)[number];
    return { instance: id, fate, kinds: [...new Set(same.map(({ kind }) => kind))].sort() };
  });
}
