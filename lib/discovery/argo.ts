import { valueAt } from '../core/data';
import { type DiscoverySource, type InventoryDiscovery, inventorySchema, listMatching, toListed } from './source';

/** Of a Secret's data only `name` is decoded. `config` holds credentials, and so may an annotation or a URL. */
export const argo: DiscoverySource<InventoryDiscovery> = {
  from: 'argo',
  schema: inventorySchema,
  async listClusters({ context, namespace = 'argocd', selector }) {
    const listing = { context, namespace, resources: ['secrets'], selector: 'argocd.argoproj.io/secret-type=cluster' };
    return (await listMatching(listing, selector)).map((secret) => {
      const listed = toListed(secret, true, secret.metadata.labels?.['argocd.argoproj.io/kubernetes-version']);
      const name = Buffer.from(String(valueAt(secret, ['data', 'name']) ?? ''), 'base64').toString();
      // Argo CD stores the server's URL when a cluster was given no name.
      if (name === '' || /:\/\/.*@/.test(name)) return listed;
      return { ...listed, name: name.includes('://') ? listed.name : name, destination: name };
    });
  },
};
