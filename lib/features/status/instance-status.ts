import { healthCheckFor } from '../../config/health';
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
import { groupKindOf, type KubeObject, objectKey, objectName } from '../../kubernetes/objects';
import { RELEASE_ANNOTATION } from '../../resolve/releases/names';
import { AT_ONCE, healthOf, type Surroundings } from './object-health';
import { isCheckedByEngine, isRead, mayBeAbsent } from './observe';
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

/** How the reason ends of an instance that is unknown only because of its sync object. */
export const SUSPECTED = 'may be why';

interface LiveObjects extends Surroundings {
  /** By `objectKey`. */
  readonly objects: ReadonlyMap<string, KubeObject>;
  /** Why a kind could not be read, by `Kind.group`. */
  readonly unreadable?: ReadonlyMap<string, string>;
  /** Makes what a controller or a template wrote fit to be shown. */
  shown(text: string): string;
}

/**
 * Works out an instance's status from its live objects, its sync object, and the first sync error that names it.
 * `isExplained` says that an object is known which accounts for the sync object's bad health.
 */
export function instanceStatus(
  { id, release: wantedRelease, objects, health: checks }: WantedInstance,
  live: LiveObjects,
  sync: SyncReading,
  error: SyncError | undefined,
  isExplained: boolean,
): InstanceStatus {
  const healths: StateWithReason<LiveHealth>[] = [];
  const suspicions: StateWithReason<LiveHealth>[] = [];
  const times: (number | undefined)[] = [];
  const releases = new Set<string | undefined>();
  let outdated: StateWithReason | undefined;
  for (const wanted of objects) {
    const name = objectName(wanted);
    const kind = groupKindOf(wanted);
    const isAsked = isRead(wanted, checks);
    // Without its CRD, synth gives a namespace to an object of a cluster-scoped kind too.
    const keys = isAsked ? [objectKey(wanted), `${kind}//${wanted.metadata.name}`] : [];
    const found = keys.map((key) => live.objects.get(key)).find(Boolean);
    const verdict = found && healthOf(found, live, healthCheckFor(checks, wanted) || undefined);
    const skipped = sync.skipped?.find((one) => one.groupKind === kind && one.name === wanted.metadata.name);
    if (skipped) healths.push({ state: 'missing', reason: skipped.reason });
    if (sync.health && isCheckedByEngine(wanted) && !(verdict && isExplained)) {
      suspicions.push({ state: 'unknown', reason: `${sync.health.reason}, and ${name} ${SUSPECTED}` });
    }
    if (found === undefined) {
      const failure = isAsked && live.unreadable?.get(kind);
      if (failure) healths.push({ state: 'unknown', reason: `${name} cannot be read: ${failure}` });
      else if (isAsked && !mayBeAbsent(wanted)) healths.push({ state: 'missing', reason: `${name} is missing` });
      // No live object says when it last changed, so assume that the last sync changed it.
      times.push(sync.settledAt);
      continue;
    }
    const { state, reason, since } = verdict ?? AT_ONCE;
    healths.push({ state, reason: reason && `${name}: ${live.shown(String(reason))}` });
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
    known.some(({ state }) => state !== 'healthy') ? known : [...healths, ...suspicions],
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
