import { groupBy } from '../../../core/data';
import { listSome } from '../../../core/text';
import type { PlanFate, PlanRemoval, PlanResult } from '../model';
import type { Line, Section } from './model';
import { clusterOf, describeCounts, describeIds, FATES, IDS_NAMED, someLines, templateOf } from './wording';

/** An instance or a shared file that comes or goes whole. */
type Entry = Pick<PlanRemoval, 'instance' | 'kinds'>;

/** A section for each thing that a cluster does with what is removed. */
export function removalSections(plan: PlanResult, isFull: boolean): Section[] {
  const withObjects = new Set(plan.removals.map(({ instance }) => instance));
  // A file may have had no objects, or have passed them all to another.
  const empty = [...plan.removed, ...plan.shared.removed].filter((id) => !withObjects.has(id));
  const all = [...plan.removals, ...empty.map((instance): PlanRemoval => ({ instance, fate: 'deleted', kinds: [] }))];
  return (Object.keys(FATES) as PlanFate[]).flatMap((fate): Section[] => {
    const entries = all.filter((removal) => removal.fate === fate);
    if (entries.length === 0) return [];
    const { title, effect } = FATES[fate];
    if (fate === 'deleted') return [{ ...sectionOf(title, '-', entries, isFull), tone: 'danger' }];
    const section = sectionOf(title, '~', entries, isFull);
    return [{ ...section, tone: 'warning', lines: [`  each object ${effect}`, ...section.lines] }];
  });
}

export function additionSections({ added, shared }: PlanResult, isFull: boolean): Section[] {
  const entries = [...added, ...shared.added].map((instance) => ({ instance, kinds: [] }));
  return entries.length === 0 ? [] : [sectionOf('Added', '+', entries, isFull)];
}

/** Has a line for each template. */
function sectionOf(title: string, sign: '+' | '-' | '~', entries: readonly Entry[], isFull: boolean): Section {
  const idsOf = (some: readonly Entry[]): string[] => some.map(({ instance }) => instance);
  const lines = groupBy(entries, ({ instance }) => templateOf(instance)).map((same): Line => {
    const ids = idsOf(same);
    const names = ids.length <= IDS_NAMED ? ids.join(', ') : `${templateOf(ids[0] as string)}: ${describeIds(ids)}`;
    const kinds = [...new Set(same.flatMap((entry) => entry.kinds))].sort();
    const content = listSome(kinds, isFull ? kinds.length : 10) || (sign === '-' ? 'only the file' : '');
    return `${sign} ${names}${content && ` (${content})`}`;
  });
  const ids = idsOf(entries);
  const counts = groupBy(ids, clusterOf).map((same): [string, number] => [clusterOf(same[0] as string), same.length]);
  const aside = describeCounts(counts, isFull);
  return { title: `${title}: ${describeIds(ids)}`, aside, ids, lines: someLines(lines, isFull) };
}
