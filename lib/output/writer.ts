import * as fs from 'node:fs';
import * as path from 'node:path';
import { codeOf, FleetError, messageOf } from '../core/errors';
import { backUpFile, removeEmptyFolders, succeeds } from '../core/files';
import { error, type Problem } from '../core/problem';
import type { ClusterComparison } from './compare';
import type { ClusterFolder } from './output-folder';

/** What is still to be done to the output folder. Paths are relative to it, with `/`. */
export interface PendingWrites {
  /** Buffers, which are compact and lie outside the JavaScript heap. */
  readonly contents: Map<string, Buffer>;
  /** New files, and new folders that are put in place whole. */
  readonly created: Set<string>;
  readonly replaced: string[];
  readonly deleted: string[];
}

export function noWrites(): PendingWrites {
  return { contents: new Map(), created: new Set(), replaced: [], deleted: [] };
}

/** Adds what turns a cluster's folder into its rendered files. */
export function addWrites(pending: PendingWrites, comparison: ClusterComparison, disk: ClusterFolder): void {
  const inOutput = (file: string): string => (file === '' ? comparison.cluster : `${comparison.cluster}/${file}`);
  for (const { path, text } of comparison.fresh) {
    pending.contents.set(inOutput(path), Buffer.from(text));
    if (disk.files.has(path)) pending.replaced.push(inOutput(path));
    else pending.created.add(inOutput(stepsTo(path).find((step) => !disk.folders.has(step)) ?? path));
  }
  for (const { path, isGone } of comparison.former) if (isGone) pending.deleted.push(inOutput(path));
}

/** What is not ours and stands where a file must go. Case is ignored, as on macOS and Windows. */
export function findCollisions(
  comparison: ClusterComparison,
  disk: ClusterFolder,
  describe: (path: string) => string,
): Problem[] {
  if (disk.foreign.size === 0 && disk.folders.size === 0) return [];
  const foreign = new Map([...disk.foreign.keys()].map((file) => [file.toLowerCase(), file]));
  const problems = new Map<string, Problem>();
  for (const { path, id } of comparison.fresh) {
    const step = foreign.size > 0 ? stepsTo(path.toLowerCase()).find((part) => foreign.has(part)) : undefined;
    const obstacle = step === undefined ? (disk.folders.has(path) ? path : undefined) : foreign.get(step);
    if (obstacle === undefined || problems.has(obstacle)) continue;
    const found = { link: 'a link', file: 'a file without the generated mark', folder: 'a folder' }[
      disk.foreign.get(obstacle) ?? ('folder' as const)
    ];
    const hint = 'Move or delete it: what cdk8s-fleet did not write is never changed, and links are never followed.';
    problems.set(obstacle, error(`${found} is in the way of ${id}`, { file: describe(obstacle), hint }));
  }
  return [...problems.values()];
}

/** `a/b.yaml` gives the cluster's folder (the empty path), `a` and `a/b.yaml`. */
function stepsTo(path: string): string[] {
  const steps = [''];
  for (let slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1))
    steps.push(path.slice(0, slash));
  return [...steps, path];
}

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
    // The old file stays in place until the new one takes its name.
    backUpFile(target, backup);
    fs.renameSync(`${stage}/new/${file}`, target);
    undo.push(() => fs.renameSync(backup, target));
  });
  for (const [index, file] of pending.deleted.entries()) move(`${output}/${file}`, `${stage}/deleted-${index}`);
}
