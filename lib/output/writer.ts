import * as fs from 'node:fs';
import * as path from 'node:path';
import { codeOf, FleetError, messageOf } from '../core/errors';
import { backUpFile, removeEmptyFolders, succeeds } from '../core/files';
import { error, type Problem } from '../core/problem';
import { listSome } from '../core/text';
import { StageAhead } from './ahead/stage-ahead';
import { type DiskComparison, type OutputFolder, stepsTo } from './output-folder';
import { type Contents, stageFiles, toContents } from './stage-files';

/** Beside the clusters' folders, so that no engine reads it. */
const INNER_STAGE = '.fleet-stage';

/** Gathers the changes to the output folder a cluster at a time, and then makes all of them or none. */
export class OutputWriter {
  private readonly contents: Contents[] = [];
  /** New files, and new folders that are put in place whole. */
  private readonly created = new Set<string>();
  private readonly replaced: string[] = [];
  private readonly deleted: string[] = [];
  private readonly stranded: Problem[] = [];

  private ahead: StageAhead | undefined;

  /** With `stagesAhead`, files are staged from the first `add` on, so hold the project's lock until after `close`. */
  constructor(
    private readonly output: OutputFolder,
    private readonly root: string,
    private readonly stagesAhead = false,
  ) {}

  add({ cluster, fresh, former, disk }: DiskComparison, { hasLeftFleet }: { readonly hasLeftFleet: boolean }): void {
    const inOutput = (file: string): string => (file === '' ? cluster : `${cluster}/${file}`);
    if (fresh.length > 0) this.stage(toContents(fresh.map(({ path, text }) => [inOutput(path), text])));
    for (const { path } of fresh) {
      if (disk.files.has(path)) this.replaced.push(inOutput(path));
      else this.created.add(inOutput(stepsTo(path).find((step) => !disk.folders.has(step)) ?? path));
    }
    for (const { path, isGone } of former) if (isGone) this.deleted.push(inOutput(path));

    if (!hasLeftFleet || disk.files.size === 0 || disk.foreign.size === 0) return;
    const files = listSome([...disk.foreign.keys()].sort().map((file) => this.output.describe(cluster, file)));
    const message = `the cluster "${cluster}" cannot be removed while it holds files that were not generated: ${files}`;
    this.stranded.push(error(message, { hint: 'Move or delete them, or put the cluster back in the fleet.' }));
  }

  /** Refuses to remove a cluster whose folder would be left with only hand-written files. */
  refuseStrandedFiles(): void {
    if (this.stranded.length > 0) throw new FleetError(this.stranded, { refused: true });
  }

  /**
   * Writes every file to a stage, then renames them into place, deletions last. A failure undoes the renames made so
   * far. `beforeSwap` runs once all is staged. Call it with the project's lock held.
   */
  write(beforeSwap: () => void): void {
    const { folder } = this.output;
    const stages = [path.join(this.root, '.fleet', 'stage'), path.join(folder, INNER_STAGE)] as const;
    const clearStages = (): void => {
      for (const stage of stages) fs.rmSync(stage, { recursive: true, force: true });
    };
    const undo: (() => void)[] = [];
    try {
      clearStages();
      if (fs.mkdirSync(folder, { recursive: true }) !== undefined) undo.push(() => fs.rmdirSync(folder));
      if (this.contents.length + this.deleted.length === 0) {
        beforeSwap();
        return;
      }
      const stage = openStage(...stages);
      undo.push(clearStages);
      if (this.ahead && stage === stages[0]) {
        this.ahead.finish();
        fs.renameSync(this.ahead.folder, `${stage}/new`);
      } else for (const contents of this.contents) stageFiles(`${stage}/new`, contents);
      beforeSwap();
      this.swap(stage, undo);
    } catch (thrown) {
      const isRestored = undo.reverse().filter((step) => !succeeds(step)).length === 0;
      const state = isRestored ? 'It is as it was.' : 'Every file is whole, but only some are new.';
      const hint = `${state} Make sure that it is writable and that the disk has room, and run the command again.`;
      throw new FleetError([error(`the output cannot be written: ${messageOf(thrown)}`, { hint })], { cause: thrown });
    }
    removeEmptyFolders(folder, this.deleted);
    succeeds(clearStages);
  }

  /** Call it last, whether or not anything was written. */
  close(): void {
    // One that a killed run left goes too.
    succeeds(() => {
      this.ahead?.stop();
      fs.rmSync(this.aheadFolder, { recursive: true, force: true });
    });
  }

  private stage(contents: Contents): void {
    if (this.stagesAhead && this.contents.length === 0) {
      succeeds(() => {
        this.ahead = new StageAhead(this.aheadFolder);
      });
    }
    this.contents.push(contents);
    this.ahead?.add(contents);
  }

  private get aheadFolder(): string {
    return path.join(this.root, '.fleet', 'stage-ahead');
  }

  private swap(stage: string, undo: (() => void)[]): void {
    const { folder } = this.output;
    const move = (from: string, to: string): void => {
      fs.renameSync(from, to);
      undo.push(() => fs.renameSync(to, from));
    };
    for (const file of this.created) move(`${stage}/new/${file}`, `${folder}/${file}`);
    this.replaced.forEach((file, index) => {
      const [target, backup] = [`${folder}/${file}`, `${stage}/replaced-${index}`];
      // The old file stays in place until the new one takes its name.
      backUpFile(target, backup);
      fs.renameSync(`${stage}/new/${file}`, target);
      undo.push(() => fs.renameSync(backup, target));
    });
    for (const [index, file] of this.deleted.entries()) move(`${folder}/${file}`, `${stage}/deleted-${index}`);
  }
}

/** A rename cannot leave its file system, so the stage is inside the output where `.fleet/` is on another. */
function openStage(outer: string, inner: string): string {
  fs.mkdirSync(path.dirname(outer), { recursive: true });
  fs.mkdirSync(inner);
  try {
    fs.renameSync(inner, outer);
    return outer;
  } catch (thrown) {
    if (codeOf(thrown) === 'EXDEV') return inner;
    fs.rmdirSync(inner);
    throw thrown;
  }
}
