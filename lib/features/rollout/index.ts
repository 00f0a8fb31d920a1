import type { Verifier } from '../../config/verify';
import type { Project } from '../../project/project';
import type { ResolvedFleet } from '../../resolve/model';
import type { HoldOptions, HoldResult, UnholdOptions, UnholdResult } from './hold';
import type { PauseOptions, PauseResult, ResumeOptions } from './pause';
import type { PromoteOptions, PromoteResult } from './promote';
import type { ReleaseOptions, ReleaseResult } from './release';
import type { RollbackOptions, RollbackResult } from './rollback';
import type { RolloutOptions, RolloutResult, TemplateRollout } from './rollout';
import { checkPrometheusOptions, type PrometheusOptions } from './verify/prometheus-options';

export type { HoldOptions, HoldResult, UnholdOptions, UnholdResult } from './hold';
export type { PauseOptions, PauseResult, ResumeOptions } from './pause';
export type { CompletedRollout, PromoteOptions, PromoteResult, Promotion, WaitingPromotion } from './promote';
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
export type { FailedRelease } from './undo-failures';
export type { PrometheusOptions, PrometheusQueryContext } from './verify/prometheus-options';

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

/** Stops `promote` for one template or for the whole fleet, until `resume`. */
export async function pause(options: PauseOptions): Promise<PauseResult> {
  return (require('./pause') as typeof import('./pause')).pause(options);
}

/** Ends a template's pause, or that of the whole fleet. */
export async function resume(options: ResumeOptions = {}): Promise<PauseResult> {
  return (require('./pause') as typeof import('./pause')).resume(options);
}

/** For a wave's `verify`: passes while a query's result is within bounds. With no answer or no data, the wave waits. */
export function prometheus(options: PrometheusOptions): Verifier {
  checkPrometheusOptions(options);
  const verifier: Verifier = (context) =>
    (require('./verify/prometheus') as typeof import('./verify/prometheus')).askPrometheus(options, context);
  // Messages call a verifier by its name.
  return Object.defineProperty(verifier, 'name', { value: 'prometheus' });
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

export function rolloutNotes(
  ...args: Parameters<typeof import('./notes').rolloutNotes>
): Promise<{ template: string; notes: string[] }[]> {
  return (require('./notes') as typeof import('./notes')).rolloutNotes(...args);
}

export function removeHolds(...args: Parameters<typeof import('./hold').removeHolds>): void {
  (require('./hold') as typeof import('./hold')).removeHolds(...args);
}
