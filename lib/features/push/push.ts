import pMap from 'p-map';
import { FleetError, fail, messageOf } from '../../core/errors';
import { error, type Problem } from '../../core/problem';
import { count, listSome, quote } from '../../core/text';
import { type DeletionOptions, givenGlobs } from '../../gate/approvals';
import { enforceGuard } from '../../gate/guard';
import { followedTagOf } from '../../oci/address';
import { CONFIG, immutableTagOf, MANIFEST_TYPE } from '../../oci/artifact';
import { RegistryClient } from '../../oci/registry';
import { withLock } from '../../output/lock';
import { loadProject } from '../../project/load-project';
import type { ClusterSelection, CommandOptions } from '../../project/options';
import { approvedByTrailers, enforceCommitOrder } from './guards';
import { type PackedFleet, packFleet } from './pack';
import { type Comparison, compareWithPublished } from './published';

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

interface Pool extends Pick<CommandOptions, 'onProgress'> {
  readonly concurrency: number;
}

const RETRY_HINT = 'Run push again to finish.';

export async function push(options: PushOptions): Promise<PushResult> {
  const { concurrency = 8, dryRun = false, force = false, caFile, onProgress } = options;
  if (!Number.isInteger(concurrency) || concurrency < 1) {
    fail(`the concurrency is ${quote(concurrency)}`, { hint: 'Give a whole number, 1 or more.' });
  }
  const globs = givenGlobs(options.allowDelete);
  const project = await loadProject(options.cwd);
  // Nothing reads dist/ after this, so the lock is not held while the registry is at work.
  const pack = (): Promise<PackedFleet> => packFleet(project, options);
  const fleet = await (dryRun ? pack() : withLock(project.root, pack));

  const pool = { concurrency, onProgress };
  const client = new RegistryClient({ caFile });
  try {
    const comparisons = await compare(client, fleet, pool);
    // The order is checked first, because what an old commit lacks would look like deletions to approve.
    if (!force) enforceCommitOrder(comparisons, fleet.checkout);
    const losses = comparisons.flatMap((comparison) => comparison.losses ?? []);
    enforceGuard(losses, project.fleet.guard, { globs }, () => approvedByTrailers(comparisons, fleet.checkout));
    if (!dryRun) {
      // No tag moves until every upload has succeeded.
      const changed = comparisons.filter(({ status }) => status !== 'unchanged');
      await upload(client, changed, pool);
      await moveTags(client, changed, pool);
    }
    return { clusters: comparisons.map(resultOf), dryRun, problems: fleet.problems };
  } finally {
    client.close();
  }
}

function compare(client: RegistryClient, { clusters, now }: PackedFleet, pool: Pool): Promise<Comparison[]> {
  const summary = (): Problem => error('nothing was pushed, because what is published could not be read');
  return inPool(pool, 'Comparing', clusters, summary, (local) => compareWithPublished(client, local, now));
}

async function upload(client: RegistryClient, changed: readonly Comparison[], pool: Pool): Promise<void> {
  const summary = (): Problem => error('an upload failed, so no cluster moved', { hint: RETRY_HINT });
  await inPool(pool, 'Uploading', changed, summary, async ({ local: { address, artifact, layer, manifest } }) => {
    const repository = client.repository(address);
    await repository.putBlob(CONFIG);
    await repository.putBlob(layer);
    await repository.putManifest(immutableTagOf(artifact, address.tagPrefix), manifest, MANIFEST_TYPE);
  });
}

async function moveTags(client: RegistryClient, changed: readonly Comparison[], pool: Pool): Promise<void> {
  const states = new Map<string, TagState>(changed.map(({ local }) => [local.cluster.name, 'Not moved']));
  const summary = (): Problem => describeTags(states);
  await inPool(pool, 'Tagging', changed, summary, async ({ local, published }) => {
    const { address, artifact, cluster, manifest } = local;
    const repository = client.repository(address);
    // Registries have no compare-and-set, so this check makes a race with another push unlikely, not impossible.
    const current = (await repository.getManifest(address.tag))?.digest;
    if (current !== artifact.digest) {
      if (current !== published?.digest) {
        const hint = 'Another push is at work. Let it finish, and push again.';
        const problem = error(`${followedTagOf(address)} changed during this push`, { hint });
        throw new FleetError([problem], { refused: true });
      }
      // A request that fails may still have reached the registry.
      states.set(cluster.name, 'May have moved');
      await repository.putManifest(address.tag, manifest, MANIFEST_TYPE);
    }
    states.set(cluster.name, 'Moved');
  });
}

const TAG_STATES = ['Moved', 'May have moved', 'Not moved'] as const;
type TagState = (typeof TAG_STATES)[number];

function describeTags(states: ReadonlyMap<string, TagState>): Problem {
  const clustersIn = (state: TagState): string[] => [...states.keys()].filter((name) => states.get(name) === state);
  const lists = TAG_STATES.filter((state) => clustersIn(state).length > 0).map(
    (state) => `${state}: ${listSome(clustersIn(state), state === 'Not moved' ? undefined : Infinity)}.`,
  );
  const message = `the push stopped after moving ${clustersIn('Moved').length} of ${count(states.size, 'cluster')}`;
  return error(message, { hint: [...lists, RETRY_HINT].join(' ') });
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

/**
 * Works on a few items at a time. After a failure it starts no more and waits for the rest, so that nothing is still
 * under way when it throws. The error opens with `summary`, and holds the problems of every failure.
 */
async function inPool<Item, Result>(
  { concurrency, onProgress }: Pool,
  task: string,
  items: readonly Item[],
  summary: () => Problem,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const failures: unknown[] = [];
  let done = 0;
  // p-map would reject at the first failure, without waiting for the others.
  const attempt = async (item: Item): Promise<Result[]> => {
    if (failures.length > 0) return [];
    try {
      const result = await work(item);
      onProgress?.({ task, done: ++done, total: items.length });
      return [result];
    } catch (thrown) {
      failures.push(thrown);
      return [];
    }
  };
  const results = await pMap(items, attempt, { concurrency: Math.min(concurrency, Number.MAX_SAFE_INTEGER) });
  if (failures.length === 0) return results.flat();

  const problems = failures.flatMap((thrown) =>
    FleetError.isFleetError(thrown) ? thrown.problems : [error(messageOf(thrown))],
  );
  const distinct = new Map(problems.map((problem) => [JSON.stringify(problem), problem]));
  const refused = failures.every((thrown) => FleetError.isFleetError(thrown) && thrown.refused);
  throw new FleetError([summary(), ...distinct.values()], { refused, cause: failures[0] });
}
