import type { GuardSettings } from '../config/fleet';
import { FleetError } from '../core/errors';
import { idMatcher, splitIdGlobs } from '../core/id-glob';
import type { Problem } from '../core/problem';
import { type Approvals, judgeLosses } from './guard';
import type { ClusterLosses } from './losses';
import { approvingGlobs, describeRefusal } from './refusal';
import type { Trailers } from './trailers';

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
  const problems = [...describeRefusal(objections, settings), ...notes];
  return { refused: true, approve: approvingGlobs(objections), problems };
}

/** Throws the verdict if it is a refusal. */
export function enforceGuard(...question: Parameters<typeof guardVerdict>): void {
  const { refused, problems } = guardVerdict(...question);
  if (refused) throw new FleetError(problems, { refused });
}
