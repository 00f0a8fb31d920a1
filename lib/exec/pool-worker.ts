// The process that `runAll` starts, because synchronous code can wait for only one process at a time. It takes its
// work as JSON on standard input. Import only types from this file, since loading it runs it.
import { execFile } from 'node:child_process';
import * as fs from 'node:fs';
import { json } from 'node:stream/consumers';
import { serialize } from 'node:v8';
import pMap from 'p-map';

export interface Job {
  readonly args: readonly string[];
  readonly input?: string;
}

export interface Work {
  readonly program: string;
  readonly jobs: readonly Job[];
  readonly concurrency: number;
}

export interface JobResult {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
  /** Why the program could not be started, such as `ENOENT`. */
  readonly startError?: string;
}

/** A pipe of its own. A long write to standard output fails once any code has made that non-blocking. */
const RESULTS_PIPE = 3;

async function main(): Promise<void> {
  const { program, jobs, concurrency } = (await json(process.stdin)) as Work;
  const results = await pMap(jobs, (job) => runJob(program, job), { concurrency });
  // Not as JSON, since all the output together may be longer than a string can be.
  fs.writeFileSync(RESULTS_PIPE, serialize(results));
}

function runJob(program: string, { args, input }: Job): Promise<JobResult> {
  return new Promise((resolve) => {
    const options = { maxBuffer: Number.POSITIVE_INFINITY, windowsHide: true };
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      const startError = typeof error?.code === 'string' ? error.code : undefined;
      resolve({ status: child.exitCode, stdout, stderr: stderr.trim(), startError });
    });
    // A program that stops before it has read its input says why itself.
    child.stdin?.on('error', () => {}).end(input);
  });
}

void main();
