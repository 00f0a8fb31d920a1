import * as fs from 'node:fs';
import * as path from 'node:path';
import { codeOf, fail } from '../core/errors';
import { refuseLinks } from '../core/files';
import { readText } from '../formats/text';

/** One source file's change. The path is relative to the project, with `/`, and null stands for no file. */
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
