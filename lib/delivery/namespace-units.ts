import { sha256 } from '../core/digest';
import type { KubeObject } from '../kubernetes/objects';
import { engineNamed } from './index';
import { type SyncTarget, type SyncUnit, syncName } from './layout';
import type { EngineName } from './settings';

// Clusters hold these names and paths, so they can never change.
const FOLDER = '_namespaces';
const SHARDS = 16;

function shardName(index: number): string {
  return `${index + 1}-of-${SHARDS}`;
}

/**
 * The folder of each of a split cluster's Namespaces that leaves the root, because they are too many for it. One that
 * the engine prunes has to stay: the root would delete it, with all that is in it, before another unit took it over.
 */
export function namespaceFolders(engine: EngineName, namespaces: readonly KubeObject[]): Map<KubeObject, string> {
  const { mostRootNamespaces = Infinity, keeps } = engineNamed(engine);
  const moved = namespaces.length > mostRootNamespaces ? namespaces.filter(keeps) : [];
  return new Map(
    moved.map((one) => [one, `${FOLDER}/${shardName(sha256(one.metadata.name).readUInt32BE(0) % SHARDS)}`]),
  );
}

/** The units that apply those folders. */
export function namespaceUnits({ fleet, cluster }: SyncTarget): SyncUnit[] {
  return Array.from({ length: SHARDS }, (_, index) => ({
    name: syncName(fleet, cluster, 'fleet', 'namespaces', shardName(index)),
    folder: `${FOLDER}/${shardName(index)}`,
  }));
}
