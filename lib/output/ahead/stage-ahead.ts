import * as fs from 'node:fs';
import { claim, sharedNumbers, startThread, type Thread } from '../../core/threads';
import { type Contents, stageFiles } from '../stage-files';

export interface StageWork {
  readonly folder: string;
}

/** Files to stage, and who does it. */
export interface Batch {
  readonly contents: Contents;
  /** One number: 0 until a thread claims it, and then `DONE` or `FAILED` once the other thread is through. */
  readonly state: Int32Array;
}

export const [CLAIMED, DONE, FAILED] = [1, 2, 3];

/** Writes new files into a folder on another thread, while the next clusters are rendered. Hold the project's lock. */
export class StageAhead {
  private readonly thread: Thread<never, Batch>;
  private readonly batches: Batch[] = [];

  constructor(readonly folder: string) {
    fs.rmSync(folder, { recursive: true, force: true });
    this.thread = startThread(require.resolve('./stage-thread'), { folder } satisfies StageWork);
  }

  /** The bytes should be in shared memory, or they are copied. */
  add(contents: Contents): void {
    const batch = { contents, state: sharedNumbers(1) };
    this.batches.push(batch);
    this.thread.send(batch);
  }

  /** Stages what the other thread has not, from the other end. So it is this thread that throws what went wrong. */
  finish(): void {
    for (const batch of this.batches.toReversed()) if (!settle(batch)) stageFiles(this.folder, batch.contents);
  }

  /** After it, nothing more is written. */
  stop(): void {
    this.batches.forEach(settle);
    this.thread.stop();
  }
}

/** Keeps the other thread away from a batch, or waits until it is through. It gives whether that thread staged it. */
function settle({ state }: Batch): boolean {
  if (claim(state, 0)) Atomics.store(state, 0, FAILED);
  Atomics.wait(state, 0, CLAIMED);
  return Atomics.load(state, 0) === DONE;
}
