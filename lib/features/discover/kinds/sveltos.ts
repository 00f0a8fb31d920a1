import type { InventoryDiscovery } from '../../../config/discovery';
import { valueAt } from '../../../core/data';
import { type ListedCluster, listedCluster, listPicked } from './listed';

export async function listSveltos({ context, namespace, selector }: InventoryDiscovery): Promise<ListedCluster[]> {
  const resources = ['sveltosclusters.lib.projectsveltos.io'];
  return (await listPicked({ context, namespace, resources }, selector)).map((object) =>
    listedCluster(object, valueAt(object, ['status', 'ready']) === true, valueAt(object, ['status', 'version'])),
  );
}
