import { nameOf } from './lane';
import type { Survey, Task } from './steps';

const FIRST_RETRY_MS = 2000;
const LONGEST_RETRY_MS = 300_000;
/** A source that fails on one cluster must still answer the requests on its others. */
const LONGEST_RETRY_ON_CHANGE_MS = 10_000;
const LONGEST_REST_MS = 1000;

/** `urgent` takes what someone waits for. `routine` takes polls and retries, which may hang until their timeout. */
export type LaneName = 'urgent' | 'routine';

interface Entry {
  readonly task: Task;
  /** Since when an object, a deadline or a commit has waited for it. */
  wantedAt: number;
  deadlines: number[];
  startedAt: number;
  finishedAt: number;
  pollAt: number;
  notBefore: number;
  failures: number;
  isRunning: boolean;
}

/** Doubles with each failure. The random part keeps two processes from retrying in step. */
export function backOff(failures: number, longestMs = LONGEST_RETRY_MS): number {
  return Math.min(FIRST_RETRY_MS * 2 ** (failures - 1), longestMs) * (1 - Math.random() / 5);
}

/** Decides when each task runs, and in which lane. Times are in milliseconds, and it reads no clock. */
export class Schedule {
  private entries = new Map<string, Entry>();

  constructor(private readonly intervalMs: number) {}

  /** Takes the tasks and deadlines of a new commit. */
  update({ tasks, deadlines }: Pick<Survey, 'tasks' | 'deadlines'>, now: number): void {
    const times = { wantedAt: Infinity, startedAt: 0, finishedAt: 0, pollAt: now, notBefore: 0 };
    const entries = tasks.map((task): [string, Entry] => {
      const entry = this.entries.get(nameOf(task)) ?? { task, deadlines: [], failures: 0, isRunning: false, ...times };
      // `expire` may have removed the instance already, and its source must still delete the request.
      if (dueAt(entry) <= now) entry.wantedAt = dueAt(entry);
      const own = deadlines.filter(({ source }) => task.step === 'expire' || (source && source === task.source));
      entry.deadlines = own.map(({ at }) => at).sort((a, b) => a - b);
      return [nameOf(task), entry];
    });
    this.entries = new Map(entries);
    this.want({ step: 'publish' }, now);
  }

  want(task: Task, now: number): void {
    const entry = this.entries.get(nameOf(task));
    if (entry) entry.wantedAt = Math.min(entry.wantedAt, now);
  }

  /** Ends every back-off, since someone's commit may be the fix. */
  retryNow(now: number): void {
    for (const entry of this.entries.values()) entry.notBefore = Math.min(entry.notBefore, now);
  }

  /** The tasks that a lane should run now, in the order of a pass. */
  due(lane: LaneName, now: number): Task[] {
    return [...this.entries.values()].filter((entry) => timeOf(entry, lane) <= now).map(({ task }) => task);
  }

  nextAt(lane: LaneName): number {
    return Math.min(...[...this.entries.values()].map((entry) => timeOf(entry, lane)));
  }

  /** Gives false if the task is no longer due, as when the other lane has taken it. */
  start(task: Task, lane: LaneName, now: number): boolean {
    const entry = this.entries.get(nameOf(task));
    if (entry === undefined || timeOf(entry, lane) > now) return false;
    Object.assign(entry, { isRunning: true, startedAt: now, wantedAt: Infinity });
    return true;
  }

  /** After a fault, gives the time until the next try. */
  finish(task: Task, isFault: boolean, now: number): number | undefined {
    const entry = this.entries.get(nameOf(task));
    if (entry === undefined) return undefined;
    entry.isRunning = false;
    entry.finishedAt = now;
    entry.failures = isFault ? entry.failures + 1 : 0;
    // The rest keeps an object that changes all the time from taking a whole core.
    const waitMs = isFault ? backOff(entry.failures) : Math.min((now - entry.startedAt) / 2, LONGEST_REST_MS);
    entry.notBefore = now + waitMs;
    entry.pollAt = task.step === 'publish' ? Infinity : now + this.intervalMs;
    return isFault ? waitMs : undefined;
  }
}

/** Since when, or from when, something waits for the task. */
function dueAt({ wantedAt, deadlines, startedAt }: Entry): number {
  return Math.min(wantedAt, deadlines.find((at) => at > startedAt) ?? Infinity);
}

function timeOf(entry: Entry, lane: LaneName): number {
  const { task, isRunning, failures, finishedAt, pollAt, notBefore } = entry;
  if (isRunning) return Infinity;
  if (failures > 0) {
    const onChange = Math.max(dueAt(entry), finishedAt + LONGEST_RETRY_ON_CHANGE_MS);
    return lane === 'routine' ? Math.min(notBefore, onChange) : Infinity;
  }
  const polledBy = task.step === 'expire' || task.step === 'publish' ? 'urgent' : 'routine';
  return Math.max(
    notBefore,
    Math.min(lane === 'urgent' ? dueAt(entry) : Infinity, lane === polledBy ? pollAt : Infinity),
  );
}
