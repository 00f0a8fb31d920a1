import * as fs from 'node:fs';
import * as path from 'node:path';
import { codeOf, FleetError, messageOf } from '../core/errors';
import { error } from '../core/problem';
import type { PendingWrites } from './pending';

/** Beside the clusters' folders, so that no engine reads it. */
const INNER_STAGE = '.fleet-stage';

/**
 * Writes every file to a stage, then renames them into place, deletions last. A failure undoes the renames made so
 * far. `beforeSwap` runs once all is staged. Call it with the project's lock held.
 */
export function applyWrites(root: string, output: string, pending: PendingWrites, beforeSwap: () => void): void {
  const stages = [path.join(root, '.fleet', 'stage'), path.join(output, INNER_STAGE)] as const;
  const clearStages = (): void => {
    for (const stage of stages) fs.rmSync(stage, { recursive: true, force: true });
  };
  const undo: (() => void)[] = [];
  try {
    clearStages();
    if (fs.mkdirSync(output, { recursive: true }) !== undefined) undo.push(() => fs.rmdirSync(output));
    if (pending.contents.size + pending.deleted.length === 0) {
      beforeSwap();
      return;
    }
    const stage = openStage(...stages);
    undo.push(clearStages);
    stageFiles(`${stage}/new`, pending.contents);
    beforeSwap();
    swap(stage, output, pending, undo);
  } catch (thrown) {
    const isRestored = undo.reverse().filter((step) => !succeeds(step)).length === 0;
    const state = isRestored ? 'It is as it was.' : 'Every file is whole, but only some are new.';
    const hint = `${state} Make sure that it is writable and that the disk has room, and run the command again.`;
    throw new FleetError([error(`the output cannot be written: ${messageOf(thrown)}`, { hint })], { cause: thrown });
  }
  removeEmptyFolders(output, pending.deleted);
  succeeds(clearStages);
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

function stageFiles(stage: string, contents: ReadonlyMap<string, Buffer>): void {
  const folders = new Set<string>();
  for (const [file, bytes] of contents) {
    const folder = file.slice(0, file.lastIndexOf('/'));
    if (!folders.has(folder)) fs.mkdirSync(`${stage}/${folder}`, { recursive: true });
    folders.add(folder);
    fs.writeFileSync(`${stage}/${file}`, bytes);
  }
}

function swap(stage: string, output: string, pending: PendingWrites, undo: (() => void)[]): void {
  const move = (from: string, to: string): void => {
    fs.renameSync(from, to);
    undo.push(() => fs.renameSync(to, from));
  };
  for (const file of pending.created) move(`${stage}/new/${file}`, `${output}/${file}`);
  pending.replaced.forEach((file, index) => {
    const [target, backup] = [`${output}/${file}`, `${stage}/replaced-${index}`];
    // The old file stays in place until the new one takes its name. Some file systems have no hard links.
    if (!succeeds(() => fs.linkSync(target, backup))) fs.copyFileSync(target, backup);
    fs.renameSync(`${stage}/new/${file}`, target);
    undo.push(() => fs.renameSync(backup, target));
  });
  for (const [index, file] of pending.deleted.entries()) move(`${output}/${file}`, `${stage}/deleted-${index}`);
}

/** Removes the folders that these files have left empty, short of `output` itself. */
export function removeEmptyFolders(output: string, deleted: readonly string[]): void {
  for (let folder of new Set(deleted.map((file) => path.posix.dirname(file)))) {
    while (folder !== '.' && succeeds(() => fs.rmdirSync(`${output}/${folder}`))) folder = path.posix.dirname(folder);
  }
}

export function succeeds(step: () => void): boolean {
  try {
    step();
    return true;
  } catch {
    return false;
  }
}
