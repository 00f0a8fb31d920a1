import * as fs from 'node:fs';
import * as path from 'node:path';
import { sha256Hex } from '../core/digest';
import { fail, messageOf } from '../core/errors';
import { succeeds } from '../core/files';
import { readSource, type SourceEdit } from './source-edits';

/** An edit whose output is not yet written, and the removals that its command approved. */
export interface UnfinishedEdit {
  /** The digest of each file's new text. */
  readonly files: Readonly<Record<string, string>>;
  readonly named: readonly string[];
  readonly reverted: readonly string[];
}

const NONE: UnfinishedEdit = { files: {}, named: [], reverted: [] };

const noteOf = (root: string): Note<UnfinishedEdit> => new Note(root, 'unfinished-edit');

/** What a killed command left. It counts only while every file is as that command meant to save it. */
export function unfinishedEdit(root: string): UnfinishedEdit {
  const edit = { ...NONE, ...noteOf(root).read() };
  return Object.entries(edit.files).every(([file, digest]) => digestOf(readSource(root, file)) === digest)
    ? edit
    : NONE;
}

/** Runs `save`, which writes the edits and their output, so that the next command can finish it after a kill. */
export function asUnfinishedEdit(
  root: string,
  edits: readonly SourceEdit[],
  { named = [], reverted = [] }: Partial<UnfinishedEdit>,
  save: () => void,
): void {
  const earlier = unfinishedEdit(root);
  const edit = {
    files: { ...earlier.files, ...Object.fromEntries(edits.map(({ file, after }) => [file, digestOf(after)])) },
    named: [...earlier.named, ...named],
    reverted: [...earlier.reverted, ...reverted],
  };
  noteOf(root).during(edit, save);
}

export function forgetUnfinishedEdit(root: string): void {
  noteOf(root).write(undefined);
}

function digestOf(text: string | null): string {
  return text === null ? 'deleted' : sha256Hex(text);
}

/** A file in `.fleet/` that says what a command is in the middle of. Only a kill leaves it there. */
export class Note<T> {
  private readonly file: string;

  constructor(
    private readonly root: string,
    name: string,
  ) {
    this.file = `.fleet/${name}.json`;
  }

  read(): T | undefined {
    try {
      return JSON.parse(readSource(this.root, this.file) ?? '');
    } catch {
      return undefined;
    }
  }

  /** Holds `value` while `work` runs, and then `rest`. If that fails, the note is as it was. It needs the project's lock. */
  during(value: T, work: () => void, rest?: T): void {
    const earlier = this.read();
    this.write(value);
    try {
      work();
    } catch (thrown) {
      succeeds(() => this.write(earlier));
      throw thrown;
    }
    // The work is done, and a caller that saw a failure would undo its part. A note that stays is as after a kill.
    succeeds(() => this.write(rest));
  }

  write(value: T | undefined): void {
    const file = path.join(this.root, this.file);
    try {
      if (value === undefined) fs.rmSync(file, { force: true });
      else {
        // A link with this name would be written through.
        fs.rmSync(`${file}.new`, { force: true });
        fs.writeFileSync(`${file}.new`, JSON.stringify(value), { flush: true });
        fs.renameSync(`${file}.new`, file);
      }
    } catch (thrown) {
      succeeds(() => fs.rmSync(`${file}.new`, { force: true }));
      fail(`the file cannot be saved: ${messageOf(thrown)}`, {
        file: this.file,
        hint: 'Make sure that .fleet/ is writable and that the disk has room, and run the command again.',
      });
    }
  }
}
