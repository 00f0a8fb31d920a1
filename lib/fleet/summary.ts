import type { Problem } from '../core/problem';
import { type Baseline, type ChangeKind, type ClusterComparison, changesOf, isInstanceId } from '../output/compare';
import type { ClusterSelection, CommandOptions } from '../project/options';
import type { Project } from '../project/project';
import type { OutputFile, RenderedCluster } from '../render/model';
import type { RenderRun } from '../render/render-run';
import type { ResolvedCluster, ResolvedFleet } from '../resolve/model';
import { buildFleet } from './build';

/** Approves removals that the deletion guard would refuse. */
export interface DeletionOptions {
  /** Id globs, such as `prod-eu/worker/*`. They add to `FLEET_ALLOW_DELETE` and to `Allow-Delete:` trailers. */
  readonly allowDelete?: readonly string[];
}

export interface SynthOptions extends CommandOptions, ClusterSelection, DeletionOptions {
  /** Renders, checks and guards, and writes nothing. */
  readonly dryRun?: boolean;
}

export interface CheckOptions extends CommandOptions, ClusterSelection, DeletionOptions {
  /** A git ref. The deletion guard then runs against the `dist/` of that commit. */
  readonly base?: string;
}

/** Sorted ids of what differs between the sources and `dist/`. */
export interface Changes {
  readonly added: readonly string[];
  readonly changed: readonly string[];
  readonly removed: readonly string[];
}

/** How the sources differ from `dist/`. Its own `added`, `changed` and `removed` hold instance ids. */
export interface OutputSummary extends Changes {
  /** The same for the files that belong to no instance, as `<cluster>/_fleet/<name>`. */
  readonly shared: Changes;
  /** How many clusters were rendered. */
  readonly clusters: number;
  /** How many instances were rendered. */
  readonly instances: number;
  /** Warnings. Errors are thrown as a `FleetError`. */
  readonly problems: readonly Problem[];
}

export interface SynthResult extends OutputSummary {
  readonly dryRun: boolean;
}

export interface CheckResult extends OutputSummary {
  readonly upToDate: boolean;
  /** Instances that have expired since the last synth. They are not in `removed`, and leave `upToDate` true. */
  readonly expired: readonly string[];
}

/** A cluster's new files. One that has left the fleet has none, and no `resolved`. */
export interface ClusterOutput {
  readonly name: string;
  readonly resolved: ResolvedCluster | undefined;
  readonly files: readonly OutputFile[];
  readonly rendered?: RenderedCluster;
}

export interface WalkedFleet {
  readonly run: RenderRun;
  readonly clusters: number;
  readonly instances: number;
  readonly problems: readonly Problem[];
}

/** Visits each selected cluster as it is built, and then each selected one that only a baseline still has. */
export function walkOutput(
  project: Project,
  options: CommandOptions & ClusterSelection,
  baselines: readonly Pick<Baseline, 'clusters'>[],
  visit: (output: ClusterOutput, fleet: ResolvedFleet) => void,
): WalkedFleet {
  const formerClusters = [...new Set(baselines.flatMap((baseline) => baseline.clusters))].sort();
  const built = new Set<string>();
  let instances = 0;
  const { fleet, run, problems } = buildFleet(
    project,
    { ...options, formerClusters },
    ({ rendered, files }, resolved) => {
      built.add(rendered.cluster.name);
      instances += rendered.instances.length;
      visit({ name: rendered.cluster.name, resolved: rendered.cluster, files, rendered }, resolved);
    },
  );
  // A cluster that is gone has no labels for a selector to pick.
  if (!options.where?.trim()) {
    for (const name of formerClusters) {
      const isSelected = !options.clusters?.length || options.clusters.includes(name);
      if (isSelected && !built.has(name)) visit({ name, resolved: undefined, files: [] }, fleet);
    }
  }
  return { run, clusters: built.size, instances, problems };
}

export function addChanges(changes: Map<string, ChangeKind>, comparison: ClusterComparison): void {
  for (const [id, kind] of changesOf(comparison)) changes.set(id, kind);
}

export function summarize(
  changes: ReadonlyMap<string, ChangeKind>,
  { clusters, instances, problems }: WalkedFleet,
): OutputSummary {
  const ids = [...changes.keys()].sort();
  const split = (some: readonly string[]): Changes => ({
    added: some.filter((id) => changes.get(id) === 'added'),
    changed: some.filter((id) => changes.get(id) === 'changed'),
    removed: some.filter((id) => changes.get(id) === 'removed'),
  });
  return {
    ...split(ids.filter(isInstanceId)),
    shared: split(ids.filter((id) => !isInstanceId(id))),
    clusters,
    instances,
    problems,
  };
}
