import * as os from 'node:os';
import { fail } from '../core/errors';
import { failAsMissing, type RunOptions, run } from './run';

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
