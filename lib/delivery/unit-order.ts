import { append, compareText } from '../core/data';
import { definedKinds, isCustom } from '../kubernetes/custom-kinds';
import { groupKindOf, groupOf } from '../kubernetes/objects';
import { engineNamed } from './index';
import { lateObjects } from './late-objects';
import { instanceFolder, type SyncTarget } from './layout';
import { type InstanceObjects, needsAmong } from './needs';
import type { UnitOrder } from './ordering';
import type { Split } from './settings';

/** The instances of each unit that has any, by its folder. */
export function byUnit<Holder extends InstanceObjects>(
  instances: readonly Holder[],
  split: Split | undefined,
): Map<string, Holder[]> {
  const units = new Map<string, Holder[]>();
  for (const holder of instances) {
    const { template, name } = holder.instance;
    append(units, split === undefined ? '' : instanceFolder(template.name, name, split), holder);
  }
  return units;
}

/** `contents` and the result are both by the unit's folder. */
export function unitOrders(
  { delivery, units }: SyncTarget,
  contents: ReadonlyMap<string, readonly InstanceObjects[]>,
): Map<string, UnitOrder> {
  const { ordering } = engineNamed(delivery.engine);
  const instances = [...contents.values()].flat();
  // A cluster that is one unit has no order. The checks report where it needs one.
  const isSplit = delivery.split !== undefined;
  const needs = isSplit ? needsAmong(instances) : [];
  const findsLate = isSplit && ordering.triesWholeUnitFirst;
  const defined = new Set(findsLate ? instances.flatMap(({ objects }) => definedKinds(objects)) : []);
  const templateOf = (folder: string): string | undefined => folder.split('/')[0];
  const unitsOf = (template: string): SyncTarget['units'] =>
    units.filter(({ folder }) => templateOf(folder) === template && contents.has(folder));

  const orders = [...contents].map(([folder, holders]): [string, UnitOrder] => {
    const after = needs
      .filter(({ template }) => template === templateOf(folder))
      .flatMap(({ needed, kind }) => unitsOf(needed).map(({ name }) => ({ name, isDeclared: kind === undefined })));
    const onThis = needs.filter(({ needed }) => needed === templateOf(folder));
    const awaited = onThis.length === 0 ? undefined : onThis.some(({ kind }) => !kind) ? 'declared' : 'inferred';
    const late = new Map(
      (findsLate ? lateObjects(holders, defined) : []).map(({ object }) => [groupKindOf(object), object]),
    );
    const lateKinds = [...late]
      .sort(([a], [b]) => compareText(a, b))
      .map(([, { apiVersion, kind }]) => ({ group: groupOf(apiVersion), kind }));
    const { isAwaitedJob } = ordering;
    const hasAwaitedJob = isAwaitedJob !== undefined && holders.some(({ objects }) => objects.some(isAwaitedJob));
    const hasCustomResources = holders.some(({ objects }) => objects.some(isCustom));
    return [folder, { after, awaited, lateKinds, hasAwaitedJob, hasCustomResources }];
  });
  return new Map(orders);
}
