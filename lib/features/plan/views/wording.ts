import { append } from '../../../core/data';
import { count, listSome } from '../../../core/text';
import { isInstanceId } from '../../../output/compare';
import type { PlanResult } from '../model';

/** A line of a view. Its first character says how it is coloured, as in a diff. */
export type Line = `${'+' | '-' | '~' | '!' | ' '}${string}`;

/** A part of a plan that both views show. The title is our own words; `names` and `lines` may hold the user's. */
export interface Block {
  readonly title: string;
  readonly names: string;
  readonly lines: readonly Line[];
}

const IDS_NAMED = 3;

export function gather<T>(items: readonly T[], keyOf: (item: T) => string): T[][] {
  const groups = new Map<string, T[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return [...groups.values()];
}

/** Such as `9,800 instances on 98 clusters`. */
export function describeIds(ids: readonly string[]): string {
  const instances = ids.filter(isInstanceId).length;
  const parts = [
    ...(instances > 0 ? [count(instances, 'instance')] : []),
    ...(instances < ids.length ? [count(ids.length - instances, 'shared file')] : []),
  ];
  return `${parts.join(' and ')} on ${count(new Set(ids.map((id) => id.split('/')[0])).size, 'cluster')}`;
}

/** The ids, or for many of them their templates. */
export function nameIds(ids: readonly string[], isFull: boolean): string {
  if (isFull || ids.length <= IDS_NAMED) return ids.join(', ');
  return `${listSome([...new Set(ids.map((id) => id.split('/')[1] as string))], IDS_NAMED)}, such as ${ids[0]}`;
}

/** Such as `a 12, b 3 and 7 more`, the largest first. */
export function describeShares(shares: readonly [string, number][], isFull: boolean): string {
  const sorted = [...shares].sort((a, b) => b[1] - a[1]).map(([name, amount]) => `${name} ${amount}`);
  return listSome(sorted, isFull ? sorted.length : 5);
}

/** Such as `2 added, 9,800 changed, 0 removed, of 10,000 instances on 100 clusters`. */
export function describeTotals(plan: PlanResult): string {
  const size = `${count(plan.instances, 'instance')} on ${count(plan.clusters, 'cluster')}`;
  if (plan.upToDate) return `no changes in ${size}`;
  const parts = (['added', 'changed', 'removed'] as const).map((fate) => count(plan[fate].length, fate, fate));
  return `${parts.join(', ')}, leaving ${size}`;
}

export function cut(text: string, width: number): string {
  // The pattern keeps a cut from falling inside a character.
  return text.length <= width ? text : `${text.slice(0, width - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}
