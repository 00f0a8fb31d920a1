import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, type Contender, readSource } from '../contender';
import { median } from '../measure';
import { FIRST_WORKER } from '../workload';
import { editSource, fleetCommand } from './project';
import { prepareCommitted } from './repository';

const POLL_MS = 2;
const GIVE_UP_MS = 120_000;

/** From saving one row of a CSV list until the instance's file holds the change. A run is the median of four saves. */
export const watchOneRow: Contender = {
  name: 'synth --watch',
  processes: 1,
  keeps: ['dist', '.fleet'],
  prepare(folder, workload) {
    prepareCommitted(folder, workload);
    return [fleetCommand('synth', '--watch')];
  },
  async time(folder, [command]) {
    const { program, args } = command as Command;
    const child = spawn(program, args, { cwd: folder, stdio: ['ignore', 'pipe', 'pipe'] });
    const ended = once(child, 'close');
    const printed = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream].setEncoding('utf8').on('data', (text: string) => (printed[stream] += text));
    }
    const timesIdle = (): number => printed.stdout.match(/^Watching/gm)?.length ?? 0;
    const waitFor = async (what: string, isDone: () => boolean): Promise<void> => {
      for (const deadline = Date.now() + GIVE_UP_MS; !isDone(); await sleep(POLL_MS)) {
        const isRunning = child.exitCode === null && child.signalCode === null && Date.now() < deadline;
        assert(isRunning, `synth --watch did not ${what}:\n${printed.stdout}${printed.stderr}`);
      }
    };

    try {
      await waitFor('start', () => timesIdle() > 0);
      const { cluster, name, queue, replicas: original } = FIRST_WORKER;
      const steps = [original, 7, 8, 9, original];
      const rowOf = (step: number): string => `\n${name},${queue},${steps[step]}\n`;
      const seconds: number[] = [];
      for (let step = 1; step < steps.length; step++) {
        const before = timesIdle();
        editSource(folder, `clusters/${cluster}/worker.csv`, rowOf(step - 1), rowOf(step));
        const saved = performance.now();
        await waitFor('write the change', () => replicasIn(folder, `${cluster}/worker/${name}`) === steps[step]);
        seconds.push((performance.now() - saved) / 1000);
        await waitFor('become idle', () => timesIdle() > before);
      }
      return median(seconds);
    } finally {
      child.kill('SIGTERM');
      await ended;
    }
  },
};

/** Nothing while the file is being replaced. */
function replicasIn(folder: string, id: string): number | undefined {
  try {
    return Number(/^ {2}replicas: (\d+)$/m.exec(readSource(folder, `dist/${id}.yaml`))?.[1]);
  } catch {
    return undefined;
  }
}
