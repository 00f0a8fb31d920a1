import type { ChildProcess } from 'node:child_process';
import { formatDuration } from '../core/duration';
import { FleetError, messageOf } from '../core/errors';
import { succeeds } from '../core/files';
import { error, type Problem } from '../core/problem';

/** What a worker offers. Arguments and results are JSON. `notify` tells the parent something, at any time. */
export type Methods<Notice> = Record<string, (input: never, notify: (notice: Notice) => void) => Promise<unknown>>;

interface Call {
  readonly method: string;
  readonly input: unknown;
}

type Answer =
  | { readonly result: unknown; readonly memory: number }
  | { readonly problems: readonly Problem[]; readonly refused: boolean; readonly memory: number };

export interface WorkerOptions<Notice> {
  /** A script that calls `serve`. */
  readonly script: string;
  readonly cwd: string;
  /** Overrides this process's environment. */
  readonly env: NodeJS.ProcessEnv;
  /** For each call. A worker that misses it is ended. */
  readonly timeoutMs: number;
  readonly onNotice: (notice: Notice) => void;
}

/** A Node process that takes one call at a time, so that code which hangs, crashes or leaks harms only that process. */
export class Worker<Api extends Methods<Notice>, Notice> {
  isAlive = true;
  calls = 0;
  /** Its resident bytes after the last call. */
  memory = 0;
  private readonly child: ChildProcess;
  private settle: ((answer: Answer) => void) | undefined;

  constructor(private readonly options: WorkerOptions<Notice>) {
    const { fork } = require('node:child_process') as typeof import('node:child_process');
    // In a process group of its own, Ctrl-C does not reach it, and one signal ends the programs that it started too.
    this.child = fork(options.script, {
      cwd: options.cwd,
      env: { ...process.env, ...options.env },
      execArgv: [],
      detached: process.platform !== 'win32',
      stdio: ['ignore', 2, 2, 'ipc'],
    });
    this.child.on('message', (message: Answer | { notice: Notice }) =>
      'notice' in message ? options.onNotice(message.notice) : this.settle?.(message),
    );
    this.child.on('error', (thrown) => this.stop(`its process failed: ${messageOf(thrown)}`));
    this.child.on('exit', (code, signal) => this.stop(`its process ended with ${signal ?? `the exit code ${code}`}`));
  }

  async call<Name extends keyof Api & string>(
    method: Name,
    input: Parameters<Api[Name]>[0],
  ): Promise<Awaited<ReturnType<Api[Name]>>> {
    if (!this.isAlive) throw new FleetError([error('its process has ended')]);
    const { timeoutMs } = this.options;
    const timer = setTimeout(() => this.stop(`it did not finish within ${formatDuration(timeoutMs)}`), timeoutMs);
    const answer = await new Promise<Answer>((resolve) => {
      this.settle = resolve;
      this.child.send({ method, input } satisfies Call);
    });
    clearTimeout(timer);
    this.calls++;
    this.memory = answer.memory;
    if ('problems' in answer) throw new FleetError(answer.problems, { refused: answer.refused });
    return answer.result as Awaited<ReturnType<Api[Name]>>;
  }

  /** Ends it at once. A call that is under way fails with the reason. */
  stop(reason = 'it was stopped'): void {
    if (this.isAlive && this.child.pid !== undefined) killGroup(this.child.pid);
    this.isAlive = false;
    this.settle?.({ problems: [error(reason)], refused: false, memory: 0 });
  }
}

/** Makes this process a worker, which ends with its parent. */
export function serve<Notice>(methods: Methods<Notice>): void {
  const send = (message: object): void => void process.send?.(message, () => {});
  process.on('disconnect', () => killGroup(process.pid));
  // A service manager signals every process. The parent decides when this one ends.
  process.on('SIGTERM', () => {});
  process.on('message', async ({ method, input }: Call) => {
    try {
      const result = await methods[method]?.(input as never, (notice) => send({ notice }));
      send({ result, memory: process.memoryUsage.rss() });
    } catch (thrown) {
      const { problems, refused } = asFleetError(thrown);
      send({ problems, refused, memory: process.memoryUsage.rss() });
    }
  });
}

export function asFleetError(thrown: unknown): FleetError {
  return FleetError.isFleetError(thrown) ? thrown : new FleetError([error(messageOf(thrown))], { cause: thrown });
}

function killGroup(leader: number): void {
  succeeds(() => process.kill(process.platform === 'win32' ? leader : -leader, 'SIGKILL'));
}
