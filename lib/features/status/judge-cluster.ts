import {
  type ClusterStatus,
  HEALTHY,
  type InstanceStatus,
  type Revisions,
  type SyncReading,
  type SyncStatus,
  type Verdict,
  worstOf,
} from '../../delivery/status';
import { type KubeObject, objectKey, objectName } from '../../kubernetes/objects';
import { Blame } from './blame';
import { judgeInstance } from './judge-instance';
import { PodIndex } from './pods';
import type { WantedInstance, WantedSync } from './wanted';

export interface WantedCluster {
  readonly name: string;
  readonly syncs: readonly WantedSync[];
  readonly instances: readonly WantedInstance[];
}

/** What a cluster, and its hub if it has one, answered. */
export interface Observation {
  readonly syncs: readonly KubeObject[];
  readonly objects: readonly KubeObject[];
  readonly pods: readonly KubeObject[];
  /** Why the objects and pods could not be read, though the sync objects could. */
  readonly failure?: string;
}

const UNDELIVERED: SyncReading = { delivery: { state: 'unknown', reason: 'no sync object in dist/ applies its file' } };

export function judgeCluster(wanted: WantedCluster, seen: Observation, revisions: Revisions): ClusterStatus {
  const liveSyncs = byKey(seen.syncs);
  const units = wanted.syncs.map((sync) => {
    const reading = readSync(sync, liveSyncs, revisions);
    const delivery = revisions.obstacle ? worstOf(revisions.obstacle, [reading.delivery]) : reading.delivery;
    return { name: objectName(sync.object), folder: sync.folder, ...reading, delivery };
  });
  let blame: Blame | undefined;
  const errors = units.flatMap(({ name, folder, complaints = [] }) =>
    complaints.flatMap((complaint) => {
      blame ??= new Blame(wanted.instances);
      return blame.errorsOf(name, complaint, folder);
    }),
  );
  const firstErrors = new Map(errors.toReversed().map((error) => [error.instance, error]));
  const live = { objects: byKey(seen.objects), pods: new PodIndex(seen.pods) };
  const deepestFirst = units.toSorted((a, b) => b.folder.length - a.folder.length);
  const instances = wanted.instances.map((instance) => {
    if (seen.failure) return unknownInstance(instance, seen.failure);
    const unit = deepestFirst.find(({ folder }) => instance.file.startsWith(folder)) ?? UNDELIVERED;
    return judgeInstance(instance, live, unit, firstErrors.get(instance.id));
  });

  const syncs = units.map(({ name, delivery, health, applied }): SyncStatus => {
    const { state, reason } = delivery.state === 'healthy' ? (health ?? delivery) : delivery;
    return { name, state, reason, applied };
  });
  const named = (name: string, { state, reason }: Verdict): Verdict => ({ state, reason: `${name}: ${reason}` });
  const { state, reason } = worstOf<Verdict>(HEALTHY, [
    ...(seen.failure ? [{ state: 'unknown', reason: seen.failure } as const] : []),
    ...(revisions.obstacle ? [revisions.obstacle] : []),
    ...units.map(({ name, delivery }) => named(name, delivery)),
    // An instance that is only in doubt owes that to its engine's view, which follows.
    ...instances.filter(({ health }) => health !== 'unknown').map((instance) => named(instance.id, instance)),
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

/** A cluster of which nothing could be learnt. */
export function unknownCluster({ name, syncs, instances }: WantedCluster, reason: string): ClusterStatus {
  return {
    name,
    state: 'unknown',
    reason,
    current: false,
    syncs: syncs.map(({ object }) => ({ name: objectName(object), state: 'unknown', reason })),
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

function byKey(objects: readonly KubeObject[]): Map<string, KubeObject> {
  return new Map(objects.map((object) => [objectKey(object), object]));
}
