import * as fs from 'node:fs';
import * as path from 'node:path';
import { FleetError } from '../core/errors';
import { refuseLinks } from '../core/files';
import { type Problem, warning } from '../core/problem';
import { lastCommitOf } from '../exec/git';
import { CommitBaseline } from '../output/commit-baseline';
import { type ClusterComparison, type ClusterFiles, compareCluster, textsOf } from '../output/compare';
import type { OutputFolder } from '../output/output-folder';
import { NO_TRAILERS, readTrailers, type Trailers } from './approvals';

/** A file of `.fleet/` to save with the output. */
export interface RemovalRecord {
  readonly file: string;
  readonly text: string;
}

/**
 * The last commit, standing in for generated files that are missing on disk. Files that an earlier synth removed have
 * passed the guard already: `.fleet/removed` lists them, under the commit that last changed the output.
 */
export class LastCommit {
  readonly problems: Problem[] = [];
  readonly baseline: CommitBaseline | undefined;
  private readonly recordFile: string;
  private readonly missing = new Set<string>();
  private since: { readonly commit: string | undefined } | undefined;
  private recorded: ReadonlySet<string> | undefined;

  constructor(
    output: OutputFolder,
    private readonly root: string,
  ) {
    this.recordFile = path.join(root, '.fleet', 'removed');
    // No synth removes the folder itself, so without it nothing is known about how the files went.
    if (!fs.existsSync(output.folder)) this.recorded = new Set();
    try {
      this.baseline = CommitBaseline.last(output.folder);
    } catch (thrown) {
      // With output on disk there is a baseline, and a build container often has a checkout but no usable git.
      if (!FleetError.isFleetError(thrown) || output.clusters.length === 0) throw thrown;
      this.problems.push(warning(`the deletion guard cannot see the last commit: ${thrown.problems[0]?.message}`));
    }
  }

  get clusters(): readonly string[] {
    return this.baseline?.clusters ?? [];
  }

  /** The committed files of a cluster that are not on disk, and that no synth removed. */
  readMissing(cluster: string, onDisk: ClusterFiles, rendered: ClusterFiles): ClusterFiles {
    const isMissing = (file: string): boolean => !onDisk.has(file) && !this.record().has(`${cluster}/${file}`);
    return this.baseline?.read(cluster, rendered, isMissing) ?? new Map();
  }

  /** What the guard judges: `comparison`, which is of the files on disk, with the missing files added to its baseline. */
  complete(comparison: ClusterComparison, onDisk: ClusterFiles, describe: (file: string) => string): ClusterComparison {
    const { cluster } = comparison;
    const files = [...comparison.unchanged, ...comparison.fresh];
    const missing = this.readMissing(cluster, onDisk, textsOf(files));
    if (missing.size === 0) return comparison;
    return compareCluster(cluster, new Map([...onDisk, ...missing]), files, (file) =>
      missing.has(file) ? this.describe(cluster, file) : describe(file),
    );
  }

  describe(cluster: string, file: string): string {
    return this.baseline?.describe(cluster, file) ?? file;
  }

  /** Trailers count until a commit changes the output, which is when they have done their work. */
  trailers(): Trailers {
    return this.baseline ? readTrailers(this.baseline.folder, this.lastChange()) : NO_TRAILERS;
  }

  noteRemoved(cluster: string, file: string): void {
    if (this.clusters.length > 0) this.missing.add(`${cluster}/${file}`);
  }

  /** The record after this run, if it changes. `isBack` tells the files that are rendered again. */
  nextRecord(isBack: (file: string) => boolean): RemovalRecord | undefined {
    const still = [...this.record()].filter((file) => !isBack(file));
    if (this.missing.size === 0 && still.length === this.record().size) return undefined;
    refuseLinks(this.root, '.fleet/removed.new');
    return { file: this.recordFile, text: [this.recordKey(), ...still, ...this.missing].join('\n') };
  }

  private lastChange(): string | undefined {
    this.since ??= { commit: this.baseline && lastCommitOf(this.baseline.folder) };
    return this.since.commit;
  }

  private recordKey(): string {
    return `${this.lastChange()} ${this.baseline?.folder.prefix}`;
  }

  private record(): ReadonlySet<string> {
    if (this.recorded === undefined) {
      const exists = this.clusters.length > 0 && fs.existsSync(this.recordFile);
      const [key, ...files] = exists ? fs.readFileSync(this.recordFile, 'utf8').split('\n') : [];
      this.recorded = new Set(exists && key === this.recordKey() ? files : []);
    }
    return this.recorded;
  }
}
