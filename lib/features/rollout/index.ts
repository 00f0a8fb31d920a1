import type { Project } from '../../project/project';
import type { ResolvedFleet } from '../../resolve/model';
import type { HoldOptions, HoldResult, UnholdOptions, UnholdResult } from './hold';
import type { PromoteOptions, PromoteResult } from './promote';
import type { ReleaseOptions, ReleaseResult } from './release';
import type { RollbackOptions, RollbackResult } from './rollback';
import type { RolloutOptions, RolloutResult, TemplateRollout } from './rollout';

export type { HoldOptions, HoldResult, UnholdOptions, UnholdResult } from './hold';
export type { PromoteOptions, PromoteResult, Promotion, WaitingPromotion } from './promote';
export type { ReleaseOptions, ReleaseResult } from './release';
export type { RollbackOptions, RollbackResult } from './rollback';
export type {
  HoldSummary,
  NextPromotion,
  RolloutOptions,
  RolloutResult,
  TemplateRollout,
  WaveSummary,
} from './rollout';

/** Freezes a template's working copy as its next release, and synthesizes. An unchanged template makes none. */
export async function release(options: ReleaseOptions): Promise<ReleaseResult> {
  return (require('./release') as typeof import('./release')).release(options);
}

/** Moves a template's newest release on by one wave, if the previous wave is healthy on it. Safe to run on a schedule. */
export async function promote(options: PromoteOptions = {}): Promise<PromoteResult> {
  return (require('./promote') as typeof import('./promote')).promote(options);
}

/** Pins waves back to an earlier release, at once. Running it again goes no further back. */
export async function rollback(options: RollbackOptions): Promise<RollbackResult> {
  return (require('./rollback') as typeof import('./rollback')).rollback(options);
}

/** Keeps one instance on its present release, through promotions and rollbacks, until `unhold`. */
export async function hold(options: HoldOptions): Promise<HoldResult> {
  return (require('./hold') as typeof import('./hold')).hold(options);
}

/** Lets a held instance follow its wave again. */
export async function unhold(options: UnholdOptions): Promise<UnholdResult> {
  return (require('./hold') as typeof import('./hold')).unhold(options);
}

/** Each wave with its release, and what comes next. It asks no cluster. */
export async function rollout(options: RolloutOptions = {}): Promise<RolloutResult> {
  return (require('./rollout') as typeof import('./rollout')).rollout(options);
}

// For other features.

export function rolloutsOf(project: Project, fleet: ResolvedFleet): Promise<TemplateRollout[]> {
  return (require('./rollout') as typeof import('./rollout')).rolloutsOf(project, fleet);
}

export function releaseOfWorkingCopy(project: Project, template: string): Promise<string | undefined> {
  return (require('./freeze') as typeof import('./freeze')).releaseOfWorkingCopy(project, template);
}

export function removeHolds(...args: Parameters<typeof import('./hold').removeHolds>): void {
  (require('./hold') as typeof import('./hold')).removeHolds(...args);
}
