import { FleetError } from '../../core/errors';
import { error, type Problem } from '../../core/problem';
import { count, listSome } from '../../core/text';
import { followedTagOf } from '../../oci/address';
import { CONFIG, immutableTagOf, MANIFEST_TYPE } from '../../oci/artifact';
import { confirmationTagOf, writeConfirmation } from '../../oci/confirmation';
import type { RegistryClient } from '../../oci/registry';
import { inPool, type Pool } from './pool';
import { type Comparison, readLastCommit } from './published';

const RETRY_HINT = 'Run push again to finish.';

export async function upload(client: RegistryClient, changed: readonly Comparison[], pool: Pool): Promise<void> {
  const summary = (): Problem => error('an upload failed, so no cluster moved', { hint: RETRY_HINT });
  await inPool(pool, 'Uploading', changed, summary, async ({ local: { address, artifact, layer, manifest } }) => {
    const repository = client.repository(address);
    await repository.putBlob(CONFIG);
    await repository.putBlob(layer);
    await repository.putManifest(immutableTagOf(artifact, address.tagPrefix), manifest, MANIFEST_TYPE);
  });
}

/** Notes that a commit has the files that these clusters run already. */
export async function confirm(
  client: RegistryClient,
  unchanged: readonly Comparison[],
  commit: string,
  pool: Pool,
): Promise<void> {
  const summary = (): Problem => error('this commit could not be noted, so no cluster moved', { hint: RETRY_HINT });
  await inPool(pool, 'Confirming', unchanged, summary, async (comparison) => {
    const { address } = comparison.local;
    if (comparison.published === undefined) return;
    await refuseIfOvertaken(client, comparison);
    const confirmation = writeConfirmation(comparison.published.manifest, commit);
    await client.repository(address).putManifest(confirmationTagOf(address.tag), confirmation, MANIFEST_TYPE);
  });
}

/** Registries have no compare-and-set, so this check makes a race with another push unlikely, not impossible. */
async function refuseIfOvertaken(client: RegistryClient, { local, published, lastCommit }: Comparison): Promise<void> {
  const { address, artifact } = local;
  const current = (await client.repository(address).getManifest(address.tag))?.digest;
  const isAsCompared =
    current === published?.digest && (!published || (await readLastCommit(client, address, published)) === lastCommit);
  // Another push of the same commit does no harm.
  if (isAsCompared || (current === artifact.digest && current !== published?.digest)) return;
  const hint = 'Another push is at work. Let it finish, and push again.';
  throw new FleetError([error(`${followedTagOf(address)} changed during this push`, { hint })], { refused: true });
}

export async function moveTags(client: RegistryClient, changed: readonly Comparison[], pool: Pool): Promise<void> {
  const states = new Map<string, TagState>(changed.map(({ local }) => [local.cluster.name, 'Not moved']));
  const summary = (): Problem => describeTags(states);
  await inPool(pool, 'Tagging', changed, summary, async (comparison) => {
    const { address, cluster, manifest } = comparison.local;
    await refuseIfOvertaken(client, comparison);
    // A request that fails may still have reached the registry.
    states.set(cluster.name, 'May have moved');
    await client.repository(address).putManifest(address.tag, manifest, MANIFEST_TYPE);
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
