import type { SpawnSyncReturns, StdioOptions } from 'node:child_process';
import * as os from 'node:os';
import { codeOf, fail, messageOf } from '../core/errors';
import type { Job, JobResult, Work } from './pool-worker';

const MAX_AT_ONCE = 8;

interface RunOptions {
  readonly cwd?: string;
  readonly input?: string;
  /** Laid over this process's environment. */
  readonly env?: Readonly<Record<string, string>>;
  /** What to tell someone who lacks the program. */
  readonly installHint?: string;
}

export interface RunResult {
  /** Null when a signal ended the program. */
  readonly status: number | null;
  readonly stdout: Buffer;
  readonly stderr: string;
}

/** Runs a program to its end, without a shell. Only a program that cannot be started is an error. */
export function run(program: string, args: readonly string[], options: RunOptions = {}): RunResult {
  const { status, stdout, stderr } = spawn(program, args, options);
  return { status, stdout, stderr: stderr.toString().trim() };
}

/** Runs a program once for each job, a few at a time, and waits for all. The results are in the jobs' order. */
export function runAll(program: string, jobs: readonly Job[], options: Omit<RunOptions, 'input'> = {}): JobResult[] {
  if (jobs.length <= 1) {
    return jobs.map(({ args, input }) => {
      const result = run(program, args, { ...options, input });
      return { ...result, stdout: result.stdout.toString() };
    });
  }
  const work: Work = { program, jobs, concurrency: Math.min(os.availableParallelism(), MAX_AT_ONCE) };
  // The worker must not load the user's preloaded scripts, or wait for their debugger.
  const env = { ...options.env, NODE_OPTIONS: '' };
  const { status, stderr, output } = spawn(
    process.execPath,
    [require.resolve('./pool-worker')],
    { ...options, env, input: JSON.stringify(work) },
    ['pipe', 'ignore', 'pipe', 'pipe'],
  );
  const reason = stderr.toString().trim() || 'the process that runs it was ended';
  if (status !== 0) fail(`${program} could not be started: ${reason}`);
  const { deserialize } = require('node:v8') as typeof import('node:v8');
  const results = deserialize(output[3] as Buffer) as JobResult[];
  for (const { startError } of results) {
    if (startError === 'ENOENT') failAsMissing(program, options.installHint);
    if (startError !== undefined) fail(`${program} could not be started: ${startError}`);
  }
  return results;
}

function spawn(
  program: string,
  args: readonly string[],
  options: RunOptions,
  stdio?: StdioOptions,
): SpawnSyncReturns<Buffer> {
  const { spawnSync } = require('node:child_process') as typeof import('node:child_process');
  const result = spawnSync(program, args, {
    cwd: options.cwd,
    input: options.input,
    env: { ...process.env, ...options.env },
    stdio,
    maxBuffer: Number.POSITIVE_INFINITY,
    windowsHide: true,
  });
  const { error } = result;
  if (codeOf(error) === 'ENOENT') failAsMissing(program, options.installHint);
  // A program that stops before it has read its input says why itself.
  if (error && codeOf(error) !== 'EPIPE') fail(`${program} could not be started: ${messageOf(error)}`);
  return result;
}

function failAsMissing(program: string, hint?: string): never {
  fail(`${program} is not installed`, { hint: hint ?? `Install ${program}, and make sure that it is on the PATH.` });
}
