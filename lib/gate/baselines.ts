import * as fs from 'node:fs';
import * as path from 'node:path';
import { FleetError } from '../core/errors';
import { replaceFile } from '../core/files';
import { type Problem, warning } from '../core/problem';
import { lastCommitOf } from '../exec/git';
import { CommittedOutput } from '../output/committed-output';
import { type ClusterComparison, compareCluster } from '../output/compare';
import { type DiskComparison, OutputFolder } from '../output/output-folder';
import type { OutputFile } from '../render/model';
import { NO_TRAILERS, readTrailers, type Trailers } from './approvals';

/** How one cluster's new files differ from a baseline's. */
export interface ChangeSet extends ClusterComparison {
  /** What the guard checks. It also counts the committed files that are missing on disk. */
  readonly guarded: ClusterComparison;
}

/** The earlier output that a change is measured against. What exists and cannot be read is thrown, never left out. */
export interface Baseline {
  readonly clusters: readonly string[];
  /** Warnings about the baseline itself, and an error for each file that is in the way of a compared one. */
  readonly problems: readonly Problem[];
  compare(cluster: string, files: readonly OutputFile[]): ChangeSet;
  /** The approvals in the commits since the baseline. */
  trailers(): Trailers;
}

/** The output folder as it is in the commit that a ref names. */
export function refBaseline(output: string, ref: string): Baseline {
  const committed = CommittedOutput.at(output, ref);
  return {
    clusters: committed.clusters,
    problems: [],
    compare(cluster, files): ChangeSet {
      const comparison = committed.compare(cluster, files);
      return { ...comparison, guarded: comparison };
    },
    trailers: () => readTrailers(committed.folder, committed.commit),
  };
}

/**
 * The output folder on disk. Where a generated file is missing there, the last commit supplies it, so that deleting
 * `dist/` does not get a removal past the guard. Files that an earlier synth removed have passed the guard already:
 * `.fleet/removed` lists them, under the commit that last changed the output.
 */
export class DistBaseline implements Baseline {
  readonly dist: OutputFolder;
  readonly lastCommit: CommittedOutput | undefined;
  readonly problems: Problem[] = [];
  private readonly listFile: string;
  private readonly removedNow = new Set<string>();
  private readonly restoredNow = new Set<string>();
  private listed: ReadonlySet<string> | undefined;
  private since: { readonly commit: string | undefined } | undefined;

  constructor(output: string, root: string) {
    this.dist = new OutputFolder(output, root);
    this.listFile = path.join(root, '.fleet', 'removed');
    // No synth removes the folder itself, so if it is missing, the list does not explain where the files went.
    if (!fs.existsSync(output)) this.listed = new Set();
    try {
      this.lastCommit = CommittedOutput.last(output);
    } catch (thrown) {
      // With output on disk there is a baseline, and a build container often has a checkout but no usable git.
      if (!FleetError.isFleetError(thrown) || this.dist.clusters.length === 0) throw thrown;
      this.problems.push(warning(`the deletion guard cannot see the last commit: ${thrown.problems[0]?.message}`));
    }
  }

  get clusters(): readonly string[] {
    return [...this.dist.clusters, ...(this.lastCommit?.clusters ?? [])];
  }

  compare(cluster: string, files: readonly OutputFile[]): ChangeSet & DiskComparison {
    const onDisk = this.dist.compare(cluster, files);
    for (const problem of onDisk.collisions) this.problems.push(problem);
    const { lastCommit } = this;
    if (!lastCommit?.clusters.length) return { ...onDisk, guarded: onDisk };

    const wasRemoved = (file: string): boolean => this.removedEarlier().has(`${cluster}/${file}`);
    const missing = lastCommit.read(cluster, files, (file) => !onDisk.disk.files.has(file) && !wasRemoved(file));
    const describe = (file: string): string => (missing.has(file) ? lastCommit : this.dist).describe(cluster, file);
    const guarded =
      missing.size === 0
        ? onDisk
        : compareCluster(cluster, new Map([...onDisk.disk.files, ...missing]), files, describe);

    for (const file of guarded.former) if (file.isGone) this.removedNow.add(`${cluster}/${file.path}`);
    for (const file of onDisk.fresh) if (wasRemoved(file.path)) this.restoredNow.add(`${cluster}/${file.path}`);
    return { ...onDisk, guarded };
  }

  /** A trailer counts until a commit changes the output. By then it has done its work. */
  trailers(): Trailers {
    return this.lastCommit ? readTrailers(this.lastCommit.folder, this.lastChange()) : NO_TRAILERS;
  }

  /** Updates `.fleet/removed` with what the compared clusters lose and get back. */
  saveRemovedFiles(): void {
    if (this.removedNow.size + this.restoredNow.size === 0) return;
    const stillRemoved = [...this.removedEarlier()].filter((file) => !this.restoredNow.has(file));
    replaceFile(this.listFile, [this.listKey(), ...stillRemoved, ...this.removedNow].join('\n'));
  }

  private removedEarlier(): ReadonlySet<string> {
    if (this.listed === undefined) {
      const [key, ...files] = fs.existsSync(this.listFile) ? fs.readFileSync(this.listFile, 'utf8').split('\n') : [];
      this.listed = new Set(key !== undefined && key === this.listKey() ? files : []);
    }
    return this.listed;
  }

  private listKey(): string {
    return `${this.lastChange()} ${this.lastCommit?.folder.prefix}`;
  }

  private lastChange(): string | undefined {
    this.since ??= { commit: this.lastCommit && lastCommitOf(this.lastCommit.folder) };
    return this.since.commit;
  }
}
