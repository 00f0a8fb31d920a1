import * as fs from 'node:fs';
import * as path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { type DataMap, isMap, type StringMap } from '../../core/data';
import { fail } from '../../core/errors';
import { type Problem, warning } from '../../core/problem';
import { withoutBom } from '../../formats/text';

export const PACKAGE_ROOT = path.join(__dirname, '../../..');

const OWN = require('../../../package.json') as {
  readonly version: string;
  readonly files: readonly string[];
  readonly peerDependencies: StringMap;
  readonly devDependencies: StringMap;
};

/** Where a project keeps its copy of this package, so that it installs on any machine. */
export const VENDORED = `vendor/cdk8s-fleet-${OWN.version}.tgz`;

const FILE = 'package.json';
const SECTIONS = ['dependencies', 'devDependencies', 'optionalDependencies'];
const NPM_PLACEHOLDER = 'echo "Error: no test specified" && exit 1';
const SCRIPTS: StringMap = {
  synth: 'cdk8s-fleet synth && cdk8s-fleet schemas',
  test: 'jest',
  typecheck: 'tsc',
  lint: 'biome lint',
};
const TOOLS = [
  '@biomejs/biome',
  '@swc/core',
  '@swc/jest',
  '@types/jest',
  '@types/node',
  'jest',
  'ts-node',
  'typescript',
];

interface PackageJson {
  readonly text: string;
  /** It refers to `VENDORED`, which has yet to be written. */
  readonly needsCopy: boolean;
  readonly isModule: boolean;
}

/** A new package.json, or the given one with the scripts and dependencies that it lacks, in its own layout. */
export function completePackageJson(before: string | null, name: string, problems: Problem[]): PackageJson {
  const data: DataMap = before === null ? { name, private: true } : parse(before);
  const section = (key: string): DataMap => (data[key] ?? {}) as DataMap;
  const declared = (dependency: string): unknown => SECTIONS.map((key) => section(key)[dependency]).find(Boolean);

  for (const [script, command] of Object.entries(SCRIPTS)) {
    const present = section('scripts')[script];
    if (present === undefined || present === NPM_PLACEHOLDER) {
      data.scripts = { ...section('scripts'), [script]: command };
    } else if (present !== command) {
      problems.push(warning(`your script "${script}" was kept`, { file: FILE, hint: `Make it run "${command}" too.` }));
    }
  }

  const own = declared('cdk8s-fleet');
  if (/^(?:git\+)?file:(?:\.\.|[/~]|[a-z]:)/i.test(String(own))) {
    const hint = 'Copy the .tgz into the project, run "npm install ./<the .tgz>", and commit it.';
    const message = 'cdk8s-fleet is installed from outside the project, where CI cannot find it';
    problems.push(warning(message, { file: FILE, hint }));
  }
  const wanted = {
    dependencies: Object.entries({ 'cdk8s-fleet': `file:${VENDORED}`, ...OWN.peerDependencies }),
    devDependencies: Object.entries(OWN.devDependencies).filter(([tool]) => TOOLS.includes(tool)),
  };
  for (const [key, entries] of Object.entries(wanted)) {
    const missing = entries.filter(([dependency]) => declared(dependency) === undefined);
    if (missing.length > 0) data[key] = { ...section(key), ...Object.fromEntries(missing) };
  }

  const indent = before?.match(/^[ \t]+(?=")/m)?.[0] ?? 2;
  const lineEnd = before?.includes('\r\n') ? '\r\n' : '\n';
  const text = `${JSON.stringify(data, undefined, indent)}\n`.replaceAll('\n', lineEnd);
  return { text, needsCopy: own === undefined, isModule: data.type === 'module' };
}

function parse(text: string): DataMap {
  const hint = 'Fix it, or delete it to get a new one.';
  let data: unknown;
  try {
    data = JSON.parse(withoutBom(text));
  } catch {
    fail('this is not JSON in UTF-8', { file: FILE, hint });
  }
  if (!isMap(data)) return fail('this is not a JSON object', { file: FILE, hint });
  for (const field of ['scripts', ...SECTIONS]) {
    if (!isMap(data[field] ?? {})) fail('this is not a JSON object', { file: FILE, field, hint });
  }
  return data;
}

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
