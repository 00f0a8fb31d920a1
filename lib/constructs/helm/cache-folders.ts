import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { isMap } from '../../core/data';
import { sha256, sha256Hex } from '../../core/digest';
import { fail, messageOf } from '../../core/errors';
import { refuseLinks, replaceFile } from '../../core/files';
import { helmVersion } from '../../exec/helm';
import { readText } from '../../formats/text';
import type { ChartOutcome } from './render-charts';

const ENTRY = /-[0-9a-f]{32}\.json$/;

/** `.fleet/helm/`, which is committed: a JSON file for each rendering of a chart. */
export class CacheFolder {
  constructor(
    private readonly root: string,
    private readonly folder = '.fleet/helm',
  ) {}

  has(entry: string): boolean {
    return this.exists() && fs.existsSync(this.pathOf(this.fileOf(entry)));
  }

  /** Nothing if the entry is missing, cut off or edited. */
  read(entry: string): ChartOutcome | undefined {
    try {
      if (!this.has(entry)) return undefined;
      const text = this.decode(readText(fs.readFileSync(this.pathOf(this.fileOf(entry))), entry), entry);
      const { checksum, ...outcome } = JSON.parse(text, text.includes(INTEGER) ? toBigint : undefined);
      // The first format has only objects.
      const summed = 'asksForApis' in outcome ? outcome : outcome.objects;
      return checksum === checksumOf(entry, summed) ? { asksForApis: false, ...outcome } : undefined;
    } catch {
      return undefined;
    }
  }

  write(entry: string, outcome: ChartOutcome): void {
    const text = `${JSON.stringify({ checksum: checksumOf(entry, outcome), ...outcome }, fromBigint, 2)}\n`;
    this.writeFile(this.fileOf(entry), this.encode(text, entry));
  }

  /** Deletes every other entry. Files that are not entries stay. */
  keepOnly(entries: readonly string[]): void {
    if (!this.exists()) return;
    const kept = new Set(entries.map((entry) => this.fileOf(entry)));
    for (const file of fs.readdirSync(this.pathOf('.'))) {
      if (ENTRY.test(file) && !kept.has(file)) this.#change(file, () => fs.rmSync(this.pathOf(file), { force: true }));
    }
  }

  protected fileOf(entry: string): string {
    return entry;
  }

  protected encode(text: string, _entry: string): string {
    return text;
  }

  protected decode(text: string, _entry: string): string {
    return text;
  }

  /** Outside the folder, so that a killed run leaves nothing in it to be committed. */
  protected get temporary(): string {
    return `${this.pathOf('.')}.${process.pid}.new`;
  }

  protected writeFile(file: string, text: string, { flush = false } = {}): void {
    this.#change(file, () => replaceFile(this.pathOf(file), text, { temporary: this.temporary, flush }));
  }

  protected pathOf(file: string): string {
    return path.join(this.root, this.folder, file);
  }

  private exists(): boolean {
    return fs.existsSync(this.pathOf('.'));
  }

  #change(file: string, step: () => void): void {
    refuseLinks(this.root, `${this.folder}/${file}`);
    try {
      step();
    } catch (thrown) {
      fail(`the chart cache cannot be written: ${messageOf(thrown)}`, {
        hint: `Make sure that ${this.folder}/ is writable and that the disk has room.`,
      });
    }
  }
}

const CIPHER = 'aes-256-ctr';
const IV_BYTES = 16;

/**
 * `.fleet/helm-local/`: the renderings that must not be committed, since a guess at a secret can be tested against
 * them. Each is encrypted with the hash of its inputs, so only someone who has those can read it. Another checkout
 * renders these charts anew, so an entry counts only for the version of helm that made it.
 */
export class LocalCacheFolder extends CacheFolder {
  #helmVersion: string | undefined;
  #isIgnored = false;

  constructor(root: string) {
    super(root, '.fleet/helm-local');
  }

  override write(entry: string, outcome: ChartOutcome): void {
    // No rule of the project's own can override this one.
    if (!this.#isIgnored) this.writeFile('.gitignore', '*\n', { flush: true });
    this.#isIgnored = true;
    super.write(entry, outcome);
  }

  /** Inside the folder, where git ignores it. */
  protected override get temporary(): string {
    return this.pathOf(`${process.pid}.new`);
  }

  protected override fileOf(entry: string): string {
    this.#helmVersion ??= helmVersion();
    return `chart-${sha256Hex(`${this.#helmVersion} ${entry}`).slice(0, 32)}.json`;
  }

  protected override encode(text: string, entry: string): string {
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv(CIPHER, sha256(entry), iv);
    return JSON.stringify(Buffer.concat([iv, cipher.update(text), cipher.final()]).toString('base64'));
  }

  protected override decode(text: string, entry: string): string {
    const bytes = Buffer.from(JSON.parse(text), 'base64');
    const decipher = createDecipheriv(CIPHER, sha256(entry), bytes.subarray(0, IV_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES)), decipher.final()]).toString();
  }
}

function checksumOf(name: string, outcome: unknown): string {
  return sha256Hex(name + JSON.stringify(outcome, fromBigint));
}

/** JSON's readers round an integer above 2^53, so it is stored as text under this key. */
const INTEGER = 'cdk8s-fleet/integer';

function fromBigint(_key: string, value: unknown): unknown {
  return typeof value === 'bigint' ? { [INTEGER]: String(value) } : value;
}

function toBigint(_key: string, value: unknown): unknown {
  return isMap(value) && typeof value[INTEGER] === 'string' ? BigInt(value[INTEGER]) : value;
}
