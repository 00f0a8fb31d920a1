import { argoObjects } from '../delivery/argo/sync-objects';
import { fluxObjects } from '../delivery/flux/sync-objects';
import { MARKER_FILE, rootUnit, type SyncUnit, templateUnits } from '../delivery/layout';
import type { ResolvedDelivery } from '../delivery/model';
import { type SyncTarget, syncMetadata } from '../delivery/sync-target';
import type { KubeObject } from '../kubernetes/objects';
import type { ResolvedCluster, ResolvedFleet } from '../resolve/model';
import type { SharedObjects } from './model';

export function syncTarget(fleet: ResolvedFleet, cluster: string, delivery: ResolvedDelivery): SyncTarget {
  const { name } = fleet.definition;
  const templates = [...fleet.templates.keys()].sort();
  const units = templateUnits(name, cluster, templates, delivery.split);
  return { fleet: name, cluster, delivery, root: rootUnit(name, cluster, delivery.split), units };
}

export function syncObjects(target: SyncTarget): KubeObject[] {
  return target.delivery.engine === 'flux' ? fluxObjects(target) : argoObjects(target);
}

/** What delivery adds to a cluster's folder: the sync objects that it holds, for itself or as a hub, and its markers. */
export function renderSync({ name, delivery }: ResolvedCluster, fleet: ResolvedFleet): SharedObjects[] {
  const held = fleet.clusters.flatMap((served): SharedObjects[] => {
    if (served.delivery?.host !== name) return [];
    const objects = syncObjects(syncTarget(fleet, served.name, served.delivery));
    return [{ name: served.name === name ? 'sync' : `sync-${served.name}`, objects }];
  });
  return delivery === undefined ? held : [...held, ...markersOf(syncTarget(fleet, name, delivery))];
}

/**
 * A unit prunes its last instance only if its folder still exists, and under Argo CD only if an object is left in it.
 * A root that holds its own sync object needs no marker.
 */
function markersOf(target: SyncTarget): SharedObjects[] {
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
