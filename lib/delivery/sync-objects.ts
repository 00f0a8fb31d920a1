import { append, type DataMap } from '../core/data';
import type { KubeObject } from '../kubernetes/objects';
import { ownedFieldsOf } from '../kubernetes/owned-fields';
import { engineNamed } from './index';
import {
  type FleetOutline,
  instanceFolder,
  MARKER_FILE,
  type SyncTarget,
  type SyncUnit,
  syncMetadata,
  syncTarget,
} from './layout';
import { patchedSyncObjects } from './patches';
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

interface InstanceObjects {
  readonly instance: { readonly name: string; readonly template: { readonly name: string } };
  readonly objects: readonly KubeObject[];
}

/** An engine's rules for the fields that controllers own, by the folder of the unit that needs them. */
export type IgnoreRules = ReadonlyMap<string, readonly DataMap[]>;

export function ignoreRules({ engine, split }: ResolvedDelivery, instances: readonly InstanceObjects[]): IgnoreRules {
  if (!instances.some(({ objects }) => objects.some((object) => ownedFieldsOf(object).length > 0))) return new Map();
  const byFolder = new Map<string, KubeObject[]>();
  for (const { instance, objects } of instances) {
    const folder = split === undefined ? '' : instanceFolder(instance.template.name, instance.name, split);
    for (const object of objects) append(byFolder, folder, object);
  }
  return new Map([...byFolder].map(([folder, objects]) => [folder, engineNamed(engine).ignoring.rulesFor(objects)]));
}

/** What delivery adds to a cluster's folder: the sync objects that it holds, for itself or as a hub, and its markers. */
export function syncFiles<Served extends Cluster>(
  fleet: FleetOutline,
  { name, delivery }: Cluster,
  clusters: readonly Served[],
  rulesOf: (cluster: Served) => IgnoreRules,
): SyncFile[] {
  const held = clusters.flatMap((served): SyncFile[] => {
    if (served.delivery?.host !== name) return [];
    const objects = syncObjects(fleet, syncTarget(fleet, served.name, served.delivery), rulesOf(served));
    return [{ name: served.name === name ? 'sync' : `sync-${served.name}`, objects }];
  });
  if (delivery === undefined) return held;
  return [...held, ...markersOf(syncTarget(fleet, name, delivery))];
}

/** The sync objects to apply by hand. The root then applies the other units, unless they are on a hub. */
export function bootstrapObjects(
  fleet: FleetOutline,
  cluster: string,
  delivery: ResolvedDelivery,
  rules: IgnoreRules,
): KubeObject[] {
  const target = syncTarget(fleet, cluster, delivery);
  return syncObjects(fleet, delivery.host === cluster ? { ...target, units: [] } : target, rules);
}

/** The rules come after the patches, since a patch that sets a list would replace them. */
function syncObjects(fleet: FleetOutline, target: SyncTarget, rules: IgnoreRules): KubeObject[] {
  const { syncKind, ignoring } = engineNamed(target.delivery.engine);
  const byName = new Map([target.root, ...target.units].map(({ name, folder }) => [name, rules.get(folder)]));
  return patchedSyncObjects(fleet, target).map((object) => {
    const own = object.kind === syncKind ? byName.get(object.metadata.name) : undefined;
    return own?.length ? ignoring.add(object, own) : object;
  });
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
