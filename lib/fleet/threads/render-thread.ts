// The script of a thread that `RenderThreads` starts. Whatever goes wrong here just ends it.

import { workerData } from 'node:worker_threads';
import { claim, type ThreadData } from '../../core/threads';
import { noReads, notingReads } from '../../exec/read-log';
import { loadProject } from '../../project/load-project';
import { resolveProject } from '../../project/resolve-project';
import { RenderRun } from '../../render/render-run';
import type { ResolvedCluster } from '../../resolve/model';
import { ClusterBuilder } from '../cluster-builder';
import { keepsState } from '../keeps-state';
import { type Delivery, type RenderWork, toSent } from './messages';

async function main({ work: { folder, conditions, clusters, claims }, port }: ThreadData<RenderWork>): Promise<void> {
  const fleet = resolveProject({ ...(await loadProject(folder)), ...conditions }, conditions);
  const builder = new ClusterBuilder(new RenderRun(fleet));
  const byName = new Map(fleet.clusters.map((cluster) => [cluster.name, cluster]));
  const trial = new RenderRun(fleet);
  const tried = new Set<unknown>();
  let hasPrinted = false;
  for (const stream of [process.stdout, process.stderr]) stream.write = (): boolean => (hasPrinted = true);
  for (let place = clusters.length - 1; place >= 0; place--) {
    if (!claim(claims, place)) continue;
    const cluster = byName.get(clusters[place] as string) as ResolvedCluster;
    const reads = noReads();
    const built = notingReads(reads, () => builder.build(cluster));
    // What a template prints here would be lost. And an error may come from what threads lack, such as process.chdir().
    if (hasPrinted || !built.summary.isValid) return;
    // A template that refuses a taken value gives the same bytes here, but does not see what other threads have taken.
    const untried = cluster.instances.filter(
      ({ template, stored }) => !stored && !tried.has(template) && tried.add(template),
    );
    if (untried.some((placed) => keepsState(placed, trial, true))) return;
    port.postMessage({ ...toSent(cluster, built), reads } satisfies Delivery);
  }
}

void main(workerData);
