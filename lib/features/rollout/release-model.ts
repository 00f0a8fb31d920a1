import type { EditOptions, EditResult } from '../../fleet/edit-model';

export interface ReleaseOptions extends EditOptions {
  readonly template: string;
  /** Removes the releases that nothing needs, and makes no new one. */
  readonly prune?: boolean;
}

export interface ReleaseResult extends EditResult {
  readonly template: string;
  /** The newest release. It is absent only when `prune` finds none. */
  readonly release?: string;
  /** Whether this run made it. */
  readonly created: boolean;
  /** The waves that a first release pinned. */
  readonly pinned: readonly string[];
  /** The waves that a rollback had pinned, and that follow the head again. */
  readonly unpinned: readonly string[];
  /** The releases that were removed. */
  readonly pruned: readonly string[];
}
