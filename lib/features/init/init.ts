import * as fs from 'node:fs';
import * as path from 'node:path';
import { fail, failOnErrors, messageOf } from '../../core/errors';
import { refuseLinks } from '../../core/files';
import { error, type Problem } from '../../core/problem';
import type { DeliverySource, EngineName } from '../../delivery/settings';
import type { CommandOptions } from '../../project/options';
import { SourceEdits, saveSources } from '../../project/source-edits';
import { completePackageJson, packSelf, VENDORED } from './package-json';
import { readSettings } from './settings';
import { starterFiles } from './starter';

export interface InitOptions extends CommandOptions {
  /** The project's folder, from `cwd`. It is made if it is missing. @default `cwd` itself */
  readonly dir?: string;
  /** The fleet's name. @default the folder's */
  readonly name?: string;
  /** @default 'flux' */
  readonly engine?: EngineName;
  /** An `oci://` address or a git URL; or `oci` or `git`, for an address to fill in later. @default 'git' */
  readonly source?: string;
  /** Says what would be written, and writes nothing. */
  readonly dryRun?: boolean;
}

export interface InitResult {
  /** The project's folder, relative to `cwd`. */
  readonly dir: string;
  readonly name: string;
  readonly engine: EngineName;
  readonly source: DeliverySource;
  /** The new files, relative to the project. */
  readonly added: readonly string[];
  /** `package.json`, if there was one and it gained entries. */
  readonly changed: readonly string[];
  /** Warnings: what is left to do by hand. */
  readonly problems: readonly Problem[];
  readonly dryRun: boolean;
}

/** A synth reads all that is in these, so the new project cannot share them. */
const OWN_FOLDERS = ['clusters', 'dist'];

/** Writes a small working project. It adds to a package.json, and refuses to touch any other file that exists. */
export async function init(options: InitOptions = {}): Promise<InitResult> {
  const { cwd = '.', dir = '.', dryRun = false } = options;
  const root = path.resolve(cwd, dir);
  requireRoom(root);
  refuseLinks(root, '.fleet');
  const problems: Problem[] = [];
  const settings = readSettings(options, root, problems);
  const edits = new SourceEdits(root);
  const packageJson = completePackageJson(edits.read('package.json'), settings.name, problems);
  const files = await starterFiles(settings);
  // ts-node and jest load these folders as CommonJS.
  for (const folder of packageJson.isModule ? ['apps', 'clusters', 'test'] : []) {
    files.set(`${folder}/package.json`, '{ "type": "commonjs" }\n');
  }
  const copies = packageJson.needsCopy ? [VENDORED] : [];
  failOnErrors(findClashes(root, [...files.keys(), ...copies]));

  for (const [file, text] of files.set('package.json', packageJson.text)) edits.write(file, text);
  const { changes } = edits;
  if (!dryRun) {
    const copy = packageJson.needsCopy ? await packSelf() : undefined;
    saveSources(root, changes, () => copy && saveCopy(path.join(root, VENDORED), copy));
  }
  return {
    dir: path.relative(cwd, root) || '.',
    ...settings,
    added: [...changes.filter(({ before }) => before === null).map(({ file }) => file), ...copies].sort(),
    changed: changes.filter(({ before }) => before !== null).map(({ file }) => file),
    problems,
    dryRun,
  };
}

function requireRoom(root: string): void {
  let nearest = root;
  while (!fs.existsSync(nearest) && nearest !== path.dirname(nearest)) nearest = path.dirname(nearest);
  if (fs.statSync(nearest, { throwIfNoEntry: false })?.isDirectory()) return;
  fail(`${nearest} is not a folder`, { hint: 'Give a folder, or a name for a new one.' });
}

function saveCopy(file: string, content: Buffer): void {
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
  } catch (thrown) {
    fs.rmSync(file, { force: true });
    const hint = 'Make sure that its folder is writable and that the disk has room, and run the command again.';
    fail(`the file cannot be saved: ${messageOf(thrown)}`, { file: VENDORED, hint });
  }
}

/** Finds what already exists where these files, or their folders, would go. */
function findClashes(root: string, files: readonly string[]): Problem[] {
  const clashes = new Set(files.map((file) => existingPartOf(root, file)).filter((file) => file !== undefined));
  const hint = 'Nothing was written. Move it away, or give init another folder.';
  return [...clashes].sort().map((file) => error('this exists already', { file, hint }));
}

function existingPartOf(root: string, file: string): string | undefined {
  let step = '';
  for (const part of file.split('/')) {
    step = path.posix.join(step, part);
    const found = fs.lstatSync(path.join(root, step), { throwIfNoEntry: false });
    if (found === undefined) return undefined;
    if (step === file || !found.isDirectory()) return step;
    if (OWN_FOLDERS.includes(step) && fs.readdirSync(path.join(root, step)).length > 0) return step;
  }
  return undefined;
}
