import type { GuardSettings } from '../config/fleet';
import { FleetError } from '../core/errors';
import { idMatcher, splitIdGlobs } from '../core/id-glob';
import type { Problem } from '../core/problem';
import { isInstanceId } from '../output/compare';
import type { Trailers } from './approvals';
import type { ClusterLosses, DataLoss } from './losses';
import { approvingGlobs, describeRefusal } from './refusal';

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

/** The globs of the option and of `FLEET_ALLOW_DELETE`. A bad one is an error even when nothing is removed. */
export function givenGlobs(allowDelete: readonly string[] = []): string[] {
  const globs = [allowDelete, process.env.FLEET_ALLOW_DELETE ?? ''].flat().flatMap(splitIdGlobs);
  idMatcher(globs);
  return globs;
}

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
  trailers: () => Trailers,
): GuardVerdict {
  const passed = { refused: false, approve: [], problems: [] };
  if (judgeLosses(losses, settings, approvals).length === 0) return passed;
  const { globs, notes } = trailers();
  const objections = judgeLosses(losses, settings, { ...approvals, globs: [...approvals.globs, ...globs] });
  if (objections.length === 0) return passed;
  const problems = [...describeRefusal(objections, limitsOf(settings)), ...notes];
  return { refused: true, approve: approvingGlobs(objections), problems };
}

/** Throws the verdict if it is a refusal. */
export function enforceGuard(...question: Parameters<typeof guardVerdict>): void {
  const { refused, problems } = guardVerdict(...question);
  if (refused) throw new FleetError(problems, { refused });
}
