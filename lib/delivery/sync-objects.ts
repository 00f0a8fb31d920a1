import type { KubeObject } from '../kubernetes/objects';
import { engineNamed } from './index';
import { type FleetOutline, MARKER_FILE, type SyncTarget, type SyncUnit, syncMetadata, syncTarget } from './layout';
import type { ResolvedDelivery } from './settings';

interface Cluster {
  readonly name: string;
  readonly delivery: ResolvedDelivery | undefined;
}

interface SyncFile {
  readonly name: string;
  /** In the cluster's folder. @default `_fleet/<name>.yaml` */
  readonly path?: string;
  readonly objects: KubeObject[];
}

/** What delivery adds to a cluster's folder: the sync objects that it holds, for itself or as a hub, and its markers. */
export function syncFiles(fleet: FleetOutline, { name, delivery }: Cluster, clusters: readonly Cluster[]): SyncFile[] {
  const held = clusters.flatMap((served): SyncFile[] => {
    if (served.delivery?.host !== name) return [];
    const objects = syncObjects(syncTarget(fleet, served.name, served.delivery));
    return [{ name: served.name === name ? 'sync' : `sync-${served.name}`, objects }];
  });
  if (delivery === undefined) return held;
  return [...held, ...markersOf(syncTarget(fleet, name, delivery))];
}

/** The sync objects to apply by hand. The root then applies the other units, unless they are on a hub. */
export function bootstrapObjects(fleet: FleetOutline, cluster: string, delivery: ResolvedDelivery): KubeObject[] {
  const target = syncTarget(fleet, cluster, delivery);
  return syncObjects(delivery.host === cluster ? { ...target, units: [] } : target);
}

function syncObjects(target: SyncTarget): KubeObject[] {
  return engineNamed(target.delivery.engine).syncObjects(target);
}

/**
 * A unit prunes its last instance only if its folder still exists, and under Argo CD only if an object is left in it.
 * A root that holds its own sync object needs no marker.
 */
function markersOf(target: SyncTarget): SyncFile[] {
  const isOnHub = target.delivery.host !== target.cluster;
  // The engine's namespace is on the hub.
  const namespace = isOnHub ? 'default' : target.delivery.namespace;
  const objectsOf = ({ name }: SyncUnit): KubeObject[] => [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { ...syncMetadata(target, name), namespace } },
  ];
  const ofUnits = target.units.map((unit) => ({
    name: `marker.${unit.folder.replace('/', '.')}`,
    path: `${unit.folder}/${MARKER_FILE}`,
    objects: objectsOf(unit),
  }));
  return isOnHub ? [{ name: 'marker', objects: objectsOf(target.root) }, ...ofUnits] : ofUnits;
}
