import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { type Command, type Contender, toolPath } from './contender';

export interface Measurement {
  /** From the first process's start to the last one's end. */
  readonly seconds: number;
  /** User and system time of all processes. Like the memory, it is NaN for a contender that times itself. */
  readonly cpuSeconds: number;
  /** The peak resident set of the largest process, with all its threads. */
  readonly megabytes: number;
}

type Usage = Omit<Measurement, 'seconds'>;

/** Runs the commands, `processes` at a time, with no dist/ and no cache of an earlier run but those that it keeps. */
export async function measure(
  folder: string,
  commands: readonly Command[],
  contender: Contender,
): Promise<Measurement> {
  const { processes, keeps = [], time } = contender;
  // Moved, not deleted: ext4 makes new files slowly among inodes that it has just freed.
  const attic = fs.mkdtempSync(`${folder}-old-`);
  for (const output of ['dist', '.fleet'] as const) {
    const from = path.join(folder, output);
    if (!keeps.includes(output) && fs.existsSync(from)) fs.renameSync(from, path.join(attic, output));
  }
  if (time) return { seconds: await time(folder, commands), cpuSeconds: Number.NaN, megabytes: Number.NaN };

  const queue = [...commands];
  const usages: Usage[] = [];
  const drain = async (): Promise<void> => {
    for (let command = queue.shift(); command; command = queue.shift()) usages.push(await run(folder, command));
  };

  const started = performance.now();
  await Promise.all(Array.from({ length: processes }, drain));
  return {
    seconds: (performance.now() - started) / 1000,
    cpuSeconds: usages.reduce((sum, usage) => sum + usage.cpuSeconds, 0),
    megabytes: Math.max(...usages.map((usage) => usage.megabytes)),
  };
}

/** Runs under GNU time, because Node does not tell what a child process used. */
async function run(folder: string, { program, args, stdoutFile, env }: Command): Promise<Usage> {
  const stdout = stdoutFile === undefined ? 'ignore' : openForWriting(path.join(folder, stdoutFile));
  const child = spawn(toolPath('time'), ['--format=\n%U %S %M', program, ...args], {
    cwd: folder,
    env: { ...process.env, ...env },
    stdio: ['ignore', stdout, 'pipe'],
  });
  if (stdout !== 'ignore') fs.closeSync(stdout);
  const [stderr, [code]] = await Promise.all([text(child.stderr as NodeJS.ReadableStream), once(child, 'close')]);
  const usage = /\n([\d.]+) ([\d.]+) (\d+)\n$/.exec(stderr);
  if (code !== 0 || !usage) throw new Error(`${program} ${args.join(' ')} failed:\n${stderr}`);
  return { cpuSeconds: Number(usage[1]) + Number(usage[2]), megabytes: (Number(usage[3]) * 1024) / 1e6 };
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

function openForWriting(file: string): number {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  return fs.openSync(file, 'w');
}
