import { formatTimestamp } from '../../core/time';
import {
  HEALTHY,
  type LiveHealth,
  type LiveState,
  type StateWithReason,
  type SyncReading,
  worstOf,
} from '../../delivery/status';
import { changedAt, latest } from '../../kubernetes/conditions';
import { type KubeObject, objectKey, objectName } from '../../kubernetes/objects';
import { RELEASE_ANNOTATION } from '../../resolve/releases/names';
import { healthOf, type PodIndex } from './object-health';
import { isCheckedByEngine, mayBeAbsent, resourceOf } from './observe';
import type { SyncError } from './sync-errors';
import type { WantedInstance } from './wanted';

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
  /** Since when it has been both on its present objects and healthy. Absent if it is not, or if the cluster does not say. */
  readonly healthySince?: string;
}

interface LiveObjects {
  /** By `objectKey`. */
  readonly objects: ReadonlyMap<string, KubeObject>;
  readonly pods: PodIndex;
}

/** Works out an instance's status from its live objects, its sync object, and the first sync error that names it. */
export function instanceStatus(
  { id, release: wantedRelease, objects }: WantedInstance,
  live: LiveObjects,
  sync: SyncReading,
  error: SyncError | undefined,
): InstanceStatus {
  const healths: StateWithReason<LiveHealth>[] = [];
  const times: (number | undefined)[] = [];
  const releases = new Set<string | undefined>();
  let outdated: StateWithReason | undefined;
  for (const wanted of objects) {
    const name = objectName(wanted);
    const found = live.objects.get(objectKey(wanted));
    if (sync.health && isCheckedByEngine(wanted)) {
      healths.push({ state: 'unknown', reason: `${sync.health.reason}, and ${name} may be why` });
    }
    if (found === undefined) {
      if (resourceOf(wanted) && !mayBeAbsent(wanted)) healths.push({ state: 'missing', reason: `${name} is missing` });
      // No live object says when it last changed, so assume that the last sync changed it.
      times.push(sync.settledAt);
      continue;
    }
    const { state, reason, since } = healthOf(found, live.pods);
    healths.push({ state, reason: reason && `${name}: ${reason}` });
    times.push(changedAt(found) ?? sync.settledAt, since);
    releases.add(releaseOf(found));
    if (releaseOf(found) !== releaseOf(wanted)) {
      outdated ??= { state: 'behind', reason: `${name} is on the release ${releaseOf(found) ?? '(none)'}` };
    }
  }
  if (objects.length === 0) times.push(sync.settledAt);

  // An object that is known not to be healthy is reported before one whose health is unknown.
  const known = healths.filter(({ state }) => state !== 'unknown');
  const health = worstOf<StateWithReason<LiveHealth>>(
    HEALTHY,
    known.some(({ state }) => state !== 'healthy') ? known : healths,
  );
  const { state, reason } = combinedState(health, sync, error, outdated);
  const since = state === 'healthy' && !times.includes(undefined) ? latest(times) : undefined;
  return {
    id,
    state,
    health: health.state,
    reason,
    release: releases.size === 1 ? [...releases][0] : undefined,
    wantedRelease,
    healthySince: since ? formatTimestamp(new Date(Math.ceil(since / 1000) * 1000)) : undefined,
  };
}

function combinedState(
  health: StateWithReason<LiveHealth>,
  { delivery }: SyncReading,
  error: SyncError | undefined,
  outdated: StateWithReason | undefined,
): StateWithReason {
  if (delivery.state === 'failed') {
    if (error) return { state: 'failed', reason: `the sync failed on ${error.object ?? 'its file'}` };
    return { state: 'behind', reason: delivery.reason };
  }
  if (delivery.state !== 'healthy') return delivery;
  if (outdated) return outdated;
  if (error) return { state: 'unhealthy', reason: health.reason ?? `${error.object} fails its health check` };
  return { state: health.state === 'missing' ? 'unhealthy' : health.state, reason: health.reason };
}

function releaseOf({ metadata }: KubeObject): string | undefined {
  return metadata.annotations?.[RELEASE_ANNOTATION];
}
