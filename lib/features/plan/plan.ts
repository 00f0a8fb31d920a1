import { compareText } from '../../core/data';
import { FleetError, fail, failOnErrors } from '../../core/errors';
import type { Problem } from '../../core/problem';
import { Build } from '../../fleet/build';
import { GateRun } from '../../fleet/gate-run';
import { ChangedIds } from '../../fleet/summary';
import { commitBaseline, DistBaseline } from '../../gate/baselines';
import { pairObjects } from '../../gate/pair-objects';
import { CommittedOutput } from '../../output/committed-output';
import { OutputFolder } from '../../output/output-folder';
import { loadProject } from '../../project/load-project';
import { distOf, type Project } from '../../project/project';
import { releaseOfWorkingCopy, rolloutNotes } from '../rollout';
import { ChangeGrouper } from './changes/group-changes';
import { planCluster } from './changes/plan-cluster';
import { StageTally } from './changes/plan-stages';
import { fateFinder, removalsOf } from './changes/removals';
import { LiveRun } from './live';
import type { PlanHazard, PlanOptions, PlanRemoval, PlanResult } from './model';
import { linesById } from './outline/instance';
import type { Line, Outline } from './outline/model';
import { outlineOf } from './outline/outline';

/** A plan for a reader who can look at each instance. */
export interface Review {
  readonly result: PlanResult;
  readonly outline: Outline;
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
  return { result, outline: outlineOf(result, true, true), lines: linesById(result, grouper.changesById()) };
}

async function withRollouts(
  project: Project,
  options: PlanOptions,
  planned: ReturnType<typeof planProject>,
): Promise<PlanResult> {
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
  grouper = new ChangeGrouper(),
): Omit<PlanResult, 'unreleased' | 'rollouts'> {
  const dist = distOf(project);
  const baseline =
    options.base === undefined
      ? new DistBaseline(dist, project.root)
      : commitBaseline(CommittedOutput.at(dist, options.base), new OutputFolder(dist, project.root));
  const build = new Build(project, options, baseline.clusters);
  const changed = new ChangedIds();
  const tally = new StageTally();
  const restarts = new Map<string, number>();
  const restarted = new Set<string>();
  const removals: PlanRemoval[] = [];
  const hazards: PlanHazard[] = [];
  const gate = new GateRun(project, build, baseline, options);
  const collisions: (readonly Problem[])[] = [];

  for (const output of build.outputs()) {
    const { name, files, rendered } = output;
    const compared = baseline.compare(name, files);
    changed.add(compared);
    collisions.push(compared.collisions);
    const { change, found } = gate.add(output, compared);
    if (rendered) liveRun?.add(rendered, compared, change);
    const { pairs } = compared.whole.former === compared.former ? change : pairObjects(compared);
    for (const { instance } of rendered?.instances ?? []) tally.add(instance, changed.get(instance.id) === 'changed');
    const fateOf = fateFinder(change);
    for (const removal of removalsOf(change, fateOf)) removals.push(removal);
    const planned = planCluster({ ...compared, pairs, fateOf }, found.findings, rendered, grouper, project.root);
    for (const hazard of planned.hazards) hazards.push(hazard);
    if (planned.restarts.length > 0) restarts.set(name, planned.restarts.length);
    for (const id of planned.restarts) restarted.add(id);
  }

  failOnErrors(collisions.flat());
  return {
    ...(options.base !== undefined && { base: options.base }),
    upToDate: changed.size === 0,
    ...changed.summarize(build, baseline.problems),
    restarts: [...restarts.values()].reduce((sum, amount) => sum + amount, 0),
    restartsByCluster: Object.fromEntries(restarts),
    restarted: [...restarted].sort(),
    removals: removals.sort((a, b) => compareText(a.instance, b.instance)),
    hazards: hazards.sort((a, b) => compareText(a.instance, b.instance)),
    guard: gate.verdict(),
    ...grouper.groups(),
    stages: tally.stages(),
    ignoredValues: tally.ignoredValues(),
  };
}

/** A working copy that cannot be frozen equals no release, and `release` says why. */
function asUnreleased(thrown: unknown): undefined {
  if (!FleetError.isFleetError(thrown)) throw thrown;
}
