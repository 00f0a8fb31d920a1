import { FleetError } from '../../core/errors';
import { error, type Problem } from '../../core/problem';
import { count, listSome } from '../../core/text';
import { CONFIG, immutableTagOf, MANIFEST_TYPE } from '../../oci/artifact';
import type { RegistryClient } from '../../oci/registry';
import type { Step } from './plan';
import { inPool, type Pool } from './pool';
import { followedTagOf } from './published';

const AGAIN = 'Run push again to finish.';

/** Uploads every artifact, and only then moves the tags that clusters follow. */
export async function publish(client: RegistryClient, steps: readonly Step[], pool: Pool): Promise<void> {
  async function upload({ local }: Step): Promise<void> {
    const repository = client.repository(local.address);
    await repository.putBlob(CONFIG);
    await repository.putBlob(local.layer);
    await repository.putManifest(
      immutableTagOf(local.artifact, local.address.tagPrefix),
      local.manifest,
      MANIFEST_TYPE,
    );
  }
  await inPool(pool, 'Uploading', steps, upload, () => error('an upload failed, so no cluster moved', { hint: AGAIN }));

  const fates = new Map<Step, Fate>();
  async function move(step: Step): Promise<void> {
    const { address, artifact, manifest } = step.local;
    const repository = client.repository(address);
    // Registries have no compare-and-set, so this narrows the gap for another push and cannot close it.
    const current = (await repository.getManifest(address.tag))?.digest;
    if (current !== artifact.digest) {
      if (current !== step.published?.digest) {
        const hint = 'Another push is at work. Let it finish, and push again.';
        throw new FleetError([error(`${followedTagOf(address)} changed during this push`, { hint })], {
          refused: true,
        });
      }
      fates.set(step, 'May have moved');
      await repository.putManifest(address.tag, manifest, MANIFEST_TYPE);
    }
    fates.set(step, 'Moved');
  }
  await inPool(pool, 'Tagging', steps, move, () => describeStop(steps, fates));
}

/** A request that failed may still have reached the registry. */
const FATES = ['Moved', 'May have moved', 'Not moved'] as const;
type Fate = (typeof FATES)[number];

function describeStop(steps: readonly Step[], fates: ReadonlyMap<Step, Fate>): Problem {
  const namesOf = (fate: Fate): string[] =>
    steps.filter((step) => (fates.get(step) ?? 'Not moved') === fate).map((step) => step.local.cluster.name);
  const lists = FATES.filter((fate) => namesOf(fate).length > 0).map(
    (fate) => `${fate}: ${listSome(namesOf(fate), fate === 'Not moved' ? undefined : Infinity)}.`,
  );
  const message = `the push stopped after moving ${namesOf('Moved').length} of ${count(steps.length, 'cluster')}`;
  return error(message, { hint: [...lists, AGAIN].join(' ') });
}
