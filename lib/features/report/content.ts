import { Build } from '../../fleet/build';
import { clockOf } from '../../project/options';
import type { Project } from '../../project/project';
import { patchRecorder } from '../inspect';
import { reviewProject } from '../plan';
import { rolloutsOf } from '../rollout';
import { statusOf } from '../status';
import { maskStatus, reportCluster } from './cluster';
import type { Overview, ReportRow } from './model';
import { pack } from './page';
import { type ClusterContent, PlannedInstances } from './planned';
import type { ReportOptions } from './report';

/** All that the page shows. Each cluster's details are packed at once, so that only one is in memory. */
export async function gatherContent(
  project: Project,
  options: ReportOptions,
): Promise<{ overview: Overview; details: Map<string, string> }> {
  const { base, where, caFile, onProgress } = options;
  // One timestamp for every part, so that they agree on what has expired.
  const selection = { clusters: options.clusters, where, now: clockOf(options), onProgress };
  const review = options.plan || base !== undefined ? await reviewProject(project, { ...selection, base }) : undefined;
  const planned = review && new PlannedInstances(review);

  const rows: (readonly ReportRow[])[] = [];
  const details = new Map<string, string>();
  function add(cluster: string, own: ClusterContent): void {
    const content = planned?.addTo(cluster, own) ?? own;
    rows.push(content.rows);
    details.set(cluster, pack(content.details));
  }

  const recorder = patchRecorder();
  const { watchPatches } = recorder;
  const watched: Project = { ...project, hooksFor: (fleet) => ({ ...project.hooksFor?.(fleet), watchPatches }) };
  const build = new Build(watched, selection, planned?.clusters);
  const { fleet } = build;
  const parts = Array.from(build.clusters(), ({ name, rendered }) => {
    const reported = reportCluster(rendered, fleet, recorder);
    add(name, reported);
    return { cluster: rendered.cluster, secrets: reported.secrets };
  });
  for (const name of planned?.clusters ?? []) if (!details.has(name)) add(name, { rows: [], details: {} });

  const clusters = parts.map((part) => part.cluster);
  const live = options.status ? await statusOf(project, fleet, clusters, { caFile, onProgress }) : undefined;
  const overview: Overview = {
    name: fleet.definition.name,
    now: fleet.now.toISOString(),
    clusters: clusters.map(({ name, view }) => ({ name, labels: view.labels })),
    clustersInFleet: fleet.clusters.length,
    rows: rows.flat(),
    rollouts: await rolloutsOf(project, fleet),
    problems: review?.result.problems ?? build.warnings,
    plan: review?.outline,
    status: live?.map((status, index) => maskStatus(status, parts[index]?.secrets ?? [])),
  };
  return { overview, details };
}
