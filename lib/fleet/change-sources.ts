import * as path from 'node:path';
import { judgeLosses } from '../gate/guard';
import { approvingGlobs } from '../gate/refusal';
import { withLock } from '../output/lock';
import { asUnfinishedEdit } from '../project/journal';
import { loadProject } from '../project/load-project';
import { type ClusterSelection, type CommandOptions, clockOf } from '../project/options';
import type { Project } from '../project/project';
import { type SourceEdit, SourceEdits, saveSources } from '../project/source-edits';
import type { DeletionOptions, SynthResult } from './summary';
import { applySynth, type PrepareOptions, prepareSynth } from './synth';

/** What a command works with while it holds the lock. */
export interface Draft {
  /** The project as it is on disk. */
  readonly project: Project;
  /** One reading of the clock, which the synth shares. */
  readonly now: Date;
  readonly edits: SourceEdits;
  /** The project with the edits so far. */
  edited(): Project;
  /** Loads the project's code again, so that `edited()` and the synth see the edits to it too. */
  reload(): Promise<void>;
}

/** What a command decided, apart from its edits. */
export interface Change<Details>
  extends Pick<PrepareOptions, 'named' | 'reverted' | 'onCluster'>,
    Pick<Project, 'stagedReleases'> {
  /** The command's own part of the result. It is read after the render, so `onCluster` can fill it in. */
  readonly details: Details;
  /** The clusters to synthesize. @default all */
  readonly selection?: ClusterSelection;
  /** Leaves `dist/` alone, even if it is out of date. */
  readonly isNothingToDo?: boolean;
  /** Saves the edits unchecked, and leaves `dist/` alone. */
  readonly isSourcesOnly?: boolean;
  /** Wraps the writing of the sources and `dist/`, for a command that writes more. A dry run does not call it. */
  readonly aroundSave?: (save: () => void) => void;
}

const NO_CHANGES = { added: [], changed: [], removed: [] };

/**
 * Edits source files and synthesizes, as one step under the project's lock. `decide` writes to `draft.edits`.
 * If it throws, or the edited fleet fails a check or the guard, or a write fails, every file is as it was.
 */
export async function changeSources<Details extends object>(
  options: EditOptions,
  decide: (draft: Draft) => Change<Details> | Promise<Change<Details>>,
): Promise<Details & EditResult> {
  const project = await loadProject(options.cwd);
  const { dryRun = false, allowDelete, onProgress } = options;

  async function work(): Promise<Details & EditResult> {
    const now = clockOf(options);
    const edits = new SourceEdits(project.root);
    let loaded = project;
    const edited = (): Project => ({ ...loaded, overlay: edits.overlay });
    const reload = async (): Promise<void> => {
      const unsaved = edits.changes.map(({ file, after }) => [path.join(project.root, file), after ?? ''] as const);
      loaded = await loadProject(options.cwd, new Map(unsaved));
    };
    const change = await decide({ project, now, edits, edited, reload });
    const {
      details,
      named,
      reverted,
      onCluster,
      selection,
      isNothingToDo,
      isSourcesOnly,
      stagedReleases,
      aroundSave = (save) => save(),
    } = change;
    if (isNothingToDo || isSourcesOnly) {
      const saved = isNothingToDo ? [] : edits.changes;
      if (!dryRun) saveSources(project.root, saved, () => {});
      const untouched = { ...NO_CHANGES, shared: NO_CHANGES, clusters: 0, instances: 0, problems: [] };
      return { ...details, files: saved.map(describeEdit), ...untouched, dryRun };
    }

    const prepared = prepareSynth(
      { ...edited(), stagedReleases },
      {
        ...selection,
        now,
        allowDelete,
        onProgress,
        named,
        reverted,
        onCluster,
        sinceCommit: true,
      },
    );
    const globs = approvingGlobs(judgeLosses(prepared.lossesSinceCommit, loaded.fleet.guard, { globs: [] }));
    const { changes } = edits;
    const save = (): void => void saveSources(project.root, changes, () => applySynth(prepared));
    if (!dryRun) aroundSave(() => asUnfinishedEdit(project.root, changes, { named, reverted }, save));
    return {
      ...details,
      files: changes.map(describeEdit),
      ...prepared.summary,
      ...(globs.length > 0 && { trailer: `Allow-Delete: ${globs.join(', ')}` }),
      dryRun,
    };
  }
  return dryRun ? work() : withLock(project.root, work);
}

function describeEdit({ file, before, after }: SourceEdit): EditedFile {
  return { file, action: before === null ? 'created' : after === null ? 'deleted' : 'changed' };
}

/** What every command takes that edits source files and then synthesizes. */
export interface EditOptions extends CommandOptions, DeletionOptions {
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
  /** The line that the commit message needs, such as `Allow-Delete: eu/db/main`, if `push` would refuse without it. */
  readonly trailer?: string;
}
