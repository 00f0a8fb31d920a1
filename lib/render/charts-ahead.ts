import { ChartPass } from '../constructs/helm/chart-pass';
import { BATCH } from '../constructs/helm/chart-store';
import type { ChartRequest } from '../constructs/helm/request';
import type { PlacedInstance, ResolvedCluster } from '../resolve/model';
import { renderInstance } from './render-instance';
import type { RenderRun } from './render-run';

/** Running this many templates in vain costs less than running helm once. */
const TRIES_PER_CHART = 8;

/**
 * Fills up a cluster's batch with the charts that the next clusters lack: with one chart on each cluster, helm would
 * otherwise run on one core. It tries the `templates` whose charts this cluster lacks, for as long as that finds more.
 */
export function withChartsAhead(
  missing: readonly ChartRequest[],
  templates: ReadonlySet<string>,
  cluster: ResolvedCluster,
  run: RenderRun,
): ChartRequest[] {
  const found = new Map(missing.map((request) => [request.entry, request]));
  let tries = 0;
  for (const placed of missing.length === 0 ? [] : instancesAfter(cluster, run.clustersAhead)) {
    if (placed.stored || !templates.has(placed.template.name)) continue;
    if (found.size >= BATCH || ++tries > found.size * TRIES_PER_CHART) break;
    // Its problems are reported when its cluster's turn comes.
    const instance = run.fleet.resolveInstance(placed, []);
    const pass = new ChartPass([], false);
    if (instance !== undefined) renderInstance(instance, run, [], pass);
    for (const request of pass.missing) found.set(request.entry, request);
  }
  return [...found.values()];
}

function* instancesAfter(cluster: ResolvedCluster, clusters: readonly ResolvedCluster[]): Generator<PlacedInstance> {
  const place = clusters.indexOf(cluster);
  for (const { instances } of place < 0 ? [] : clusters.slice(place + 1)) yield* instances;
}
