import * as os from 'node:os';
import { codeOf, fail, messageOf } from '../core/errors';

export interface RunOptions {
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
  const { spawnSync } = require('node:child_process') as typeof import('node:child_process');
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    cwd: options.cwd,
    input: options.input,
    env: { ...process.env, ...options.env },
    maxBuffer: Number.POSITIVE_INFINITY,
    windowsHide: true,
  });
  if (codeOf(error) === 'ENOENT') failAsMissing(program, options.installHint);
  // A program that stops before it has read its input says why itself.
  if (error && codeOf(error) !== 'EPIPE') fail(`${program} could not be started: ${messageOf(error)}`);
  return { status, stdout, stderr: stderr.toString().trim() };
}

export function failAsMissing(program: string, hint?: string): never {
  fail(`${program} is not installed`, { hint: hint ?? `Install ${program}, and make sure that it is on the PATH.` });
}

export interface Job {
  readonly args: readonly string[];
  readonly input?: string;
}

export interface JobResult {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

const MAX_AT_ONCE = 8;

// Text and not a file, so that it runs alike from compiled code, from a bundle and under a TypeScript loader.
const POOL = `
const { program, jobs, width } = JSON.parse(require('node:fs').readFileSync(0, 'utf8'));
const results = [];
let next = 0;
const start = ({ args, input }) => new Promise((resolve) => {
  const options = { maxBuffer: Infinity, windowsHide: true };
  const child = require('node:child_process').execFile(program, args, options, (error, stdout, stderr) =>
    resolve({ status: child.exitCode, stdout, stderr: stderr.trim(), code: error?.code }));
  child.stdin?.on('error', () => {}).end(input);
});
const work = async () => {
  for (let index = next++; index < jobs.length; index = next++) results[index] = await start(jobs[index]);
};
Promise.all(Array.from({ length: width }, work)).then(() => {
  for (const result of results) process.stdout.write(JSON.stringify(result) + '\\n');
});`;

/** Runs a program once for each job, a few at a time, and waits for all. The results are in the jobs' order. */
export function runAll(program: string, jobs: readonly Job[], options: Omit<RunOptions, 'input'> = {}): JobResult[] {
  if (jobs.length <= 1) {
    return jobs.map(({ args, input }) => {
      const result = run(program, args, { ...options, input });
      return { ...result, stdout: result.stdout.toString() };
    });
  }
  const input = JSON.stringify({ program, jobs, width: Math.min(os.availableParallelism(), MAX_AT_ONCE) });
  const env = { ...options.env, NODE_OPTIONS: '' };
  const { status, stdout, stderr } = run(process.execPath, ['--eval', POOL], { ...options, env, input });
  if (status !== 0) fail(`${program} could not be started: ${stderr || 'the process that runs it was ended'}`);
  let offset = 0;
  return jobs.map(() => {
    const end = stdout.indexOf('\n', offset);
    const { code, ...result } = JSON.parse(stdout.toString('utf8', offset, end)) as JobResult & { code?: unknown };
    offset = end + 1;
    if (code === 'ENOENT') failAsMissing(program, options.installHint);
    if (typeof code === 'string') fail(`${program} could not be started: ${code}`);
    return result;
  });
}
