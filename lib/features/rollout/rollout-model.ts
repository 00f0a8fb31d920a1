import type { Problem } from '../../core/problem';
import type { CommandOptions } from '../../project/options';

export interface RolloutOptions extends CommandOptions {
  /** @default all */
  readonly template?: string;
}

export interface WaveSummary {
  readonly name: string;
  /** Its label selector. Absent if it takes every instance that is left. */
  readonly where?: string;
  readonly percent: number;
  readonly followsHead: boolean;
  readonly soak: string;
  /** A release's name, or `head` for the working copy. */
  readonly release: string;
  readonly since?: string;
  readonly previous?: string;
  readonly forced: boolean;
  readonly reason?: string;
  /** How many it has, held ones included. */
  readonly instances: number;
}

export interface HoldSummary {
  readonly id: string;
  /** Absent if the instance is gone. */
  readonly wave?: string;
  readonly release: string;
  readonly since?: string;
  readonly reason?: string;
}

/** What `promote` would try. */
export interface NextPromotion {
  readonly release: string;
  readonly wave: string;
  /** The wave that must be healthy first. */
  readonly after?: string;
  /** When that wave's soak ends, counted from `rollout.yaml`. */
  readonly soakEnds?: string;
  /** Why it would be refused, whatever the clusters say. */
  readonly obstacle?: string;
}

export interface TemplateRollout {
  readonly template: string;
  /** Oldest first. */
  readonly releases: readonly string[];
  readonly rolledBack: readonly string[];
  /** The release that equals the working copy, if one does and a wave follows the head. */
  readonly workingCopy?: string;
  readonly waves: readonly WaveSummary[];
  readonly holds: readonly HoldSummary[];
  readonly next?: NextPromotion;
  /** What comes next, or why nothing does, in words. */
  readonly outlook: string;
}

export interface RolloutResult {
  readonly templates: readonly TemplateRollout[];
  /** Warnings. Errors are thrown as a `FleetError`. */
  readonly problems: readonly Problem[];
}
