import * as fs from 'node:fs';
import * as path from 'node:path';
import { displayPath } from '../core/call-site';
import { codeOf, fail, messageOf } from '../core/errors';
import { refuseLinks } from '../core/files';
import { error, type Problem } from '../core/problem';
import type { OutputFile } from '../render/model';
import { ReadAhead } from './ahead/read-ahead';
import { type ClusterComparison, type ClusterFiles, compareCluster } from './compare';
import { type HandWritten, inspectHandWritten, readHandWritten } from './hand-written';
import { type ClusterFolder, scanFolder } from './scan-folder';

export interface DiskComparison extends ClusterComparison {
  readonly disk: ClusterFolder;
  /** An error for each file or folder that is in the way of a new file, or that an engine would misread. */
  readonly collisions: readonly Problem[];
}

/** `dist/` as it is on disk. Links inside it are listed and never followed. */
export class OutputFolder {
  readonly clusters: readonly string[];
  private readonly entries: ReadonlyMap<string, fs.Dirent>;
  private readonly shown: string;
  private ahead: ReadAhead | undefined;

  constructor(
    readonly folder: string,
    root: string,
  ) {
    this.shown = displayPath(root, folder);
    // Git holds only the link, so the gate would find no baseline behind it.
    if (this.shown === 'dist') refuseLinks(root, 'dist');
    let entries: fs.Dirent[] = [];
    try {
      entries = fs.readdirSync(folder, { withFileTypes: true });
    } catch (thrown) {
      if (codeOf(thrown) !== 'ENOENT') unreadable(this.shown, thrown);
    }
    this.entries = new Map(entries.map((entry) => [entry.name, entry]));
    this.clusters = entries
      .filter((entry) => entry.isDirectory() && !entry.name.startsWith('.'))
      .map((entry) => entry.name)
      .sort();
  }

  compare(cluster: string, files: readonly OutputFile[]): DiskComparison {
    const disk = this.scan(cluster);
    const describe = (file: string): string => this.describe(cluster, file);
    const comparison = compareCluster(cluster, disk.files, files, describe);
    const collisions = findCollisions(comparison, disk, describe);
    // A folder with nothing to generate is no cluster's, so no engine reads it.
    if (files.length === 0 || disk.foreign.size === 0) return { ...comparison, disk, collisions };
    const inTheWay = new Set(collisions.map(({ file }) => file));
    const misread = inspectHandWritten(this.handWritten(cluster, disk), files, describe);
    return { ...comparison, disk, collisions: [...collisions, ...misread.filter(({ file }) => !inTheWay.has(file))] };
  }

  /** Reads the files that a scan found to be not generated. */
  handWritten(cluster: string, { foreign }: ClusterFolder): HandWritten {
    try {
      return readHandWritten(path.join(this.folder, cluster), foreign.keys());
    } catch (thrown) {
      return unreadable(this.describe(cluster, ''), thrown);
    }
  }

  read(cluster: string): ClusterFiles {
    return this.scan(cluster).files;
  }

  describe(cluster: string, file: string): string {
    return path.posix.join(this.shown, cluster, file);
  }

  scan(cluster: string): ClusterFolder {
    let current = '';
    const onEntry = (file: string): void => {
      current = file;
    };
    try {
      return (
        this.ahead?.take(cluster) ?? scanFolder(path.join(this.folder, cluster), this.entries.get(cluster), onEntry)
      );
    } catch (thrown) {
      return unreadable(this.describe(cluster, current), thrown);
    }
  }

  /** Runs `work`, which scans these clusters in this order, while another thread reads them for it. */
  readingAhead<Result>(clusters: readonly string[], work: () => Result): Result {
    const present = clusters.filter((name) => this.entries.get(name)?.isDirectory());
    if (present.length > 1) this.ahead = new ReadAhead(this.folder, present);
    try {
      return work();
    } finally {
      this.ahead?.stop();
      this.ahead = undefined;
    }
  }
}

function unreadable(file: string, thrown: unknown): never {
  return fail(`the earlier output cannot be read: ${messageOf(thrown)}`, {
    file,
    hint: 'Make it readable, or move it away.',
  });
}

/** What we did not write and is where a file must go. Case is ignored, as on macOS and Windows. */
function findCollisions(
  comparison: ClusterComparison,
  disk: ClusterFolder,
  describe: (path: string) => string,
): Problem[] {
  if (disk.foreign.size === 0 && disk.folders.size === 0) return [];
  const foreign = new Map([...disk.foreign.keys()].map((file) => [file.toLowerCase(), file]));
  const problems = new Map<string, Problem>();
  for (const { path, id } of comparison.fresh) {
    const step = foreign.size > 0 ? stepsTo(path.toLowerCase()).find((part) => foreign.has(part)) : undefined;
    const blocker = step === undefined ? (disk.folders.has(path) ? path : undefined) : foreign.get(step);
    if (blocker === undefined || problems.has(blocker)) continue;
    const found = { link: 'a link', file: 'a file without the generated mark', folder: 'a folder' }[
      disk.foreign.get(blocker) ?? ('folder' as const)
    ];
    const hint = 'Move or delete it: what cdk8s-fleet did not write is never changed, and links are never followed.';
    problems.set(blocker, error(`${found} is in the way of ${id}`, { file: describe(blocker), hint }));
  }
  return [...problems.values()];
}

/** `a/b.yaml` gives the cluster's folder (the empty path), `a` and `a/b.yaml`. */
export function stepsTo(path: string): string[] {
  const steps = [''];
  for (let slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1))
    steps.push(path.slice(0, slash));
  return [...steps, path];
}
