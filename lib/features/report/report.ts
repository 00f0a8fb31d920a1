import * as path from 'node:path';
import { displayPath } from '../../core/call-site';
import { refuseLinks } from '../../core/files';
import type { Problem } from '../../core/problem';
import { Build } from '../../fleet/build';
import { loadProject } from '../../project/load-project';
import { type ClusterSelection, type CommandOptions, clockOf } from '../../project/options';
import { distOf } from '../../project/project';
import { planProject } from '../plan/plan';
import { rolloutsOf } from '../rollout';
import type { ClusterStatus } from '../status';
import { statusOf } from '../status/status';
import { checkTarget, writeReport } from './file';
import { reportPage } from './page';
import { maskStatus, reportCluster } from './report-cluster';

export interface ReportOptions extends CommandOptions, ClusterSelection {
  /** The file to write, absolute or from `cwd`. @default `fleet-report.html` in the project's folder */
  readonly out?: string;
  /** Adds what a synth would change. */
  readonly plan?: boolean;
  /** Adds the plan against this git ref's `dist/`. */
  readonly base?: string;
  /** Asks each cluster how it is doing, and adds the answers. */
  readonly status?: boolean;
  /** For `status`, a PEM file with the registry's private CA. */
  readonly caFile?: string;
  /** Makes the page, and writes nothing. */
  readonly dryRun?: boolean;
}

export interface ReportResult {
  /** Relative to the project. */
  readonly file: string;
  readonly bytes: number;
  readonly clusters: number;
  /** Without the expired ones. */
  readonly instances: number;
  readonly dryRun: boolean;
  /** Warnings. Errors are thrown as a `FleetError`. */
  readonly problems: readonly Problem[];
}

/** Writes one HTML page of the fleet, which works offline and holds no secret. */
export async function report(options: ReportOptions = {}): Promise<ReportResult> {
  const { cwd = '.', out, base, where, caFile, onProgress, dryRun = false } = options;
  const project = await loadProject(options.cwd);
  const target = out === undefined ? path.join(project.root, 'fleet-report.html') : path.resolve(cwd, out);
  const file = displayPath(project.root, target);
  if (out === undefined) refuseLinks(project.root, file, 'Delete the link, or name the file to write with --out.');
  checkTarget(target, distOf(project), file, out !== undefined);

  // One moment for every part, so that they agree on what has expired.
  const selection = { clusters: options.clusters, where, now: clockOf(options), onProgress };
  const build = new Build(project, selection);
  const parts = Array.from(build.clusters(), ({ rendered }) => reportCluster(rendered, build.fleet));
  const { fleet, warnings: problems } = build;
  const clusters = parts.map((part) => part.cluster);
  const plan = options.plan || base !== undefined ? planProject(project, { ...selection, base }) : undefined;
  const rollouts = await rolloutsOf(project, fleet);
  const live = options.status ? await statusOf(project, fleet, clusters, { caFile, onProgress }) : undefined;

  const page = reportPage({
    title: `${fleet.definition.name} · fleet report`,
    overview: {
      name: fleet.definition.name,
      now: fleet.now.toISOString(),
      clusters: clusters.map(({ name, view }) => ({ name, labels: view.labels })),
      clustersInFleet: fleet.clusters.length,
      rows: parts.flatMap((part) => part.rows),
      rollouts,
      problems,
      plan,
      status: live?.map((status, index): ClusterStatus => maskStatus(status, parts[index]?.secrets ?? [])),
    },
    details: new Map(parts.map(({ cluster, details }) => [cluster.name, details])),
  });
  if (!dryRun) writeReport(target, file, page);
  const instances = clusters.reduce((sum, cluster) => sum + cluster.instances.length, 0);
  return { file, bytes: Buffer.byteLength(page), clusters: clusters.length, instances, dryRun, problems };
}
