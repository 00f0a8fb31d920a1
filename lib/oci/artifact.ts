import { valueAt } from '../core/data';
import { digestOf } from '../core/digest';

export const MANIFEST_TYPE = 'application/vnd.oci.image.manifest.v1+json';
const CONFIG_TYPE = 'application/vnd.cncf.flux.config.v1+json';
/** Flux reads a layer of any type, and Argo CD refuses Flux's own. */
const LAYER_TYPE = 'application/vnd.oci.image.layer.v1.tar+gzip';
export const CONFIG: Buffer = Buffer.from('{}');

const CREATED = 'org.opencontainers.image.created';
const REVISION = 'org.opencontainers.image.revision';
const SOURCE = 'org.opencontainers.image.source';
const CLUSTER = 'cdk8s-fleet.cluster';
const CONTENT = 'cdk8s-fleet.content-digest';
const UNCOMMITTED = 'cdk8s-fleet.uncommitted';
const DIGEST = /^sha256:[0-9a-f]{64}$/;

/** Where an artifact's files came from. Outside git it is empty. */
export interface Origin {
  readonly commit?: string;
  readonly committedAt?: Date;
  /** The git remote's URL, as configured. */
  readonly remote?: string;
  /** The files differ from the commit's. */
  readonly isUncommitted?: boolean;
}

/** What a manifest of ours says. */
export interface Artifact {
  readonly digest: string;
  readonly cluster: string;
  readonly contentDigest: string;
  readonly layerDigest: string;
  readonly commit: string | undefined;
}

export function writeManifest(cluster: string, contentDigest: string, layer: Uint8Array, origin: Origin): Buffer {
  const { commit, committedAt = new Date(0), remote, isUncommitted } = origin;
  const manifest = {
    schemaVersion: 2,
    mediaType: MANIFEST_TYPE,
    config: { mediaType: CONFIG_TYPE, digest: digestOf(CONFIG), size: CONFIG.length },
    layers: [{ mediaType: LAYER_TYPE, digest: digestOf(layer), size: layer.length }],
    annotations: {
      [CLUSTER]: cluster,
      [CONTENT]: contentDigest,
      [UNCOMMITTED]: isUncommitted ? 'true' : undefined,
      [CREATED]: committedAt.toISOString().replace('.000', ''),
      // With no branch, which differs between checkouts of one commit.
      [REVISION]: commit && `${commit.length === 40 ? 'sha1' : 'sha256'}:${commit}`,
      [SOURCE]: remote && publicUrlOf(remote),
    },
  };
  return Buffer.from(JSON.stringify(manifest));
}

/** Gives nothing for a manifest that `writeManifest` did not write. */
export function readManifest(bytes: Uint8Array): Artifact | undefined {
  let manifest: unknown;
  try {
    manifest = JSON.parse(Buffer.from(bytes).toString());
  } catch {
    return undefined;
  }
  const text = (...path: (string | number)[]): string => {
    const value = valueAt(manifest, path);
    return typeof value === 'string' ? value : '';
  };
  const [cluster, contentDigest] = [text('annotations', CLUSTER), text('annotations', CONTENT)];
  const layerDigest = text('layers', 0, 'digest');
  if (cluster === '' || !DIGEST.test(contentDigest) || !DIGEST.test(layerDigest)) return undefined;
  const commit = /^sha(?:1|256):([0-9a-f]{40}|[0-9a-f]{64})$/.exec(text('annotations', REVISION))?.[1];
  return { digest: digestOf(bytes), cluster, contentDigest, layerDigest, commit };
}

/** It holds the manifest's own digest, so it never has to move. */
export function immutableTagOf({ commit, digest }: Artifact, tagPrefix: string): string {
  return `${tagPrefix}${commit?.slice(0, 12) ?? 'local'}-${digest.slice('sha256:'.length).slice(0, 12)}`;
}

/** One spelling for a remote's SSH and HTTPS addresses, with no credentials. A path on this machine gives nothing. */
export function publicUrlOf(remote: string): string | undefined {
  const spelt = remote.replace(/^((?:[^/@:]+@)?[^/@:]{2,}):(?!\/\/)\/?/, 'ssh://$1/');
  if (!URL.canParse(spelt)) return undefined;
  const { protocol, host, hostname, pathname, search, hash } = new URL(spelt);
  // An unescaped "/", "?" or "#" in a password moves the rest of it behind the host.
  if (!/^(?:https?|ssh|git):$/.test(protocol) || (pathname + search + hash).includes('@')) return undefined;
  const server = protocol.startsWith('http') ? `${protocol}//${host}` : `https://${hostname}`;
  return server + pathname.replace(/(?:\.git)?\/*$/, '');
}
