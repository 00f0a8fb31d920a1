import type { Problem } from '../../core/problem';
import type { CommandOptions } from '../../project/options';
import type { AppliedHistory, AppliedState } from './applied/model';

export type AnyHistory = HistoryResult | HistoryState | AppliedHistory | AppliedState;

export interface HistoryOptions extends CommandOptions {
  /** Id globs. They also match instances that no longer exist. @default all */
  readonly ids?: readonly string[];
  /** Names of clusters, of today or of the past. @default all */
  readonly clusters?: readonly string[];
  /** Answers from the record of what the clusters had applied, in place of what was committed. */
  readonly applied?: boolean;
  /** A date or a git ref: gives the state at that point, in place of the changes. */
  readonly at?: string;
  /** A date or a git ref: only the changes from that time on, or after that commit. */
  readonly since?: string;
  /** The most commits to report, or 0 for all. @default 20, or all with `since` */
  readonly limit?: number;
}

export interface HistoryCommit {
  readonly commit: string;
  /** When the commit was made, in UTC. */
  readonly time: string;
  /** `Name <address>`. */
  readonly author: string;
  readonly subject: string;
}

/** A value that was set, changed or unset. A list of named items that was `reordered` gives the names that moved. */
export interface HistoryValueChange {
  /** Such as `env.LOG`. */
  readonly path: string;
  readonly action: 'added' | 'changed' | 'removed' | 'reordered';
  readonly before?: unknown;
  readonly after?: unknown;
}

/** What one commit did to one instance. In a merge, `author` is the last who changed the instance on the merged side. */
export interface HistoryChange extends HistoryCommit {
  readonly instance: string;
  readonly action: 'added' | 'changed' | 'removed';
  /** The author of the commit, if it is a merge. */
  readonly mergedBy?: string;
  /** Who else changed the instance on the merged side. */
  readonly coAuthors?: readonly string[];
  readonly release: { readonly before?: string; readonly after?: string };
  readonly expiresAt: { readonly before?: string; readonly after?: string };
  readonly values: readonly HistoryValueChange[];
  /** Whether the file differs below its header. */
  readonly objectsChanged: boolean;
  /** A header could not be read, so what became of the release, the expiry and the values is not known. */
  readonly unreadable?: true;
}

/** An instance as a commit holds it. */
export interface HistoryInstance {
  readonly id: string;
  readonly release?: string;
  readonly expiresAt?: string;
  readonly values?: Readonly<Record<string, unknown>>;
  /** Its header could not be read. */
  readonly unreadable?: true;
}

/** What a commit recorded in `rollout.yaml`: what verified a release, why it was forced or rolled back, or a pause. */
export interface HistoryRollout extends HistoryCommit {
  /** Absent for the whole fleet. */
  readonly template?: string;
  readonly notes: readonly string[];
}

export interface HistoryResult {
  /** Newest first, and by id within a commit. */
  readonly changes: readonly HistoryChange[];
  /** Newest first. */
  readonly rollouts: readonly HistoryRollout[];
  /** Whether `limit` left older changes out. */
  readonly more: boolean;
  readonly problems: readonly Problem[];
}

/** What `history` gives for `at`. */
export interface HistoryState extends HistoryCommit {
  readonly instances: readonly HistoryInstance[];
  readonly problems: readonly Problem[];
}
