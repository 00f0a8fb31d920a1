import { isProtectedFromPruning } from '../../delivery';
import { type KubeObject, objectName } from '../../kubernetes/objects';
import { lossOnRemoval, lossOnUpdate } from './data-loss';
import { immutableFields } from './immutable-fields';
import type { Finding, HazardContext, ObjectHazard } from './model';
import { oneWayChanges } from './one-way-changes';
import { outagesOnRemoval, outagesOnUpdate } from './outages';
import { refusedUpdates } from './refused-updates';

export type { HazardContext, HazardType, ObjectHazard } from './model';
export { restartsPods } from './restarts';

/** The hazards of changing, adding (no `before`) or removing (no `after`) one object. */
export function findHazards(
  before: KubeObject | undefined,
  after: KubeObject | undefined,
  cluster: HazardContext,
): ObjectHazard[] {
  if (before === undefined) return [];
  const findings = after === undefined ? ofRemoval(before, cluster) : ofUpdate(before, after, cluster);
  return findings.map(({ type, ...rest }) => ({ type, object: objectName(before), ...rest }));
}

function ofRemoval(object: KubeObject, cluster: HazardContext): Finding[] {
  return isProtectedFromPruning(object) ? [] : [...lossOnRemoval(object), ...outagesOnRemoval(object, cluster)];
}

function ofUpdate(before: KubeObject, after: KubeObject, cluster: HazardContext): Finding[] {
  return [
    ...immutableFields(before, after, cluster),
    ...oneWayChanges(before, after, cluster),
    ...refusedUpdates(before, after),
    ...lossOnUpdate(before, after),
    ...outagesOnUpdate(before, after, cluster),
  ];
}
