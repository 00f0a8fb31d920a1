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
