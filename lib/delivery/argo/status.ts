import { valueAt } from '../../core/data';
import { listSome } from '../../core/text';
import { conditionsOf, contains, latest } from '../../kubernetes/conditions';
import type { KubeObject } from '../../kubernetes/objects';
import type { Sync } from '../engine';
import { type EngineError, HEALTHY, type Revisions, type SyncReading, shortRevision } from '../status';
import { excludedObjects } from './exclusions';

interface Resource {
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
  readonly status?: string;
  readonly message?: string;
  readonly hookType?: string;
  readonly hookPhase?: string;
}

interface Operation {
  readonly phase?: string;
  readonly message?: string;
  readonly finishedAt?: string;
  readonly operation?: { readonly sync?: { readonly revision?: string } };
  readonly syncResult?: { readonly revision?: string; readonly resources?: readonly Resource[] };
}

interface Status {
  readonly sync?: { readonly status?: string; readonly revision?: string; readonly comparedTo?: unknown };
  readonly health?: { readonly status?: string; readonly lastTransitionTime?: string };
  readonly operationState?: Operation;
  readonly resources?: readonly Resource[];
  readonly history?: readonly { readonly revision?: string; readonly deployedAt?: string }[];
  readonly reconciledAt?: string;
}

const FAILED = ['Failed', 'Error'];

export function readStatus({ object: live }: Sync, revisions: Revisions): SyncReading {
  const status = Object(live.status) as Status;
  const { sync, health, operationState: operation = {}, resources = [], history, reconciledAt } = status;
  const isSynced = sync?.status === 'Synced';
  // `sync.revision` is what was compared. It is on the cluster only if nothing differed.
  const applied = (isSynced ? sync.revision : history?.at(-1)?.revision) || undefined;
  const stop = (state: 'behind' | 'failed' | 'unknown', reason: string, errors?: EngineError[]): SyncReading => ({
    delivery: { state, reason },
    applied,
    errors,
  });

  if (live.metadata.annotations?.['argocd.argoproj.io/skip-reconcile'] === 'true') {
    return stop('unknown', 'it is suspended with the annotation argocd.argoproj.io/skip-reconcile');
  }
  const conditions = conditionsOf(live).filter(({ type }) => type.endsWith('Error'));
  const ofOperation = operationErrors(operation, sync?.revision, revisions);
  if (conditions.length > 0 || ofOperation.length > 0) {
    // A SyncError repeats the operation's message.
    const others = conditions.filter(({ type }) => type !== 'SyncError' || ofOperation.length === 0);
    const errors = [...ofOperation, ...others.map(({ type, message = type }) => ({ message }))];
    // With nothing left to apply, Argo CD starts no operation that would replace the failed one.
    const advice =
      isSynced && FAILED.includes(operation.phase ?? '') && ofOperation.length > 0
        ? '. Argo CD will not try again, so sync it by hand'
        : '';
    return stop('failed', `the sync failed${others[0] ? ` (${others[0].type})` : ''}${advice}`, errors);
  }
  if (!sync?.revision) return stop('behind', 'Argo CD has not compared it yet');
  const source = valueAt(sync.comparedTo, ['source']);
  if (!hasSameTarget(sync.comparedTo, live.spec) || !contains(valueAt(live.spec, ['source']), source)) {
    return stop('behind', 'Argo CD last compared it with an older spec');
  }
  const mismatch = revisions.mismatch(sync.revision);
  const activity = activityOf(live, operation, revisions);
  if (mismatch) return stop(mismatch.state, [mismatch.reason, activity].filter(Boolean).join('. '));
  if (activity) return stop('behind', activity);
  if (sync.status === 'OutOfSync') {
    const differing = resources.filter((resource) => resource.status === 'OutOfSync').map(nameOf);
    const automated = valueAt(live.spec, ['syncPolicy', 'automated']);
    const note = !automated || valueAt(automated, ['enabled']) === false ? ', and automated sync is off' : '';
    return stop('behind', `it is out of sync${differing.length > 0 ? ` in ${listSome(differing, 3)}` : ''}${note}`);
  }
  if (!isSynced) return stop('unknown', 'Argo CD cannot tell whether it is in sync');
  const syncedAt = latest([history?.at(-1)?.deployedAt, operation.finishedAt]) ?? reconciledAt;
  const settledAt = latest([syncedAt, health?.lastTransitionTime]);
  return { delivery: HEALTHY, health: healthOf(health?.status), skipped: excludedObjects(live), applied, settledAt };
}

export function matches(live: Sync, wanted: Sync): boolean {
  return hasSameTarget(live.object.spec, wanted.object.spec);
}

/** Whether one Application's spec, or what was compared, has the source and destination of another's. */
function hasSameTarget(spec: unknown, wanted: unknown): boolean {
  const { source, destination } = Object(wanted) as Record<string, unknown>;
  return contains(spec, { source, destination });
}

/** What a running operation does. Until it ends, Argo CD starts none for a newer revision. */
function activityOf(live: KubeObject, operation: Operation, revisions: Revisions): string | undefined {
  const isRunning = operation.phase === 'Running' || operation.phase === 'Terminating';
  if (!isRunning) return live.operation ? 'Argo CD is syncing' : undefined;
  const revision = revisionOf(operation);
  const what = revision && revisions.mismatch(revision) ? `still syncing ${shortRevision(revision)}` : 'syncing';
  // Any other message may quote an object.
  const [waiting] = /^waiting for .*/.exec(operation.message ?? '') ?? [];
  return `Argo CD is ${what}${waiting ? `, and ${waiting}` : ''}`;
}

function revisionOf({ syncResult, operation }: Operation): string | undefined {
  return syncResult?.revision || operation?.sync?.revision;
}

/** The errors of the last sync operation, unless they no longer apply. */
function operationErrors(operation: Operation, compared: string | undefined, revisions: Revisions): EngineError[] {
  const { phase = '', message = '', syncResult } = operation;
  const isRetrying = phase === 'Running' && message.includes('Retrying attempt');
  const failed = (syncResult?.resources ?? []).filter(({ status, hookType, hookPhase = '' }) => {
    return status === 'SyncFailed' || (hookType && FAILED.includes(hookPhase));
  });
  if (!FAILED.includes(phase) && !(phase === 'Running' && (isRetrying || failed.length > 0))) return [];
  if (phase !== 'Running') {
    // A revert starts no new operation, so the failed one stays in the status. One on the present files counts even
    // when they are synced, since a comparison can miss what the server refused.
    const revision = revisionOf(operation);
    if (revision && revision !== compared && revisions.mismatch(revision)) return [];
  }
  if (failed.length === 0) return [{ message: message || phase }];
  return failed.map((resource) => ({ object: nameOf(resource), message: resource.message ?? message }));
}

function healthOf(status = 'Unknown'): SyncReading['health'] {
  // Suspended: all is well, and something, such as a CronJob, was paused on purpose.
  if (status === 'Healthy' || status === 'Suspended') return undefined;
  const state = status === 'Degraded' ? 'unhealthy' : status === 'Unknown' ? 'unknown' : 'progressing';
  return { state, reason: `Argo CD gives its health as ${status}` };
}

function nameOf({ kind, namespace, name }: Resource): string {
  return namespace ? `${kind}/${namespace}/${name}` : `${kind}/${name}`;
}
