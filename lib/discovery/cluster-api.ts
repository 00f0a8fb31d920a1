import { valueAt } from '../core/data';
import {
  type DiscoverySource,
  type InventoryDiscovery,
  inventorySchema,
  listMatching,
  type ObjectQuery,
  toListed,
} from './source';

/** Where v1beta2 and v1beta1 say that the control plane has come up. */
const READY_FIELDS = [
  ['status', 'initialization', 'controlPlaneInitialized'],
  ['status', 'controlPlaneReady'],
];

function objectsOf({ context, namespace, selector }: InventoryDiscovery): ObjectQuery {
  return { resource: 'clusters.cluster.x-k8s.io', context, namespace, selector };
}

export const clusterApi: DiscoverySource<InventoryDiscovery> = {
  from: 'cluster-api',
  schema: inventorySchema,
  objectsOf,
  async listClusters(settings) {
    return (await listMatching(settings.context, objectsOf(settings))).map((object) => {
      const isReady = READY_FIELDS.some((field) => valueAt(object, field) === true);
      return toListed(object, isReady, valueAt(object, ['spec', 'topology', 'version']));
    });
  },
};
