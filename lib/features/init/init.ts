import * as fs from 'node:fs';
import * as path from 'node:path';
import { fail, failOnErrors, messageOf } from '../../core/errors';
import { refuseLinks } from '../../core/files';
import { error, type Problem, warning } from '../../core/problem';
import { quote } from '../../core/text';
import { DEFAULT_ENGINE, ENGINE_NAMES } from '../../delivery';
import type { DeliverySource, EngineName } from '../../delivery/settings';
import { DNS_LABEL_RULE, isDnsLabel, toNamePart } from '../../kubernetes/names';
import type { CommandOptions } from '../../project/options';
import { SourceEdits, saveSources } from '../../project/source-edits';
import { completeGitignore } from './gitignore';
import { completePackageJson, packSelf, VENDORED } from './package-json';
import { type Settings, starterFiles } from './starter';

export interface InitOptions extends CommandOptions {
  /** The project's folder, from `cwd`. It is made if it is missing. @default `cwd` itself */
  readonly dir?: string;
  /** The fleet's name. @default the folder's */
  readonly name?: string;
  /** @default 'flux' */
  readonly engine?: EngineName;
  /** An `oci://` address or a git URL; or `oci` or `git`, for an address to fill in later. @default 'git' */
  readonly source?: string;
  /** Which CI system to write the workflows for. @default 'github' */
  readonly ci?: 'github' | 'gitlab';
  /** Says what would be written, and writes nothing. */
  readonly dryRun?: boolean;
}

export interface InitResult {
  /** The project's folder, relative to `cwd`. */
  readonly dir: string;
  readonly name: string;
  readonly engine: EngineName;
  readonly source: DeliverySource;
  readonly ci: 'github' | 'gitlab';
  /** The new files, relative to the project. */
  readonly added: readonly string[];
  /** `package.json` and `.gitignore`, if they were there and gained entries. */
  readonly changed: readonly string[];
  /** Warnings: what is left to do by hand. */
  readonly problems: readonly Problem[];
  readonly dryRun: boolean;
}

/** A synth reads all that is in these, so the new project cannot share them. */
const OWN_FOLDERS = ['clusters', 'dist'];
const GITIGNORE = '.gitignore';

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
  const own = [...files.keys(), ...copies];
  failOnErrors(
    findClashes(
      root,
      own.filter((file) => file !== GITIGNORE),
    ),
  );
  const committed = [...own, 'package.json', 'package-lock.json'];
  files.set(GITIGNORE, completeGitignore(root, edits.read(GITIGNORE), files.get(GITIGNORE) ?? '', committed));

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

/** Fills in the defaults. The address itself is checked later, by the first synth. */
function readSettings(options: InitOptions, root: string, problems: Problem[]): Settings {
  const fromFolder = toNamePart(path.basename(root)).slice(0, 40).replace(/-$/, '') || 'fleet';
  const { name = fromFolder, engine = DEFAULT_ENGINE, source: given = 'git', ci = 'github' } = options;
  if (!isDnsLabel(name)) {
    problems.push(error(`${quote(name)} cannot be a fleet's name`, { field: '--name', hint: DNS_LABEL_RULE }));
  }
  if (!ENGINE_NAMES.includes(engine)) {
    const hint = `Give ${ENGINE_NAMES.join(' or ')}.`;
    problems.push(error(`${quote(engine)} is not an engine`, { field: '--engine', hint }));
  }
  if (ci !== 'github' && ci !== 'gitlab') {
    problems.push(error(`${quote(ci)} is not a CI system`, { field: '--ci', hint: 'Give github or gitlab.' }));
  }
  const workflows = ci === 'gitlab' ? '.gitlab-ci.yml' : '.github/workflows';
  const placeholder = new Map([
    ['git', `https://git.example.com/${name}/fleet`],
    ['oci', `oci://registry.example.com/${name}/fleet`],
  ]).get(given);
  const address = placeholder ?? given;
  if (!/^(?:oci|https?|ssh):\/\//.test(address)) {
    // It may hold a password, so it is not quoted.
    const hint = 'Give oci://host/path, https://host/path, ssh://git@host/path, or just oci or git.';
    problems.push(error('this is not a source', { field: '--source', hint }));
  }
  failOnErrors(problems);

  if (placeholder !== undefined) {
    const hint = `Put yours there${given === 'oci' ? ` and in ${workflows}` : ''}, and run "npm run synth".`;
    problems.push(warning("the source's address is a placeholder", { file: 'clusters/index.ts', hint }));
  }
  const prefix = pathInRepository(root);
  if (prefix !== '') {
    const andPath = address.startsWith('oci://') ? '' : " and remove the source's path from clusters/index.ts";
    const hint = `Move them there and make them run in ${prefix}. If this is to be a repository of its own, run "git init" in it${andPath}.`;
    const message = 'the project is inside a git repository, and CI reads workflows only at its top';
    problems.push(warning(message, { file: workflows, hint }));
  }
  return { name, engine, ci, source: toSource(address, prefix) };
}

function toSource(address: string, prefix: string): DeliverySource {
  if (address.startsWith('oci://')) return { oci: { repository: address.replace(/^oci:\/\/|\/$/g, '') } };
  return { git: { url: address, ...(prefix !== '' && { path: `${prefix}/dist` }) } };
}

/** The path from the top of the enclosing repository to a folder that may not exist yet. Empty if there is none. */
function pathInRepository(root: string): string {
  for (let top = root; top !== path.dirname(top); top = path.dirname(top)) {
    if (fs.existsSync(path.join(top, '.git'))) return path.relative(top, root).replaceAll(path.sep, '/');
  }
  return '';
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
