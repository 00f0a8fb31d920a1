import * as fs from 'node:fs';
import * as path from 'node:path';
import { fail, failOnErrors, messageOf } from '../../core/errors';
import { refuseLinks } from '../../core/files';
import type { Problem } from '../../core/problem';
import { SourceEdits, saveSources } from '../../project/source-edits';
import { findClashes } from './clashes';
import { completeManifest } from './manifest';
import type { InitOptions, InitResult } from './model';
import { packSelf, VENDORED } from './own-package';
import { readSettings } from './settings';
import { starterFiles } from './starter';

/** Writes a small working project. It adds to a package.json, and refuses to touch any other file that exists. */
export async function init(options: InitOptions = {}): Promise<InitResult> {
  const { cwd = '.', dir = '.', dryRun = false } = options;
  const root = path.resolve(cwd, dir);
  requireRoom(root);
  refuseLinks(root, '.fleet');
  const problems: Problem[] = [];
  const settings = readSettings(options, root, problems);
  const edits = new SourceEdits(root);
  const manifest = completeManifest(edits.read('package.json'), settings.name, problems);
  const files = await starterFiles(settings);
  // ts-node and jest load these folders as CommonJS.
  for (const folder of manifest.isModule ? ['apps', 'clusters', 'test'] : []) {
    files.set(`${folder}/package.json`, '{ "type": "commonjs" }\n');
  }
  const copies = manifest.needsCopy ? [VENDORED] : [];
  failOnErrors(findClashes(root, [...files.keys(), ...copies]));

  for (const [file, text] of files.set('package.json', manifest.text)) edits.write(file, text);
  const { changes } = edits;
  if (!dryRun) {
    const copy = manifest.needsCopy ? await packSelf() : undefined;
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
