import type { InstanceView } from './context';

/** What a wave's `verify` is asked about. */
export interface VerifyContext {
  readonly template: string;
  readonly wave: string;
  readonly release: string;
  /** The wave's instances that run the release. Held ones, and those that `tolerate` excuses, are left out. */
  readonly instances: readonly InstanceView[];
  /** Since when they have run it. Older data is about another release. */
  readonly since: Date;
  readonly now: Date;
  /** Aborts when `promote` stops waiting for the answer. */
  readonly signal: AbortSignal;
  /** The file that `--ca-file` names. */
  readonly caFile?: string;
}

/** An answer with its reason, which is shown and recorded in `rollout.yaml`. */
export interface Verification {
  /** Undefined if it cannot be said yet. */
  readonly passed: boolean | undefined;
  readonly message?: string;
}

/** `true` passes, and `false` fails the release. Anything else, a throw or no answer in time makes `promote` wait. */
export type Verifier = (
  context: VerifyContext,
) => boolean | undefined | Verification | Promise<boolean | undefined | Verification>;
