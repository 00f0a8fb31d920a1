import * as fs from 'node:fs';
import * as path from 'node:path';
import { fail, messageOf } from '../core/errors';
import { succeeds } from '../output/apply';
import { readSource } from '../project/source-edits';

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
