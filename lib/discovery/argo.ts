import { valueAt } from '../core/data';
import { parseSelector } from '../kubernetes/selector';
import {
  type DiscoverySource,
  type InventoryDiscovery,
  inventorySchema,
  listMatching,
  type ObjectQuery,
  toListed,
} from './source';

function objectsOf({ context, namespace = 'argocd', selector }: InventoryDiscovery): ObjectQuery {
  const matchExpressions = [...parseSelector('argocd.argoproj.io/secret-type=cluster'), ...parseSelector(selector)];
  return { resource: 'secrets', context, namespace, selector: { matchExpressions } };
}

/** Of a Secret's data only `name` is decoded. `config` holds credentials, and so may an annotation or a URL. */
export const argo: DiscoverySource<InventoryDiscovery> = {
  from: 'argo',
  schema: inventorySchema,
  objectsOf,
  async listClusters(settings) {
    return (await listMatching(settings.context, objectsOf(settings))).map((secret) => {
      const listed = toListed(secret, true, secret.metadata.labels?.['argocd.argoproj.io/kubernetes-version']);
      const name = Buffer.from(String(valueAt(secret, ['data', 'name']) ?? ''), 'base64').toString();
      // Argo CD stores the server's URL when a cluster was given no name.
      if (name === '' || /:\/\/.*@/.test(name)) return listed;
      return { ...listed, name: name.includes('://') ? listed.name : name, destination: name };
    });
  },
};
