// The sizes from which a way to save time pays for itself.
import * as os from 'node:os';
import { fail } from '../core/errors';
import { quote } from '../core/text';

/** Below it, rendering everything takes little longer than finding out what need not be rendered. */
export const NARROWS_FROM_INSTANCES = 1000;

const DISK_THREAD_FROM_INSTANCES = 2000;
/** Each thread loads and resolves the fleet, and V8 optimizes the code again for it, on a further core. */
const INSTANCES_PER_THREAD = { withSpareCore: 4000, without: 15_000 };
/** Each holds the resolved fleet, and beyond it the one that compares and writes cannot keep up. */
const MAX_THREADS = 4;

export interface ThreadPlan {
  /** How many threads render, the main one included. */
  readonly rendering: number;
  /** Whether `dist/` is read and staged beside the rendering. */
  readonly forDisk: boolean;
}

export function threadsFor(instances: number): ThreadPlan {
  const given = process.env.FLEET_THREADS;
  if (given) {
    if (!/^[1-9]\d?$/.test(given)) {
      fail(`FLEET_THREADS is ${quote(given)}`, { hint: 'Give a number from 1 to 99, or unset it.' });
    }
    return { rendering: Number(given), forDisk: given !== '1' };
  }
  const cores = os.availableParallelism();
  const worthwhile = Math.max(
    Math.min(cores / 2, instances / INSTANCES_PER_THREAD.withSpareCore),
    Math.min(cores, instances / INSTANCES_PER_THREAD.without),
  );
  return {
    rendering: Math.max(1, Math.min(MAX_THREADS, Math.floor(worthwhile))),
    forDisk: cores > 1 && instances >= DISK_THREAD_FROM_INSTANCES,
  };
}
