import { count, listSome } from '../../../core/text';
import { isInstanceId } from '../../../output/compare';
import type { PlanFate } from '../model';
import type { Line } from './model';

export const IDS_NAMED = 3;
const LINES_SHOWN = 5;
const LINE_WIDTH = 500;

/** What a cluster does with an object that leaves its files, the worst first. */
export const FATES: Readonly<Record<PlanFate, { readonly title: string; readonly effect: string }>> = {
  deleted: { title: 'Removed', effect: 'is deleted from the cluster' },
  unmanaged: { title: 'Unmanaged', effect: 'keeps running, unmanaged, since its cluster leaves the fleet' },
  unpruned: { title: 'Not pruned', effect: 'may keep running, since its sync object goes in the same change' },
  protected: { title: 'Left in the cluster', effect: 'stays in the cluster, since it is protected from pruning' },
};

export const clusterOf = (id: string): string => id.split('/')[0] as string;
export const templateOf = (id: string): string => id.split('/')[1] as string;

/** Such as `9,800 instances on 98 clusters`. */
export function describeIds(ids: readonly string[]): string {
  const instances = ids.filter(isInstanceId).length;
  const parts = [
    ...(instances > 0 ? [count(instances, 'instance')] : []),
    ...(instances < ids.length ? [count(ids.length - instances, 'shared file')] : []),
  ];
  return `${parts.join(' and ')} on ${count(new Set(ids.map(clusterOf)).size, 'cluster')}`;
}

/** Lists the ids. If there are many, it lists their templates and one example. */
export function nameIds(ids: readonly string[]): string {
  if (ids.length <= IDS_NAMED) return ids.join(', ');
  return `${listSome([...new Set(ids.map(templateOf))], IDS_NAMED)}, such as ${ids[0]}`;
}

/** Such as `a 12, b 3 and 7 more`, the largest first. */
export function describeCounts(counts: readonly [string, number][], isFull: boolean): string {
  const sorted = [...counts].sort((a, b) => b[1] - a[1]).map(([name, amount]) => `${name} ${amount}`);
  return listSome(sorted, isFull ? sorted.length : 5);
}

/** Limits the size of a section that no view may cut. */
export function someLines(lines: readonly Line[], isFull: boolean, most = LINES_SHOWN): readonly Line[] {
  if (isFull) return lines;
  const shown = lines.slice(0, most).map((line) => truncate(line, LINE_WIDTH) as Line);
  return lines.length > most ? [...shown, `  … and ${count(lines.length - most, 'more line')}`] : shown;
}

export function truncate(text: string, width: number): string {
  // The pattern drops half of a surrogate pair.
  return text.length <= width ? text : `${text.slice(0, width - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}
