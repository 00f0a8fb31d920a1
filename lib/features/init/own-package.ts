import * as fs from 'node:fs';
import * as path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import type { StringMap } from '../../core/data';

export const PACKAGE_ROOT = path.join(__dirname, '../../..');

export const OWN = require('../../../package.json') as {
  readonly version: string;
  readonly files: readonly string[];
  readonly peerDependencies: StringMap;
  readonly devDependencies: StringMap;
};

/** Where a project keeps its copy of this package, so that it installs on any machine. */
export const VENDORED = `vendor/cdk8s-fleet-${OWN.version}.tgz`;

/** The sorted paths of the files below a folder, with `/`. */
export function filesBelow(folder: string): string[] {
  return fs
    .readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => fs.statSync(path.join(folder, file)).isFile())
    .map((file) => file.replaceAll(path.sep, '/'))
    .sort();
}

/** This installation as an npm tarball. `npm pack` would run the build, which an installed copy cannot. */
export async function packSelf(): Promise<Buffer> {
  const archive = (require('tar-stream') as typeof import('tar-stream')).pack();
  const shipped = OWN.files
    .filter((folder) => fs.existsSync(path.join(PACKAGE_ROOT, folder)))
    .flatMap((folder) => filesBelow(path.join(PACKAGE_ROOT, folder)).map((file) => `${folder}/${file}`));
  for (const file of ['package.json', 'LICENSE', 'README.md', ...shipped]) {
    if (path.basename(file).startsWith('.')) continue;
    const header = { name: `package/${file}`, mode: file.startsWith('bin/') ? 0o755 : 0o644, mtime: new Date(0) };
    archive.entry(header, fs.readFileSync(path.join(PACKAGE_ROOT, file)));
  }
  archive.finalize();
  return gzipSync(await buffer(archive));
}
