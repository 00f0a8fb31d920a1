import * as path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { displayPath } from '../../core/call-site';
import { FleetError, fail, messageOf } from '../../core/errors';
import { error, type Problem } from '../../core/problem';
import { addReads, changedRead, noReads } from '../../exec/read-log';
import { BeyondReach, Reach } from '../../fleet/narrowing/reach';
import { finishSynth, type RunOptions, runSynth, type SynthOptions } from '../../fleet/synth';
import { DistBaseline } from '../../gate/baselines';
import { withLock } from '../../output/lock';
import { findEntry, loadProject } from '../../project/load-project';
import { clockOf } from '../../project/options';
import { distOf, type Project } from '../../project/project';
import type { ResolvedFleet } from '../../resolve/model';
import { type PlanResult, startPlan, withRollouts } from '../plan';
import { Saves } from './saves';

export interface WatchOptions extends SynthOptions {
  readonly onSynth: (event: WatchEvent) => void;
  readonly signal?: AbortSignal;
}

/** What one synth did. Without a plan it failed, and `dist/` is as it was. */
export interface WatchEvent {
  /** The files whose change started it. */
  readonly files: readonly string[];
  readonly plan?: PlanResult;
  readonly trailer?: string | undefined;
  readonly problems: readonly Problem[];
}

const PACKAGE_CODE = /[\\/]node_modules[\\/].*\.c?js$/;

type Outcome = Omit<WatchEvent, 'files'>;

export async function watch(options: WatchOptions): Promise<void> {
  const { root } = findEntry(options.cwd ?? process.cwd());
  const saves = new Saves(root);
  const session = new Session(root, options, saves);
  let files: readonly string[] = [];
  let previous: Outcome | undefined;
  try {
    do {
      session.refuseNewPackages(files);
      const outcome = await session.synth(files).catch((thrown): Outcome => session.failed(thrown));
      // What is printed may go to a file in the project, which would start the next synth.
      const isNews = outcome.plan?.upToDate === false || !isDeepStrictEqual(outcome.problems, previous?.problems);
      if (isNews || files.some((file) => /^(?:apps|clusters)\//.test(file))) options.onSynth({ files, ...outcome });
      previous = outcome;
      files = await saves.next(options.signal);
    } while (files.length > 0);
  } finally {
    saves.close();
  }
}

/** Keeps the loaded project from one synth to the next, for as long as only its lists change. */
class Session {
  private project: Project | undefined;
  /** What the project last wrote. It is gone once other files than lists have changed. */
  private written: ResolvedFleet | undefined;
  /** The files that have changed since then. */
  private pending: readonly string[] = [];
  /** What every load so far has read. Only the first to import a package reads its files. */
  private readonly reads = noReads();

  constructor(
    private readonly folder: string,
    private readonly options: WatchOptions,
    private readonly saves: Saves,
  ) {}

  async synth(files: readonly string[]): Promise<Outcome> {
    this.pending = [...new Set([...this.pending, ...files])];
    const narrowed = await this.narrowed();
    if (narrowed) return narrowed;
    this.written = undefined;
    const since = Date.now();
    const project = await loadProject(this.folder);
    this.project = project;
    this.saves.follow(project.root, project.code?.files ?? [], since);
    const outcome = await this.locked(project, () => this.run(project, clockOf(this.options)));
    // An edit to a template whose waves are all pinned changes nothing, and these notes say why.
    return { ...outcome, plan: await withRollouts(project, this.options, outcome.plan) };
  }

  failed(thrown: unknown): Outcome {
    const problems = FleetError.isFleetError(thrown) ? thrown.problems : [error(messageOf(thrown))];
    // The code may have just begun to import the broken file, from outside the project.
    const { root = this.folder, code } = this.project ?? {};
    const named = problems.flatMap(({ file }) => (file?.startsWith('../') ? path.resolve(root, file) : []));
    if (named.length > 0) this.saves.follow(root, [...(code?.files ?? []), ...named], Date.now());
    return { problems };
  }

  /** Node keeps a package once it is loaded, so later synths would render with the old one. */
  refuseNewPackages(files: readonly string[]): void {
    const { root, code } = this.project ?? {};
    if (code) addReads(this.reads, code.reads);
    const inner = changedRead(this.reads, (file) => PACKAGE_CODE.test(file));
    const main = code?.packages.map((file) => displayPath(root, file)).find((file) => files.includes(file));
    const changed = main ?? (inner && displayPath(root, inner));
    if (changed !== undefined)
      fail('an installed package has changed', { file: changed, hint: 'Start the command again.' });
  }

  private async narrowed(): Promise<Outcome | undefined> {
    const { project: loaded, written, options } = this;
    const code = loaded?.code;
    if (!loaded || !code || !written) return undefined;
    return this.locked(loaded, () => {
      const project = { ...loaded, code: { ...code, since: Date.now() } };
      const now = clockOf(options);
      const reach = Reach.of(project, written, now, this.pending);
      try {
        return reach && this.run(project, now, reach);
      } catch (thrown) {
        if (thrown instanceof BeyondReach) return undefined;
        throw thrown;
      }
    });
  }

  private run(project: Project, now: Date, reach?: Reach): Outcome & { readonly plan: PlanResult } {
    const planner = startPlan(project);
    const options: RunOptions = {
      ...this.options,
      now,
      reach,
      needsObjects: true,
      onChange: (output, compared, judged) => planner.add(output, compared, judged),
    };
    return runSynth(project, new DistBaseline(distOf(project), project.root), options, (passed) => {
      const { trailer, problems } = finishSynth(project, passed);
      [this.written, this.pending] = [passed.isWhole ? passed.build.fleet : undefined, []];
      const plan = { ...planner.result(passed.summary, passed.verdict), unreleased: [], rollouts: [] };
      return { plan, trailer, problems };
    });
  }

  private async locked<Result>({ root }: Project, work: () => Result): Promise<Result> {
    return this.options.dryRun ? work() : withLock(root, work);
  }
}
