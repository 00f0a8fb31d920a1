import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fail } from '../core/errors';
import { BATCH_ARGS, batchInput, type GitFile, type GitFolder, placeInBatch } from './git';

/** Gives `onFile` the text of each file in turn. Git unpacks the next ones meanwhile, and few are in memory at once. */
export async function streamFiles(
  folder: GitFolder,
  files: readonly GitFile[],
  onFile: (file: GitFile, text: string) => void,
): Promise<void> {
  if (files.length === 0) return;
  const { spawn } = require('node:child_process') as typeof import('node:child_process');
  const child = spawn('git', BATCH_ARGS, { cwd: folder.top, windowsHide: true });
  await once(child, 'spawn');
  const ended = Promise.all([text(child.stderr), once(child, 'close')]);
  // A git that stops before it has read its input says why itself.
  child.stdin.on('error', () => {}).end(batchInput(files));

  let done = 0;
  let chunks: Buffer[] = [];
  let lacking = 0;
  try {
    for await (const chunk of child.stdout as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      lacking -= chunk.length;
      if (lacking > 0) continue;
      const bytes = Buffer.concat(chunks);
      let offset = 0;
      for (let file = files[done]; file !== undefined; file = files[++done]) {
        const place = placeInBatch(bytes, offset, folder, file);
        lacking = place === undefined ? 1 : place.end + 1 - bytes.length;
        if (place === undefined || lacking > 0) break;
        onFile(file, bytes.toString('utf8', place.start, place.end));
        offset = place.end + 1;
      }
      chunks = [bytes.subarray(offset)];
    }
  } catch (thrown) {
    child.kill();
    await ended;
    throw thrown;
  }
  const [stderr, [status]] = await ended;
  if (status !== 0 || done < files.length) fail(`git cat-file failed: ${stderr.trim() || 'it gave no reason'}`);
}
