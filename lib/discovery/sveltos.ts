import { valueAt } from '../core/data';
import { type InventoryDiscovery, inventorySchema, listMatching, type Source, toListed } from './source';

export const sveltos: Source<InventoryDiscovery> = {
  from: 'sveltos',
  schema: inventorySchema,
  async listClusters({ context, namespace, selector }) {
    const resources = ['sveltosclusters.lib.projectsveltos.io'];
    return (await listMatching({ context, namespace, resources }, selector)).map((object) =>
      toListed(object, valueAt(object, ['status', 'ready']) === true, valueAt(object, ['status', 'version'])),
    );
  },
};
