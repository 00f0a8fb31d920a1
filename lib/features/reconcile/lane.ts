import * as path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fail } from '../../core/errors';
import { hasErrors } from '../../core/problem';
import { count, quote } from '../../core/text';
import type { GitFolder } from '../../exec/git';
import { NO_GIT_LOCATION } from '../../exec/git-async';
import { asFleetError, Worker } from '../../exec/worker';
import { findProject } from '../../project/project';
import type { Branch } from './branch';
import { Checkout } from './checkout';
import type { Log } from './log';
import type { ReconcileTask } from './model';
import { requirePackagesOf, StalePackages } from './packages';
import type { Settings } from './settings';
import type { Notice, Survey, Task, Work } from './steps';
import type { Steps } from './worker-main';

const MOST_RACES = 8;
/** Node never frees all of the code that it has loaded, so a worker is replaced after this many calls. */
const WORKER_CALLS = 100;
const SUBJECT_LENGTH = 72;
const LINES_IN_COMMIT = 100;

/** What the lanes of one run share. */
export interface Run {
  readonly clone: GitFolder;
  readonly branch: Branch;
  readonly isBranchGiven: boolean;
  readonly settings: Settings;
  readonly log: Log;
  stop(): void;
  /** Aborts when no more work should start. */
  readonly stopping: AbortSignal;
  /** Aborts when the work that is under way must end. */
  readonly ending: AbortSignal;
}

/** A commit of the branch, and what it asks for. */
export interface Position extends Survey {
  readonly head: string;
}

export interface Outcome {
  readonly result: ReconcileTask;
  readonly shouldBackOff: boolean;
}

export function nameOf({ step, source }: Task): string {
  return source === undefined ? step : `${step} ${source}`;
}

export function unchanged(task: string): ReconcileTask {
  return { task, state: 'unchanged', actions: [], problems: [] };
}

export function faultOf(task: string, thrown: unknown): ReconcileTask {
  if (thrown instanceof StalePackages) throw thrown;
  const { refused, problems } = asFleetError(thrown);
  return { task, state: refused ? 'refused' : 'failed', actions: [], problems };
}

/** Runs tasks one after another, with a checkout and a worker process of its own. */
export class Lane {
  private position: Position | undefined;
  private head: string | undefined;
  /** No task has run since the last fetch. */
  private isFresh = false;
  private readonly checkout: Checkout;
  private worker: Worker<Steps, Notice> | undefined;
  /** The clusters that the worker's watch was started for. */
  private watched: string | undefined;

  /** With `onNotice`, it also watches the sources. */
  constructor(
    private readonly run: Run,
    private readonly onNotice?: (notice: Notice) => void,
  ) {
    this.checkout = new Checkout(run.clone);
    run.ending.addEventListener('abort', () => this.worker?.stop());
  }

  get workerMemory(): number {
    return this.worker?.isAlive ? this.worker.memory : 0;
  }

  /** Moves to the branch's newest commit. */
  async fetch(): Promise<Position> {
    const { branch, clone } = this.run;
    if (this.head === undefined) await this.checkout.removeAbandoned();
    const head = await branch.fetch();
    if (!branch.hasOnlyOwnCommits(this.head, head)) {
      await requirePackagesOf(clone, head);
      // What the project's code has cached may be of the older commit.
      this.worker?.stop();
    }
    this.head = head;
    this.isFresh = true;
    return this.settle();
  }

  /** Gets ready for the next task, so that a request does not wait for that. */
  rest(): Promise<Position> {
    if (this.worker && this.worker.calls >= WORKER_CALLS) this.worker.stop();
    return this.settle();
  }

  /** Makes the checkout, the worker and the position those of the last commit that it fetched or pushed. */
  private async settle(): Promise<Position> {
    const { root: cwd } = this.checkout;
    const head = this.head as string;
    if (!this.checkout.exists) this.worker?.stop();
    await this.checkout.moveTo(head);
    // A command's search for the project would go on upwards, and find the clone's own.
    if (findProject(cwd)?.root !== cwd) {
      fail('the branch has no clusters/index.ts in this folder', { hint: 'Push the project, or pass --branch.' });
    }
    if (!this.worker?.isAlive) this.startWorker();
    if (this.position?.head !== head) {
      this.position = undefined;
      this.position = this.checked({ ...(await this.call('survey', { cwd })), head });
    }
    const { tasks, clusters } = this.position;
    if (this.onNotice && this.watched !== clusters && tasks.some(({ step }) => step === 'discover')) {
      await this.call('watch', { cwd });
      this.watched = clusters;
    }
    return this.position;
  }

  /** Runs a task, and pushes what it changed. After a lost race it starts again from the new head, and merges nothing. */
  async perform(task: Task): Promise<Outcome> {
    const name = nameOf(task);
    try {
      for (let races = 0; races < MOST_RACES; races++) {
        const { head, tasks } = await (this.isFresh ? this.settle() : this.fetch());
        this.isFresh = false;
        const isWanted = tasks.some((one) => nameOf(one) === name);
        if (!isWanted) return { result: unchanged(name), shouldBackOff: false };
        const done = await this.attempt(task, head);
        if (done) return done;
        this.run.log.lostRace(name);
        await sleep(Math.random() * 25 * 2 ** races);
      }
      return fail(`someone else pushed first, ${MOST_RACES} times in a row`, { hint: 'The next pass tries again.' });
    } catch (thrown) {
      this.checkout.distrust();
      return { result: faultOf(name, thrown), shouldBackOff: true };
    }
  }

  async close(): Promise<void> {
    this.worker?.stop();
    await this.checkout.remove();
  }

  /** Gives nothing if it lost the race. */
  private async attempt(task: Task, head: string): Promise<Outcome | undefined> {
    const { branch, settings } = this.run;
    const work = await this.call('run', { cwd: this.checkout.root, task, options: settings.forSteps });
    const commit = work.edit && (await this.checkout.commit(commitMessage(task, work)));
    if (commit) {
      if (!(await branch.push(commit, head))) return undefined;
      this.head = commit;
    }
    // Only now: a request must not be answered or deleted on the strength of a commit that nobody has.
    const replied = work.replies?.length ? await this.reply(work.replies) : { actions: [], problems: [] };
    const actions = [...(work.edit && !commit ? [] : work.actions), ...replied.actions];
    const problems = [...work.problems, ...replied.problems];
    const fault = work.isRefused ? 'refused' : 'failed';
    const state = hasErrors(problems) ? fault : actions.length > 0 ? 'changed' : 'unchanged';
    const shouldBackOff = hasErrors(work.hasOnlyBadRows ? replied.problems : problems);
    return { result: { task: nameOf(task), state, commit, actions, problems }, shouldBackOff };
  }

  private reply(replies: NonNullable<Work['replies']>): Promise<Work> {
    return this.call('reply', replies).catch((thrown) => ({ actions: [], problems: asFleetError(thrown).problems }));
  }

  private checked(position: Position): Position {
    const { branch, isBranchGiven, settings } = this.run;
    if (!isBranchGiven && position.branch !== undefined && position.branch !== branch.name) {
      fail(`the fleet's guard.branch is ${quote(position.branch)}, and the remote's default is "${branch.name}"`, {
        hint: 'Name the one to keep up to date with --branch.',
      });
    }
    return { ...position, tasks: position.tasks.filter(({ step }) => !settings.skip.includes(step)) };
  }

  private readonly call: Worker<Steps, Notice>['call'] = (method, input) =>
    (this.worker as Worker<Steps, Notice>).call(method, input);

  private startWorker(): void {
    this.run.ending.throwIfAborted();
    // It runs in the checkout, so that a relative path in the project's code reads the fetched commit.
    const absolute = (paths: string | undefined): string | undefined =>
      paths
        ?.split(path.delimiter)
        .map((one) => one && path.resolve(one))
        .join(path.delimiter);
    const { KUBECONFIG, DOCKER_CONFIG } = process.env;
    [this.position, this.watched] = [undefined, undefined];
    this.worker = new Worker({
      script: require.resolve('./worker-main'),
      cwd: this.checkout.root,
      env: { ...NO_GIT_LOCATION, KUBECONFIG: absolute(KUBECONFIG), DOCKER_CONFIG: absolute(DOCKER_CONFIG) },
      timeoutMs: this.run.settings.timeoutMs,
      onNotice: (notice) => this.onNotice?.(notice),
    });
  }
}

function commitMessage(task: Task, { actions, edit }: Work): string {
  const [first = ''] = actions;
  const name = nameOf(task);
  const isShort = actions.length === 1 && `Reconcile: ${first}`.length <= SUBJECT_LENGTH;
  const subject = isShort ? `Reconcile: ${first}` : `Reconcile: ${count(actions.length, 'change')} from ${name}`;
  const lines = actions.slice(0, LINES_IN_COMMIT).map((action) => `- ${action}`);
  if (actions.length > lines.length) lines.push(`- and ${actions.length - lines.length} more`);
  return [subject, [`${name}:`, ...lines].join('\n'), edit?.trailer].filter(Boolean).join('\n\n');
}
