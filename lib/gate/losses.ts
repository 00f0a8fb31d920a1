import { posix } from 'node:path';
import { FleetError, problemsOf } from '../core/errors';
import { isProtectedFromPruning } from '../delivery';
import { isDeliveryObject, MARKER_FILE, SHARED_FOLDER } from '../delivery/layout';
import { readHeader } from '../formats/header';
import { readOutputObjects } from '../formats/output-reader';
import { groupKindOf, type KubeObject, objectKey, objectName } from '../kubernetes/objects';
import { type ClusterComparison, type FormerFile, isInstanceId } from '../output/compare';
import type { OutputFile } from '../render/model';
import type { ResolvedCluster } from '../resolve/model';

/** An object whose removal destroys data. */
export interface DataLoss {
  /** The instance or `_fleet/` file that held it. */
  readonly id: string;
  /** As `Kind/namespace/name`. */
  readonly object: string;
  readonly type: 'namespace' | 'volume-claim' | 'crd';
  /** For a Namespace, the instances that had objects in it. */
  readonly occupants: readonly string[];
  /** The file that holds it now, if it has only gone to another sync object. */
  readonly movedTo?: string;
}

/** What a cluster would lose. It holds no text and no objects, so it can be kept for every cluster. */
export interface ClusterLosses {
  readonly cluster: string;
  /** `removed`: it has left the fleet. `emptied`: no instance has an object any more. */
  readonly state: 'removed' | 'emptied' | 'kept';
  readonly instancesBefore: number;
  /** The instances that lose at least one object. */
  readonly instances: readonly string[];
  /** Those of them that have expired. */
  readonly expired: readonly string[];
  /** The `_fleet/` files that lose at least one object. */
  readonly shared: readonly string[];
  readonly data: readonly DataLoss[];
  /** The instances that lose objects together with their sync object, so that nothing would prune them. */
  readonly unpruned: readonly string[];
}

const NO_LOSSES = {
  state: 'kept',
  instancesBefore: 0,
  instances: [],
  expired: [],
  shared: [],
  data: [],
  unpruned: [],
} as const;

const DATA_KINDS: ReadonlyMap<string, DataLoss['type']> = new Map([
  ['Namespace', 'namespace'],
  ['PersistentVolumeClaim', 'volume-claim'],
  ['CustomResourceDefinition.apiextensions.k8s.io', 'crd'],
]);

/** Finds the baseline's objects that no file of the cluster holds any more. `resolved` is absent for a removed cluster. */
export function findLosses(
  comparison: ClusterComparison,
  resolved: ResolvedCluster | undefined,
  now: Date,
): ClusterLosses {
  const { cluster, unchanged, fresh, former } = comparison;
  if (former.length === 0) return { cluster, ...NO_LOSSES };
  const after = [...unchanged, ...fresh];
  const kept = new Set(after.flatMap((file) => file.objects.map(objectKey)));
  const indexed = former.map((file) => ({ ...file, objects: objectsOf(file) }));
  const before = [...unchanged, ...indexed].filter((file) => isInstanceId(file.id));
  const occupantsOf = occupancy(before);
  const hasExpired = expiryTest(resolved, now);

  const units = resolved?.delivery && unitChanges(comparison, resolved.delivery.split !== undefined);

  const losing = new Set<string>();
  const unpruned = new Set<string>();
  const expired = new Set<string>();
  const data: DataLoss[] = [];
  for (const file of indexed) {
    for (const object of file.objects) {
      const type = DATA_KINDS.get(groupKindOf(object));
      const movedTo = type && !isProtectedFromPruning(object) ? units?.newHolder(file, object) : undefined;
      if (type && movedTo) data.push({ id: file.id, object: objectName(object), type, occupants: [], movedTo });
    }
    // Deleting a sync object deletes nothing else.
    const lost = file.objects.filter((object) => !kept.has(objectKey(object)) && !isDeliveryObject(object));
    if (lost.length === 0) continue;
    losing.add(file.id);
    if (units?.losesUnit(file)) unpruned.add(file.id);
    if (hasExpired(file)) expired.add(file.id);
    for (const object of lost) {
      const type = DATA_KINDS.get(groupKindOf(object));
      if (type === undefined || (type === 'namespace' && isProtectedFromPruning(object))) continue;
      const occupants = type === 'namespace' ? occupantsOf(object.metadata.name) : [];
      data.push({ id: file.id, object: objectName(object), type, occupants });
    }
  }

  const isEmptied = !after.some((file) => isInstanceId(file.id) && file.objects.length > 0);
  const ids = [...losing].sort();
  return {
    cluster,
    state: resolved === undefined ? 'removed' : isEmptied ? 'emptied' : 'kept',
    instancesBefore: new Set(before.map((file) => file.id)).size,
    instances: ids.filter(isInstanceId),
    expired: [...expired],
    shared: ids.filter((id) => !isInstanceId(id)),
    data,
    unpruned: [...unpruned].sort(),
  };
}

function objectsOf({ text, source }: FormerFile): KubeObject[] {
  try {
    return readOutputObjects(text, source);
  } catch (thrown) {
    const hint = 'The deletion guard must know what this file held. Restore it from git, or delete it and synth again.';
    throw new FleetError(
      problemsOf(thrown)
        .slice(0, 1)
        .map((problem) => ({ ...problem, hint })),
    );
  }
}

function occupancy(files: readonly { id: string; objects: readonly KubeObject[] }[]): (namespace: string) => string[] {
  let byNamespace: Map<string | undefined, Set<string>> | undefined;
  return (namespace) => {
    if (byNamespace === undefined) {
      byNamespace = new Map();
      for (const { id, objects } of files) {
        for (const { metadata } of objects) {
          byNamespace.set(metadata.namespace, (byNamespace.get(metadata.namespace) ?? new Set<string>()).add(id));
        }
      }
    }
    return [...(byNamespace.get(namespace) ?? [])].sort();
  };
}

/** While the sources declare an instance they give its deadline, which may have been extended. After that its header does. */
function expiryTest(resolved: ResolvedCluster | undefined, now: Date): (file: FormerFile) => boolean {
  const live = new Set(resolved?.instances.map((instance) => instance.id));
  const expired = new Set(resolved?.expired.map((instance) => instance.id));
  return ({ id, text, source }) => {
    if (live.has(id)) return false;
    return expired.has(id) || Date.parse(readHeader(text, source)?.expiresAt ?? '') <= now.getTime();
  };
}

/** What a change does to the units of a cluster that is or was split. A unit is a folder with a marker file. */
interface UnitChanges {
  /** Whether the unit that covered the file is gone. */
  losesUnit(file: FormerFile): boolean;
  /** The id of the file that holds the object now, if it has left a unit that stays, and so will prune it. */
  newHolder(file: FormerFile, object: KubeObject): string | undefined;
}

function unitChanges({ unchanged, fresh, former }: ClusterComparison, isSplit: boolean): UnitChanges {
  const gone = unitFolders(former.filter((file) => file.isGone));
  const staying = unitFolders([...unchanged, ...fresh]).add(SHARED_FOLDER);
  let holders: Map<string, OutputFile> | undefined;
  return {
    losesUnit: (file) => gone.has(folderOf(file)),
    newHolder(file, object) {
      if (!isSplit || !staying.has(folderOf(file))) return undefined;
      holders ??= new Map(fresh.flatMap((holder) => holder.objects.map((held) => [objectKey(held), holder] as const)));
      const holder = holders.get(objectKey(object));
      return holder && folderOf(holder) !== folderOf(file) ? holder.id : undefined;
    },
  };
}

function unitFolders(files: readonly { readonly path: string }[]): Set<string> {
  return new Set(files.filter(({ path }) => path.endsWith(`/${MARKER_FILE}`)).map(folderOf));
}

function folderOf({ path }: { readonly path: string }): string {
  return posix.dirname(path);
}
