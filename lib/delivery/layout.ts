import { sha256 } from '../core/digest';
import type { Split } from './settings';

// Clusters hold these names and paths, so they can never change. What keeps workloads safe is that a name always
// stands for one path, and that a path holds either all that it did under the last `split` or does not exist.

export const SHARED_FOLDER = '_fleet';
/** In the folder of each unit besides the root. No instance can have this name. */
export const MARKER_FILE = '_marker.yaml';
const MAX_NAME = 63;
const HASH_LENGTH = 10;

/** What one Kustomization or Application covers. */
export interface SyncUnit {
  readonly name: string;
  /** Relative to the cluster's folder, and empty for all of it. */
  readonly folder: string;
}

/** The folder of an instance's file. A shard's has the count in it, so that no folder is ever half emptied. */
export function instanceFolder(template: string, instance: string, split: Split | undefined): string {
  if (typeof split !== 'object') return template;
  return shardFolder(template, sha256(instance).readUInt32BE(0) % split.shards, split.shards);
}

/** The unit that covers `_fleet/`. Under one name, a root that shrank to `_fleet/` would prune every workload. */
export function rootUnit(fleet: string, cluster: string, split: Split | undefined): SyncUnit {
  if (split === undefined) return { name: syncName(fleet, cluster), folder: '' };
  return { name: syncName(fleet, cluster, 'fleet', 'root'), folder: SHARED_FOLDER };
}

/** The other units. They do not depend on the instances: a unit must outlive its last one to prune it. */
export function templateUnits(
  fleet: string,
  cluster: string,
  templates: readonly string[],
  split: Split | undefined,
): SyncUnit[] {
  if (split === undefined) return [];
  const foldersOf = (template: string): string[] =>
    split === 'template'
      ? [template]
      : Array.from({ length: split.shards }, (_, index) => shardFolder(template, index, split.shards));
  return templates
    .flatMap(foldersOf)
    .map((folder) => ({ name: syncName(fleet, cluster, ...folder.split('/')), folder }));
}

/** No part holds a dot, so different parts give different names. Both engines put the name in a label's value. */
export function syncName(...parts: readonly string[]): string {
  const whole = parts.join('.');
  if (whole.length <= MAX_NAME) return whole;
  const start = whole.slice(0, MAX_NAME - HASH_LENGTH - 1).replace(/[-.]+$/, '');
  return `${start}-${sha256(whole).toString('hex').slice(0, HASH_LENGTH)}`;
}

function shardFolder(template: string, index: number, shards: number): string {
  return `${template}/${index + 1}-of-${shards}`;
}
