import * as fs from 'node:fs';
import * as path from 'node:path';
import { codeOf, FleetError, fail, messageOf } from '../core/errors';
import { backUpFile, refuseLinks, removeEmptyFolders, replaceFile, succeeds } from '../core/files';
import { error } from '../core/problem';
import { readText } from '../formats/text';

/** One source file's change. The path is relative to the project, with `/`, and null means that there is no file. */
export interface SourceEdit {
  readonly file: string;
  readonly before: string | null;
  readonly after: string | null;
}

/** Changes to the project's source files, held in memory until they have been checked. */
export class SourceEdits {
  private readonly files = new Map<string, SourceEdit>();

  constructor(readonly root: string) {}

  /** A file's text with the changes so far, byte-order mark and all. */
  read(file: string): string | null {
    return this.open(file).after;
  }

  /** Gives a file new text, or deletes it. */
  write(file: string, text: string | null): void {
    requireOwnPath(this.root, file);
    const edit = this.open(file);
    // Bytes that are not UTF-8 were read as U+FFFD, and saving that text would destroy them.
    if (/[\0\ufffd]/.test(edit.before ?? '')) readText(fs.readFileSync(path.join(this.root, file)), file);
    this.files.set(file, { ...edit, after: text });
  }

  /** What differs from the disk, in the order in which the files were first touched. */
  get changes(): SourceEdit[] {
    return [...this.files.values()].filter(({ before, after }) => before !== after);
  }

  get overlay(): ReadonlyMap<string, string | null> {
    return new Map(this.changes.map(({ file, after }) => [file, after]));
  }

  private open(file: string): SourceEdit {
    let edit = this.files.get(file);
    if (edit === undefined) {
      const text = readSource(this.root, file);
      edit = { file, before: text, after: text };
      this.files.set(file, edit);
    }
    return edit;
  }
}

export function readSource(root: string, file: string): string | null {
  try {
    return fs.readFileSync(path.join(root, file), 'utf8');
  } catch (thrown) {
    if (codeOf(thrown) === 'ENOENT') return null;
    throw thrown;
  }
}

/** A link may lead out of the project, or to a file that another cluster reads too. */
function requireOwnPath(root: string, file: string): void {
  const parts = file.split('/');
  if (parts.some((part) => ['', '.', '..'].includes(part) || part.includes('\\'))) {
    fail('this is not a path inside the project', { file });
  }
  refuseLinks(root, file, 'Make the change in an editor and run "cdk8s-fleet synth", or replace the link with a copy.');
}

/**
 * Saves source files and then runs `next`; if either fails, the files are put back. Each file changes in one step.
 * New files come first and deletions last, so a kill may leave an instance declared twice, but never loses it.
 * Call it with the project's lock held.
 */
export function saveSources<T>(root: string, edits: readonly SourceEdit[], next: () => T): T {
  for (const { file, before } of edits) {
    if (readSource(root, file) === before) continue;
    fail('the file was changed while the command ran', { file, hint: 'Nothing was written. Run the command again.' });
  }
  const rank = ({ before, after }: SourceEdit): number => (before === null ? 0 : after === null ? 2 : 1);
  const undo: (() => void)[] = [];
  const backups = path.join(root, '.fleet', 'source.old');
  let saving: string | undefined;
  try {
    for (const { file, before, after } of edits.toSorted((a, b) => rank(a) - rank(b))) {
      saving = file;
      if (undo.length === 0) fs.rmSync(backups, { recursive: true, force: true });
      const backup = path.join(backups, String(undo.length));
      if (before !== null) {
        fs.mkdirSync(backups, { recursive: true });
        backUpFile(path.join(root, file), backup);
      }
      const mode = fs.statSync(path.join(root, file), { throwIfNoEntry: false })?.mode;
      put(root, file, after, mode);
      undo.unshift(() => {
        // A rename needs no room, so it works on the full disk that stopped the command.
        const isBack = before !== null && succeeds(() => fs.renameSync(backup, path.join(root, file)));
        if (!isBack) put(root, file, before, mode);
      });
    }
    saving = undefined;
    return next();
  } catch (thrown) {
    const problems = [];
    try {
      // Stopping at the first failure keeps the copy of an instance whose original could not be put back.
      for (const step of undo) step();
    } catch (again) {
      const hint = 'Every file is whole, but only some are new. See "git status", and run the command again.';
      problems.push(error(`the source files cannot be put back: ${messageOf(again)}`, { hint }));
    }
    if (saving === undefined && problems.length === 0) throw thrown;
    const hint = 'Make sure that its folder is writable and that the disk has room, and run the command again.';
    const causes = FleetError.isFleetError(thrown)
      ? thrown.problems
      : [error(`the file cannot be saved: ${messageOf(thrown)}`, { file: saving, hint })];
    throw new FleetError([...causes, ...problems], { cause: thrown });
  } finally {
    succeeds(() => fs.rmSync(backups, { recursive: true, force: true }));
    for (const { file } of edits) tidyFolders(root, file);
  }
}

function put(root: string, file: string, text: string | null, mode: number | undefined): void {
  const target = path.join(root, file);
  try {
    if (text === null) fs.unlinkSync(target);
    else replaceFile(target, text, { temporary: path.join(root, '.fleet', 'source.new'), mode });
  } catch (thrown) {
    // A rename cannot leave its file system.
    if (text === null || codeOf(thrown) !== 'EXDEV') throw thrown;
    replaceFile(target, text, { temporary: path.join(path.dirname(target), '.fleet-source.new'), mode });
  }
}

/** Top folders, such as `clusters/`, stay. */
function tidyFolders(root: string, file: string): void {
  const [top = '', ...below] = file.split('/');
  removeEmptyFolders(path.join(root, top), [below.join('/')]);
}
