import { FleetError, failOnErrors } from '../core/errors';
import type { Problem } from '../core/problem';
import { notingReads } from '../exec/read-log';
import type { ApprovalOptions } from '../gate/approvals';
import { type Compared, DistBaseline } from '../gate/baselines';
import { enforce, type GuardVerdict } from '../gate/verdict';
import { changesOf } from '../output/compare';
import { withLock } from '../output/lock';
import type { DiskComparison } from '../output/output-folder';
import { OutputWriter } from '../output/writer';
import { Journal } from '../project/journal';
import { loadProject } from '../project/load-project';
import type { ClusterSelection, CommandOptions } from '../project/options';
import { distOf, type Project } from '../project/project';
import { Build, type ClusterOutput, selectsAllClusters } from './build';
import { type GateOptions, GateRun, type Judged, trailerFor } from './gate-run';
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
  readonly onCluster?: (output: ClusterOutput, compared: Compared & DiskComparison) => void;
  /** The same with the gate's change set, which a synth has no other need to work out. */
  readonly onChange?: (output: ClusterOutput, compared: Compared, judged: Judged) => void;
  /** Whether one of those two reads `rendered`. */
  readonly needsObjects?: boolean;
}

/** A synth that has passed every check and the gate, and has written nothing yet. */
export interface PassedSynth {
  readonly summary: OutputSummary;
  readonly build: Build;
  readonly gate: GateRun;
  readonly verdict: GuardVerdict;
  readonly dryRun: boolean;
  /** Whether writing it brings all of the project's `dist/` up to date. */
  readonly isWhole: boolean;
  /** Does nothing in a dry run. `around` wraps the writing, for a command that saves more. */
  write(around?: (write: () => void) => void): void;
}

export async function synth(options: SynthOptions = {}): Promise<SynthResult> {
  const project = await loadProject(options.cwd);
  const work = (): SynthResult => synthProject(project, options);
  return options.dryRun ? work() : withLock(project.root, work);
}

/** `synth`, for a project that is loaded, and locked unless this is a dry run. */
export function synthProject(project: Project, options: SynthOptions, output = distOf(project)): SynthResult {
  return runSynth(project, new DistBaseline(output, project.root), options, (passed) => finishSynth(project, passed));
}

/** Writes a synth that edits no source. */
export function finishSynth(project: Project, { summary, gate, dryRun, isWhole, write }: PassedSynth): SynthResult {
  write();
  // All of dist/ is up to date now, which finishes any edit that was interrupted.
  if (isWhole) new Journal(project.root).finishEdit();
  return { ...summary, ...trailerFor(gate.clusters, project), dryRun };
}

/** Builds each cluster, compares it with the baseline, runs the gate, and then calls `finish`. Hold the lock throughout. */
export function runSynth<Result>(
  project: Project,
  baseline: DistBaseline,
  options: RunOptions,
  finish: (passed: PassedSynth) => Result,
): Result {
  const { reach, dryRun = false, needsObjects, onChange } = options;
  const isWhole = !dryRun && selectsAllClusters(options) && baseline.dist.folder === distOf(project);
  const ofBuild = { ...options, needsOnlyFiles: !needsObjects, untouched: reach?.untouched };
  const build = new Build(project, ofBuild, baseline.clusters);
  notingReads(project.code?.reads, () => reach?.refuseState(build.fleet));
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
    if (onChange) onChange(output, compared, gate.add(output, compared));
    else gate.judge(output, compared);
    baseline.pass(compared.whole);
    writer.add(compared, { hasLeftFleet: output.cluster === undefined });
    if (compared.collisions.length === 0) options.onCluster?.(output, compared);
  }

  function write(around = (write: () => void): void => write()): void {
    if (dryRun) return;
    around(() => {
      build.saveChartCache();
      writer.write(() => baseline.savePassed());
    });
    if (isWhole) saveLastSynth(project, build, reach?.last);
  }

  try {
    baseline.dist.readingAhead(build.toReadAhead, () => {
      for (const output of build.outputs()) add(output);
    });
    for (const cluster of build.fleet.clusters) if (build.isUntouched(cluster.name)) gate.addUntouched(cluster);
    failOnErrors(collisions.flat());
    writer.refuseStrandedFiles();
    const verdict = gate.verdict();
    enforce(verdict);
    return finish({
      summary: changed.summarize(build, baseline.problems),
      build,
      gate,
      verdict,
      dryRun,
      isWhole,
      write,
    });
  } catch (thrown) {
    if (FleetError.isFleetError(thrown) && !thrown.refused) reach?.confirmErrors(build.fleet, thrown.problems);
    throw thrown;
  } finally {
    if (!dryRun) writer.close();
  }
}
