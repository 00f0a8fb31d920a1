import { compareText } from '../../core/data';
import { FleetError, failOnErrors } from '../../core/errors';
import type { Problem } from '../../core/problem';
import { addChanges, type ClusterOutput, summarize, walkOutput } from '../../fleet/summary';
import { readTrailers, type Trailers } from '../../gate/approvals';
import { LastCommit } from '../../gate/baselines';
import { givenGlobs, guardVerdict } from '../../gate/guard';
import { type ClusterLosses, findLosses } from '../../gate/losses';
import { CommitBaseline } from '../../output/commit-baseline';
import { type Baseline, type ChangeKind, type ClusterComparison, compareCluster, textsOf } from '../../output/compare';
import { OutputFolder } from '../../output/output-folder';
import { findCollisions } from '../../output/writer';
import { loadProject } from '../../project/load-project';
import { distOf, type Project } from '../../project/project';
import { Releases } from '../../resolve/releases';
import { ChangeGrouper } from './changes/group-changes';
import { planCluster } from './changes/plan-cluster';
import { StageTally } from './changes/plan-stages';
import type { PlanHazard, PlanOptions, PlanResult } from './model';

/** Works out what a synth would change, restart and endanger. It writes nothing, and a refusal is part of its result. */
export async function plan(options: PlanOptions = {}): Promise<PlanResult> {
  const project = await loadProject(options.cwd);
  const planned = planProject(project, options);
  const unreleased: string[] = [];
  for (const template of new Set(planned.stages.map((stage) => stage.template))) {
    if (await isUnreleased(project, template)) unreleased.push(template);
  }
  return { ...planned, unreleased };
}

async function isUnreleased(project: Project, template: string): Promise<boolean> {
  const { isWorkingCopy } = require('../rollout/freeze') as typeof import('../rollout/freeze');
  try {
    for (const release of new Releases(project.root, project).list(template).reverse()) {
      if (await isWorkingCopy(project, template, release)) return false;
    }
  } catch (thrown) {
    // A working copy that cannot be frozen equals no release, and `release` says why.
    if (!FleetError.isFleetError(thrown)) throw thrown;
  }
  return true;
}

/** What a plan is made against. */
interface Earlier {
  readonly baselines: readonly Pick<Baseline, 'clusters'>[];
  readonly problems: readonly Problem[];
  /** A cluster's changes, and those that the guard judges. */
  compare(output: ClusterOutput): [shown: ClusterComparison, guarded: ClusterComparison];
  trailers(): Trailers;
}

/** `plan`, for a project that is already loaded, without the part that has to bundle templates. */
export function planProject(project: Project, options: PlanOptions): Omit<PlanResult, 'unreleased'> {
  const globs = givenGlobs(options.allowDelete);
  const earlier = options.base === undefined ? onDisk(project) : inCommit(project, options.base);
  const changes = new Map<string, ChangeKind>();
  const grouper = new ChangeGrouper();
  const tally = new StageTally();
  const restarts = new Map<string, number>();
  const hazards: PlanHazard[] = [];
  const losses: ClusterLosses[] = [];

  const walked = walkOutput(project, options, earlier.baselines, (output, { now }) => {
    const [shown, guarded] = earlier.compare(output);
    addChanges(changes, shown);
    for (const { instance } of output.rendered?.instances ?? [])
      tally.add(instance, changes.get(instance.id) === 'changed');
    const planned = planCluster(shown, output.rendered, project.root);
    for (const instance of planned.instances) grouper.add(instance);
    for (const hazard of planned.hazards) hazards.push(hazard);
    if (planned.restarts > 0) restarts.set(output.name, planned.restarts);
    const lost = (planned.removesObjects || guarded !== shown) && findLosses(guarded, output.resolved, now);
    if (lost) losses.push(lost);
  });

  failOnErrors(earlier.problems);
  return {
    ...(options.base !== undefined && { base: options.base }),
    upToDate: changes.size === 0,
    ...summarize(changes, { ...walked, problems: [...walked.problems, ...earlier.problems] }),
    restarts: [...restarts.values()].reduce((sum, amount) => sum + amount, 0),
    restartsByCluster: Object.fromEntries(restarts),
    hazards: hazards.sort((a, b) => compareText(a.instance, b.instance)),
    guard: guardVerdict(losses, project.fleet.guard, { globs }, earlier.trailers),
    groups: grouper.groups(),
    stages: tally.stages(),
    ignoredValues: tally.ignoredValues(),
  };
}

/** As `synth` sees it. */
function onDisk(project: Project): Earlier {
  const dist = new OutputFolder(distOf(project), project.root);
  const lastCommit = new LastCommit(dist, project.root);
  const problems = [...lastCommit.problems];
  return {
    baselines: [dist, lastCommit],
    problems,
    compare({ name, files }): [ClusterComparison, ClusterComparison] {
      const disk = dist.scan(name);
      const describe = (file: string): string => dist.describe(name, file);
      const comparison = compareCluster(name, disk.files, files, describe);
      for (const problem of findCollisions(comparison, disk, describe)) problems.push(problem);
      return [comparison, lastCommit.complete(comparison, disk.files, describe)];
    },
    trailers: () => lastCommit.trailers(),
  };
}

/** As `check --base` sees it. */
function inCommit(project: Project, ref: string): Earlier {
  const base = CommitBaseline.at(distOf(project), ref);
  return {
    baselines: [base],
    problems: [],
    compare({ name, files }): [ClusterComparison, ClusterComparison] {
      const comparison = compareCluster(name, base.read(name, textsOf(files)), files, (it) => base.describe(name, it));
      return [comparison, comparison];
    },
    trailers: () => readTrailers(base.folder, base.commit),
  };
}
