import {
  HEALTHY,
  type LiveState,
  type Revisions,
  type StateWithReason,
  type SyncReading,
  worstOf,
} from '../../delivery/status';
import { type KubeObject, objectKey, objectName } from '../../kubernetes/objects';
import { type InstanceStatus, instanceStatus, SUSPECTED } from './instance-status';
import { PodIndex } from './object-health';
import type { Observation } from './observe';
import { ErrorLocator, type SyncError } from './sync-errors';
import type { WantedCluster, WantedInstance, WantedSync } from './wanted';

export interface ClusterStatus {
  readonly name: string;
  /** The worst state of its sync objects and instances. */
  readonly state: LiveState;
  /** Why it is not healthy. */
  readonly reason?: string;
  /** The commit or digest that holds its folder of `dist/`. Absent while that is not committed, or not pushed. */
  readonly wanted?: string;
  /** With several sync objects, the revision of the one in the worst state. */
  readonly applied?: string;
  /** Whether every sync object has applied what `dist/` holds. */
  readonly current: boolean;
  readonly syncs: readonly SyncStatus[];
  readonly errors: readonly SyncError[];
  readonly instances: readonly InstanceStatus[];
}

/** One sync object, such as a Kustomization or an Application. */
export interface SyncStatus {
  /** As `Kind/namespace/name`. */
  readonly name: string;
  /** The part of the cluster's folder that it applies, which is empty for all of it. */
  readonly folder: string;
  readonly state: LiveState;
  /** Why it is not healthy. */
  readonly reason?: string;
  /** The commit or digest that it last applied in full. */
  readonly applied?: string;
}

const UNDELIVERED: SyncReading = { delivery: { state: 'unknown', reason: 'no sync object in dist/ applies its file' } };

const LONGEST_REASON = 300;

/** Compares what a cluster answered with what `dist/` holds for it. `hide` takes secret values out of a text. */
export function clusterStatus(
  wanted: WantedCluster,
  seen: Observation,
  revisions: Revisions,
  hide: (text: string) => string,
): ClusterStatus {
  const liveSyncs = byKey(seen.syncs);
  const units = wanted.syncs.map((sync) => {
    const reading = readSync(sync, liveSyncs, revisions);
    const delivery = revisions.problem ? worstOf(revisions.problem, [reading.delivery]) : reading.delivery;
    return { name: objectName(sync.object), folder: sync.folder, ...reading, delivery };
  });
  let locator: ErrorLocator | undefined;
  const errors = units.flatMap(({ name, folder, errors: ofEngine = [] }) =>
    ofEngine.flatMap((engineError) => {
      locator ??= new ErrorLocator(wanted.instances);
      return locator.errorsOf(name, engineError, folder).map((found) => ({ ...found, message: hide(found.message) }));
    }),
  );
  const firstErrors = new Map(errors.toReversed().map((error) => [error.instance, error]));
  const live = {
    ...seen.custom,
    objects: byKey([...seen.objects, ...(seen.custom?.objects ?? [])]),
    pods: new PodIndex(seen.pods),
    shown: (text: string): string => shortened(hide(text)),
  };
  const deepestFirst = units.toSorted((a, b) => b.folder.length - a.folder.length);
  const unitOf = ({ file }: WantedInstance): SyncReading =>
    deepestFirst.find(({ folder }) => file.startsWith(folder)) ?? UNDELIVERED;
  const statusOf = (instance: WantedInstance, isExplained: boolean): InstanceStatus =>
    seen.failure
      ? unknownInstance(instance, seen.failure)
      : instanceStatus(instance, live, unitOf(instance), firstErrors.get(instance.id), isExplained);
  const isCulprit = (instance: WantedInstance): boolean =>
    unitOf(instance).health !== undefined && !['healthy', 'unknown'].includes(statusOf(instance, true).health);
  const explained = new Set(wanted.instances.filter(isCulprit).map(unitOf));
  const instances = wanted.instances.map((instance) => statusOf(instance, explained.has(unitOf(instance))));

  const syncs = units.map(({ name, folder, delivery, health, skipped: [skipped] = [], applied }): SyncStatus => {
    const ofObjects = skipped ? ({ state: 'unhealthy', reason: skipped.reason } as const) : health;
    const { state, reason } = delivery.state === 'healthy' ? (ofObjects ?? delivery) : delivery;
    return { name, folder, state, reason, applied };
  });
  const named = (name: string, { state, reason }: StateWithReason): StateWithReason => ({
    state,
    reason: `${name}: ${reason}`,
  });
  const { state, reason } = worstOf<StateWithReason>(HEALTHY, [
    ...(seen.failure ? [{ state: 'unknown', reason: seen.failure } as const] : []),
    ...(revisions.problem ? [revisions.problem] : []),
    ...units.map(({ name, delivery }) => named(name, delivery)),
    // A sync object's bad health is a better reason than that an instance may be its cause.
    ...instances
      .filter((one) => one.health !== 'unknown' || !one.reason?.endsWith(SUSPECTED))
      .map((instance) => named(instance.id, instance)),
    ...syncs.map((sync) => named(sync.name, sync)),
  ]);
  return {
    name: wanted.name,
    state,
    reason,
    wanted: revisions.wanted,
    applied: syncs[0] && worstOf(syncs[0], syncs).applied,
    current: units.every(({ delivery }) => delivery.state === 'healthy'),
    syncs,
    errors,
    instances,
  };
}

/** The status of a cluster that could not be asked. */
export function unknownCluster({ name, syncs, instances }: WantedCluster, reason: string): ClusterStatus {
  return {
    name,
    state: 'unknown',
    reason,
    current: false,
    syncs: syncs.map(({ object, folder }) => ({ name: objectName(object), folder, state: 'unknown', reason })),
    errors: [],
    instances: instances.map((instance) => unknownInstance(instance, reason)),
  };
}

function unknownInstance({ id, release }: WantedInstance, reason: string): InstanceStatus {
  return { id, state: 'unknown', health: 'unknown', reason, wantedRelease: release };
}

function readSync(wanted: WantedSync, all: ReadonlyMap<string, KubeObject>, revisions: Revisions): SyncReading {
  const behind = (reason: string): SyncReading => ({ delivery: { state: 'behind', reason } });
  const live = all.get(objectKey(wanted.object));
  if (live === undefined) return behind('it does not exist. A new cluster needs "cdk8s-fleet bootstrap"');
  if (live.metadata.deletionTimestamp) return { delivery: { state: 'unknown', reason: 'it is being deleted' } };
  const source = wanted.source && all.get(objectKey(wanted.source));
  if (wanted.source && !source) return behind(`its source ${objectName(wanted.source)} does not exist`);

  const reading = wanted.engine.readStatus({ object: live, source }, revisions);
  if (reading.delivery.state !== 'healthy' || wanted.engine.matches({ object: live, source }, wanted)) return reading;
  return { ...reading, ...behind('its source, path or destination is not the one in dist/') };
}

function shortened(text: string): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length > LONGEST_REASON ? `${line.slice(0, LONGEST_REASON)} …` : line;
}

function byKey(objects: readonly KubeObject[]): Map<string, KubeObject> {
  return new Map(objects.map((object) => [objectKey(object), object]));
}
