import type { GuardSettings } from '../config/fleet';
import { groupBy } from '../core/data';
import { count, listSome } from '../core/text';
import { SHARED_FOLDER } from '../delivery/layout';
import type { ClusterFindings, Finding } from './findings';

/** A limit that a change is over, with the findings that take it there. */
export interface Excess {
  readonly message: string;
  readonly hint?: string;
  readonly findings: readonly Finding[];
}

/** A cluster with those of its removals that nobody has approved. Approved ones count towards no limit. */
export interface OpenRemovals extends ClusterFindings {
  readonly removals: readonly Finding[];
}

export function excessesOf(clusters: readonly OpenRemovals[], settings: GuardSettings = {}): Excess[] {
  const { maxPerCluster = 3, maxPerTemplate = maxPerCluster, maxPercent = 10, maxTotal = 50 } = settings;
  const excesses: Excess[] = [];
  const add = (removals: readonly Finding[], what: string): void => {
    excesses.push({ message: `${what} ${listSome(idsOf(removals))}`, findings: removals });
  };
  function addShare(removals: readonly Finding[], most: number, outOf: number, place: string): void {
    const { length } = idsOf(removals);
    if (length <= most || length * 100 <= maxPercent * outOf) return;
    const limit = `more than ${most} and over ${maxPercent}%`;
    add(removals, `${count(length, 'instance')} of ${outOf} ${place} would lose objects, ${limit}:`);
  }

  for (const { cluster, context, isEmpty, sizes, removals } of clusters) {
    if (removals.length === 0) continue;
    const hadInstances = [...sizes.keys()].some((template) => template !== SHARED_FOLDER);
    if (context.hasLeftFleet) add(removals, `the cluster "${cluster}" would leave the fleet, with`);
    else if (isEmpty && hadInstances) add(removals, `the cluster "${cluster}" would be emptied, losing`);
    else addShare(removals, maxPerCluster, sum([...sizes.values()]), `on "${cluster}"`);
  }

  const all = clusters.flatMap(({ removals }) => removals);
  const reported = new Set(excesses.flatMap(({ findings }) => findings));
  for (const removals of groupBy(all, ({ id }) => templateOf(id))) {
    if (removals.every((removal) => reported.has(removal))) continue;
    const template = templateOf((removals[0] as Finding).id);
    const outOf = sum(clusters.map(({ sizes }) => sizes.get(template) ?? 0));
    addShare(removals, maxPerTemplate, outOf, `of "${template}" in the fleet`);
  }
  const { length } = idsOf(all);
  if (length > maxTotal) add(all, `${count(length, 'instance')} would lose objects, more than ${maxTotal} in all:`);
  return excesses;
}

export function templateOf(id: string): string {
  const start = id.indexOf('/') + 1;
  return id.slice(start, id.indexOf('/', start));
}

export function idsOf(findings: readonly Finding[]): string[] {
  return [...new Set(findings.map(({ id }) => id))].sort();
}

function sum(amounts: readonly number[]): number {
  return amounts.reduce((total, amount) => total + amount, 0);
}
