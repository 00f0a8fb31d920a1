import type { Problem } from '../../core/problem';
import type { ApprovalOptions } from '../../gate/approvals';
import type { CommandOptions } from '../../project/options';

/** The steps of a pass, in their order. */
export type ReconcileStep = 'expire' | 'discover' | 'promote' | 'publish' | 'record';

/** The approvals are standing ones, which you give. `reconcile` adds none of its own. */
export interface ReconcileOptions extends Pick<CommandOptions, 'cwd'>, ApprovalOptions {
  /** Keeps running until `signal` aborts, and reacts to watched objects and to deadlines at once. */
  readonly watch?: boolean;
  /** The remote's branch to keep up to date. @default the remote's default branch */
  readonly branch?: string;
  /** Steps to leave out. */
  readonly skip?: readonly ReconcileStep[];
  /** With `watch`: how often to fetch, and to run what cannot be watched. @default '1m' */
  readonly interval?: string;
  /** How long one task may take. @default '10m' */
  readonly timeout?: string;
  /** With `watch`: `<port>` or `<host>:<port>` for health and metrics. The host is loopback unless you name one. */
  readonly listen?: string;
  /** Signs what is published, as `push` does. */
  readonly sign?: boolean;
  /** With `sign`: what cosign's `--key` takes. */
  readonly key?: string;
  /** A PEM file with a registry's private CA. */
  readonly caFile?: string;
  /** Stops it. The task that is under way gets ten seconds to finish. */
  readonly signal?: AbortSignal;
  /** Sees each action and each change of a task's problems, as it happens. */
  readonly onEvent?: (event: ReconcileEvent) => void;
}

/** One line of the log. */
export interface ReconcileEvent {
  readonly time: string;
  /** `fetch`, a step, or `discover <source>`. */
  readonly task: string;
  readonly message: string;
  readonly problems?: readonly Problem[];
}

/** How a task's last run went. */
export interface ReconcileTask {
  /** `fetch`, a step, or `discover <source>`. */
  readonly task: string;
  /** `refused`: the gate said no. `failed`: see `problems`; what did succeed is pushed all the same. */
  readonly state: 'changed' | 'unchanged' | 'refused' | 'failed';
  /** The commit that it pushed. */
  readonly commit?: string;
  /** What it did, such as `added dev/scratch/ada`. */
  readonly actions: readonly string[];
  readonly problems: readonly Problem[];
}

export interface ReconcileResult {
  readonly tasks: readonly ReconcileTask[];
  /** Those of all tasks, each once. Empty with `watch`, which has reported them through `onEvent`. */
  readonly problems: readonly Problem[];
}
