import * as path from 'node:path';
import { FleetError } from '../core/errors';
import { type Problem, warning } from '../core/problem';
import { changedRead } from '../exec/read-log';
import { type ApprovalOptions, approvalsIn } from '../gate/approvals';
import { DistBaseline } from '../gate/baselines';
import { withLock } from '../output/lock';
import { type Intent, Journal } from '../project/journal';
import { brokenTemplates, templateOf } from '../project/left-alone';
import { loadProject } from '../project/load-project';
import { type ClusterSelection, type CommandOptions, clockOf } from '../project/options';
import { distOf, type Project, projectUnder, separableCodeOf } from '../project/project';
import { resolveProject } from '../project/resolve-project';
import { type SourceEdit, SourceEdits, saveSources } from '../project/source-edits';
import type { ResolvedFleet } from '../resolve/model';
import type { ClusterOutput } from './build';
import { trailerFor } from './gate-run';
import { BeyondReach, Reach } from './narrowing/reach';
import { SinceCommit } from './since-commit';
import { type RunOptions, runSynth, type SynthResult } from './synth';
import { synthAgain } from './synth-again';

/** What every command takes that edits source files and then synthesizes. */
export interface EditOptions extends CommandOptions, ApprovalOptions {
  /** Checks the edit and says what it would change, and writes nothing. */
  readonly dryRun?: boolean;
}

export interface EditedFile {
  /** Relative to the project, with `/`. */
  readonly file: string;
  readonly action: 'created' | 'changed' | 'deleted';
}

/** The source files that were edited, and what that changed in `dist/`. */
export interface EditResult extends SynthResult {
  readonly files: readonly EditedFile[];
  /** The templates that have errors, and whose files in `dist/` were left as they are. `problems` has the errors. */
  readonly leftAlone?: readonly string[];
}

/** For a command that must not wait until an unrelated template is fixed. */
export interface Tolerance {
  /** Leaves templates with errors alone, and reports the errors as warnings. `decide` runs again for those it finds. */
  readonly leavesBroken?: boolean;
  /** The templates that the command is about, whose errors still fail it. */
  readonly except?: readonly string[];
}

/** What a command works with while it holds the lock. */
export class Draft {
  readonly edits: SourceEdits;
  /** What an interrupted command left unfinished. */
  readonly journal: Journal;
  private loaded: Project;

  constructor(
    /** The project as it is on disk. */
    readonly project: Project,
    /** One reading of the clock, which the synth shares. */
    readonly now: Date,
    private readonly cwd: string | undefined,
  ) {
    this.edits = new SourceEdits(project.root);
    this.journal = new Journal(project.root);
    this.loaded = project;
  }

  /** The project with the edits so far. */
  edited(): Project {
    return { ...this.loaded, overlay: this.edits.overlay, leftAlone: this.project.leftAlone };
  }

  /** Loads the project's code again, so that `edited()` and the synth see the edits to it too. */
  async reload(): Promise<void> {
    const { root } = this.project;
    const unsaved = this.edits.changes.map(({ file, after }) => [path.join(root, file), after ?? ''] as const);
    this.loaded = await loadProject(this.cwd, { unsaved: new Map(unsaved) });
  }
}

/** What a command decided, apart from its edits. */
export interface Change<Details> extends Intent, Pick<Project, 'stagedReleases'> {
  /** The command's own part of the result. It is read after the render, so `onCluster` can fill it in. */
  readonly details: Details;
  /** Sees each cluster's new files. */
  readonly onCluster?: (cluster: ClusterOutput) => void;
  /** Whether `onCluster` reads `rendered`. */
  readonly needsObjects?: boolean;
  /** The fleet without the edits. With it, edits to lists render only the clusters that they can reach. */
  readonly before?: ResolvedFleet | undefined;
  /** The clusters to synthesize. @default all */
  readonly selection?: ClusterSelection;
  /** Leaves `dist/` alone, even if it is out of date. */
  readonly isNothingToDo?: boolean;
  /** Saves the edits unchecked, and leaves `dist/` alone. */
  readonly isSourcesOnly?: boolean;
  /** Wraps the writing of the sources and `dist/`, for a command that writes more. A dry run does not call it. */
  readonly aroundSave?: (save: () => void) => void;
}

type Outcome = Omit<EditResult, 'dryRun'>;

/**
 * Edits source files and synthesizes, as one transaction under the project's lock. `decide` writes to `draft.edits`.
 * If it throws, or the edited fleet fails a check or the gate, or a write fails, every file is as it was.
 */
export async function changeSources<Details extends object>(
  options: EditOptions,
  decide: (draft: Draft) => Change<Details> | Promise<Change<Details>>,
  { leavesBroken = false, except = [] }: Tolerance = {},
): Promise<Details & EditResult> {
  const loaded = await loadProject(options.cwd);
  const { dryRun = false } = options;
  let mayNarrow = true;

  async function attempt(project: Project): Promise<Details & EditResult> {
    const draft = new Draft(project, clockOf(options), options.cwd);
    const change = await decide(draft);
    const outcome =
      change.isNothingToDo || change.isSourcesOnly
        ? saveWithoutSynth(project, change.isNothingToDo ? [] : draft.edits.changes, dryRun)
        : await saveAndSynth(draft, mayNarrow ? change : { ...change, before: undefined }, options);
    return { ...change.details, ...outcome, dryRun };
  }

  async function work(project = loaded, reported: readonly Problem[] = []): Promise<Details & EditResult> {
    try {
      const result = await attempt(project);
      if (project.leftAlone === undefined) return result;
      return { ...result, leftAlone: [...project.leftAlone].sort(), problems: [...result.problems, ...reported] };
    } catch (thrown) {
      if (thrown instanceof BeyondReach) {
        mayNarrow = false;
        return work(await loadProject(options.cwd));
      }
      if (!leavesBroken || !FleetError.isFleetError(thrown) || thrown.refused) throw thrown;
      // An error in a list can cause others, so those of the lists come first.
      const ofLists = resolveProject(project, options).problems;
      // One that names only a file may be a write that failed, which is no fault of a template.
      const ofInstances = thrown.problems.filter(({ instance }) => instance !== undefined);
      const problems = brokenTemplates(project, ofLists, except).length > 0 ? ofLists : ofInstances;
      const broken = brokenTemplates(project, problems, except);
      if (broken.length === 0) throw thrown;
      const leftAlone = new Set([...(project.leftAlone ?? []), ...broken]);
      return work({ ...project, leftAlone }, [...reported, ...broken.flatMap((name) => reportOn(name, problems))]);
    }
  }
  return dryRun ? work() : withLock(loaded.root, () => work());
}

function reportOn(template: string, problems: readonly Problem[]): Problem[] {
  const errors = problems.filter((problem) => problem.severity === 'error' && templateOf(problem) === template);
  const hint = 'Fix what follows, and run "cdk8s-fleet synth". Until then, none of its instances changes or expires.';
  return [
    warning(`the template "${template}" has errors, so its files in dist/ are left as they are`, { hint }),
    ...errors.map((problem): Problem => ({ ...problem, severity: 'warning' })),
  ];
}

function saveWithoutSynth({ root }: Project, edits: readonly SourceEdit[], dryRun: boolean): Outcome {
  if (!dryRun) saveSources(root, edits, () => {});
  const none = { added: [], changed: [], removed: [] };
  return { files: edits.map(describeEdit), ...none, shared: none, clusters: 0, instances: 0, problems: [] };
}

async function saveAndSynth(draft: Draft, change: Change<object>, options: EditOptions): Promise<Outcome> {
  const { now, journal } = draft;
  const { selection, named, stagedReleases, before, aroundSave = (save) => save() } = change;
  const project = await projectUnder(draft.edited(), { stagedReleases, now });
  const baseline = new DistBaseline(distOf(project), project.root);
  const sinceCommit = baseline.lastCommit && new SinceCommit(baseline.lastCommit, baseline.dist, now);
  const edits = draft.edits.changes;
  const common: RunOptions = { ...selection, ...approvalsIn(options), named, isEditing: edits.length > 0, now };
  const ofSynth: RunOptions = {
    ...common,
    dryRun: options.dryRun,
    onProgress: options.onProgress,
    reach:
      before &&
      Reach.of(
        project,
        before,
        now,
        edits.map(({ file }) => file),
      ),
    needsObjects: change.needsObjects,
    onCluster(output, { disk }): void {
      sinceCommit?.add(output, disk);
      change.onCluster?.(output);
    },
  };
  const outcome = runSynth(project, baseline, ofSynth, ({ summary, build, gate, write }) => {
    const trailer = trailerFor(sinceCommit?.findings(build) ?? gate.clusters, project);
    write((output) => journal.during(edits, change, () => aroundSave(() => saveSources(project.root, edits, output))));
    return { files: edits.map(describeEdit), ...summary, ...trailer };
  });
  const reads = separableCodeOf(project)?.reads;
  const saved = options.dryRun ? [] : edits.map(({ file }) => path.join(project.root, file));
  const holdsSaved = (read: string): boolean => saved.some((file) => file.startsWith(read));
  if (reads === undefined || changedRead(reads, holdsSaved) === undefined) return outcome;
  return { ...outcome, ...(await synthAgain(project, outcome, common)) };
}

function describeEdit({ file, before, after }: SourceEdit): EditedFile {
  return { file, action: before === null ? 'created' : after === null ? 'deleted' : 'changed' };
}
