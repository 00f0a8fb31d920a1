import * as fs from 'node:fs';
import * as path from 'node:path';
import { displayPath } from '../core/call-site';
import { codeOf, fail } from '../core/errors';
import { enterFolder, readAtMost } from './bounded-files';
import { type Manifest, readManifests } from './manifest-reader';
import { readText } from './text';

export interface ManifestInFile extends Manifest {
  /** As messages show it. */
  readonly file: string;
}

const MAX_MEBIBYTES = 64;
const KUSTOMIZATIONS = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** The folder of the kustomization that a path names, if it names one. */
export function kustomizationAt(target: string): string | undefined {
  if (KUSTOMIZATIONS.includes(path.basename(target)) && fs.existsSync(target)) return path.dirname(target);
  return KUSTOMIZATIONS.some((name) => fs.existsSync(path.join(target, name))) ? target : undefined;
}

/** Reads a path or a descriptor, and stops at the limit. */
export function readManifestFile(source: string | number, file: string): ManifestInFile[] {
  return readManifestBytes(readAtMost(source, MAX_MEBIBYTES) ?? tooLarge(file), file);
}

export function readManifestBytes(bytes: Buffer, file: string): ManifestInFile[] {
  if (bytes.length > MAX_MEBIBYTES * 2 ** 20) tooLarge(file);
  return readManifests(readText(bytes, file), file).map((manifest) => ({ ...manifest, file }));
}

function tooLarge(file: string): never {
  fail(`the file is larger than ${MAX_MEBIBYTES} MiB`, { file, hint: 'Split it into several files.' });
}

/** The YAML and JSON files at or under a path, by name. A kustomization is not entered: its folder stands for it. */
export function manifestSourcesAt(target: string, root?: string, above: readonly string[] = []): string[] {
  if (!isFolder(target) || kustomizationAt(target) !== undefined) return [target];
  const file = displayPath(root, target) || '.';
  const names = namesIn(target, file);
  const trail = enterFolder(target, above, file);
  return names
    .filter((name) => !name.startsWith('.') && name !== 'node_modules')
    .sort()
    .filter((name) => /\.(ya?ml|json)$/i.test(name) || isFolder(path.join(target, name)))
    .flatMap((name) => manifestSourcesAt(path.join(target, name), root, trail));
}

function namesIn(folder: string, file: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch (thrown) {
    return fail(`the folder cannot be read: ${codeOf(thrown)}`, { file, hint: 'Check its permissions.' });
  }
}

/** A link that leads nowhere, or to itself, is none. */
function isFolder(target: string): boolean {
  try {
    return fs.statSync(target).isDirectory();
  } catch (thrown) {
    // A folder that may not be searched must not pass for one with no manifests.
    return codeOf(thrown) === 'EACCES';
  }
}
