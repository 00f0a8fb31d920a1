import { types } from 'node:util';
import { z } from 'zod';
import { settingsOf } from '../core/settings';
import { listContexts } from '../exec/kubectl';
import { type ClusterDiscoverySettings, clusterSettings, type DiscoverySource } from './source';

/** A cluster for each context of the kubeconfig. */
export interface KubeconfigDiscovery extends ClusterDiscoverySettings {
  readonly from: 'kubeconfig';
  /** Picks contexts by their names. */
  readonly contexts: RegExp;
}

export const kubeconfig: DiscoverySource<KubeconfigDiscovery> = {
  from: 'kubeconfig',
  schema: settingsOf<KubeconfigDiscovery>()({
    ...clusterSettings,
    from: z.literal('kubeconfig'),
    contexts: z.custom<RegExp>(types.isRegExp, 'a regular expression such as /^prod-/'),
  }),
  async listClusters({ contexts }) {
    // Unlike `test`, `search` keeps no state between calls.
    const picked = (await listContexts()).filter((name) => name.search(contexts) >= 0);
    return picked.map((name) => ({ name, object: name, context: name, labels: {}, isReady: true }));
  },
};
