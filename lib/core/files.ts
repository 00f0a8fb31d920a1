import * as fs from 'node:fs';
import * as path from 'node:path';
import { fail } from './errors';

interface ReplaceOptions {
  /** Where the text is written first. It must be on the file's own file system. @default `<file>.new` */
  readonly temporary?: string;
  readonly mode?: number;
  /** False spares the wait for the disk, for a file whose damage is noticed and repaired. @default true */
  readonly flush?: boolean;
}

/** Writes a file in one step, so that neither a reader nor a crash ever finds half of it. */
export function replaceFile(
  file: string,
  text: string,
  { temporary = `${file}.new`, mode, flush = true }: ReplaceOptions = {},
): void {
  for (const one of [temporary, file]) fs.mkdirSync(path.dirname(one), { recursive: true });
  // A link with this name would be written through.
  fs.rmSync(temporary, { force: true });
  try {
    fs.writeFileSync(temporary, text, { flush });
    if (mode !== undefined) fs.chmodSync(temporary, mode);
    fs.renameSync(temporary, file);
  } catch (thrown) {
    succeeds(() => fs.rmSync(temporary, { force: true }));
    throw thrown;
  }
}

/** Keeps a file's content under a second name. A hard link needs no room, but some file systems have none. */
export function backUpFile(file: string, backup: string): void {
  if (!succeeds(() => fs.linkSync(file, backup))) fs.copyFileSync(file, backup);
}

/** Removes the folders that these deleted files have left empty, but not `top` itself. */
export function removeEmptyFolders(top: string, deleted: readonly string[]): void {
  for (let folder of new Set(deleted.map((file) => path.posix.dirname(file)))) {
    while (folder !== '.' && succeeds(() => fs.rmdirSync(`${top}/${folder}`))) folder = path.posix.dirname(folder);
  }
}

/** A text that changes whenever a file does. It starts with the time of that change, which no program can set. */
export function stampOf(stats: fs.Stats | undefined): string {
  return stats ? `${stats.ctimeMs} ${stats.size} ${stats.ino}` : '0';
}

/** Runs a step whose failure must not hide another failure, or undo work that is done. */
export function succeeds(step: () => void): boolean {
  try {
    step();
    return true;
  } catch {
    return false;
  }
}

/**
 * Stops if a path below the project, written with `/`, is or passes through a link. Git checks links out, and one
 * may lead out of the project.
 */
export function refuseLinks(root: string, file: string, hint = 'Replace the link with a copy, or delete it.'): void {
  let step = '';
  for (const part of file.split('/')) {
    step = path.posix.join(step, part);
    const found = fs.lstatSync(path.join(root, step), { throwIfNoEntry: false });
    if (found?.isSymbolicLink()) fail(`${step} is a link, and nothing is written through links`, { file, hint });
    if (!found?.isDirectory()) return;
  }
}
