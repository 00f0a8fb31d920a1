import type { NamespaceDiscovery } from '../../config/discovery';
import { matches, parseSelector } from '../../kubernetes/selector';
import type { ResolvedCluster, ResolvedFleet } from '../../resolve/model';
import { type ListedNamespace, listNamespaces } from './kinds/namespaces';
import type { Ledger, OwnFile } from './ledger';

const AT_ONCE = 8;

export interface Found {
  readonly source: NamespaceDiscovery;
  readonly cluster: ResolvedCluster;
  readonly namespace: ListedNamespace;
  readonly id: string;
}

/** Adds to `lost` the files for which a whole listing has no namespace, or whose cluster is no longer picked. */
export async function findNamespaces(
  ledger: Ledger,
  fleet: ResolvedFleet,
  source: NamespaceDiscovery,
  gone: ReadonlySet<string>,
  lost: Map<string, OwnFile>,
): Promise<Found[]> {
  const where = parseSelector(source.where);
  const clusters = fleet.clusters.filter(({ name, view }) => !gone.has(name) && matches(where, view.labels));
  const owned = ledger.ownedBy(source.name).filter((own) => !own.isCluster && !gone.has(own.cluster));
  const found: Found[] = [];
  const inDoubt = new Set<string>();
  const reported = ledger.problems.length;
  let hasListed = false;
  for (let start = 0; start < clusters.length; start += AT_ONCE) {
    const batch = clusters.slice(start, start + AT_ONCE);
    const results = await Promise.allSettled(batch.map((cluster) => listNamespaces(source, cluster)));
    results.forEach((result, index) => {
      const cluster = batch[index] as ResolvedCluster;
      if (result.status === 'fulfilled' && result.value.length > 0) {
        hasListed = true;
        for (const namespace of result.value.filter(({ isDeleting }) => !isDeleting)) {
          found.push({ source, cluster, namespace, id: `${cluster.name}/${source.template.name}/${namespace.name}` });
        }
        return;
      }
      inDoubt.add(cluster.name);
      const kept = owned.filter((own) => own.cluster === cluster.name);
      if (result.status === 'rejected') ledger.reportThrown(source.name, result.reason, 'the listing');
      else if (kept.length > 0) ledger.reportEmpty(source.name, `it lists no namespace on "${cluster.name}"`, kept);
    });
  }
  if (hasListed) {
    ledger.hasFound = true;
    for (const own of owned) if (!inDoubt.has(own.cluster)) lost.set(own.id, own);
  } else if (ledger.problems.length === reported) {
    ledger.reportEmpty(source.name, clusters.length > 0 ? 'it lists no namespace' : '`where` picks no cluster', owned);
  }
  return found;
}
