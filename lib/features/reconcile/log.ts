import { formatDuration } from '../../core/duration';
import type { Problem } from '../../core/problem';
import { count } from '../../core/text';
import { formatTimestamp } from '../../core/time';
import type { ReconcileEvent, ReconcileTask } from './model';

/** What has happened to one task since the start. */
export interface Tally {
  last: ReconcileTask;
  readonly runs: Record<ReconcileTask['state'], number>;
  seconds: number;
  succeededAt: number | undefined;
}

export function isFault({ state }: ReconcileTask): boolean {
  return state === 'failed' || state === 'refused';
}

/** Tells the caller what happens, and counts it. A pass that changes nothing says nothing. */
export class Log {
  readonly tasks = new Map<string, Tally>();
  readonly counts = { passes: 0, commits: 0, races: 0 };

  constructor(private readonly onEvent: ((event: ReconcileEvent) => void) | undefined) {}

  say(task: string, message: string, problems?: readonly Problem[]): void {
    this.onEvent?.({ time: formatTimestamp(new Date()), task, message, ...(problems && { problems }) });
  }

  lostRace(task: string): void {
    this.counts.races++;
    this.say(task, 'someone else pushed first, so it starts again from the new head');
  }

  finished(result: ReconcileTask, startedAt: number, retryMs?: number): void {
    const { task, state, commit, actions, problems } = result;
    const before = this.tasks.get(task)?.last;
    for (const action of actions) this.say(task, action);
    if (commit) this.say(task, `pushed commit ${commit.slice(0, 12)}`);
    // The same problems at every pass would bury the rest.
    const fresh = JSON.stringify(problems) === JSON.stringify(before?.problems ?? []) ? undefined : problems;
    const retry = retryMs === undefined ? '' : `, and is tried again in ${formatDuration(retryMs)}`;
    if (isFault(result)) this.say(task, `${state === 'refused' ? 'was refused' : 'failed'}${retry}`, fresh);
    else if (fresh?.length) this.say(task, `has ${count(fresh.length, 'warning')}`, fresh);
    if (before && isFault(before) && !isFault(result)) this.say(task, 'works again');

    const runs = { changed: 0, unchanged: 0, refused: 0, failed: 0 };
    const tally = this.tasks.get(task) ?? { last: result, runs, seconds: 0, succeededAt: undefined };
    this.tasks.set(task, tally);
    tally.last = result;
    tally.runs[state]++;
    tally.seconds += (Date.now() - startedAt) / 1000;
    if (!isFault(result)) tally.succeededAt = Date.now();
    if (commit) this.counts.commits++;
  }

  /** Forgets the tasks that the fleet no longer has, so that none of them stays failing in the metrics. */
  keepOnly(names: readonly string[]): void {
    for (const name of this.tasks.keys()) if (!names.includes(name)) this.tasks.delete(name);
  }
}
