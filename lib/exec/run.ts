import type { StdioOptions } from 'node:child_process';
import * as os from 'node:os';
import { codeOf, fail, messageOf } from '../core/errors';
import type { Job, JobResult, Work } from './pool-worker';

const MAX_AT_ONCE = 8;

interface RunOptions {
  readonly cwd?: string;
  readonly input?: string;
  /** Overrides this process's environment. */
  readonly env?: Readonly<Record<string, string>>;
  /** What to tell someone who lacks the program. */
  readonly installHint?: string;
  readonly stdio?: StdioOptions;
}

export interface RunResult {
  /** Null when a signal ended the program. */
  readonly status: number | null;
  readonly stdout: Buffer;
  readonly stderr: string;
  /** What it wrote to each pipe of `stdio`. */
  readonly output: readonly (Buffer | null)[];
}

/** Runs a program to its end, without a shell. Only a program that cannot be started is an error. */
export function run(program: string, args: readonly string[], options: RunOptions = {}): RunResult {
  const { spawnSync } = require('node:child_process') as typeof import('node:child_process');
  const { cwd, input, stdio, installHint } = options;
  const env = { ...process.env, ...options.env };
  const result = spawnSync(program, args, { cwd, input, env, stdio, maxBuffer: Infinity, windowsHide: true });
  const { error, status, stdout, stderr, output } = result;
  // A program that stops before it has read its input says why itself.
  if (error && codeOf(error) !== 'EPIPE') failToStart(program, codeOf(error), messageOf(error), installHint);
  return { status, stdout, stderr: stderr.toString().trim(), output };
}

/** Runs a program once for each job, a few at a time, and waits for all. The results are in the jobs' order. */
export function runAll(program: string, jobs: readonly Job[], options: Omit<RunOptions, 'input'> = {}): JobResult[] {
  if (jobs.length <= 1) {
    return jobs.map(({ args, input }) => {
      const { status, stdout, stderr } = run(program, args, { ...options, input });
      return { status, stdout: stdout.toString(), stderr };
    });
  }
  // One more than the cores, so that none is idle while the worker starts the next program.
  const work: Work = { program, jobs, concurrency: Math.min(os.availableParallelism() + 1, MAX_AT_ONCE) };
  // The worker must not load the user's preloaded scripts, or wait for their debugger.
  const env = { ...options.env, NODE_OPTIONS: '' };
  const stdio: StdioOptions = ['pipe', 'ignore', 'pipe', 'pipe'];
  const ofWorker = { ...options, env, stdio, input: JSON.stringify(work) };
  const { status, stderr, output } = run(process.execPath, [require.resolve('./pool-worker')], ofWorker);
  if (status !== 0) fail(`${program} could not be started: ${stderr || 'the process that runs it was ended'}`);
  const { deserialize } = require('node:v8') as typeof import('node:v8');
  const results = deserialize(output[3] as Buffer) as JobResult[];
  const code = results.find(({ startError }) => startError !== undefined)?.startError;
  return code === undefined ? results : failToStart(program, code, code, options.installHint);
}

function failToStart(program: string, code: string | undefined, reason: string, hint?: string): never {
  if (code !== 'ENOENT') fail(`${program} could not be started: ${reason}`);
  fail(`${program} is not installed`, { hint: hint ?? `Install ${program}, and make sure that it is on the PATH.` });
}
