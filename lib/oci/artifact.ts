import { createHash } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import { extract, pack } from 'tar-stream';
import { valueAt } from '../core/data';
import { digestOf } from '../core/digest';
import { isDigest } from './address';
import { parseMap, textOf } from './responses';

export const MANIFEST_TYPE = 'application/vnd.oci.image.manifest.v1+json';
const CONFIG_TYPE = 'application/vnd.cncf.flux.config.v1+json';
/** Flux reads a layer of any type, and Argo CD refuses Flux's own. */
const LAYER_TYPE = 'application/vnd.oci.image.layer.v1.tar+gzip';
export const CONFIG: Buffer = Buffer.from('{}');

const CREATED = 'org.opencontainers.image.created';
export const REVISION = 'org.opencontainers.image.revision';
const SOURCE = 'org.opencontainers.image.source';
const CLUSTER = 'cdk8s-fleet.cluster';
const CONTENT = 'cdk8s-fleet.content-digest';
const UNCOMMITTED = 'cdk8s-fleet.uncommitted';

/** Where an artifact's files came from. Outside git it is empty. */
export interface Origin {
  readonly commit?: string;
  readonly committedAt?: Date;
  /** The git remote's URL, as configured. */
  readonly remote?: string;
  /** The files differ from the commit's. */
  readonly isUncommitted?: boolean;
}

/** What `writeManifest` records in a manifest. */
export interface Artifact {
  readonly digest: string;
  readonly cluster: string;
  readonly contentDigest: string;
  readonly layerDigest: string;
  readonly commit: string | undefined;
  /** Set if its files differ from the commit's. */
  readonly isUncommitted?: true;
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
      [REVISION]: commit && revisionOf(commit),
      [SOURCE]: remote && publicUrlOf(remote),
    },
  };
  return Buffer.from(JSON.stringify(manifest));
}

export function revisionOf(commit: string): string {
  return `${commit.length === 40 ? 'sha1' : 'sha256'}:${commit}`;
}

/** Gives nothing for a manifest that `writeManifest` did not write. */
export function readManifest(bytes: Uint8Array): Artifact | undefined {
  const manifest = parseMap(Buffer.from(bytes).toString());
  const text = (...path: (string | number)[]): string => textOf(valueAt(manifest, path)) ?? '';
  const [cluster, contentDigest] = [text('annotations', CLUSTER), text('annotations', CONTENT)];
  const layerDigest = text('layers', 0, 'digest');
  if (cluster === '' || !isDigest(contentDigest) || !isDigest(layerDigest)) return undefined;
  const commit = /^sha(?:1|256):([0-9a-f]{40}|[0-9a-f]{64})$/.exec(text('annotations', REVISION))?.[1];
  const isUncommitted = text('annotations', UNCOMMITTED) !== '';
  return {
    digest: digestOf(bytes),
    cluster,
    contentDigest,
    layerDigest,
    commit,
    ...(isUncommitted && { isUncommitted }),
  };
}

/** The tag includes the manifest's digest, so it never has to move. */
export function immutableTagOf({ commit, digest }: Artifact, tagPrefix: string): string {
  return `${tagPrefix}${commit?.slice(0, 12) ?? 'local'}-${digest.slice('sha256:'.length).slice(0, 12)}`;
}

/** One form for a remote's SSH and HTTPS addresses, with no credentials. A path on this machine gives nothing. */
export function publicUrlOf(remote: string): string | undefined {
  const url = remote.replace(/^((?:[^/@:]+@)?[^/@:]{2,}):(?!\/\/)\/?/, 'ssh://$1/');
  if (!URL.canParse(url)) return undefined;
  const { protocol, host, hostname, pathname, search, hash } = new URL(url);
  // An unescaped "/", "?" or "#" in a password moves the rest of it behind the host.
  if (!/^(?:https?|ssh|git):$/.test(protocol) || (pathname + search + hash).includes('@')) return undefined;
  const server = protocol.startsWith('http') ? `${protocol}//${host}` : `https://${hostname}`;
  return server + pathname.replace(/(?:\.git)?\/*$/, '');
}

/** The files of an artifact, by their path in it. */
export type ArtifactFiles = ReadonlyMap<string, Buffer>;

/** The same limit as Argo CD's. */
const MAX_UNPACKED_BYTES = 1e9;
const GZIP_SYSTEM_OFFSET = 9;
const UNKNOWN_SYSTEM = 255;

/** Covers paths and bytes alone, since builds of zlib compress the same input differently. It is a stored format. */
export function contentDigestOf(files: ArtifactFiles): string {
  const hash = createHash('sha256');
  for (const name of [...files.keys()].sort()) {
    const bytes = files.get(name) as Buffer;
    hash.update(`${name}\0${bytes.length}\0`).update(bytes);
  }
  return `sha256:${hash.digest('hex')}`;
}

/** A gzipped tar with a fixed order, modes, owners and times. */
export async function packLayer(files: ArtifactFiles): Promise<Buffer> {
  const archive = pack();
  const fixed = { mtime: new Date(0), uid: 0, gid: 0 };
  const folders = new Set<string>();
  for (const name of [...files.keys()].sort()) {
    for (const { index } of name.matchAll(/\//g)) {
      const folder = name.slice(0, index + 1);
      if (!folders.has(folder)) archive.entry({ ...fixed, name: folder, type: 'directory', mode: 0o755 });
      folders.add(folder);
    }
    archive.entry({ ...fixed, name, type: 'file', mode: 0o644 }, files.get(name) as Buffer);
  }
  archive.finalize();
  // A copy, because zlib gives a view of a larger buffer, and every cluster's layer is kept.
  const layer = Buffer.from(gzipSync(await bytesOf(archive)));
  layer[GZIP_SYSTEM_OFFSET] = UNKNOWN_SYSTEM;
  return layer;
}

/** Throws if the layer is not a gzipped tar of regular files. */
export async function unpackLayer(layer: Uint8Array): Promise<ArtifactFiles> {
  const files = new Map<string, Buffer>();
  const archive = extract();
  archive.end(gunzipSync(layer, { maxOutputLength: MAX_UNPACKED_BYTES }));
  for await (const entry of archive) {
    const { name, type } = entry.header;
    const bytes = await bytesOf(entry);
    if (type === 'file') files.set(name, bytes);
    else if (type !== 'directory') throw new Error(`${name} is not a regular file`);
  }
  return files;
}

async function bytesOf(stream: AsyncIterable<unknown>): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of stream) chunks.push(chunk as Uint8Array);
  return Buffer.concat(chunks);
}
