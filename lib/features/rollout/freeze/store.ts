import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { codeOf, fail, messageOf } from '../../../core/errors';
import { refuseLinks } from '../../../core/files';
import { LITTER, RECORD } from '../../../resolve/releases/format';
import { releasesFolderOf } from '../../../resolve/releases/names';
import type { Frozen } from './index';

/** They keep git and Prettier from changing or dropping a frozen file, and are no part of the digest. */
const TOOL_SETTINGS = {
  '.gitattributes': '* -text\n',
  '.gitignore': ['!*', ...LITTER, ''].join('\n'),
  '.prettierrc': '{ "requirePragma": true }\n',
};

/** Writes a release to a new temporary folder, which the caller removes. */
export function stage(frozen: Frozen): string {
  let folder: string | undefined;
  try {
    folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'cdk8s-fleet-release-')));
    writeRelease(folder, frozen, false);
    return folder;
  } catch (thrown) {
    if (folder !== undefined) fs.rmSync(folder, { recursive: true, force: true });
    return fail(`the release cannot be tried out: ${messageOf(thrown)}`, {
      hint: `Make sure that ${os.tmpdir()} is writable and that its disk has room.`,
    });
  }
}

function writeRelease(folder: string, { record, content }: Frozen, flush: boolean): void {
  const others = { ...TOOL_SETTINGS, [RECORD]: `${JSON.stringify(record, null, 2)}\n` };
  for (const [name, data] of [...Object.entries(others), ...content]) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), data, { flush });
  }
}

/** Changes one template's `releases/`, under the project's lock. A release comes and goes whole, by a rename. */
export class ReleaseStore {
  private readonly folder: string;
  /** Temporary folders: one that git ignores, and one for when `.fleet/` is on another file system. */
  private readonly scratches: readonly [string, string];

  constructor(
    private readonly root: string,
    private readonly template: string,
  ) {
    this.folder = path.join(root, releasesFolderOf(template));
    this.scratches = [path.join(root, '.fleet', 'release'), path.join(this.folder, '.tmp')];
  }

  /** Puts a release in place and runs `next`. If either fails, the release is gone again. */
  add(release: string, frozen: Frozen, next: () => void): void {
    try {
      this.remove(release);
      this.change((scratch) => {
        writeRelease(scratch, frozen, true);
        fs.mkdirSync(this.folder, { recursive: true });
        fs.renameSync(scratch, path.join(this.folder, release));
      });
      next();
    } catch (thrown) {
      this.remove(release);
      throw thrown;
    }
  }

  remove(release: string): void {
    const target = path.join(this.folder, release);
    this.change((scratch) => fs.existsSync(target) && fs.renameSync(target, scratch));
  }

  private change(step: (scratch: string) => void): void {
    refuseLinks(this.root, releasesFolderOf(this.template));
    const clear = (): void => {
      for (const scratch of this.scratches) fs.rmSync(scratch, { recursive: true, force: true });
    };
    try {
      clear();
      try {
        step(this.scratches[0]);
      } catch (thrown) {
        if (codeOf(thrown) !== 'EXDEV') throw thrown;
        step(this.scratches[1]);
      }
      clear();
      if (fs.existsSync(this.folder) && fs.readdirSync(this.folder).length === 0) fs.rmdirSync(this.folder);
    } catch (thrown) {
      fail(`the releases cannot be saved: ${messageOf(thrown)}`, {
        file: releasesFolderOf(this.template),
        hint: 'Make sure that the folder is writable and that the disk has room, and run the command again.',
      });
    }
  }
}
