import * as fs from 'node:fs';
import * as path from 'node:path';
import { sha256Hex } from '../../core/digest';
import { fail, messageOf } from '../../core/errors';
import { refuseLinks } from '../../core/files';
import type { KubeObject } from '../../kubernetes/objects';

const ENTRY = /-[0-9a-f]{32}\.json$/;

/** `.fleet/helm/`: a JSON file for each rendering of a chart. */
export class CacheFolder {
  readonly #root: string;
  readonly #folder: string;

  constructor(root: string) {
    this.#root = root;
    this.#folder = path.join(root, '.fleet', 'helm');
  }

  has(name: string): boolean {
    return fs.existsSync(path.join(this.#folder, name));
  }

  /** Nothing if the entry is missing, cut off or edited. */
  read(name: string): KubeObject[] | undefined {
    try {
      const { checksum, objects } = JSON.parse(fs.readFileSync(path.join(this.#folder, name), 'utf8'));
      return checksum === checksumOf(name, objects) ? objects : undefined;
    } catch {
      return undefined;
    }
  }

  write(name: string, objects: readonly KubeObject[]): void {
    const file = path.join(this.#folder, name);
    // Beside the folder, which is committed, so that a kill leaves nothing in it.
    const staged = `${this.#folder}.${process.pid}.new`;
    this.#change(name, () => {
      fs.mkdirSync(this.#folder, { recursive: true });
      try {
        fs.writeFileSync(staged, `${JSON.stringify({ checksum: checksumOf(name, objects), objects }, null, 2)}\n`);
        fs.renameSync(staged, file);
      } finally {
        fs.rmSync(staged, { force: true });
      }
    });
  }

  /** Deletes every other entry, and no file that is not one. */
  keepOnly(names: ReadonlySet<string>): void {
    if (!fs.existsSync(this.#folder)) return;
    for (const name of fs.readdirSync(this.#folder)) {
      if (ENTRY.test(name) && !names.has(name))
        this.#change(name, () => fs.rmSync(path.join(this.#folder, name), { force: true }));
    }
  }

  #change(name: string, step: () => void): void {
    refuseLinks(this.#root, `.fleet/helm/${name}`);
    try {
      step();
    } catch (thrown) {
      fail(`the chart cache cannot be written: ${messageOf(thrown)}`, {
        hint: 'Make sure that .fleet/helm/ is writable and that the disk has room.',
      });
    }
  }
}

function checksumOf(name: string, objects: unknown): string {
  return sha256Hex(name + JSON.stringify(objects));
}
