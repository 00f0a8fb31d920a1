import type { DataMap } from '../core/data';
import type { KubeObject } from '../kubernetes/objects';
import { ownedFieldsOf } from '../kubernetes/owned-fields';
import { engineNamed } from './index';
import { type FleetOutline, MARKER_FILE, type SyncTarget, type SyncUnit, syncMetadata, syncTarget } from './layout';
import { namespaceUnits } from './namespace-units';
import type { InstanceObjects } from './needs';
import type { UnitOrder } from './ordering';
import { patchedSyncObjects } from './patches';
import type { ResolvedDelivery } from './settings';
import { byUnit, unitOrders } from './unit-order';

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

/** What a unit's sync object and marker take from its instances. It holds none of their objects. */
interface UnitFacts {
  /** The engine's rules for the fields that controllers own. */
  readonly ignoreRules: readonly DataMap[];
  readonly order: UnitOrder;
}

/** By the folder of each unit that has instances, or is one of the cluster's units of Namespaces. */
export type FactsByUnit = ReadonlyMap<string, UnitFacts>;

const UNORDERED: UnitOrder = {
  after: [],
  awaited: undefined,
  lateKinds: [],
  hasAwaitedJob: false,
  hasCustomResources: false,
};

export function unitFacts(
  target: SyncTarget,
  instances: readonly InstanceObjects[],
  hasNamespaceUnits: boolean,
): FactsByUnit {
  const { engine, split } = target.delivery;
  const contents = byUnit(instances, split);
  const hasOwned = instances.some(({ objects }) => objects.some((object) => ownedFieldsOf(object).length > 0));
  const rulesIn = (folder: string): DataMap[] =>
    hasOwned
      ? engineNamed(engine).ignoring.rulesFor(contents.get(folder)?.flatMap(({ objects }) => objects) ?? [])
      : [];
  const first = hasNamespaceUnits ? namespaceUnits(target) : [];
  const facts = new Map<string, UnitFacts>(first.map(({ folder }) => [folder, { ignoreRules: [], order: UNORDERED }]));
  for (const [folder, order] of unitOrders(target, contents)) {
    const after = [...first.map(({ name }) => ({ name, isDeclared: false })), ...order.after];
    facts.set(folder, { ignoreRules: rulesIn(folder), order: { ...order, after } });
  }
  return facts;
}

/** With the units that the settings alone do not show. */
function wholeTarget(target: SyncTarget, facts: FactsByUnit): SyncTarget {
  return { ...target, units: [...namespaceUnits(target).filter(({ folder }) => facts.has(folder)), ...target.units] };
}

/** What delivery adds to a cluster's folder: the sync objects that it holds, for itself or as a hub, and its markers. */
export function syncFiles<Served extends Cluster>(
  fleet: FleetOutline,
  cluster: Served,
  clusters: readonly Served[],
  factsOf: (cluster: Served) => FactsByUnit,
): SyncFile[] {
  const { name, delivery } = cluster;
  const held = clusters.flatMap((served): SyncFile[] => {
    if (served.delivery?.host !== name) return [];
    const facts = factsOf(served);
    const objects = syncObjects(fleet, wholeTarget(syncTarget(fleet, served.name, served.delivery), facts), facts);
    return [{ name: served.name === name ? 'sync' : `sync-${served.name}`, objects }];
  });
  if (delivery === undefined) return held;
  const facts = factsOf(cluster);
  return [...held, ...markersOf(wholeTarget(syncTarget(fleet, name, delivery), facts), facts)];
}

/** The sync objects to apply by hand. The root then applies the other units, unless they are on a hub. */
export function bootstrapObjects(
  fleet: FleetOutline,
  cluster: string,
  delivery: ResolvedDelivery,
  facts: FactsByUnit,
): KubeObject[] {
  const target = syncTarget(fleet, cluster, delivery);
  return syncObjects(fleet, delivery.host === cluster ? { ...target, units: [] } : wholeTarget(target, facts), facts);
}

/** The rules and the order come after the patches, since a patch that sets a list would replace them. */
function syncObjects(fleet: FleetOutline, target: SyncTarget, facts: FactsByUnit): KubeObject[] {
  const { syncKind, ignoring, ordering } = engineNamed(target.delivery.engine);
  const byName = new Map([target.root, ...target.units].map(({ name, folder }) => [name, facts.get(folder)]));
  return patchedSyncObjects(fleet, target).flatMap((object) => {
    const own = object.kind === syncKind ? byName.get(object.metadata.name) : undefined;
    if (own === undefined) return object;
    return ordering.arrange(own.ignoreRules.length > 0 ? ignoring.add(object, own.ignoreRules) : object, own.order);
  });
}

/**
 * A unit prunes its last instance only if its folder still exists, and under Argo CD only if an object is left in it.
 * A root that holds its own sync object needs no marker.
 */
function markersOf(target: SyncTarget, facts: FactsByUnit): SyncFile[] {
  const isOnHub = target.delivery.host !== target.cluster;
  // The engine's namespace is on the hub.
  const namespace = isOnHub ? 'default' : target.delivery.namespace;
  const { markerObjects } = engineNamed(target.delivery.engine).ordering;
  const objectsOf = ({ name, folder }: SyncUnit): KubeObject[] => {
    const metadata = { ...syncMetadata(target, name), namespace };
    const order = facts.get(folder)?.order;
    return [{ apiVersion: 'v1', kind: 'ConfigMap', metadata }, ...((order && markerObjects?.(metadata, order)) ?? [])];
  };
  const ofUnits = target.units.map((unit) => ({
    name: `marker.${unit.folder.replace('/', '.')}`,
    path: `${unit.folder}/${MARKER_FILE}`,
    objects: objectsOf(unit),
  }));
  return isOnHub ? [{ name: 'marker', objects: objectsOf(target.root) }, ...ofUnits] : ofUnits;
}
