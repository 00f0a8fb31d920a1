import { FleetError, fail } from '../../core/errors';
import { error, type Problem, warning } from '../../core/problem';
import { quote } from '../../core/text';
import { type ApprovalOptions, givenGrants } from '../../gate/approvals';
import { immutableTagOf } from '../../oci/artifact';
import { RegistryClient } from '../../oci/registry';
import { withLock } from '../../output/lock';
import { loadProject } from '../../project/load-project';
import type { ClusterSelection, CommandOptions } from '../../project/options';
import { whyNotPublishable } from './checkout';
import { CommitOrder } from './commit-order';
import { enforceGate } from './gate';
import { type PackedFleet, packFleet } from './pack';
import { inPool, type Pool } from './pool';
import { type Comparison, compareWithPublished } from './published';
import { signArtifacts, signatureRefusals } from './sign';
import { confirm, moveTags, upload } from './upload';

export interface PushOptions extends CommandOptions, ClusterSelection, ApprovalOptions {
  /** Reads the registry and runs every check, and uploads nothing. */
  readonly dryRun?: boolean;
  /** Publishes from any branch, with uncommitted changes, and over a newer commit. The gate still runs. */
  readonly force?: boolean;
  /** Signs each artifact with cosign before any tag moves. @default false */
  readonly sign?: boolean;
  /** With `sign`: a key file, or anything else that cosign's `--key` takes. @default a keyless signature */
  readonly key?: string;
  /** A PEM file with the registry's private CA. */
  readonly caFile?: string;
  /** How many clusters to work on at once. @default 8 */
  readonly concurrency?: number;
}

/** A cluster's artifact, as its followed tag holds it after the push. */
export interface PushedCluster {
  readonly cluster: string;
  /** `created`: the followed tag did not exist. `unchanged`: it had these files already, and stays where it is. */
  readonly status: 'created' | 'updated' | 'unchanged';
  readonly repository: string;
  /** The tag that the cluster follows. */
  readonly tag: string;
  readonly immutableTag: string;
  /** The manifest's digest, which Flux and Argo CD report as the revision. */
  readonly digest: string;
  /** `<repository>@<digest>`, as `cosign sign` takes it. */
  readonly reference: string;
  /** The digest that an updated tag held before. */
  readonly previousDigest?: string;
}

export interface PushResult {
  /** The selected clusters that are delivered from a registry. */
  readonly clusters: readonly PushedCluster[];
  readonly dryRun: boolean;
  /** Warnings. Errors are thrown as a `FleetError`. */
  readonly problems: readonly Problem[];
}

export async function push(options: PushOptions): Promise<PushResult> {
  const { concurrency = 8, dryRun = false, force = false, caFile, onProgress } = options;
  if (!Number.isInteger(concurrency) || concurrency < 1) {
    fail(`the concurrency is ${quote(concurrency)}`, { hint: 'Give a whole number, 1 or more.' });
  }
  const grants = givenGrants(options);
  if (options.key !== undefined && !options.sign)
    fail('a key is given, and nothing is to be signed', { hint: 'Add --sign.' });
  // To cosign that means keyless, which would publish the signer in a public log.
  if (options.key?.trim() === '')
    fail('the key is empty', { hint: 'Check the variable that holds it, or leave out --key.' });
  const project = await loadProject(options.cwd);
  // The lock is not held while the registry is at work.
  const pack = (selection: PushOptions): Promise<PackedFleet> =>
    dryRun ? packFleet(project, selection) : withLock(project.root, () => packFleet(project, selection));
  const fleet = await pack(options);
  const unfit = whyNotPublishable(fleet.checkout, project.fleet.guard?.branch);
  if (!force) refuseFor(unfit);

  const pool = { concurrency, onProgress };
  const client = new RegistryClient({ caFile });
  try {
    const comparisons = await compare(client, fleet, pool);
    const order = new CommitOrder(comparisons, fleet.checkout);
    // The order is checked first, because what an old commit lacks would look like deletions to approve.
    if (!force) refuseFor(order.refusals());
    await enforceGate(comparisons, fleet, { settings: project.fleet.guard, grants }, async () => {
      const { leftOut: clusters, now } = fleet;
      return clusters.length === 0 ? [] : compare(client, await pack({ clusters, now }), pool);
    });
    refuseFor(signatureRefusals(comparisons, options));
    if (!dryRun) {
      // No tag moves until every upload has succeeded.
      const changed = comparisons.filter(({ status }) => status !== 'unchanged');
      await upload(client, changed, pool);
      if (options.sign) await signArtifacts(client, comparisons, options, pool);
      // A forced commit of another branch must not stand in the way of clusters that it does not change.
      if (fleet.checkout && unfit.length === 0) await confirm(client, order.toConfirm(), fleet.checkout.commit, pool);
      await moveTags(client, changed, pool);
    }
    const forced = unfit.map(({ message }) => warning(message));
    return { clusters: comparisons.map(resultOf), dryRun, problems: [...fleet.problems, ...forced] };
  } finally {
    client.close();
  }
}

function refuseFor(problems: readonly Problem[]): void {
  if (problems.length > 0) throw new FleetError(problems, { refused: true });
}

function compare(client: RegistryClient, fleet: PackedFleet, pool: Pool): Promise<Comparison[]> {
  const summary = (): Problem => error('nothing was pushed, because what is published could not be read');
  return inPool(pool, 'Comparing', fleet.clusters, summary, (local) => compareWithPublished(client, local, fleet));
}

function resultOf({ local, published, status }: Comparison): PushedCluster {
  const { repository, tag, tagPrefix } = local.address;
  const artifact = status === 'unchanged' && published ? published : local.artifact;
  return {
    cluster: local.cluster.name,
    status,
    repository,
    tag,
    immutableTag: immutableTagOf(artifact, tagPrefix),
    digest: artifact.digest,
    reference: `${repository}@${artifact.digest}`,
    ...(status === 'updated' && { previousDigest: published?.digest }),
  };
}
