import { valueAt } from '../core/data';
import { type DiscoverySource, type InventoryDiscovery, inventorySchema, listMatching, toListed } from './source';

export const sveltos: DiscoverySource<InventoryDiscovery> = {
  from: 'sveltos',
  schema: inventorySchema,
  async listClusters({ context, namespace, selector }) {
    const resources = ['sveltosclusters.lib.projectsveltos.io'];
    return (await listMatching({ context, namespace, resources }, selector)).map((object) =>
      toListed(object, valueAt(object, ['status', 'ready']) === true, valueAt(object, ['status', 'version'])),
    );
  },
};
