import { error, type Problem } from '../core/problem';
import type { ClusterComparison } from './compare-cluster';
import type { ClusterFolder } from './output-folder';

/** What is still to be done to the output folder. Paths are relative to it, with `/`. */
export interface PendingWrites {
  /** Buffers, which are compact and lie outside the JavaScript heap. */
  readonly contents: Map<string, Buffer>;
  /** New files, and new folders that are put in place whole. */
  readonly created: Set<string>;
  readonly replaced: string[];
  readonly deleted: string[];
}

export function noWrites(): PendingWrites {
  return { contents: new Map(), created: new Set(), replaced: [], deleted: [] };
}

/** Adds what turns a cluster's folder into its rendered files. */
export function addWrites(pending: PendingWrites, comparison: ClusterComparison, disk: ClusterFolder): void {
  const inOutput = (file: string): string => (file === '' ? comparison.cluster : `${comparison.cluster}/${file}`);
  for (const { path, text } of comparison.fresh) {
    pending.contents.set(inOutput(path), Buffer.from(text));
    if (disk.files.has(path)) pending.replaced.push(inOutput(path));
    else pending.created.add(inOutput(stepsTo(path).find((step) => !disk.folders.has(step)) ?? path));
  }
  for (const { path, isGone } of comparison.former) if (isGone) pending.deleted.push(inOutput(path));
}

/** What is not ours and stands where a file must go. Case is ignored, as on macOS and Windows. */
export function findCollisions(
  comparison: ClusterComparison,
  disk: ClusterFolder,
  describe: (path: string) => string,
): Problem[] {
  if (disk.foreign.size === 0 && disk.folders.size === 0) return [];
  const foreign = new Map([...disk.foreign.keys()].map((file) => [file.toLowerCase(), file]));
  const problems = new Map<string, Problem>();
  for (const { path, id } of comparison.fresh) {
    const step = foreign.size > 0 ? stepsTo(path.toLowerCase()).find((part) => foreign.has(part)) : undefined;
    const obstacle = step === undefined ? (disk.folders.has(path) ? path : undefined) : foreign.get(step);
    if (obstacle === undefined || problems.has(obstacle)) continue;
    const found = { link: 'a link', file: 'a file without the generated mark', folder: 'a folder' }[
      disk.foreign.get(obstacle) ?? ('folder' as const)
    ];
    const hint = 'Move or delete it: what cdk8s-fleet did not write is never changed, and links are never followed.';
    problems.set(obstacle, error(`${found} is in the way of ${id}`, { file: describe(obstacle), hint }));
  }
  return [...problems.values()];
}

/** `a/b.yaml` gives the cluster's folder (the empty path), `a` and `a/b.yaml`. */
function stepsTo(path: string): string[] {
  const steps = [''];
  for (let slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1))
    steps.push(path.slice(0, slash));
  return [...steps, path];
}
