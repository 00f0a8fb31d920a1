import type { Where } from '../kubernetes/selector';

/** Instances that get a template's new release together. An instance is in the first wave that matches it. */
export interface Wave {
  readonly name: string;
  /** Sees the cluster's labels and the instance's. @default every instance */
  readonly where?: Where;
  /** Only this share of them, by a stable hash. Shares do not add up: a wave of 50 after one of 10 takes the next 40. */
  readonly percent?: number;
  /** Renders the working copy, and not a release. */
  readonly follow?: 'head';
  /** How long the wave must have been healthy on a release before the next wave gets it, such as `4h`. @default '0s' */
  readonly soak?: string;
}
