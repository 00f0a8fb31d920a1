import { failOnErrors } from '../core/errors';
import { type Approvals, type DeletionOptions, givenGlobs } from '../gate/approvals';
import { DistBaseline } from '../gate/baselines';
import { enforceGuard } from '../gate/guard';
import { type ClusterLosses, findLosses } from '../gate/losses';
import { withLock } from '../output/lock';
import { OutputWriter } from '../output/writer';
import { Journal } from '../project/journal';
import { loadProject } from '../project/load-project';
import type { ClusterSelection, CommandOptions } from '../project/options';
import { distOf, type Project } from '../project/project';
import { Build, type ClusterOutput, selectsAllClusters } from './build';
import { ChangedIds, type OutputSummary } from './summary';

export interface SynthOptions extends CommandOptions, ClusterSelection, DeletionOptions {
  /** Renders, checks and guards, and writes nothing. */
  readonly dryRun?: boolean;
}

export interface SynthResult extends OutputSummary {
  readonly dryRun: boolean;
}

export interface PrepareOptions extends SynthOptions, Pick<Approvals, 'named' | 'reverted'> {
  /** Sees each cluster's new files. */
  readonly onCluster?: (cluster: ClusterOutput) => void;
}

/** A synth that has passed every check and the guard, and has written nothing yet. */
interface PreparedSynth {
  readonly summary: OutputSummary;
  readonly losses: readonly ClusterLosses[];
  write(): void;
}

export async function synth(options: SynthOptions = {}): Promise<SynthResult> {
  const project = await loadProject(options.cwd);
  const work = (): SynthResult => synthProject(project, options);
  return options.dryRun ? work() : withLock(project.root, work);
}

/** `synth`, for a project that is loaded, and locked unless this is a dry run. */
export function synthProject(project: Project, options: SynthOptions, output = distOf(project)): SynthResult {
  const { dryRun = false } = options;
  const { summary, write } = prepareSynth(project, new DistBaseline(output, project.root), options);
  if (!dryRun) {
    write();
    // All of dist/ is up to date now, which finishes any edit that was interrupted.
    if (selectsAllClusters(options) && output === distOf(project)) new Journal(project.root).finishEdit();
  }
  return { ...summary, dryRun };
}

/** Builds each cluster, compares it with the baseline, and runs the guard. Hold the lock until after `write`. */
export function prepareSynth(project: Project, baseline: DistBaseline, options: PrepareOptions): PreparedSynth {
  const globs = givenGlobs(options.allowDelete);
  const build = new Build(project, options, baseline.clusters);
  const changed = new ChangedIds();
  const losses: ClusterLosses[] = [];
  const writer = new OutputWriter(baseline.dist, project.root);

  for (const cluster of build.outputs()) {
    const changeSet = baseline.compare(cluster.name, cluster.files);
    changed.add(changeSet);
    losses.push(findLosses(changeSet.guarded, cluster.rendered?.cluster, build.fleet.now));
    writer.add(changeSet, { hasLeftFleet: cluster.rendered === undefined });
    options.onCluster?.(cluster);
  }

  failOnErrors(baseline.problems);
  writer.refuseStrandedFiles();
  const approvals = { globs, ...new Journal(project.root).approvalsWith(options) };
  enforceGuard(losses, project.fleet.guard, approvals, () => baseline.trailers());

  return {
    summary: changed.summarize(build, baseline.problems),
    losses,
    write(): void {
      build.saveChartCache();
      writer.write(() => baseline.saveRemovedFiles());
    },
  };
}
