import type { KubeMetadata } from '../kubernetes/objects';
import { CLUSTER_LABEL, FLEET_LABEL } from './labels';
import type { SyncUnit } from './layout';
import type { ResolvedDelivery } from './model';

/** All that one cluster's sync objects are made from. */
export interface SyncTarget {
  readonly fleet: string;
  readonly cluster: string;
  readonly delivery: ResolvedDelivery;
  readonly root: SyncUnit;
  /** Those besides the root. */
  readonly units: readonly SyncUnit[];
}

export function syncMetadata({ fleet, cluster, delivery }: SyncTarget, name: string): KubeMetadata {
  return { name, namespace: delivery.namespace, labels: { [FLEET_LABEL]: fleet, [CLUSTER_LABEL]: cluster } };
}

/** A unit's folder from the top of the source. It is empty for the whole of an artifact. */
export function sourcePath({ source }: ResolvedDelivery, { folder }: SyncUnit): string {
  return [source.type === 'git' ? source.path : '', folder].filter((part) => part !== '').join('/');
}
