import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { type Command, REPO_ROOT, readSource, writeSource } from '../contender';

export const TEMPLATE = 'apps/worker/index.ts';

interface FleetSource {
  /** The file of bench/ that becomes the template `worker`. */
  readonly template?: string;
  readonly imports?: readonly string[];
  /** An expression for each cluster. */
  readonly clusters: readonly string[];
}

/** Writes a project that uses this checkout's build, all but its lists of instances. */
export function createProject(folder: string, source: FleetSource): void {
  const { template = 'worker-template.ts', imports = [], clusters } = source;
  writeSource(folder, 'package.json', '{ "private": true }\n');
  fs.cpSync(path.join(__dirname, '..', template), path.join(folder, TEMPLATE));
  const modules = path.join(folder, 'node_modules');
  fs.mkdirSync(modules);
  fs.symlinkSync(REPO_ROOT, path.join(modules, 'cdk8s-fleet'));
  linkPackages(folder, ['cdk8s', 'constructs', 'zod']);
  const fleet = `import path from 'node:path';
import { defineCluster, defineFleet } from 'cdk8s-fleet';
import worker from '../apps/worker';
${imports.join('\n')}

export default defineFleet({
  name: 'bench',
  root: path.join(__dirname, '..'),
  templates: [worker],
  clusters: [${clusters.join(', ')}],
});
`;
  writeSource(folder, 'clusters/index.ts', fleet);
}

export function linkPackages(folder: string, names: readonly string[]): void {
  for (const name of names) {
    fs.symlinkSync(path.join(REPO_ROOT, 'node_modules', name), path.join(folder, 'node_modules', name));
  }
}

export function fleetCommand(...args: string[]): Command {
  return { program: process.execPath, args: [path.join(REPO_ROOT, 'bin/cdk8s-fleet.js'), ...args] };
}

/** Gives what the command prints. */
export function runUntimed(folder: string, { program, args, env }: Command): string {
  return execFileSync(program, args, { cwd: folder, env: { ...process.env, ...env }, stdio: 'pipe', encoding: 'utf8' });
}

export function editSource(folder: string, file: string, from: string, to: string): void {
  const text = readSource(folder, file);
  assert(text.includes(from), `${file} does not hold "${from}"`);
  writeSource(folder, file, text.replace(from, to));
}
