import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { fail, messageOf } from '../../core/errors';
import { refuseLinks, removeEmptyFolders } from '../../core/files';
import type { NewTemplate } from './model';

/** The chart and the YAML that go beside a new template's code. They wait in a temporary folder until it is proven. */
export class TemplateFiles {
  /** From the project's root. */
  names: readonly string[] = [];
  private readonly folder: string;
  private staged: string | undefined;
  private savedIn: string | undefined;

  constructor(template: string) {
    this.folder = `apps/${template}`;
  }

  /** Gives the temporary folder, if there are files. */
  stage(root: string, files: NewTemplate['files']): string | undefined {
    if (files.size === 0) return undefined;
    this.names = [...files.keys()].map((file) => `${this.folder}/${file}`);
    for (const top of new Set([...files.keys()].map((file) => `${this.folder}/${file.split('/')[0]}`))) {
      refuseLinks(root, top);
      if (!fs.existsSync(path.join(root, top))) continue;
      fail('this exists already, and the new template needs its name', {
        file: top,
        hint: 'Move it away, or choose another --template.',
      });
    }
    return writing(() => {
      this.staged = fs.mkdtempSync(path.join(os.tmpdir(), 'cdk8s-fleet-import-'));
      for (const [file, content] of files) {
        fs.mkdirSync(path.dirname(path.join(this.staged, file)), { recursive: true });
        fs.writeFileSync(path.join(this.staged, file), content);
      }
      return this.staged;
    });
  }

  save(root: string): void {
    const { staged } = this;
    if (staged === undefined) return;
    this.savedIn = root;
    writing(() => {
      fs.mkdirSync(path.join(root, this.folder), { recursive: true });
      fs.cpSync(staged, path.join(root, this.folder), { recursive: true });
    });
  }

  undo(): void {
    if (this.savedIn === undefined) return;
    for (const file of this.names) fs.rmSync(path.join(this.savedIn, file), { force: true });
    removeEmptyFolders(this.savedIn, this.names);
  }

  close(): void {
    if (this.staged !== undefined) fs.rmSync(this.staged, { recursive: true, force: true });
  }
}

function writing<T>(step: () => T): T {
  try {
    return step();
  } catch (thrown) {
    const hint = 'Make sure that the folder is writable and that the disk has room, and run the command again.';
    return fail(`the template's files cannot be written: ${messageOf(thrown)}`, { hint });
  }
}
