import { formatTimestamp } from '../../core/time';
import {
  HEALTHY,
  type InstanceStatus,
  type LiveHealth,
  type SyncError,
  type SyncReading,
  type Verdict,
  worstOf,
} from '../../delivery/status';
import { changedAt, latest } from '../../kubernetes/conditions';
import { type KubeObject, objectKey, objectName } from '../../kubernetes/objects';
import { RELEASE_ANNOTATION } from '../../resolve/releases/names';
import { isJudgedByEngine, mayBeAbsent, resourceOf } from './kinds';
import { judgeObject } from './object-health';
import type { PodIndex } from './pods';
import type { WantedInstance } from './wanted';

export interface LiveObjects {
  /** By `objectKey`. */
  readonly objects: ReadonlyMap<string, KubeObject>;
  readonly pods: PodIndex;
}

/** Judges an instance by its live objects, by its sync object, and by the first sync error that names it. */
export function judgeInstance(
  { id, release: wantedRelease, objects }: WantedInstance,
  live: LiveObjects,
  sync: SyncReading,
  error: SyncError | undefined,
): InstanceStatus {
  const healths: Verdict<LiveHealth>[] = [];
  const times: (number | undefined)[] = [];
  const releases = new Set<string | undefined>();
  let outdated: Verdict | undefined;
  for (const wanted of objects) {
    const name = objectName(wanted);
    const found = live.objects.get(objectKey(wanted));
    if (sync.health && isJudgedByEngine(wanted)) {
      healths.push({ state: 'unknown', reason: `${sync.health.reason}, and ${name} may be why` });
    }
    if (found === undefined) {
      if (resourceOf(wanted) && !mayBeAbsent(wanted)) healths.push({ state: 'missing', reason: `${name} is missing` });
      // With no record of its own, any sync may have changed it.
      times.push(sync.settledAt);
      continue;
    }
    const { state, reason, since } = judgeObject(found, live.pods);
    healths.push({ state, reason: reason && `${name}: ${reason}` });
    times.push(changedAt(found) ?? sync.settledAt, since);
    releases.add(releaseOf(found));
    if (releaseOf(found) !== releaseOf(wanted)) {
      outdated ??= { state: 'behind', reason: `${name} is on the release ${releaseOf(found) ?? '(none)'}` };
    }
  }
  if (objects.length === 0) times.push(sync.settledAt);

  // A fault that was seen says more than a doubt.
  const health = worstOf<Verdict<LiveHealth>>(HEALTHY, healths.filter(isSeen));
  const known = health.state === 'healthy' ? worstOf(health, healths) : health;
  const { state, reason } = verdictOf(known, sync, error, outdated);
  const since = state === 'healthy' && !times.includes(undefined) ? latest(times) : undefined;
  return {
    id,
    state,
    health: known.state,
    reason,
    release: releases.size === 1 ? [...releases][0] : undefined,
    wantedRelease,
    healthySince: since ? formatTimestamp(new Date(Math.ceil(since / 1000) * 1000)) : undefined,
  };
}

function verdictOf(
  health: Verdict<LiveHealth>,
  { delivery }: SyncReading,
  error: SyncError | undefined,
  outdated: Verdict | undefined,
): Verdict {
  if (delivery.state === 'failed') {
    if (error) return { state: 'failed', reason: `the sync failed on ${error.object ?? 'its file'}` };
    return { state: 'behind', reason: delivery.reason };
  }
  if (delivery.state !== 'healthy') return delivery;
  if (outdated) return outdated;
  if (error) return { state: 'unhealthy', reason: health.reason ?? `${error.object} fails its health check` };
  return { state: health.state === 'missing' ? 'unhealthy' : health.state, reason: health.reason };
}

function isSeen({ state }: Verdict<LiveHealth>): boolean {
  return state !== 'unknown';
}

function releaseOf({ metadata }: KubeObject): string | undefined {
  return metadata.annotations?.[RELEASE_ANNOTATION];
}
