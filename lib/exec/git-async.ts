import { formatDuration } from '../core/duration';
import { FleetError, messageOf } from '../core/errors';
import { error } from '../core/problem';

const TIMEOUT_MS = 300_000;

/** Git sets these for a hook. They would lead a command to another repository's index or files. */
export const NO_GIT_LOCATION = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

interface GitCall {
  readonly cwd: string;
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string;
  readonly signal?: AbortSignal;
  /** How to fix a failure. */
  readonly hint?: string;
}

/** What git prints, without blocking the thread. Git asks no question, and is ended if it takes five minutes. */
export function gitAsync(args: readonly string[], { cwd, input, signal, hint, ...call }: GitCall): Promise<string> {
  const { execFile } = require('node:child_process') as typeof import('node:child_process');
  const env = { ...process.env, ...NO_GIT_LOCATION, GIT_TERMINAL_PROMPT: '0', ...call.env };
  const options = { cwd, env, signal, timeout: TIMEOUT_MS, maxBuffer: Number.POSITIVE_INFINITY, windowsHide: true };
  return new Promise((resolve, reject) => {
    const child = execFile('git', args, options, (thrown, stdout, stderr) => {
      if (thrown === null) return resolve(stdout.trimEnd());
      const lines = stderr.split(/[\r\n]+/).filter((line) => line.trim() !== '' && !line.startsWith('hint:'));
      const said = thrown.killed ? `it took over ${formatDuration(TIMEOUT_MS)}` : lines.join(' ') || messageOf(thrown);
      // A remote's URL may hold a token.
      const reason = said.replace(/\/\/[^\s/]*@/g, '//').replace(/\s+/g, ' ');
      reject(new FleetError([error(`git ${args[0]} failed: ${reason.trim()}`, { hint })]));
    });
    child.stdin?.on('error', () => {}).end(input);
  });
}
