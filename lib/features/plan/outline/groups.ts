import { groupBy } from '../../../core/data';
import { count } from '../../../core/text';
import { topicOf } from '../changes/topics';
import type { PlanGroup } from '../model';
import { type ChangeLine, changeLines } from './change-lines';
import { gistOf, listGists } from './gists';
import type { Detail, Section } from './model';
import { describeIds } from './wording';

/** If more groups than this change the same fields to different values, they are shown as one. */
const VARIANTS_SHOWN = 5;

/** A section for each group, or for each set of variants. */
export function groupSections(title: string, groups: readonly PlanGroup[], detail: Detail): Section[] {
  const variants = detail.mergesVariants ? variantsOf(groups) : [];
  const setOf = new Map(variants.flatMap((set) => set.map((group) => [group, set] as const)));
  return groups.flatMap((group): Section[] => {
    const set = setOf.get(group) ?? [group];
    if (set[0] !== group) return [];
    const ids = set.flatMap(({ instances }) => instances);
    const all = [...groupLines(group, groups[0] as PlanGroup, detail), ...otherImages(set)];
    const body = {
      ids,
      lines: all.map(({ line }) => line),
      gists: detail.isFull ? undefined : all.map(({ gist }) => gist),
    };
    if (set.length === 1) return [{ title: `${title}: ${describeIds(ids)}`, ...body }];
    const ways = `${title} in ${count(set.length, 'way')} at the same fields`;
    return [{ title: `${ways}: ${describeIds(ids)}`, aside: `shown for ${group.instances[0]}`, ...body }];
  });
}

/** An example says nothing of the images that the other variants get. */
function otherImages(variants: readonly PlanGroup[]): ChangeLine[] {
  const images = variants
    .slice(1)
    .flatMap(({ changes }) => changes.filter((it) => !it.common && topicOf(it) === 'images'));
  const gist = listGists(images.map(gistOf));
  return gist === '' ? [] : [{ line: `  the others: ${gist}`, gist }];
}

/** The changes that are particular to a group come before those that most instances have. */
function groupLines({ changes }: PlanGroup, first: PlanGroup, detail: Detail): ChangeLine[] {
  const common = changes.filter((change) => change.common);
  const own = changeLines(
    changes.filter((change) => !change.common),
    detail,
  );
  const hasAll = common.length === first.changes.length && first.changes.every((change) => change.common);
  if (!detail.isFull && hasAll && own.length > 0)
    return [...own, { line: '  and all that the largest group has', gist: '' }];
  return [...own, ...changeLines(common, detail)];
}

/** Finds sets of many small groups that differ only in values, as when each instance gets its own digest. */
function variantsOf(groups: readonly PlanGroup[]): PlanGroup[][] {
  const shapeOf = ({ changes }: PlanGroup): string =>
    changes.map(({ kind, path, action, fate, common }) => `${kind} ${path} ${action} ${fate} ${common}`).join('\n');
  return groupBy(groups, shapeOf)
    .map((family) => {
      const size = family.reduce((sum, group) => sum + group.instances.length, 0);
      return family.filter(({ instances }) => instances.length <= Math.max(1, size / 10));
    })
    .filter((small) => small.length > VARIANTS_SHOWN);
}
