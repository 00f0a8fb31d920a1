import { failOnErrors } from '../core/errors';
import type { Problem } from '../core/problem';
import type { ApprovalOptions } from '../gate/approvals';
import { type Compared, DistBaseline } from '../gate/baselines';
import type { ClusterFindings } from '../gate/findings';
import { enforce } from '../gate/verdict';
import { changesOf } from '../output/compare';
import { withLock } from '../output/lock';
import type { DiskComparison } from '../output/output-folder';
import { OutputWriter } from '../output/writer';
import { Journal } from '../project/journal';
import { loadProject } from '../project/load-project';
import type { ClusterSelection, CommandOptions } from '../project/options';
import { distOf, type Project } from '../project/project';
import { Build, type ClusterOutput, selectsAllClusters } from './build';
import { type GateOptions, GateRun, trailerFor } from './gate-run';
import { saveLastSynth } from './narrowing/last-synth';
import type { Reach } from './narrowing/reach';
import { ChangedIds, type OutputSummary } from './summary';

export interface SynthOptions extends CommandOptions, ClusterSelection, ApprovalOptions {
  /** Runs the checks and the gate, and writes nothing. */
  readonly dryRun?: boolean;
}

export interface SynthResult extends OutputSummary {
  readonly dryRun: boolean;
  /** The lines that the commit message needs, such as `Allow-Delete: eu/db/main`, if `push` would refuse without them. */
  readonly trailer?: string;
}

export interface RunOptions extends SynthOptions, GateOptions {
  /** Renders only the clusters that an edit can reach. It throws `BeyondReach` if that was too few. */
  readonly reach?: Reach | undefined;
  /** Sees each cluster's new files, and how they differ from the baseline. */
  readonly onCluster?: (output: ClusterOutput, compared: Compared & DiskComparison, found: ClusterFindings) => void;
  /** Whether `onCluster` reads `rendered`. */
  readonly needsObjects?: boolean;
}

/** A synth that has passed every check and the gate, and has written nothing yet. */
export interface PassedSynth {
  readonly summary: OutputSummary;
  readonly build: Build;
  readonly gate: GateRun;
  /** Does nothing in a dry run. `around` wraps the writing, for a command that saves more. */
  write(around?: (write: () => void) => void): void;
}

export async function synth(options: SynthOptions = {}): Promise<SynthResult> {
  const project = await loadProject(options.cwd);
  const work = (): SynthResult => synthProject(project, options);
  return options.dryRun ? work() : withLock(project.root, work);
}

/** `synth`, for a project that is loaded, and locked unless this is a dry run. */
export function synthProject(project: Project, options: RunOptions, output = distOf(project)): SynthResult {
  return runSynth(project, new DistBaseline(output, project.root), options, (passed) => {
    passed.write();
    const { dryRun = false } = options;
    // All of dist/ is up to date now, which finishes any edit that was interrupted.
    if (!dryRun && selectsAllClusters(options) && output === distOf(project)) new Journal(project.root).finishEdit();
    return { ...passed.summary, ...trailerFor(passed.gate.clusters, project), dryRun };
  });
}

/** Builds each cluster, compares it with the baseline, runs the gate, and then calls `finish`. Hold the lock throughout. */
export function runSynth<Result>(
  project: Project,
  baseline: DistBaseline,
  options: RunOptions,
  finish: (passed: PassedSynth) => Result,
): Result {
  const { reach, dryRun, needsObjects } = options;
  const ofBuild = { ...options, needsOnlyFiles: !needsObjects, untouched: reach?.untouched };
  const build = new Build(project, ofBuild, baseline.clusters);
  const changed = new ChangedIds();
  const named = new Journal(project.root).namedWith(options.named);
  const gate = new GateRun(project, build, baseline, { ...options, named });
  const collisions: (readonly Problem[])[] = [];
  const writer = new OutputWriter(baseline.dist, project.root, build.threads.forDisk && !dryRun);

  function add(output: ClusterOutput): void {
    const compared = baseline.compare(output.name, output.files);
    if (output.cluster) reach?.confirm(output.cluster, changesOf(compared).keys());
    changed.add(compared);
    collisions.push(compared.collisions);
    const found = gate.judge(output, compared);
    baseline.pass(compared.whole);
    writer.add(compared, { hasLeftFleet: output.cluster === undefined });
    if (compared.collisions.length === 0) options.onCluster?.(output, compared, found);
  }

  function write(around = (write: () => void): void => write()): void {
    if (dryRun) return;
    around(() => {
      build.saveChartCache();
      writer.write(() => baseline.savePassed());
    });
    if (selectsAllClusters(options)) saveLastSynth(project, build, reach?.last);
  }

  try {
    baseline.dist.readingAhead(build.toReadAhead, () => {
      for (const output of build.outputs()) add(output);
    });
    for (const cluster of build.fleet.clusters) if (build.isUntouched(cluster.name)) gate.addUntouched(cluster);
    failOnErrors(collisions.flat());
    writer.refuseStrandedFiles();
    enforce(gate.verdict());
    return finish({ summary: changed.summarize(build, baseline.problems), build, gate, write });
  } finally {
    if (!dryRun) writer.close();
  }
}
