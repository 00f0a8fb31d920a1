import fs from 'node:fs';
import path from 'node:path';
import type { KubeObject } from 'cdk8s-fleet';
import type { ClusterList, Workload } from './workload';

export const REPO_ROOT = path.join(__dirname, '..');

export interface Command {
  readonly program: string;
  readonly args: readonly string[];
  /** Where its output goes, from the contender's folder. @default nowhere */
  readonly stdoutFile?: string;
  /** Overrides the benchmark's own environment. */
  readonly env?: Readonly<Record<string, string>>;
}

/** One way to render a workload. Its commands run in its folder, and leave .yaml files in `dist/<cluster>/`. */
export interface Contender {
  readonly name: string;
  /** How many of its commands run at once. */
  readonly processes: number;
  /** What its commands read of the output that `prepare` left, and so is not cleared between runs. */
  readonly keeps?: readonly ('dist' | '.fleet')[];
  /** Writes its sources into an empty folder, which is not timed, and gives the commands that are. */
  prepare(folder: string, workload: Workload): readonly Command[];
  /** Gives the seconds of one run, for work that is not a whole process. */
  time?(folder: string, commands: readonly Command[]): Promise<number>;
  /** Throws unless the last run made its edit, and takes the edit back. It is not timed. */
  undo?(folder: string, workload: Workload): void;
  /** The YAML of the objects that it must give a cluster. @default those of the workers */
  expected?(cluster: ClusterList, workload: Workload): string;
  /** Takes out of an object, expected or found, what may differ for this contender. */
  tolerate?(object: KubeObject): void;
  /** Only the slow YAML parser reads its output, so a sample of the clusters is compared. */
  readonly isSlowToRead?: boolean;
  /** Throws unless its commands did their work. For what a comparison of `dist/` does not show. */
  verify?(folder: string, workload: Workload): void;
}

export function toolPath(name: string): string {
  const file = path.join(REPO_ROOT, '.tools/bin', name);
  if (!fs.existsSync(file)) throw new Error(`${name} is not installed. Run: scripts/install-tools.sh`);
  return file;
}

export function readSource(folder: string, file: string): string {
  return fs.readFileSync(path.join(folder, file), 'utf8');
}

export function writeSource(folder: string, file: string, text: string): void {
  fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
  fs.writeFileSync(path.join(folder, file), text);
}
