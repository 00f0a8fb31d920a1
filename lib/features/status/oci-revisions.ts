import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration } from '../../core/duration';
import { problemsOf } from '../../core/errors';
import type { ArtifactAddress } from '../../delivery/settings';
import { blocked, type Revisions, shortRevision } from '../../delivery/status';
import { followedTagOf } from '../../oci/address';
import type { RegistryClient } from '../../oci/registry';
import { publishedState } from '../push';

/** Only the digest at the followed tag is current, and only while it holds the cluster's folder as it is here. */
export async function ociRevisions(
  client: RegistryClient,
  address: ArtifactAddress,
  folder: string,
  timeoutMs: number,
): Promise<Revisions> {
  const tag = followedTagOf(address);
  // The client's own limit is for one request, and it retries.
  const late = sleep(timeoutMs, 'late' as const, { ref: false });
  try {
    const published = await Promise.race([publishedState(client, address, folder), late]);
    if (published === 'late') return blocked('unknown', `${tag} gave no answer within ${formatDuration(timeoutMs)}`);
    if (!published?.isCurrent) {
      const found = published ? 'holds other content' : 'does not exist';
      return blocked('behind', `dist/ is not pushed: ${tag} ${found}. Run "cdk8s-fleet push"`);
    }
    const { digest } = published;
    return {
      wanted: digest,
      mismatch: (revision) =>
        revision === digest
          ? undefined
          : { state: 'behind', reason: `it is on ${shortRevision(revision)}, and ${shortRevision(digest)} is pushed` },
    };
  } catch (thrown) {
    return blocked('unknown', `${tag} cannot be read: ${problemsOf(thrown)[0]?.message}`);
  }
}
