import { valueAt } from '../../core/data';
import { parseDuration } from '../../core/duration';
import { conditionOf, contains, latest } from '../../kubernetes/conditions';
import { type KubeObject, objectName } from '../../kubernetes/objects';
import type { Sync } from '../engine';
import { HEALTHY, type Revisions, type SyncReading, shortRevision } from '../status';

interface Run {
  readonly firstReconciled?: string;
  readonly lastReconciled?: string;
  readonly lastReconciledStatus?: string;
  readonly metadata?: { readonly revision?: string };
}

interface Status {
  readonly observedGeneration?: number;
  readonly lastAppliedRevision?: string;
  readonly lastAttemptedRevision?: string;
  readonly history?: readonly Run[];
}

const SUCCEEDED = 'ReconciliationSucceeded';
const UNHEALTHY = 'HealthCheckFailed';
/** This is no failure: a Kustomization reports it even during a routine run of the one that it depends on. */
const WAITING = 'DependencyNotReady';

export function readStatus({ object: live, source }: Sync, revisions: Revisions): SyncReading {
  const status = Object(live.status) as Status;
  const applied = bareRevision(status.lastAppliedRevision);
  const attempted = bareRevision(status.lastAttemptedRevision) ?? applied;
  const stop = (state: 'behind' | 'failed' | 'unknown', reason: string, message?: string): SyncReading => ({
    delivery: { state, reason },
    applied,
    errors: message ? [{ message }] : [],
  });

  // A suspended object keeps its last status, which may be out of date.
  const suspended = [live, source].find((object) => valueAt(object, ['spec', 'suspend']) === true);
  if (suspended) return stop('unknown', `${objectName(suspended)} is suspended`);
  const fetched = source && conditionOf(source, 'Ready');
  if (source && fetched?.status === 'False') {
    return stop('failed', `${objectName(source)} cannot fetch (${fetched.reason})`, fetched.message);
  }

  const ready = conditionOf(live, 'Ready');
  if (ready === undefined) return stop('behind', 'Flux has not looked at it yet');
  if ((ready.observedGeneration ?? status.observedGeneration) !== live.metadata.generation) {
    return stop('behind', 'Flux has not seen its present spec yet');
  }
  const runs = [...(status.history ?? [])].sort((a, b) => endOf(b) - endOf(a));
  const hasNoOutcome = ready.status === 'Unknown' || ready.reason === WAITING;
  const outcome = hasNoOutcome ? outcomeBefore(live, runs[0]) : (ready.reason ?? 'no reason');
  const message = ready.status === 'False' && !hasNoOutcome ? ready.message : undefined;
  const hasFailed = ready.status !== 'True' && outcome !== SUCCEEDED;
  if (hasFailed && outcome === 'HealthCheckCanceled') return stop('behind', 'Flux is starting on a newer revision');
  if (hasFailed && outcome !== UNHEALTHY) return stop('failed', `the sync failed (${outcome})`, message);

  // Failed health checks come after the apply, and leave the applied revision and the generation as they were.
  const onCluster = hasFailed ? attempted : applied;
  if (onCluster === undefined) return stop('behind', 'Flux has applied nothing yet');
  const mismatch = revisions.mismatch(onCluster);
  if (mismatch) return { ...stop(mismatch.state, '', message), delivery: mismatch };
  if (attempted !== undefined && revisions.mismatch(attempted)) {
    return stop('behind', `Flux is applying ${shortRevision(attempted)}, which is not what dist/ holds`);
  }
  if (!hasFailed && status.observedGeneration !== live.metadata.generation) {
    return stop('behind', 'Flux has not applied its present spec yet');
  }
  return {
    delivery: HEALTHY,
    health: hasFailed ? { state: 'unhealthy', reason: "Flux's health checks fail" } : undefined,
    applied,
    errors: message ? [{ message }] : [],
    settledAt: settledAt(live, runs) ?? latest([ready.lastTransitionTime]),
  };
}

export function findSource(kustomization: KubeObject, candidates: readonly KubeObject[]): KubeObject | undefined {
  const { kind, name } = Object(valueAt(kustomization, ['spec', 'sourceRef'])) as { kind?: string; name?: string };
  return candidates.find((other) => other.kind === kind && other.metadata.name === name);
}

export function matches(live: Sync, wanted: Sync): boolean {
  if (!hasSameAddress(live.object, wanted.object)) return false;
  return !live.source || !wanted.source || hasSameAddress(live.source, wanted.source);
}

function hasSameAddress(live: KubeObject, wanted: KubeObject): boolean {
  const { path, sourceRef, url, ref } = Object(wanted.spec) as Record<string, unknown>;
  return contains(live.spec, { path, sourceRef, url, ref });
}

/** `Ready` is unknown during every run, so only the previous run says whether this one is routine or a retry. */
function outcomeBefore(live: KubeObject, last: Run | undefined): string {
  if (conditionOf(live, 'Reconciling')?.reason === 'ProgressingWithRetry') return 'ProgressingWithRetry';
  const revision = last?.metadata?.revision;
  const isSameRevision = revision === undefined || revision === (live.status as Status).lastAttemptedRevision;
  return (isSameRevision && last?.lastReconciledStatus) || SUCCEEDED;
}

/** Runs with the same objects share an entry, so after a rollback the newest entry's start is too early. */
function settledAt(live: KubeObject, [last, before]: readonly Run[]): number | undefined {
  if (last === undefined) return undefined;
  const first = latest([last.firstReconciled]) ?? endOf(last);
  if (before === undefined || endOf(before) <= first) return first;
  const interval = parseDuration(String(valueAt(live, ['spec', 'interval']))) ?? Number.POSITIVE_INFINITY;
  // The next run was due one interval later. A second interval allows for jitter and for the run itself.
  return Math.min(endOf(last), endOf(before) + 2 * interval);
}

function endOf(run: Run): number {
  return latest([run.lastReconciled]) ?? 0;
}

/** `main@sha1:<commit>` gives the commit, and `latest@sha256:<hash>` the digest. */
function bareRevision(revision: string | undefined): string | undefined {
  return revision?.slice(revision.lastIndexOf('@') + 1).replace(/^sha1:/, '') || undefined;
}
