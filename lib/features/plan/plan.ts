import { FleetError, fail, failOnErrors } from '../../core/errors';
import type { Problem } from '../../core/problem';
import { Build } from '../../fleet/build';
import { GateRun } from '../../fleet/gate-run';
import { ChangedIds } from '../../fleet/summary';
import { commitBaseline, DistBaseline } from '../../gate/baselines';
import { CommittedOutput } from '../../output/committed-output';
import { OutputFolder } from '../../output/output-folder';
import { loadProject } from '../../project/load-project';
import { distOf, type Project } from '../../project/project';
import { releaseOfWorkingCopy, rolloutNotes } from '../rollout';
import { ChangeGrouper } from './changes/group-changes';
import { withOwnFiles } from './changes/own-files';
import { type GoneIds, goneIds } from './changes/removals';
import { LiveRun } from './live';
import type { PlanOptions, PlanResult } from './model';
import { linesById } from './outline/instance';
import { FULL, type Line, type Outline } from './outline/model';
import { outlineOf } from './outline/outline';
import { type Planned, Planner } from './planner';

/** A plan for a reader who can look at each instance. */
export interface Review {
  readonly result: PlanResult;
  readonly outline: Outline;
  readonly gone: GoneIds;
  /** Each id's own hazards and changes. */
  readonly lines: ReadonlyMap<string, readonly Line[]>;
}

export async function plan(options: PlanOptions = {}): Promise<PlanResult> {
  if (options.all && !options.live) fail('--all goes with --live', { hint: 'Add --live, or leave out --all.' });
  const project = await loadProject(options.cwd);
  const liveRun = options.live ? new LiveRun() : undefined;
  const planned = await withRollouts(project, options, planProject(project, options, liveRun));
  if (liveRun === undefined) return planned;
  const { live, problems } = await liveRun.run(options.all ? undefined : planned.groups);
  return { ...planned, live, problems: [...planned.problems, ...problems] };
}

export async function reviewProject(project: Project, options: PlanOptions): Promise<Review> {
  const grouper = new ChangeGrouper();
  const result = await withRollouts(project, options, planProject(project, options, undefined, grouper));
  return {
    result,
    outline: outlineOf(result, { ...FULL, mergesVariants: true }),
    gone: goneIds(result),
    lines: linesById(result, grouper.changesById()),
  };
}

export async function withRollouts(project: Project, options: PlanOptions, planned: Planned): Promise<PlanResult> {
  const unreleased: string[] = [];
  for (const template of new Set(planned.stages.map((stage) => stage.template))) {
    if ((await releaseOfWorkingCopy(project, template).catch(asUnreleased)) === undefined) unreleased.push(template);
  }
  const changed = planned.stages.filter((stage) => stage.changed > 0).map(({ template }) => template);
  const rollouts = await rolloutNotes(project, options, {
    released: planned.stages.map(({ template }) => template),
    changed,
  });
  return { ...planned, unreleased, rollouts };
}

export function planProject(
  project: Project,
  options: PlanOptions,
  liveRun?: LiveRun,
  grouper?: ChangeGrouper,
): Planned {
  const dist = distOf(project);
  const baseline =
    options.base === undefined
      ? new DistBaseline(dist, project.root)
      : commitBaseline(CommittedOutput.at(dist, options.base), new OutputFolder(dist, project.root));
  const build = new Build(project, options, baseline.clusters);
  const changed = new ChangedIds();
  const planner = new Planner(project, grouper);
  const gate = new GateRun(project, build, baseline, options);
  const collisions: (readonly Problem[])[] = [];

  for (const output of build.outputs()) {
    const compared = baseline.compare(output.name, output.files);
    changed.add(compared);
    collisions.push(compared.collisions);
    const judged = gate.add(output, compared);
    if (output.rendered) liveRun?.add(output.rendered, withOwnFiles(compared, true), judged.change);
    planner.add(output, compared, judged);
  }

  failOnErrors(collisions.flat());
  const planned = planner.result(changed.summarize(build, baseline.problems), gate.verdict());
  return { ...(options.base !== undefined && { base: options.base }), ...planned };
}

/** A working copy that cannot be frozen equals no release, and `release` says why. */
function asUnreleased(thrown: unknown): undefined {
  if (!FleetError.isFleetError(thrown)) throw thrown;
}
