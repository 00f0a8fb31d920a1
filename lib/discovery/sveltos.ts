import { valueAt } from '../core/data';
import {
  type DiscoverySource,
  type InventoryDiscovery,
  inventorySchema,
  listMatching,
  type ObjectQuery,
  toListed,
} from './source';

function objectsOf({ context, namespace, selector }: InventoryDiscovery): ObjectQuery {
  return { resource: 'sveltosclusters.lib.projectsveltos.io', context, namespace, selector };
}

export const sveltos: DiscoverySource<InventoryDiscovery> = {
  from: 'sveltos',
  schema: inventorySchema,
  objectsOf,
  async listClusters(settings) {
    return (await listMatching(settings.context, objectsOf(settings))).map((object) =>
      toListed(object, valueAt(object, ['status', 'ready']) === true, valueAt(object, ['status', 'version'])),
    );
  },
};
