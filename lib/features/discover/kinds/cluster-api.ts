import type { InventoryDiscovery } from '../../../config/discovery';
import { valueAt } from '../../../core/data';
import { type ListedCluster, listedCluster, listPicked } from './listed';

/** Where v1beta2 and v1beta1 say that the control plane has come up. */
const READY_FIELDS = [
  ['status', 'initialization', 'controlPlaneInitialized'],
  ['status', 'controlPlaneReady'],
];

export async function listClusterApi({ context, namespace, selector }: InventoryDiscovery): Promise<ListedCluster[]> {
  const resources = ['clusters.cluster.x-k8s.io'];
  return (await listPicked({ context, namespace, resources }, selector)).map((object) => {
    const isReady = READY_FIELDS.some((field) => valueAt(object, field) === true);
    return listedCluster(object, isReady, valueAt(object, ['spec', 'topology', 'version']));
  });
}
