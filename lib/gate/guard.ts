import type { GuardSettings } from '../config/fleet';
import { idMatcher } from '../core/id-glob';
import { isInstanceId } from '../output/compare-cluster';
import type { ClusterLosses, DataLoss } from './losses';

export interface Approvals {
  /** Id globs from flags, the environment and trailers. */
  readonly globs: readonly string[];
  /** The instances that the command itself was told to remove. */
  readonly named?: readonly string[];
  /** The instances that a rollback takes back. They count towards no limit, but their data is guarded. */
  readonly reverted?: readonly string[];
}

/** One reason to refuse. Approving its `ids` lifts it. */
export type Objection = { readonly ids: readonly string[] } & (
  | { readonly rule: 'cluster-removed' | 'cluster-emptied' | 'unpruned'; readonly cluster: string }
  | { readonly rule: 'cluster-share'; readonly cluster: string; readonly outOf: number }
  | { readonly rule: 'total' }
  | { readonly rule: 'data'; readonly loss: DataLoss }
);

export function limitsOf(settings: GuardSettings | undefined): Required<GuardSettings> {
  return {
    maxPerCluster: settings?.maxPerCluster ?? 3,
    maxPercent: settings?.maxPercent ?? 10,
    maxTotal: settings?.maxTotal ?? 50,
  };
}

/** The deletion guard's verdict: no objection means that the run may go on. Approved instances count towards no limit. */
export function judgeLosses(
  clusters: readonly ClusterLosses[],
  settings: GuardSettings | undefined,
  approvals: Approvals,
): Objection[] {
  const limits = limitsOf(settings);
  const isMatched = idMatcher(approvals.globs);
  const excused = new Set([...(approvals.named ?? []), ...clusters.flatMap((losses) => losses.expired)]);
  const needsApproval = (id: string): boolean => !excused.has(id) && !isMatched(id);
  const reverted = new Set(approvals.reverted);

  const objections: Objection[] = [];
  const total: string[] = [];
  for (const { cluster, fate, instancesBefore, instances, shared, data, unpruned } of clusters) {
    const ids = instances.filter((id) => needsApproval(id) && !reverted.has(id));
    for (const id of ids) total.push(id);
    if (fate === 'removed') {
      const open = instances.length > 0 ? ids : shared.filter(needsApproval);
      if (open.length > 0) objections.push({ rule: 'cluster-removed', cluster, ids: open });
    } else if (fate === 'emptied' && ids.length > 0) {
      objections.push({ rule: 'cluster-emptied', cluster, ids });
    } else if (ids.length > limits.maxPerCluster && ids.length * 100 > limits.maxPercent * instancesBefore) {
      objections.push({ rule: 'cluster-share', cluster, outOf: instancesBefore, ids });
    }

    // Neither an expiry nor `remove` asks for an instance to be left running.
    const left = unpruned.filter((id) => !isMatched(id));
    if (left.length > 0) objections.push({ rule: 'unpruned', cluster, ids: left });

    const losers = new Set(instances);
    for (const loss of data) {
      if (isMatched(loss.id)) continue;
      // A Namespace takes everything in it along, so its owner's expiry is not enough while others are there.
      const affected = [...new Set([...(isInstanceId(loss.id) ? [loss.id] : []), ...loss.occupants])];
      const open = affected.filter(needsApproval);
      if (affected.length > 0 && open.length === 0) continue;
      const allLeave = open.length > 0 && open.every((id) => losers.has(id));
      objections.push({ rule: 'data', loss, ids: allLeave ? open : [loss.id] });
    }
  }
  if (total.length > limits.maxTotal) objections.push({ rule: 'total', ids: total });
  return objections;
}
