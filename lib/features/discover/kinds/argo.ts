import type { InventoryDiscovery } from '../../../config/discovery';
import { valueAt } from '../../../core/data';
import { type ListedCluster, listedCluster, listPicked } from './listed';

/** Of a Secret's data only `name` is decoded. `config` holds credentials, and so may an annotation or a URL. */
export async function listArgo(source: InventoryDiscovery): Promise<ListedCluster[]> {
  const { context, namespace = 'argocd' } = source;
  const listing = { context, namespace, resources: ['secrets'], selector: 'argocd.argoproj.io/secret-type=cluster' };
  return (await listPicked(listing, source.selector)).map((secret) => {
    const listed = listedCluster(secret, true, secret.metadata.labels?.['argocd.argoproj.io/kubernetes-version']);
    const name = Buffer.from(String(valueAt(secret, ['data', 'name']) ?? ''), 'base64').toString();
    // Argo CD stores the server's URL when a cluster was given no name.
    if (name === '' || /:\/\/.*@/.test(name)) return listed;
    return { ...listed, name: name.includes('://') ? listed.name : name, destination: name };
  });
}
