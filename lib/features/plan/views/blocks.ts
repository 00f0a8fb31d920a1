import { count, listSome } from '../../../core/text';
import type { PlanGroup, PlanResult } from '../model';
import { changeLines } from './change-lines';
import { type Block, describeIds, describeShares, gather, type Line, nameIds } from './wording';

/** More groups than this that change the same fields, each in its own way, are shown as one. */
const VARIANTS_SHOWN = 5;

/** What is added, removed and changed. These blocks may be cut to fit. */
export function changeBlocks(plan: PlanResult, isFull: boolean): Block[] {
  const blocks = [fateBlock(plan, 'removed', isFull), fateBlock(plan, 'added', isFull)].flat();
  const variants = isFull ? [] : variantsOf(plan.groups);
  const setOf = new Map(variants.flatMap((groups) => groups.map((group) => [group, groups] as const)));
  for (const group of plan.groups) {
    const groups = setOf.get(group) ?? [group];
    if (groups[0] !== group) continue;
    const ids = groups.flatMap((it) => it.instances);
    const lines = groupLines(group, plan.groups[0] as PlanGroup, isFull);
    if (groups.length === 1) blocks.push({ title: `Changed: ${describeIds(ids)}`, names: nameIds(ids, isFull), lines });
    else {
      const title = `Changed in ${count(groups.length, 'way')} at the same fields: ${describeIds(ids)}`;
      blocks.push({ title, names: `shown for ${group.instances[0]}`, lines });
    }
  }
  return blocks;
}

function fateBlock(plan: PlanResult, fate: 'added' | 'removed', isFull: boolean): Block[] {
  const ids = [...plan[fate], ...plan.shared[fate]];
  if (ids.length === 0) return [];
  const lines = gather(ids, (id) => id.split('/')[1] as string).map((same): Line => {
    const sign = fate === 'added' ? '+' : '-';
    if (isFull || same.length <= 3) return `${sign} ${listSome(same, same.length)}`;
    const shares = gather(same, (id) => id.split('/')[0] as string).map((it): [string, number] => [
      it[0]?.split('/')[0] as string,
      it.length,
    ]);
    return `${sign} ${same[0]?.split('/')[1]}: ${describeIds(same)} (${describeShares(shares, false)})`;
  });
  return [{ title: `${fate === 'added' ? 'Added' : 'Removed'}: ${describeIds(ids)}`, names: '', lines }];
}

/** What sets a group apart comes first. */
function groupLines({ changes }: PlanGroup, first: PlanGroup, isFull: boolean): Line[] {
  const common = changes.filter((change) => change.common);
  const own = changes.filter((change) => !change.common).flatMap((change) => changeLines(change, isFull));
  const hasAll = common.length === first.changes.length && first.changes.every((change) => change.common);
  if (!isFull && hasAll && own.length > 0) return [...own, '  and all that the largest group has'];
  return [...own, ...common.flatMap((change) => changeLines(change, isFull))];
}

/** Sets of many small groups that differ in values alone, as when each instance gets a digest of its own. */
function variantsOf(groups: readonly PlanGroup[]): PlanGroup[][] {
  const shapeOf = ({ changes }: PlanGroup): string =>
    changes.map(({ kind, path, action, common }) => `${kind} ${path} ${action} ${common}`).join('\n');
  return gather(groups, shapeOf)
    .map((family) => {
      const size = family.reduce((sum, group) => sum + group.instances.length, 0);
      return family.filter(({ instances }) => instances.length <= Math.max(1, size / 10));
    })
    .filter((small) => small.length > VARIANTS_SHOWN);
}
