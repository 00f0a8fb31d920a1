import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Contender } from './contender';
import { assertExpectedObjects } from './equivalence';
import { type Measurement, measure, median } from './measure';
import { createWorkload } from './workload';

/** A contender on a fleet of one size. Rows that name the same one share its measurement. */
export interface Timing {
  readonly contender: Contender;
  readonly instances: number;
  readonly clusters: number;
  /** Too slow to repeat, or to compare on more than a sample of its clusters. */
  readonly isTimedOnce?: boolean;
}

export function sizeOf({ instances, clusters }: Timing): string {
  return `${instances.toLocaleString('en-US')} on ${clusters.toLocaleString('en-US')}`;
}

export function nameOf(timing: Timing): string {
  return `${timing.contender.name}, ${sizeOf(timing)}`;
}

/**
 * Times the contenders in turns, so that a change in the machine's load falls on all of them, and then checks their
 * output. Gives the results by `nameOf`.
 */
export async function runTimings(timings: readonly Timing[], rounds: number): Promise<Map<string, Measurement>> {
  const temp = fs.mkdtempSync(path.join(os.tmpdir(), 'cdk8s-fleet-bench-'));
  try {
    console.error('Writing the sources');
    const entrants = [...new Map(timings.map((it) => [nameOf(it), it]))].map(([name, timing]) => {
      const folder = fs.mkdtempSync(path.join(temp, 'contender-'));
      const workload = createWorkload(timing.instances, timing.clusters);
      const commands = timing.contender.prepare(folder, workload);
      return { ...timing, name, folder, workload, commands, runs: [] as Measurement[] };
    });

    for (let round = 0; round < rounds; round++) {
      const due = entrants.filter((it) => !it.isTimedOnce);
      // Last in the middle round, so that the others are timed before them and after them.
      if (round === (rounds - 1) >> 1) due.push(...entrants.filter((it) => it.isTimedOnce));
      for (const { name, folder, commands, contender, workload, runs } of due) {
        const run = await measure(folder, commands, contender);
        contender.undo?.(folder, workload);
        runs.push(run);
        console.error(`Round ${round + 1} of ${rounds}: ${name}: ${run.seconds.toFixed(2)} s`);
      }
    }

    console.error('Comparing the outputs');
    for (const { name, folder, workload, contender, isTimedOnce } of entrants) {
      try {
        contender.verify?.(folder, workload);
        assertExpectedObjects(folder, workload, contender, Boolean(isTimedOnce || contender.isSlowToRead));
      } catch (cause) {
        throw new Error(`${name}: ${(cause as Error).message}`, { cause });
      }
    }
    return new Map(entrants.map(({ name, runs }) => [name, summarize(runs)]));
  } finally {
    fs.rmSync(temp, { recursive: true, force: true });
  }
}

/** The median times, and the highest memory. */
function summarize(runs: readonly Measurement[]): Measurement {
  return {
    seconds: median(runs.map((run) => run.seconds)),
    cpuSeconds: median(runs.map((run) => run.cpuSeconds)),
    megabytes: Math.max(...runs.map((run) => run.megabytes)),
  };
}
