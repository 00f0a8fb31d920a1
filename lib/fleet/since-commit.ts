import { uncommittedPaths } from '../exec/git';
import { type Baseline, commitBaseline } from '../gate/baselines';
import { contextOf } from '../gate/change-set';
import { type ClusterFindings, inspect, withoutFindings } from '../gate/findings';
import type { CommittedOutput } from '../output/committed-output';
import { filesOf } from '../output/compare';
import type { OutputFolder } from '../output/output-folder';
import type { ClusterFolder } from '../output/scan-folder';
import type { Build, ClusterOutput } from './build';

/** What the gate will find in the next commit. That includes what earlier synths did, so an edit's trailer covers it. */
export class SinceCommit {
  private readonly baseline: Baseline;
  private readonly found = new Map<string, ClusterFindings>();

  constructor(
    private readonly commit: CommittedOutput,
    private readonly dist: OutputFolder,
    private readonly now: Date,
  ) {
    this.baseline = commitBaseline(commit, dist);
  }

  add({ name, files, cluster, installed }: ClusterOutput, disk: ClusterFolder): void {
    const { whole } = this.baseline.compare(name, files, disk);
    this.found.set(name, inspect(whole, contextOf(cluster, this.now, installed)));
  }

  /** The clusters that the build left untouched are taken as they are on disk. */
  findings(build: Build): ClusterFindings[] {
    const untouched = build.fleet.clusters.filter(({ name }) => build.isUntouched(name));
    const paths = untouched.length === 0 ? [] : Object.values(uncommittedPaths(this.commit.folder)).flat();
    const uncommitted = new Set(paths.map((file) => file.split('/')[0]));
    for (const cluster of untouched) {
      const { name } = cluster;
      if (uncommitted.has(name)) {
        const disk = this.dist.scan(name);
        const files = filesOf(name, { texts: disk.files, describe: (file) => this.dist.describe(name, file) });
        this.add({ name, files, cluster, installed: build.installedOn(name) }, disk);
      } else this.found.set(name, withoutFindings(cluster, contextOf(cluster, this.now)));
    }
    return [...this.found.values()];
  }
}
