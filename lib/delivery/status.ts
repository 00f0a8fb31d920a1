/** Only `healthy` means: on what `dist/` holds, and working. */
export type LiveState = 'healthy' | 'progressing' | 'unhealthy' | 'behind' | 'failed' | 'unknown';

/** How live objects are doing, whichever revision they come from. */
export type LiveHealth = 'healthy' | 'progressing' | 'missing' | 'unhealthy' | 'unknown';

/** What Flux or Argo CD reports as wrong. */
export interface SyncError {
  /** The sync object, as `Kind/namespace/name`. */
  readonly sync: string;
  /** The id of the instance that holds `object`. */
  readonly instance?: string;
  /** As `Kind/namespace/name`. */
  readonly object?: string;
  readonly message: string;
}

/** One Kustomization or Application. */
export interface SyncStatus {
  /** As `Kind/namespace/name`. */
  readonly name: string;
  readonly state: LiveState;
  /** Why it is not healthy. */
  readonly reason?: string;
  /** The commit or digest that it last applied in full. */
  readonly applied?: string;
}

export interface InstanceStatus {
  readonly id: string;
  readonly state: LiveState;
  readonly health: LiveHealth;
  /** Why it is not healthy. */
  readonly reason?: string;
  /** The release that its live objects carry, if they agree. */
  readonly release?: string;
  /** The release that `dist/` records. */
  readonly wantedRelease?: string;
  /** Absent where its template has no waves. */
  readonly wave?: string;
  /** Set while `hold` keeps it on its release. */
  readonly held?: true;
  /** Since when it has been both on its present objects and healthy. Absent unless it is so, and the records say when. */
  readonly healthySince?: string;
}

export interface ClusterStatus {
  readonly name: string;
  /** The worst state of its sync objects and instances. */
  readonly state: LiveState;
  /** Why it is not healthy. */
  readonly reason?: string;
  /** The commit or digest that holds its folder of `dist/`. Absent while that is not committed, or not pushed. */
  readonly wanted?: string;
  /** With several sync objects, the revision of the one that is worst off. */
  readonly applied?: string;
  /** Whether every sync object has applied what `dist/` holds. */
  readonly current: boolean;
  readonly syncs: readonly SyncStatus[];
  readonly errors: readonly SyncError[];
  readonly instances: readonly InstanceStatus[];
}

export interface Verdict<State = LiveState> {
  readonly state: State;
  readonly reason?: string;
}

/** What a cluster should be on. */
export interface Revisions {
  readonly wanted?: string;
  /** Why no revision at all can be current. */
  readonly obstacle?: Verdict<'behind' | 'unknown'>;
  /** Why a commit or digest is not current, or nothing if it is. */
  objection(revision: string): Verdict<'behind' | 'unknown'> | undefined;
}

/** An engine's error, with its object if the engine gave that apart from the message. */
export interface Complaint {
  readonly message: string;
  readonly object?: string;
}

/** What a sync object says of itself, in terms that fit both engines. */
export interface SyncReading {
  /** `healthy` here means that the wanted objects are applied. */
  readonly delivery: Verdict<'healthy' | 'behind' | 'failed' | 'unknown'>;
  /** The engine's own view of those objects. */
  readonly health?: Verdict<'progressing' | 'unhealthy' | 'unknown'>;
  readonly applied?: string;
  readonly complaints?: readonly Complaint[];
  /** No earlier than its last change to any object, in milliseconds. */
  readonly settledAt?: number;
}

export const HEALTHY = { state: 'healthy' } as const;

const BEST_FIRST = ['healthy', 'progressing', 'missing', 'unhealthy', 'behind', 'failed', 'unknown'];

/** The first of those that are worst off. */
export function worstOf<V extends Verdict<LiveState | LiveHealth>>(first: V, others: readonly V[]): V {
  const rank = ({ state }: V): number => BEST_FIRST.indexOf(state);
  return others.reduce((worst, other) => (rank(other) > rank(worst) ? other : worst), first);
}

/** Enough of a commit or digest to tell it from others. */
export function shortRevision(revision: string): string {
  return revision.replace(/([0-9a-f]{12})[0-9a-f]{28,}$/, '$1');
}

/** For when no revision can be current. */
export function blocked(state: 'behind' | 'unknown', reason: string): Revisions {
  return { obstacle: { state, reason }, objection: () => ({ state, reason }) };
}
