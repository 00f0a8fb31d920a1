// The script of the thread that `ReadAhead` starts. What it cannot read ends it, and is reported by the main thread.
import * as fs from 'node:fs';
import * as path from 'node:path';
import { workerData } from 'node:worker_threads';
import type { ThreadData } from '../../core/threads';
import { scanFolder } from '../scan-folder';
import type { ReadCluster, ReadWork } from './read-ahead';

/** Bounds how much of `dist/` is in memory. */
const MOST_AHEAD = 8;

const { work, port } = workerData as ThreadData<ReadWork>;
for (const [place, name] of work.clusters.entries()) {
  let taken = Atomics.load(work.taken, 0);
  for (; place >= taken + MOST_AHEAD; taken = Atomics.load(work.taken, 0)) Atomics.wait(work.taken, 0, taken);
  if (place < taken) continue;
  const base = path.join(work.folder, name);
  port.postMessage([name, scanFolder(base, fs.lstatSync(base))] satisfies ReadCluster);
}
