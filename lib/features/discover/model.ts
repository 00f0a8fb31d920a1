import type { EditOptions, EditResult } from '../../fleet/change-sources';

export interface DiscoverOptions extends EditOptions {
  /** The names of the sources to read. @default all */
  readonly sources?: readonly string[];
  /** Removes what a source no longer lists. The deletion guard still judges that. */
  readonly prune?: boolean;
}

export interface DiscoveredItem {
  readonly source: string;
  /** A cluster's name, or an instance's id. */
  readonly id: string;
  /**
   * `gone`: no longer listed, and kept for want of `prune`. `waiting`: a new cluster that is not ready yet.
   * `declared`: written by hand, and left alone. `failed`: see `problems`.
   */
  readonly state: 'added' | 'changed' | 'unchanged' | 'removed' | 'gone' | 'waiting' | 'declared' | 'failed';
  readonly note?: string;
}

/** A listing that failed is an error in `problems`. What the other listings found is written all the same. */
export interface DiscoverResult extends EditResult {
  /** Sorted by id. */
  readonly discovered: readonly DiscoveredItem[];
}
