import * as path from 'node:path';
import { fail } from '../../core/errors';
import { findGitFolder, type GitFolder } from '../../exec/git';
import { findProject } from '../../project/project';
import { Branch } from './branch';
import { Lane, type Run } from './lane';
import { Log } from './log';
import type { ReconcileOptions, ReconcileResult } from './model';
import { settingsOf } from './settings';
import { Watch } from './watch';

const GRACE_MS = 10_000;

export async function reconcile(options: ReconcileOptions): Promise<ReconcileResult> {
  const settings = settingsOf(options);
  const clone = cloneOf(options.cwd ?? process.cwd());
  const [stopping, ending] = [new AbortController(), new AbortController()];
  function stop(): void {
    stopping.abort();
    setTimeout(() => ending.abort(), GRACE_MS).unref();
  }
  const run: Run = {
    clone,
    branch: new Branch(clone, options.branch, ending.signal),
    isBranchGiven: options.branch !== undefined,
    settings,
    log: new Log(options.onEvent),
    stop,
    stopping: stopping.signal,
    ending: ending.signal,
  };
  if (options.signal?.aborted) stop();
  options.signal?.addEventListener('abort', stop);
  try {
    await (options.watch ? new Watch(run).untilStopped() : onePass(run));
  } finally {
    options.signal?.removeEventListener('abort', stop);
  }
  const tasks = [...run.log.tasks.values()].map(({ last }) => last);
  // Each task that renders the fleet repeats its warnings.
  const problems = new Map(tasks.flatMap((task) => task.problems).map((one) => [JSON.stringify(one), one]));
  return { tasks, problems: options.watch ? [] : [...problems.values()] };
}

async function onePass(run: Run): Promise<void> {
  const lane = new Lane(run);
  try {
    for (const task of (await lane.fetch()).tasks) {
      if (run.stopping.aborted) fail('the pass was stopped before its end', { hint: 'The next one does the rest.' });
      const startedAt = Date.now();
      run.log.finished((await lane.perform(task)).result, startedAt);
    }
  } finally {
    await lane.close();
  }
}

function cloneOf(cwd: string): GitFolder {
  const { root } =
    findProject(cwd) ??
    fail(`found no clusters/index.ts in ${path.resolve(cwd)} or above it`, {
      hint: "Run this in a clone of a fleet's project, or name its folder with --cwd.",
    });
  return (
    findGitFolder(root) ??
    fail('the project is not in a git repository', { hint: 'Push it to a remote, and run this in a clone of that.' })
  );
}
