import * as fs from 'node:fs';
import { fail } from '../core/errors';

const chunk = Buffer.allocUnsafe(2 ** 16);

/** The bytes of a file or a descriptor, or nothing if it is over the limit. It counts as it reads, since a pipe has no size. */
export function readAtMost(source: string | number, mebibytes: number): Buffer | undefined {
  const descriptor = typeof source === 'number' ? source : fs.openSync(source, 'r');
  try {
    const chunks: Buffer[] = [];
    for (let size = 0; size <= mebibytes * 2 ** 20; ) {
      const length = fs.readSync(descriptor, chunk);
      if (length === 0) return chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
      chunks.push(Buffer.from(chunk.subarray(0, length)));
      size += length;
    }
    return undefined;
  } finally {
    if (descriptor !== source) fs.closeSync(descriptor);
  }
}

/** For a walk that follows links: the real paths of the folders `above`, and of this one, which must be new. */
export function enterFolder(folder: string, above: readonly string[], shown = folder): string[] {
  const real = fs.realpathSync.native(folder);
  if (above.includes(real)) {
    fail('a link leads to a folder that holds it', { file: shown, hint: 'Delete the link, or point it elsewhere.' });
  }
  return [...above, real];
}
