import type { ArtifactAddress } from '../../delivery/settings';
import type { RegistryClient } from '../../oci/registry';
import type { PublishedState } from './published';
import type { PushOptions, PushResult } from './push';

export type { PushedCluster, PushOptions, PushResult } from './push';

/** Publishes `dist/` as one OCI artifact for each cluster. Throws a `FleetError` on an error or a refusal. */
export async function push(options: PushOptions = {}): Promise<PushResult> {
  return (require('./push') as typeof import('./push')).push(options);
}

/** Compares a cluster's followed tag with its folder in `dist/`. Gives nothing if the tag does not exist. */
export async function publishedState(
  client: RegistryClient,
  address: ArtifactAddress,
  clusterFolder: string,
): Promise<PublishedState | undefined> {
  return (require('./published') as typeof import('./published')).publishedState(client, address, clusterFolder);
}
