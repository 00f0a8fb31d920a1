import * as fs from 'node:fs';
import * as path from 'node:path';
import type { DataMap, StringMap } from '../core/data';
import { sha256Hex } from '../core/digest';
import { fail, messageOf } from '../core/errors';
import { replaceFile, succeeds } from '../core/files';
import { readSource, type SourceEdit } from './source-edits';

const FILE = '.fleet/journal.json';

/** Source edits whose output is not written yet, and the removals that their command approved. */
interface Edit {
  readonly named: readonly string[];
  /** The digest of each file's new text. */
  readonly files: StringMap;
}

interface Entry {
  readonly edit?: Edit;
  readonly tasks?: DataMap;
}

/** What a command tells the journal before it saves. */
export interface Intent {
  /** The instances that it was told to remove or to take back. */
  readonly named?: readonly string[];
  /** What only the same command can finish, by `<command>/<template>`. A task outlives a synth, unlike the edit. */
  readonly tasks?: DataMap;
}

/** What a command that edits sources is in the middle of. It is left on disk only when the command is killed. */
export class Journal {
  private readonly entry: Entry;

  constructor(private readonly root: string) {
    try {
      this.entry = { ...JSON.parse(readSource(root, FILE) ?? '{}') };
    } catch {
      // An unreadable journal approves nothing.
      this.entry = {};
    }
  }

  /** The interrupted edit. It counts only while every file is as its command meant to save it. */
  get edit(): Edit {
    const { edit } = this.entry;
    const isSaved = ([file, digest]: [string, string]): boolean => digestOf(readSource(this.root, file)) === digest;
    return edit && Object.entries(edit.files).every(isSaved) ? edit : { files: {}, named: [] };
  }

  task<Task>(command: string, template: string): Task | undefined {
    return this.entry.tasks?.[`${command}/${template}`] as Task | undefined;
  }

  /** The instances that a command names, and those of the interrupted edit that it finishes. */
  namedWith(named: readonly string[] = []): string[] {
    return [...this.edit.named, ...named];
  }

  /** Records the intent while `save` runs. If that fails, the journal is as it was. It needs the project's lock. */
  during(edits: readonly SourceEdit[], intent: Intent, save: () => void): void {
    const digests = Object.fromEntries(edits.map(({ file, after }) => [file, digestOf(after)]));
    const edit = { files: { ...this.edit.files, ...digests }, named: this.namedWith(intent.named) };
    const { tasks = {} } = intent;
    this.write({ edit, tasks: { ...this.entry.tasks, ...tasks } });
    try {
      save();
    } catch (thrown) {
      succeeds(() => this.write(this.entry));
      throw thrown;
    }
    const others = Object.entries(this.entry.tasks ?? {}).filter(([key]) => !Object.hasOwn(tasks, key));
    // The work is done, so this must not fail the command. A journal that stays is treated as after a kill.
    succeeds(() => this.write({ tasks: Object.fromEntries(others) }));
  }

  finishEdit(): void {
    if (this.entry.edit) this.write({ tasks: this.entry.tasks });
  }

  private write({ edit, tasks = {} }: Entry): void {
    const file = path.join(this.root, FILE);
    try {
      if (edit || Object.keys(tasks).length > 0) replaceFile(file, JSON.stringify({ edit, tasks }));
      else fs.rmSync(file, { force: true });
    } catch (thrown) {
      fail(`the file cannot be saved: ${messageOf(thrown)}`, {
        file: FILE,
        hint: 'Make sure that .fleet/ is writable and that the disk has room, and run the command again.',
      });
    }
  }
}

function digestOf(text: string | null): string {
  return text === null ? 'deleted' : sha256Hex(text);
}
