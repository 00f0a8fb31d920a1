import { valueAt } from '../core/data';
import { type DiscoverySource, type InventoryDiscovery, inventorySchema, listMatching, toListed } from './source';

/** Where v1beta2 and v1beta1 say that the control plane has come up. */
const READY_FIELDS = [
  ['status', 'initialization', 'controlPlaneInitialized'],
  ['status', 'controlPlaneReady'],
];

export const clusterApi: DiscoverySource<InventoryDiscovery> = {
  from: 'cluster-api',
  schema: inventorySchema,
  async listClusters({ context, namespace, selector }) {
    const resources = ['clusters.cluster.x-k8s.io'];
    return (await listMatching({ context, namespace, resources }, selector)).map((object) => {
      const isReady = READY_FIELDS.some((field) => valueAt(object, field) === true);
      return toListed(object, isReady, valueAt(object, ['spec', 'topology', 'version']));
    });
  },
};
