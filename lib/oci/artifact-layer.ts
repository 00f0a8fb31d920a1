import { createHash } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import { extract, pack } from 'tar-stream';

/** The files of an artifact, by their path in it. */
export type ArtifactFiles = ReadonlyMap<string, Buffer>;

/** Argo CD unpacks no more either. */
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
