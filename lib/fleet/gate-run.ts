import { type ApprovalOptions, type Grant, givenGrants, namedGrant } from '../gate/approvals';
import type { Baseline, Compared } from '../gate/baselines';
import { type ChangeSet, contextOf, toChangeSet } from '../gate/change-set';
import { type ClusterFindings, findingsOf, inspect, withoutFindings } from '../gate/findings';
import { findingsOfMerge } from '../gate/merge';
import { trailersOf } from '../gate/suggest';
import { NO_TRAILERS, readTrailers, type Trailers } from '../gate/trailers';
import { countsTowardsLimits, type GuardVerdict, judge, judgeWithTrailers } from '../gate/verdict';
import type { Project } from '../project/project';
import type { ResolvedCluster } from '../resolve/model';
import { Build, type ClusterOutput } from './build';

export interface GateOptions extends ApprovalOptions {
  /** The instances that the command itself was told to remove or to take back. */
  readonly named?: readonly string[];
  /** The command edits the sources, so its change is not one that a trailer was written for. */
  readonly isEditing?: boolean;
}

/** One cluster's change, and what the rules found in it. */
export interface Judged {
  readonly change: ChangeSet;
  readonly found: ClusterFindings;
}

/** Puts one build before the gate, a cluster at a time. */
export class GateRun {
  readonly clusters: ClusterFindings[] = [];
  private readonly grants: readonly Grant[];

  constructor(
    private readonly project: Project,
    private readonly build: Build,
    private readonly baseline: Baseline,
    private readonly options: GateOptions,
  ) {
    this.grants = [...givenGrants(options), namedGrant(options.named ?? [])];
  }

  add({ cluster, installed }: ClusterOutput, { whole, parents }: Compared): Judged {
    const context = contextOf(cluster, this.build.fleet.now, installed);
    const change = toChangeSet(whole, context);
    const found = parents ? findingsOfMerge(parents, context) : findingsOf(change);
    this.clusters.push(found);
    return { change, found };
  }

  /** `add`, for a caller that has no use for the change set. */
  judge(output: ClusterOutput, compared: Compared): void {
    this.clusters.push(this.findingsOn(output, compared));
  }

  /** Counts a cluster that the build leaves as it is. */
  addUntouched(cluster: ResolvedCluster): void {
    this.clusters.push(withoutFindings(cluster, contextOf(cluster, this.build.fleet.now)));
  }

  verdict(): GuardVerdict {
    const { clusters, grants } = this;
    const others = countsTowardsLimits(clusters, grants) ? this.otherClusters() : [];
    const question = { clusters, others, grants, settings: this.project.fleet.guard };
    return judgeWithTrailers(question, () => this.trailers([...clusters, ...others]));
  }

  /** The limits are the whole fleet's, so a narrowed run that counts towards one renders the other clusters too. */
  private otherClusters(): ClusterFindings[] {
    const { baseline, project } = this;
    const { clusters: all, now } = this.build.fleet;
    const judged = new Set(this.clusters.map(({ cluster }) => cluster));
    const clusters = all.map(({ name }) => name).filter((name) => !judged.has(name));
    if (clusters.length === 0) return [];
    return Array.from(new Build(project, { clusters, now }).clusters(), (output) =>
      this.findingsOn(output, baseline.compare(output.name, output.files)),
    );
  }

  private findingsOn({ cluster, installed }: ClusterOutput, { whole, parents }: Compared): ClusterFindings {
    const context = contextOf(cluster, this.build.fleet.now, installed);
    return parents ? findingsOfMerge(parents, context) : inspect(whole, context);
  }

  private trailers(clusters: readonly ClusterFindings[]): Trailers {
    const history = this.options.isEditing ? undefined : this.baseline.history();
    if (history === undefined) return NO_TRAILERS;
    return readTrailers(
      history.folder,
      clusters.map((findings) => ({ findings, since: history.since })),
    );
  }
}

/** The lines that a commit of a change needs, since a flag, a variable or a command leaves no trace in git. */
export function trailerFor(clusters: readonly ClusterFindings[], { fleet }: Project): { trailer?: string } {
  const { needs, refused } = judge({ clusters, grants: [], settings: fleet.guard });
  return refused ? { trailer: trailersOf(needs).join('\n') } : {};
}
