import { compareText } from '../../core/data';
import { FleetError, failOnErrors } from '../../core/errors';
import { Build } from '../../fleet/build';
import { ChangedIds } from '../../fleet/summary';
import { givenGlobs } from '../../gate/approvals';
import { DistBaseline, refBaseline } from '../../gate/baselines';
import { guardVerdict } from '../../gate/guard';
import { type ClusterLosses, findLosses } from '../../gate/losses';
import { loadProject } from '../../project/load-project';
import { distOf, type Project } from '../../project/project';
import { releaseOfWorkingCopy } from '../rollout';
import { ChangeGrouper } from './changes/group-changes';
import { planCluster } from './changes/plan-cluster';
import { StageTally } from './changes/plan-stages';
import type { PlanHazard, PlanOptions, PlanResult } from './model';

export async function plan(options: PlanOptions = {}): Promise<PlanResult> {
  const project = await loadProject(options.cwd);
  const planned = planProject(project, options);
  const unreleased: string[] = [];
  for (const template of new Set(planned.stages.map((stage) => stage.template))) {
    if ((await releaseOfWorkingCopy(project, template).catch(asUnreleased)) === undefined) unreleased.push(template);
  }
  return { ...planned, unreleased };
}

export function planProject(project: Project, options: PlanOptions): Omit<PlanResult, 'unreleased'> {
  const globs = givenGlobs(options.allowDelete);
  const dist = distOf(project);
  const baseline = options.base === undefined ? new DistBaseline(dist, project.root) : refBaseline(dist, options.base);
  const build = new Build(project, options, baseline.clusters);
  const changed = new ChangedIds();
  const grouper = new ChangeGrouper();
  const tally = new StageTally();
  const restarts = new Map<string, number>();
  const hazards: PlanHazard[] = [];
  const losses: ClusterLosses[] = [];

  for (const { name, files, rendered } of build.outputs()) {
    const changeSet = baseline.compare(name, files);
    changed.add(changeSet);
    for (const { instance } of rendered?.instances ?? []) tally.add(instance, changed.get(instance.id) === 'changed');
    const planned = planCluster(changeSet, rendered, grouper, project.root);
    for (const hazard of planned.hazards) hazards.push(hazard);
    if (planned.restarts > 0) restarts.set(name, planned.restarts);
    // Finding the losses parses the changed files again, so it is skipped where there can be none.
    const canLose = planned.removesObjects || changeSet.guarded.former !== changeSet.former;
    if (canLose) losses.push(findLosses(changeSet.guarded, rendered?.cluster, build.fleet.now));
  }

  failOnErrors(baseline.problems);
  return {
    ...(options.base !== undefined && { base: options.base }),
    upToDate: changed.size === 0,
    ...changed.summarize(build, baseline.problems),
    restarts: [...restarts.values()].reduce((sum, amount) => sum + amount, 0),
    restartsByCluster: Object.fromEntries(restarts),
    hazards: hazards.sort((a, b) => compareText(a.instance, b.instance)),
    guard: guardVerdict(losses, project.fleet.guard, { globs }, () => baseline.trailers()),
    groups: grouper.groups(),
    stages: tally.stages(),
    ignoredValues: tally.ignoredValues(),
  };
}

/** A working copy that cannot be frozen equals no release, and `release` says why. */
function asUnreleased(thrown: unknown): undefined {
  if (!FleetError.isFleetError(thrown)) throw thrown;
}
