// A template can be made of others, from the project or from npm. Its release then holds their code and their files.
import * as fs from 'node:fs';
import * as path from 'node:path';
import { displayPath } from '../../../core/call-site';
import type { StringMap } from '../../../core/data';
import { readText } from '../../../formats/text';
import { OTHER_APPS, OTHER_PACKAGES } from '../../../resolve/releases/format';
import { packageOf } from '../../../resolve/releases/package-versions';

export const ENTRIES = ['index.ts', 'index.mts', 'index.cts', 'index.js', 'index.mjs', 'index.cjs'];

const NODE_MODULES = `${path.sep}node_modules${path.sep}`;

/** Another template's folder, or an installed package's. */
export interface OtherFolder {
  readonly real: string;
  /** Its place in the release's `files/`. */
  readonly frozen: string;
  readonly isPackage: boolean;
}

interface Manifest {
  readonly version?: string;
  readonly dependencies?: StringMap;
  readonly peerDependencies?: StringMap;
  readonly devDependencies?: StringMap;
}

export function isInstalled(file: string): boolean {
  return file.includes(NODE_MODULES);
}

/** Whether an installed file is in a package that is built on this library, as one of templates is. */
export function usesThisLibrary(file: string): boolean {
  const { dependencies, peerDependencies, devDependencies } = packageAround(file).manifest;
  return 'cdk8s-fleet' in { ...dependencies, ...peerDependencies, ...devDependencies };
}

/** The folder that holds a bundled file, unless it is the template's own or nobody's. All paths are real ones. */
export function otherFolderOf(root: string, home: string, file: string): OtherFolder | undefined {
  if (file.startsWith(home + path.sep) && !isInstalled(file.slice(home.length))) return undefined;
  if (isInstalled(file)) {
    const { name, folder, manifest } = packageAround(file);
    return { real: folder, frozen: `${OTHER_PACKAGES}/${name}@${manifest.version}`, isPackage: true };
  }
  const [top, name = ''] = displayPath(root, file).split('/');
  const real = path.join(root, 'apps', name);
  const isTemplate = top === 'apps' && ENTRIES.some((entry) => fs.existsSync(path.join(real, entry)));
  return isTemplate ? { real, frozen: `${OTHER_APPS}/${name}`, isPackage: false } : undefined;
}

function packageAround(file: string): { name: string; folder: string; manifest: Manifest } {
  const modules = file.slice(0, file.lastIndexOf(NODE_MODULES) + NODE_MODULES.length);
  const name = packageOf(displayPath(modules, file));
  const folder = path.join(modules, name);
  const record = path.join(folder, 'package.json');
  return { name, folder, manifest: fs.existsSync(record) ? JSON.parse(readText(fs.readFileSync(record), record)) : {} };
}
