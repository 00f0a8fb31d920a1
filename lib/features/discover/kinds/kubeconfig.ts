import type { KubeconfigDiscovery } from '../../../config/discovery';
import { listContexts } from '../../../exec/kubectl';
import type { ListedCluster } from './listed';

export async function listKubeconfig({ contexts }: KubeconfigDiscovery): Promise<ListedCluster[]> {
  // Unlike `test`, `search` keeps no state between calls.
  const picked = (await listContexts()).filter((name) => name.search(contexts) >= 0);
  return picked.map((name) => ({ name, object: name, context: name, labels: {}, isReady: true }));
}
