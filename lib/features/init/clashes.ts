import * as fs from 'node:fs';
import * as path from 'node:path';
import { error, type Problem } from '../../core/problem';

/** A synth reads all that is in these, so the new project cannot share them. */
const OWN_FOLDERS = ['clusters', 'dist'];

/** What already stands where these files, or their folders, would go. */
export function findClashes(root: string, files: readonly string[]): Problem[] {
  const clashes = new Set(files.map((file) => obstacleTo(root, file)).filter((file) => file !== undefined));
  const hint = 'Nothing was written. Move it away, or give init another folder.';
  return [...clashes].sort().map((file) => error('this exists already', { file, hint }));
}

function obstacleTo(root: string, file: string): string | undefined {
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
