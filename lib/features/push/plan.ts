import type { GuardSettings } from '../../config/fleet';
import { error } from '../../core/problem';
import { NO_TRAILERS } from '../../gate/approvals';
import { enforceGuard } from '../../gate/guard';
import type { ClusterLosses } from '../../gate/losses';
import type { Artifact } from '../../oci/artifact';
import { unpackLayer } from '../../oci/artifact-layer';
import type { RegistryClient } from '../../oci/registry';
import type { PackedCluster, PackedFleet } from './pack';
import { inPool, type Pool } from './pool';
import { followedTagOf, readPublished, readPublishedFiles } from './published';
import { approvedByTrailers, lossesBetween } from './published-guard';
import { enforceOrder } from './published-order';
import type { PushedCluster } from './push';

/** What a push does for one cluster. */
export interface Step {
  readonly local: PackedCluster;
  readonly published: Artifact | undefined;
  readonly status: PushedCluster['status'];
  readonly losses?: ClusterLosses;
}

export interface Rules {
  readonly globs: readonly string[];
  readonly guard: GuardSettings | undefined;
  readonly force: boolean;
}

/** Compares with what is published, and throws if that may not be replaced. It changes nothing. */
export async function planPush(client: RegistryClient, fleet: PackedFleet, rules: Rules, pool: Pool): Promise<Step[]> {
  const { clusters, checkout, now } = fleet;
  const found = new Map<PackedCluster, Step>();
  const compare = async (local: PackedCluster): Promise<void> => {
    found.set(local, await stepFor(client, local, now));
  };
  await inPool(pool, 'Comparing', clusters, compare, () =>
    error('nothing was pushed, because what is published could not be read'),
  );
  const steps = clusters.map((local) => found.get(local) as Step);

  // First, because what an old commit lacks would look like deletions to approve.
  if (!rules.force) enforceOrder(checkout, replacedCommits(steps));
  const losing = steps.flatMap(({ losses, published }) => (losses ? [{ losses, commit: published?.commit }] : []));
  enforceGuard(
    losing.map(({ losses }) => losses),
    rules.guard,
    { globs: rules.globs },
    () => (checkout ? approvedByTrailers(checkout.folder, losing) : NO_TRAILERS),
  );
  return steps;
}

async function stepFor(client: RegistryClient, local: PackedCluster, now: Date): Promise<Step> {
  const { address, cluster } = local;
  const published = await readPublished(client, address, cluster.name);
  if (published === undefined) return { local, published, status: 'created' };
  if (published.contentDigest === local.artifact.contentDigest) return { local, published, status: 'unchanged' };
  const before = await readPublishedFiles(client, address, published);
  const losses = lossesBetween(before, await unpackLayer(local.layer), followedTagOf(address), cluster, now);
  return { local, published, status: 'updated', losses };
}

function replacedCommits(steps: readonly Step[]): Map<string, string[]> {
  const clusters = new Map<string, string[]>();
  for (const { local, published, status } of steps) {
    if (status !== 'updated' || published?.commit === undefined) continue;
    clusters.set(published.commit, [...(clusters.get(published.commit) ?? []), local.cluster.name]);
  }
  return clusters;
}
