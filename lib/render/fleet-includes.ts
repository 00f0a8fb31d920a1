import type { Fleet } from '../config/fleet';
import type { ChartStore } from '../constructs/helm/chart-store';
import { Includes } from '../constructs/includes';
import type { ResolvedFleet } from '../resolve/model';
import { fleetCrds } from './fleet-crds';

const byRun = new WeakMap<ResolvedFleet, Includes>();
const latestCharts = new WeakMap<Fleet, ChartStore>();

/** The charts and manifests of one run. A later run reads the files again. */
export function includesOf(fleet: ResolvedFleet): Includes {
  let includes = byRun.get(fleet);
  if (includes === undefined) {
    includes = new Includes(fleet.definition.root, () => fleetCrds(fleet));
    byRun.set(fleet, includes);
    latestCharts.set(fleet.definition, includes.charts);
  }
  return includes;
}

/** Saves the charts that the fleet's latest run rendered. Prune only after a successful run over every cluster. */
export function saveChartCache(fleet: Fleet, options: { readonly prune: boolean }): void {
  latestCharts.get(fleet)?.save(options.prune);
}
