import type { GuardSettings } from '../config/fleet';
import { FleetError } from '../core/errors';
import { idMatcher } from '../core/id-glob';
import type { Problem } from '../core/problem';
import { isInstanceId } from '../output/compare';
import { type Approvals, NO_TRAILERS, type Trailers } from './approvals';
import type { ClusterLosses, DataLoss } from './losses';
import { approvingGlobs, describeRefusal } from './refusal';

/** One reason to refuse. Approving its `ids` removes it. */
export type RefusalReason = { readonly ids: readonly string[] } & (
  | { readonly rule: 'cluster-removed' | 'cluster-emptied' | 'unpruned'; readonly cluster: string }
  | { readonly rule: 'cluster-share'; readonly cluster: string; readonly outOf: number }
  | { readonly rule: 'total' }
  | { readonly rule: 'data'; readonly loss: DataLoss }
);

/** What the deletion guard would say. */
export interface GuardVerdict {
  readonly refused: boolean;
  /** The id globs that would approve what it refuses. */
  readonly approve: readonly string[];
  /** The refusal as `synth` reports it: how to approve, and then each reason. */
  readonly problems: readonly Problem[];
}

/** Refuses losses that are neither within the limits nor approved. History is read only if it could matter. */
export function guardVerdict(
  losses: readonly ClusterLosses[],
  settings: GuardSettings | undefined,
  approvals: Approvals,
  trailers: () => Trailers = () => NO_TRAILERS,
): GuardVerdict {
  const passed = { refused: false, approve: [], problems: [] };
  if (reasonsToRefuse(losses, settings, approvals).length === 0) return passed;
  const { globs, notes } = trailers();
  const reasons = reasonsToRefuse(losses, settings, { ...approvals, globs: [...approvals.globs, ...globs] });
  if (reasons.length === 0) return passed;
  const problems = [...describeRefusal(reasons, limitsOf(settings)), ...notes];
  return { refused: true, approve: approvingGlobs(reasons), problems };
}

/** Throws the verdict if it is a refusal. */
export function enforceGuard(...question: Parameters<typeof guardVerdict>): void {
  const { refused, problems } = guardVerdict(...question);
  if (refused) throw new FleetError(problems, { refused });
}

function limitsOf(settings: GuardSettings | undefined): Required<Omit<GuardSettings, 'branch'>> {
  return {
    maxPerCluster: settings?.maxPerCluster ?? 3,
    maxPercent: settings?.maxPercent ?? 10,
    maxTotal: settings?.maxTotal ?? 50,
  };
}

/** With no reason, the run may go on. Approved instances count towards no limit. */
function reasonsToRefuse(
  clusters: readonly ClusterLosses[],
  settings: GuardSettings | undefined,
  approvals: Approvals,
): RefusalReason[] {
  const limits = limitsOf(settings);
  const isMatched = idMatcher(approvals.globs);
  const exempt = new Set([...(approvals.named ?? []), ...clusters.flatMap((losses) => losses.expired)]);
  const needsApproval = (id: string): boolean => !exempt.has(id) && !isMatched(id);
  const reverted = new Set(approvals.reverted);

  const reasons: RefusalReason[] = [];
  const total: string[] = [];
  for (const { cluster, state, instancesBefore, instances, shared, data, unpruned } of clusters) {
    const ids = instances.filter((id) => needsApproval(id) && !reverted.has(id));
    for (const id of ids) total.push(id);
    if (state === 'removed') {
      const open = instances.length > 0 ? ids : shared.filter(needsApproval);
      if (open.length > 0) reasons.push({ rule: 'cluster-removed', cluster, ids: open });
    } else if (state === 'emptied' && ids.length > 0) {
      reasons.push({ rule: 'cluster-emptied', cluster, ids });
    } else if (ids.length > limits.maxPerCluster && ids.length * 100 > limits.maxPercent * instancesBefore) {
      reasons.push({ rule: 'cluster-share', cluster, outOf: instancesBefore, ids });
    }

    // An expiry or a `remove` approves deleting an instance, but not leaving it running.
    const left = unpruned.filter((id) => !isMatched(id));
    if (left.length > 0) reasons.push({ rule: 'unpruned', cluster, ids: left });

    const losing = new Set(instances);
    for (const loss of data) {
      if (isMatched(loss.id)) continue;
      // A Namespace takes everything in it along, so its owner's expiry is not enough while others are there.
      const affected = [...new Set([...(isInstanceId(loss.id) ? [loss.id] : []), ...loss.occupants])];
      const open = affected.filter(needsApproval);
      if (affected.length > 0 && open.length === 0) continue;
      const allLeave = open.length > 0 && open.every((id) => losing.has(id));
      reasons.push({ rule: 'data', loss, ids: allLeave ? open : [loss.id] });
    }
  }
  if (total.length > limits.maxTotal) reasons.push({ rule: 'total', ids: total });
  return reasons;
}
