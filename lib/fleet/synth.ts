import { failOnErrors } from '../core/errors';
import type { Problem } from '../core/problem';
import type { ApprovalOptions } from '../gate/approvals';
import { DistBaseline } from '../gate/baselines';
import { enforce } from '../gate/verdict';
import { withLock } from '../output/lock';
import type { ClusterFolder } from '../output/output-folder';
import { OutputWriter } from '../output/writer';
import { Journal } from '../project/journal';
import { loadProject } from '../project/load-project';
import type { ClusterSelection, CommandOptions } from '../project/options';
import { distOf, type Project } from '../project/project';
import { Build, type ClusterOutput, selectsAllClusters } from './build';
import { type GateOptions, GateRun, trailerFor } from './gate-run';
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

export interface PrepareOptions extends SynthOptions, GateOptions {
  /** Sees each cluster's new files. */
  readonly onCluster?: (cluster: ClusterOutput, disk: ClusterFolder) => void;
}

/** A synth that has passed every check and the gate, and has written nothing yet. */
interface PreparedSynth {
  readonly summary: OutputSummary;
  readonly gate: GateRun;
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
  const { summary, gate, write } = prepareSynth(project, new DistBaseline(output, project.root), options);
  if (!dryRun) {
    write();
    // All of dist/ is up to date now, which finishes any edit that was interrupted.
    if (selectsAllClusters(options) && output === distOf(project)) new Journal(project.root).finishEdit();
  }
  return { ...summary, ...trailerFor(gate.clusters, project), dryRun };
}

/** Builds each cluster, compares it with the baseline, and runs the gate. Hold the lock until after `write`. */
export function prepareSynth(project: Project, baseline: DistBaseline, options: PrepareOptions): PreparedSynth {
  const build = new Build(project, options, baseline.clusters);
  const changed = new ChangedIds();
  const named = new Journal(project.root).namedWith(options.named);
  const gate = new GateRun(project, build, baseline, { ...options, named });
  const collisions: (readonly Problem[])[] = [];
  const writer = new OutputWriter(baseline.dist, project.root);

  for (const cluster of build.outputs()) {
    const compared = baseline.compare(cluster.name, cluster.files);
    changed.add(compared);
    collisions.push(compared.collisions);
    gate.add(cluster, compared);
    baseline.pass(compared.whole);
    writer.add(compared, { hasLeftFleet: cluster.rendered === undefined });
    if (compared.collisions.length === 0) options.onCluster?.(cluster, compared.disk);
  }

  failOnErrors(collisions.flat());
  writer.refuseStrandedFiles();
  enforce(gate.verdict());

  return {
    summary: changed.summarize(build, baseline.problems),
    gate,
    write(): void {
      build.saveChartCache();
      writer.write(() => baseline.savePassed());
    },
  };
}
