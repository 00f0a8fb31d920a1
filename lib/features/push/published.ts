import * as path from 'node:path';
import { fail, messageOf } from '../../core/errors';
import { quote } from '../../core/text';
import type { ArtifactAddress } from '../../delivery/model';
import { type Artifact, readManifest } from '../../oci/artifact';
import { type ArtifactFiles, contentDigestOf, unpackLayer } from '../../oci/artifact-layer';
import type { RegistryClient } from '../../oci/registry';
import { OutputFolder } from '../../output/output-folder';
import { readClusterContent } from './published-content';

const HINT =
  'The deletion guard must know what the cluster runs. Point the tag back at an artifact that push made, or delete the tag.';

export interface PublishedState {
  /** Of the manifest at the followed tag. */
  readonly digest: string;
  /** Whether its content is that of the local folder. */
  readonly isCurrent: boolean;
}

export function followedTagOf({ repository, tag }: ArtifactAddress): string {
  return `${repository}:${tag}`;
}

/** What the followed tag holds, beside the folder `dist/<cluster>`. Nothing if the tag does not exist. */
export async function publishedState(
  client: RegistryClient,
  address: ArtifactAddress,
  clusterFolder: string,
): Promise<PublishedState | undefined> {
  const manifest = await client.repository({ ...address, readOnly: true }).getManifest(address.tag);
  if (manifest === undefined) return undefined;
  const dist = path.dirname(clusterFolder);
  const { files } = readClusterContent(new OutputFolder(dist, path.dirname(dist)), path.basename(clusterFolder));
  return { digest: manifest.digest, isCurrent: readManifest(manifest.bytes)?.contentDigest === contentDigestOf(files) };
}

/** The artifact at the followed tag, or nothing if the tag does not exist. Anyone else's is a failure. */
export async function readPublished(
  client: RegistryClient,
  address: ArtifactAddress,
  cluster: string,
): Promise<Artifact | undefined> {
  const manifest = await client.repository(address).getManifest(address.tag);
  if (manifest === undefined) return undefined;
  const artifact = readManifest(manifest.bytes);
  if (artifact?.cluster === cluster) return artifact;
  const found = artifact
    ? `the artifact of the cluster ${quote(artifact.cluster)}`
    : 'something that push did not make';
  return fail(`${followedTagOf(address)} holds ${found}`, { hint: HINT });
}

export async function readPublishedFiles(
  client: RegistryClient,
  address: ArtifactAddress,
  artifact: Artifact,
): Promise<ArtifactFiles> {
  const unreadable = (reason: string): never =>
    fail(`the artifact at ${followedTagOf(address)} cannot be read: ${reason}`, { hint: HINT });
  const layer = await client.repository(address).getBlob(artifact.layerDigest);
  const files = await unpackLayer(layer).catch((thrown) => unreadable(messageOf(thrown)));
  return contentDigestOf(files) === artifact.contentDigest ? files : unreadable('its files do not match its manifest');
}
