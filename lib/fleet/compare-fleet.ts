import type { Problem } from '../core/problem';
import type { Baseline } from '../output/baseline';
import { type ChangeKind, type ClusterComparison, changesOf, isInstanceId } from '../output/compare-cluster';
import type { ClusterSelection, CommandOptions } from '../project/options';
import type { Project } from '../project/project';
import type { OutputFile, RenderedCluster } from '../render/model';
import type { RenderRun } from '../render/render-run';
import type { ResolvedCluster, ResolvedFleet } from '../resolve/model';
import { buildFleet } from './build';
import type { Changes, OutputSummary } from './synth-model';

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
