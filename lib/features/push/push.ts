import { fail } from '../../core/errors';
import type { Problem } from '../../core/problem';
import { quote } from '../../core/text';
import type { DeletionOptions } from '../../fleet/summary';
import { givenGlobs } from '../../gate/guard';
import { immutableTagOf } from '../../oci/artifact';
import { RegistryClient } from '../../oci/registry';
import { withLock } from '../../output/lock';
import { loadProject } from '../../project/load-project';
import type { ClusterSelection, CommandOptions } from '../../project/options';
import { type PackedFleet, packFleet } from './pack';
import { planPush, type Step } from './plan';
import { publish } from './publish';

export interface PushOptions extends CommandOptions, ClusterSelection, DeletionOptions {
  /** Reads the registry and runs every guard, and uploads nothing. */
  readonly dryRun?: boolean;
  /** Replaces an artifact even if its commit is not in this one's history. The deletion guard still runs. */
  readonly force?: boolean;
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

const DEFAULT_CONCURRENCY = 8;

export async function push(options: PushOptions): Promise<PushResult> {
  const { concurrency = DEFAULT_CONCURRENCY, dryRun = false, force = false, caFile, onProgress } = options;
  if (!Number.isInteger(concurrency) || concurrency < 1) {
    fail(`the concurrency is ${quote(concurrency)}`, { hint: 'Give a whole number, 1 or more.' });
  }
  const globs = givenGlobs(options.allowDelete);
  const project = await loadProject(options.cwd);
  const read = (): Promise<PackedFleet> => packFleet(project, options);
  const packed = await (dryRun ? read() : withLock(project.root, read));

  const pool = { concurrency, onProgress };
  const client = new RegistryClient({ caFile });
  try {
    const steps = await planPush(client, packed, { globs, force, guard: project.fleet.guard }, pool);
    const changes = steps.filter((step) => step.status !== 'unchanged');
    if (!dryRun) await publish(client, changes, pool);
    return { clusters: steps.map(outcomeOf), dryRun, problems: packed.problems };
  } finally {
    client.close();
  }
}

function outcomeOf({ local, published, status }: Step): PushedCluster {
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
