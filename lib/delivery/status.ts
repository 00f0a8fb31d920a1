/** Only `healthy` means: on what `dist/` holds, and working. */
export type LiveState = 'healthy' | 'progressing' | 'unhealthy' | 'behind' | 'failed' | 'unknown';

/** How live objects are doing, whichever revision they come from. */
export type LiveHealth = 'healthy' | 'progressing' | 'missing' | 'unhealthy' | 'unknown';

export interface StateWithReason<State = LiveState> {
  readonly state: State;
  readonly reason?: string;
}

/** What a cluster should be on. */
export interface Revisions {
  readonly wanted?: string;
  /** Why no revision at all can be current. */
  readonly problem?: StateWithReason<'behind' | 'unknown'>;
  /** Why a commit or digest is not current, or nothing if it is. */
  mismatch(revision: string): StateWithReason<'behind' | 'unknown'> | undefined;
}

/** An engine's error, with its object if the engine gave that apart from the message. */
export interface EngineError {
  readonly message: string;
  readonly object?: string;
}

/** An object of `dist/` that the engine leaves out, and does not fail on. */
export interface SkippedObject {
  readonly groupKind?: string;
  readonly name?: string;
  readonly reason: string;
}

/** What a sync object says of itself, in terms that fit every engine. */
export interface SyncReading {
  /** `healthy` here means that the wanted objects are applied. */
  readonly delivery: StateWithReason<'healthy' | 'behind' | 'failed' | 'unknown'>;
  /** The engine's own view of those objects. */
  readonly health?: StateWithReason<'progressing' | 'unhealthy' | 'unknown'>;
  readonly applied?: string;
  readonly skipped?: readonly SkippedObject[];
  readonly errors?: readonly EngineError[];
  /** A time, in milliseconds, by which it had made its last change to any object. */
  readonly settledAt?: number;
}

export const HEALTHY = { state: 'healthy' } as const;

const BEST_FIRST = ['healthy', 'progressing', 'missing', 'unhealthy', 'behind', 'failed', 'unknown'];

/** The first of those in the worst state. */
export function worstOf<Item extends StateWithReason<LiveState | LiveHealth>>(
  first: Item,
  others: readonly Item[],
): Item {
  const rank = ({ state }: Item): number => BEST_FIRST.indexOf(state);
  return others.reduce((worst, other) => (rank(other) > rank(worst) ? other : worst), first);
}

/** Enough of a commit or digest to tell it from others. */
export function shortRevision(revision: string): string {
  return revision.replace(/([0-9a-f]{12})[0-9a-f]{28,}$/, '$1');
}

/** For when no revision can be current. */
export function blocked(state: 'behind' | 'unknown', reason: string): Revisions {
  return { problem: { state, reason }, mismatch: () => ({ state, reason }) };
}
