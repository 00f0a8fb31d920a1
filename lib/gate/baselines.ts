import * as fs from 'node:fs';
import * as path from 'node:path';
import { sha256Hex } from '../core/digest';
import { FleetError } from '../core/errors';
import { replaceFile } from '../core/files';
import { type Problem, warning } from '../core/problem';
import { type GitFolder, lastCommitOf } from '../exec/git';
import { isGenerated } from '../formats/header';
import { CommittedOutput } from '../output/committed-output';
import { type ClusterComparison, compareCluster, filesOf } from '../output/compare';
import { manifestTexts } from '../output/hand-written';
import { type DiskComparison, OutputFolder } from '../output/output-folder';
import type { ClusterFolder } from '../output/scan-folder';
import type { OutputFile } from '../render/model';
import { type AgainstParent, Merge } from './merge';

/** How one cluster's generated files differ from a baseline's. */
export interface Compared extends ClusterComparison {
  /** The same for all that the engine reads, with hand-written files and committed ones that are missing on disk. */
  readonly whole: ClusterComparison;
  /** An error for each file on disk that is in the way of a new one, or that an engine would misread. */
  readonly collisions: readonly Problem[];
  /** During a merge, what the gate judges in place of `whole`. */
  readonly parents?: readonly AgainstParent[];
}

/** The earlier output that a change is measured against. What exists and cannot be read is thrown, never left out. */
export interface Baseline {
  readonly clusters: readonly string[];
  /** Warnings about the baseline itself. */
  readonly problems: readonly Problem[];
  /** `disk` saves reading the cluster's folder again. */
  compare(cluster: string, files: readonly OutputFile[], disk?: ClusterFolder): Compared;
  /** Where the commits are whose trailers count: those after `since`. */
  history(): { readonly folder: GitFolder; readonly since: string | undefined } | undefined;
}

/** The output folder as it is in a commit. The hand-written files that it is compared with are those on disk. */
export function commitBaseline(committed: CommittedOutput, dist: OutputFolder): Baseline {
  return {
    clusters: committed.clusters,
    problems: [],
    compare(cluster, files, disk = dist.scan(cluster)): Compared {
      const describe = (file: string): string => committed.describe(cluster, file);
      const all = [...files, ...handWrittenOf(dist, cluster, disk)];
      const before = committed.read(cluster, all);
      const generated = new Map([...before].filter(([, text]) => isGenerated(text)));
      const comparison = compareCluster(cluster, generated, files, describe);
      const hasOthers = all.length > files.length || before.size > generated.size;
      const whole = hasOthers ? compareCluster(cluster, before, all, describe) : comparison;
      return { ...comparison, whole, collisions: [] };
    },
    history: () => ({ folder: committed.folder, since: committed.commit }),
  };
}

function handWrittenOf(dist: OutputFolder, cluster: string, disk: ClusterFolder): OutputFile[] {
  if (disk.foreign.size === 0) return [];
  const texts = manifestTexts(dist.handWritten(cluster, disk).files);
  return filesOf(cluster, { texts, describe: (file) => dist.describe(cluster, file) });
}

/**
 * The output folder on disk. The last commit supplies the hand-written files and the missing ones, so that editing or
 * deleting `dist/` gets nothing past the gate. What an earlier synth let pass is not judged again before it is
 * committed: `.fleet/removed` lists it, under the commit that last changed the output.
 */
export class DistBaseline implements Baseline {
  readonly dist: OutputFolder;
  readonly lastCommit: CommittedOutput | undefined;
  readonly problems: Problem[] = [];
  private readonly merge: Merge | undefined;
  private readonly listFile: string;
  private readonly passedNow = new Set<string>();
  private readonly restoredNow = new Set<string>();
  /** A line is the path of a file that is gone, or that of a hand-written one with its digest. */
  private listed: ReadonlySet<string> | undefined;
  private since: { readonly commit: string | undefined } | undefined;

  constructor(output: string, root: string) {
    this.dist = new OutputFolder(output, root);
    this.listFile = path.join(root, '.fleet', 'removed');
    // No synth removes the folder itself, so if it is missing, the list does not explain where the files went.
    if (!fs.existsSync(output)) this.listed = new Set();
    try {
      this.lastCommit = CommittedOutput.last(output);
      this.merge = this.lastCommit && Merge.inProgress(this.lastCommit);
    } catch (thrown) {
      // With output on disk there is a baseline, and a build container often has a checkout but no usable git.
      if (!FleetError.isFleetError(thrown) || this.dist.clusters.length === 0) throw thrown;
      this.problems.push(warning(`the gate cannot see the last commit: ${thrown.problems[0]?.message}`));
    }
  }

  get clusters(): readonly string[] {
    return [...this.dist.clusters, ...(this.lastCommit?.clusters ?? []), ...(this.merge?.clusters ?? [])];
  }

  compare(cluster: string, files: readonly OutputFile[]): Compared & DiskComparison {
    const { dist, lastCommit } = this;
    const onDisk = dist.compare(cluster, files);
    const { disk } = onDisk;
    // The command fails on these, and a file that does not parse cannot be judged.
    if (onDisk.collisions.length > 0) return { ...onDisk, whole: onDisk };
    const handWritten = handWrittenOf(dist, cluster, disk);
    if (this.merge)
      return { ...onDisk, whole: onDisk, parents: this.merge.compare(cluster, [...files, ...handWritten]) };
    const passed = handWritten.filter((file) => !lastCommit || this.hasPassed(lineOf(cluster, file)));
    const known = new Map(passed.map((file) => [file.path, file.text]));
    const isWanted = (file: string): boolean =>
      !disk.files.has(file) && !known.has(file) && !this.hasPassed(`${cluster}/${file}`);
    const all = [...files, ...handWritten];
    const committed = lastCommit?.read(cluster, all, isWanted) ?? new Map<string, string>();
    if (committed.size + handWritten.length === 0) return { ...onDisk, whole: onDisk };

    const describe = (file: string): string => ((committed.has(file) && lastCommit) || dist).describe(cluster, file);
    const whole = compareCluster(cluster, new Map([...disk.files, ...known, ...committed]), all, describe);
    return { ...onDisk, whole };
  }

  /** A trailer counts until a commit changes the output. By then it has done its work. */
  history(): ReturnType<Baseline['history']> {
    return this.lastCommit && { folder: this.lastCommit.folder, since: this.lastChange() };
  }

  /** Notes a cluster's changes, for `savePassed`. */
  pass({ cluster, former, fresh }: ClusterComparison): void {
    if (!this.lastCommit?.clusters.length) return;
    for (const file of former) if (file.isGone) this.passedNow.add(`${cluster}/${file.path}`);
    for (const file of fresh) {
      if (this.hasPassed(`${cluster}/${file.path}`)) this.restoredNow.add(`${cluster}/${file.path}`);
      if (!isGenerated(file.text)) this.passedNow.add(lineOf(cluster, file));
    }
  }

  savePassed(): void {
    if (this.passedNow.size + this.restoredNow.size === 0) return;
    const earlier = [...this.passedEarlier()].filter((line) => !this.restoredNow.has(line));
    replaceFile(this.listFile, [this.listKey(), ...earlier, ...this.passedNow].join('\n'));
  }

  private hasPassed(line: string): boolean {
    return this.passedEarlier().has(line);
  }

  private passedEarlier(): ReadonlySet<string> {
    if (this.listed === undefined) {
      const [key, ...lines] = fs.existsSync(this.listFile) ? fs.readFileSync(this.listFile, 'utf8').split('\n') : [];
      this.listed = new Set(key !== undefined && key === this.listKey() ? lines : []);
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

function lineOf(cluster: string, { path, text }: OutputFile): string {
  return `${cluster}/${path} ${sha256Hex(text)}`;
}
