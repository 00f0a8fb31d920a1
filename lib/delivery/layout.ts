import { sha256 } from '../core/digest';
import { type KubeMetadata, type KubeObject, TEMPLATE_LABEL } from '../kubernetes/objects';
import type { ResolvedDelivery, Split, TemplateDelivery } from './settings';

// Clusters hold these names and paths, so they can never change. Two rules keep an engine from pruning workloads when
// `split` changes: a name always has the same path, and a path either keeps all its files or stops existing.

/** Every sync object has these labels, with the name of its fleet and of the cluster that it delivers to. */
export const FLEET_LABEL = 'cdk8s-fleet/fleet';
export const CLUSTER_LABEL = 'cdk8s-fleet/cluster';

export const SHARED_FOLDER = '_fleet';
/** In the folder of each unit besides the root. No instance can have this name. */
export const MARKER_FILE = '_marker.yaml';
const MAX_NAME = 63;
const HASH_LENGTH = 10;

/** What one sync object covers. */
export interface SyncUnit {
  readonly name: string;
  /** Relative to the cluster's folder, and empty for all of it. */
  readonly folder: string;
}

/** All that one cluster's sync objects are made from. */
export interface SyncTarget {
  readonly fleet: string;
  readonly cluster: string;
  readonly delivery: ResolvedDelivery;
  readonly root: SyncUnit;
  /** Those besides the root. */
  readonly units: readonly SyncUnit[];
}

/** What delivery needs of a resolved fleet, which it cannot import. */
export interface FleetOutline {
  readonly definition: { readonly name: string };
  readonly templates: ReadonlyMap<
    string,
    { readonly props: { readonly name: string; readonly delivery?: TemplateDelivery } }
  >;
}

export function syncTarget(outline: FleetOutline, cluster: string, delivery: ResolvedDelivery): SyncTarget {
  const fleet = outline.definition.name;
  const { split } = delivery;
  if (split === undefined)
    return { fleet, cluster, delivery, root: { name: syncName(fleet, cluster), folder: '' }, units: [] };
  // This root covers only `_fleet/`, so it needs another name: under the same one, it would prune every workload.
  const root = { name: syncName(fleet, cluster, 'fleet', 'root'), folder: SHARED_FOLDER };
  // A template has its units even with no instances, since a unit must still be there to prune its last one.
  const folders = [...outline.templates.keys()].sort().flatMap((template) => {
    if (split === 'template') return [template];
    return Array.from({ length: split.shards }, (_, index) => shardFolder(template, index, split.shards));
  });
  const units = folders.map((folder) => ({ name: syncName(fleet, cluster, ...folder.split('/')), folder }));
  return { fleet, cluster, delivery, root, units };
}

/** The folder of an instance's file. A shard's has the count in it, so that no folder is ever half emptied. */
export function instanceFolder(template: string, instance: string, split: Split | undefined): string {
  if (typeof split !== 'object') return template;
  return shardFolder(template, sha256(instance).readUInt32BE(0) % split.shards, split.shards);
}

function shardFolder(template: string, index: number, shards: number): string {
  return `${template}/${index + 1}-of-${shards}`;
}

/** No part holds a dot, so different parts give different names. Engines put the name in a label's value. */
export function syncName(...parts: readonly string[]): string {
  const whole = parts.join('.');
  if (whole.length <= MAX_NAME) return whole;
  const start = whole.slice(0, MAX_NAME - HASH_LENGTH - 1).replace(/[-.]+$/, '');
  return `${start}-${sha256(whole).toString('hex').slice(0, HASH_LENGTH)}`;
}

export function syncMetadata({ fleet, cluster, delivery }: SyncTarget, name: string): KubeMetadata {
  return { name, namespace: delivery.namespace, labels: { [FLEET_LABEL]: fleet, [CLUSTER_LABEL]: cluster } };
}

/** A unit's folder from the top of the source. It is empty for the whole of an artifact. */
export function sourcePath({ source }: ResolvedDelivery, { folder }: SyncUnit): string {
  return [source.type === 'git' ? source.path : '', folder].filter((part) => part !== '').join('/');
}

/** True for a sync object or a marker, which the fleet makes for delivery and no template does. */
export function isDeliveryObject({ metadata: { labels } }: KubeObject): boolean {
  return labels?.[FLEET_LABEL] !== undefined && labels[TEMPLATE_LABEL] === undefined;
}
