import type { PushOptions, PushResult } from './push';

export type { PushedCluster, PushOptions, PushResult } from './push';

/** Publishes `dist/` as one OCI artifact for each cluster. Throws a `FleetError` on a fault or a refusal. */
export async function push(options: PushOptions = {}): Promise<PushResult> {
  return (require('./push') as typeof import('./push')).push(options);
}
