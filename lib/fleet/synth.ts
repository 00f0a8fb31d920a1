import * as fs from 'node:fs';
import * as path from 'node:path';
import { FleetError, failOnErrors } from '../core/errors';
import { error, type Problem } from '../core/problem';
import { listSome } from '../core/text';
import { LastCommit, type RemovalRecord } from '../gate/baselines';
import { enforceGuard, givenGlobs } from '../gate/guard';
import { type ClusterLosses, findLosses } from '../gate/losses';
import { type ChangeKind, compareCluster, textsOf } from '../output/compare';
import { withLock } from '../output/lock';
import { type ClusterFolder, OutputFolder } from '../output/output-folder';
import { addWrites, applyWrites, findCollisions, noWrites, type PendingWrites } from '../output/writer';
import { forgetUnfinishedEdit, unfinishedEdit } from '../project/journal';
import { loadProject } from '../project/load-project';
import { distOf, type Project } from '../project/project';
import {
  addChanges,
  type ClusterOutput,
  type OutputSummary,
  type SynthOptions,
  type SynthResult,
  summarize,
  walkOutput,
} from './summary';

/** Renders the project's fleet into `dist/`. Throws a `FleetError`, with `dist/` as it was, on a fault or a refusal. */
export async function synth(options: SynthOptions = {}): Promise<SynthResult> {
  const project = await loadProject(options.cwd);
  const work = (): SynthResult => runSynth(project, options);
  return options.dryRun ? work() : withLock(project.root, work);
}

export interface PrepareOptions extends SynthOptions {
  /** @default `dist/` in the project */
  readonly output?: string;
  /** Instances that the command was told to remove, which need no further approval. */
  readonly named?: readonly string[];
  /** Instances that a rollback takes back, which need approval only to lose data. */
  readonly reverted?: readonly string[];
  /** Sees each cluster's new files. */
  readonly onCluster?: (cluster: ClusterOutput) => void;
  /** Also works out `lossesSinceCommit`. */
  readonly sinceCommit?: boolean;
}

/** A synth that has passed every check, and has written nothing yet. */
export interface PreparedSynth {
  readonly root: string;
  readonly output: string;
  readonly summary: OutputSummary;
  readonly writes: PendingWrites;
  /** What the next commit will remove, earlier synths included, which `push` will judge. With no commit, this run's. */
  readonly lossesSinceCommit: readonly ClusterLosses[];
  readonly record: RemovalRecord | undefined;
  /** Whether it brings all of `dist/` up to date, and so finishes a killed edit. */
  readonly isWhole: boolean;
  readonly saveCharts: () => void;
}

/** Builds, compares and guards. Hold the project's lock from before this until after `applySynth`. */
export function prepareSynth(project: Project, options: PrepareOptions): PreparedSynth {
  const { root } = project;
  const globs = givenGlobs(options.allowDelete);
  const output = new OutputFolder(options.output ?? distOf(project), root);
  const lastCommit = new LastCommit(output, root);
  const writes = noWrites();
  const changes = new Map<string, ChangeKind>();
  const losses: ClusterLosses[] = [];
  const committed = options.sinceCommit ? lastCommit.baseline : undefined;
  const lossesSinceCommit = committed ? [] : losses;
  const collisions: Problem[] = [];
  const stranded: Problem[] = [];

  const walked = walkOutput(project, options, [output, lastCommit], ({ name, resolved, files }, { now }) => {
    const disk = output.scan(name);
    const describe = (file: string): string => output.describe(name, file);
    const comparison = compareCluster(name, disk.files, files, describe);
    addChanges(changes, comparison);
    addWrites(writes, comparison, disk);
    for (const problem of findCollisions(comparison, disk, describe)) collisions.push(problem);
    if (!resolved && disk.files.size > 0 && disk.foreign.size > 0) stranded.push(strandedFiles(name, disk, describe));

    const guarded = lastCommit.complete(comparison, disk.files, describe);
    const lost = findLosses(guarded, resolved, now);
    if (lost) losses.push(lost);
    for (const file of guarded.former) if (file.isGone) lastCommit.noteRemoved(name, file.path);

    if (committed) {
      const before = committed.read(name, textsOf(files));
      const sinceCommit = compareCluster(name, before, files, (file) => committed.describe(name, file));
      const lostSinceCommit = findLosses(sinceCommit, resolved, now);
      if (lostSinceCommit) lossesSinceCommit.push(lostSinceCommit);
    }
    options.onCluster?.({ name, resolved, files });
  });

  failOnErrors(collisions);
  if (stranded.length > 0) throw new FleetError(stranded, { refused: true });
  const unfinished = unfinishedEdit(root);
  const named = [...unfinished.named, ...(options.named ?? [])];
  const reverted = [...unfinished.reverted, ...(options.reverted ?? [])];
  const hasAllClusters = !options.clusters?.length && !options.where?.trim();
  enforceGuard(losses, project.fleet.guard, { globs, named, reverted }, () => lastCommit.trailers());
  return {
    root,
    output: output.folder,
    summary: summarize(changes, { ...walked, problems: [...walked.problems, ...lastCommit.problems] }),
    writes,
    lossesSinceCommit,
    record: lastCommit.nextRecord((file) => writes.contents.has(file)),
    isWhole: hasAllClusters && output.folder === distOf(project),
    saveCharts: () => walked.run.saveChartCache({ prune: hasAllClusters }),
  };
}

export function applySynth({ root, output, writes, record, summary, saveCharts }: PreparedSynth): SynthResult {
  saveCharts();
  applyWrites(root, output, writes, () => record && saveRecord(record));
  return { ...summary, dryRun: false };
}

/** Both steps, for a caller that holds the lock unless it is a dry run. */
export function runSynth(project: Project, options: PrepareOptions): SynthResult {
  const prepared = prepareSynth(project, options);
  if (options.dryRun) return { ...prepared.summary, dryRun: true };
  const result = applySynth(prepared);
  if (prepared.isWhole) forgetUnfinishedEdit(project.root);
  return result;
}

function saveRecord({ file, text }: RemovalRecord): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(`${file}.new`, text);
  fs.renameSync(`${file}.new`, file);
}

function strandedFiles(cluster: string, disk: ClusterFolder, describe: (path: string) => string): Problem {
  const files = listSome([...disk.foreign.keys()].sort().map(describe));
  return error(`the cluster "${cluster}" cannot be removed while it holds files that were not generated: ${files}`, {
    hint: 'Move or delete them, or put the cluster back in the fleet.',
  });
}
