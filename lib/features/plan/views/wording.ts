import { count, listSome } from '../../../core/text';
import { isInstanceId } from '../../../output/compare';
import type { PlanResult } from '../model';

/** A line of a block. Its first character decides its colour, as in a diff. */
export type Line = `${'+' | '-' | '~' | '!' | ' '}${string}`;

/** A section of the plan, in both text and Markdown. Only `names` and `lines` may contain the user's text. */
export interface Block {
  readonly title: string;
  readonly names: string;
  readonly lines: readonly Line[];
}

const IDS_NAMED = 3;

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
export function nameIds(ids: readonly string[], isFull: boolean): string {
  if (isFull || ids.length <= IDS_NAMED) return ids.join(', ');
  return `${listSome([...new Set(ids.map(templateOf))], IDS_NAMED)}, such as ${ids[0]}`;
}

/** Such as `a 12, b 3 and 7 more`, the largest first. */
export function describeCounts(counts: readonly [string, number][], isFull: boolean): string {
  const sorted = [...counts].sort((a, b) => b[1] - a[1]).map(([name, amount]) => `${name} ${amount}`);
  return listSome(sorted, isFull ? sorted.length : 5);
}

/** Such as `2 added, 9,800 changed, 0 removed, of 10,000 instances on 100 clusters`. */
export function describeTotals(plan: PlanResult): string {
  const size = `${count(plan.instances, 'instance')} on ${count(plan.clusters, 'cluster')}`;
  if (plan.upToDate) return `no changes in ${size}`;
  const parts = (['added', 'changed', 'removed'] as const).map((action) => count(plan[action].length, action, action));
  return `${parts.join(', ')}, leaving ${size}`;
}

export function truncate(text: string, width: number): string {
  // The pattern drops half of a surrogate pair.
  return text.length <= width ? text : `${text.slice(0, width - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}
