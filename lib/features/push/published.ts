import * as path from 'node:path';
import { fail, messageOf } from '../../core/errors';
import { quote } from '../../core/text';
import type { SignatureKind } from '../../delivery/engine';
import type { ArtifactAddress } from '../../delivery/settings';
import { contextOf } from '../../gate/change-set';
import { type ClusterFindings, inspect } from '../../gate/findings';
import { followedTagOf } from '../../oci/address';
import { type Artifact, contentDigestOf, readManifest, unpackLayer } from '../../oci/artifact';
import { confirmationTagOf, readConfirmation } from '../../oci/confirmation';
import type { RegistryClient } from '../../oci/registry';
import { compareTexts, type Side } from '../../output/compare';
import { manifestTexts } from '../../output/hand-written';
import { OutputFolder } from '../../output/output-folder';
import { readClusterContent } from './content';
import { outputAtFormerAddress } from './former-address';
import type { PackedCluster, PackedFleet } from './pack';
import { signatureAskedBy } from './sign';

const HINT =
  'The gate must know what the cluster runs. Point the tag back at an artifact that push made, or delete the tag.';

/** A packed cluster beside what its followed tag holds. */
export interface Comparison {
  readonly local: PackedCluster;
  readonly status: 'created' | 'updated' | 'unchanged';
  readonly published?: Artifact & { readonly manifest: Buffer };
  /**
   * The newest commit that is known to have been published to the cluster. It is later than the artifact's own if a
   * push has confirmed the artifact since. No commit that an earlier push passed over after it holds an approval.
   */
  readonly lastCommit?: string;
  /** What a changed artifact needs for the cluster to take it. The published sync objects decide before the new ones. */
  readonly signature?: SignatureKind;
  /** What an update would do to the cluster. */
  readonly findings?: ClusterFindings;
}

/** Fails if the followed tag holds anything but a readable artifact of this cluster. */
export async function compareWithPublished(
  client: RegistryClient,
  local: PackedCluster,
  { now, checkout }: PackedFleet,
): Promise<Comparison> {
  const { address, cluster } = local;
  const tag = followedTagOf(address);
  const repository = client.repository(address);
  const manifest = await repository.getManifest(address.tag);
  const findingsSince = async (before: Side): Promise<ClusterFindings> => {
    const texts = manifestTexts(await unpackLayer(local.layer));
    const comparison = compareTexts(cluster.name, before, {
      texts,
      describe: (file) => `dist/${cluster.name}/${file}`,
    });
    return inspect(comparison, contextOf(cluster, now, local.installed));
  };
  if (manifest === undefined) {
    const former = checkout && outputAtFormerAddress(checkout.folder, cluster);
    const findings = former && (await findingsSince(former.side(cluster.name)));
    return { local, status: 'created', signature: local.signature, lastCommit: former?.commit, findings };
  }

  const artifact = readManifest(manifest.bytes);
  if (artifact === undefined) fail(`${tag} holds something that push did not make`, { hint: HINT });
  const published = { ...artifact, manifest: manifest.bytes };
  if (published.cluster !== cluster.name) {
    fail(`${tag} holds the artifact of the cluster ${quote(published.cluster)}`, { hint: HINT });
  }
  const lastCommit = await readLastCommit(client, address, published);
  if (published.contentDigest === local.artifact.contentDigest)
    return { local, published, lastCommit, status: 'unchanged' };

  const unreadable = (reason: string): never =>
    fail(`the artifact at ${tag} cannot be read: ${reason}`, { hint: HINT });
  const layer = await repository.getBlob(published.layerDigest);
  const before = await unpackLayer(layer).catch((thrown) => unreadable(messageOf(thrown)));
  if (contentDigestOf(before) !== published.contentDigest) unreadable('its files do not match its manifest');
  const signature = signatureAskedBy(before) ?? local.signature;
  return {
    local,
    published,
    lastCommit,
    signature,
    status: 'updated',
    findings: await findingsSince({ texts: manifestTexts(before), describe: (file) => `${tag}/${file}` }),
  };
}

/** A confirmation counts only for the artifact that it names, so it lapses when the followed tag moves. */
export async function readLastCommit(
  client: RegistryClient,
  address: ArtifactAddress,
  published: Artifact,
): Promise<string | undefined> {
  const tag = confirmationTagOf(address.tag);
  const manifest = await client.repository(address).getManifest(tag);
  if (manifest === undefined) return published.commit;
  const confirmation = readConfirmation(manifest.bytes);
  if (confirmation === undefined) {
    fail(`${address.repository}:${tag} holds something that push did not make`, { hint: 'Delete that tag.' });
  }
  return confirmation.digest === published.digest ? confirmation.commit : published.commit;
}

export interface PublishedState {
  /** Of the manifest at the followed tag. */
  readonly digest: string;
  /** Whether its content is that of the local folder. */
  readonly isCurrent: boolean;
}

export async function publishedState(
  client: RegistryClient,
  address: ArtifactAddress,
  clusterFolder: string,
): Promise<PublishedState | undefined> {
  const manifest = await client.repository({ ...address, readOnly: true }).getManifest(address.tag);
  if (manifest === undefined) return undefined;
  const dist = path.dirname(clusterFolder);
  const files = readClusterContent(new OutputFolder(dist, path.dirname(dist)), path.basename(clusterFolder));
  return { digest: manifest.digest, isCurrent: readManifest(manifest.bytes)?.contentDigest === contentDigestOf(files) };
}
