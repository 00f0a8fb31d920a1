import type { Problem } from '../../../core/problem';
import type { LiveState } from '../../../delivery/status';
import type { HistoryChange, HistoryInstance } from '../model';

/** A revision that some of a cluster's sync objects had applied in full. */
export interface AppliedRevision {
  /** A commit, or an artifact's digest. */
  readonly revision: string;
  /** The commit whose `dist/` it holds. Absent for an artifact that was not made from one. */
  readonly commit?: string;
  /** The parts of the cluster's folder that they apply. An empty one is all of it. */
  readonly folders: readonly string[];
}

/** What one cluster answered. This is a stored format. */
export interface AppliedObservation {
  readonly state: LiveState;
  /** Empty if the cluster gave no answer, or had applied nothing. */
  readonly revisions: readonly AppliedRevision[];
  /** The instances that were known not to be healthy. */
  readonly unhealthy: readonly string[];
}

/** Something new that was seen on a cluster, or the start of a time in which it was not observed. */
export interface AppliedEvent extends Omit<AppliedObservation, 'state'> {
  readonly cluster: string;
  readonly state: LiveState | 'unobserved';
  /** When it was first seen. For `unobserved`, the last observation before the gap. */
  readonly time: string;
  /** The observation before. What changed did so between that and `time`. */
  readonly after?: string;
  /** For `unobserved`, the next observation, if there is one. */
  readonly until?: string;
  readonly changes: readonly Omit<HistoryChange, 'commit' | 'time' | 'author' | 'subject'>[];
}

/** What `history` gives for `applied`. */
export interface AppliedHistory {
  /** Newest first. */
  readonly events: readonly AppliedEvent[];
  readonly more: boolean;
  readonly problems: readonly Problem[];
}

export interface AppliedCluster extends Omit<AppliedObservation, 'state'> {
  readonly cluster: string;
  /** `unobserved` if there was no observation in the hour before. */
  readonly state: LiveState | 'unobserved';
  /** The last observation up to that time. */
  readonly observedAt?: string;
  /** The first observation after that time, if it saw something else. */
  readonly changedBy?: string;
  readonly instances: readonly HistoryInstance[];
}

/** What `history` gives for `applied` with `at`. */
export interface AppliedState {
  readonly at: string;
  readonly clusters: readonly AppliedCluster[];
  readonly problems: readonly Problem[];
}
