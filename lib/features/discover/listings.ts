import pMap from 'p-map';
import { formatDuration } from '../../core/duration';
import { FleetError } from '../../core/errors';
import { error } from '../../core/problem';
import type { ListedInstance } from '../../discovery/instance-source';
import { LISTING_TIMEOUT_MS } from '../../discovery/source';
import { type InstanceDiscovery, isEphemeral, sourceOf } from '../../discovery/sources';
import { matches, parseSelector } from '../../kubernetes/selector';
import { HttpClient } from '../../oci/http';
import type { ResolvedCluster, ResolvedFleet } from '../../resolve/model';
import type { DiscoveryRun, OwnFile } from './run';

const CLUSTERS_AT_ONCE = 8;

/** What a source gave, and those of its files that it would have named if they were still wanted. */
export interface SourceListing {
  readonly rows: readonly ListedInstance[];
  readonly clusters: readonly ResolvedCluster[];
  readonly covered: readonly OwnFile[];
}

export function clustersOf(fleet: ResolvedFleet, source: InstanceDiscovery): ResolvedCluster[] {
  const where = parseSelector(source.where);
  return fleet.clusters.filter(({ view }) => matches(where, view.labels));
}

export function contextOf({ name, definition }: ResolvedCluster): string {
  return definition.context ?? name;
}

/** Asks a source, leaving out the clusters that are `gone`. A listing that fails is reported, and covers nothing. */
export async function listSource(
  run: DiscoveryRun,
  fleet: ResolvedFleet,
  source: InstanceDiscovery,
  gone: ReadonlySet<string>,
): Promise<SourceListing> {
  const clusters = clustersOf(fleet, source).filter(({ name }) => !gone.has(name));
  const owned = run.ownedBy(source.name).filter((own) => !own.isCluster && !gone.has(own.cluster));
  if (clusters.length === 0) {
    run.reportEmpty(source.name, '`where` picks no cluster', owned);
    return { rows: [], clusters, covered: [] };
  }
  const { noun = 'instance', objectsOf } = sourceOf(source) ?? {};
  const groups = objectsOf ? clusters.map((cluster) => [cluster]) : [clusters];
  const listings = await pMap(
    groups,
    async (group) => {
      const names = group.map(({ name }) => name);
      const listing = run.once(`${source.name} ${names}`, () => ask(source, group));
      // One cluster that is down must not hold up the others.
      return listing.then(
        (rows) => ({ names, rows, failure: undefined }),
        (thrown: unknown) => ({ names, rows: [], failure: { thrown } }),
      );
    },
    { concurrency: CLUSTERS_AT_ONCE },
  );

  const unlisted = new Set<string>();
  const reported = run.problems.length;
  // The results are read in the clusters' order, so that the report does not depend on which answers first.
  for (const { names, rows, failure } of listings) {
    // It is usual for the last preview to close, and not for the last tenant to leave.
    if (!failure && (rows.length > 0 || isEphemeral(source))) continue;
    for (const name of names) unlisted.add(name);
    const kept = owned.filter((own) => names.includes(own.cluster));
    const place = objectsOf ? ` on "${names}"` : '';
    if (failure) run.reportFailure(source.name, failure.thrown, 'the listing');
    else if (kept.length > 0) run.reportEmpty(source.name, `it lists no ${noun}${place}`, kept);
  }
  const hasFound = unlisted.size < clusters.length;
  if (hasFound) run.hasFound = true;
  else if (run.problems.length === reported) run.reportEmpty(source.name, `it lists no ${noun}`, owned);
  return {
    rows: listings.flatMap(({ rows }) => rows).filter(({ isDeleting }) => !isDeleting),
    clusters,
    covered: hasFound ? owned.filter((own) => !unlisted.has(own.cluster)) : [],
  };
}

async function ask(source: InstanceDiscovery, group: readonly ResolvedCluster[]): Promise<ListedInstance[]> {
  const clusters = group.map((cluster) => ({ view: cluster.view, context: contextOf(cluster) }));
  const late = new AbortController();
  let client: HttpClient | undefined;
  let timer: NodeJS.Timeout | undefined;
  try {
    return await new Promise((resolve, reject) => {
      // A little later than kubectl's own limit, whose message names the context.
      timer = setTimeout(() => {
        const message = `it gave no complete list within ${formatDuration(LISTING_TIMEOUT_MS)}`;
        reject(new FleetError([error(message, { hint: 'Check that what it asks is up.' })]));
        late.abort();
      }, LISTING_TIMEOUT_MS + 1000);
      const http = (): HttpClient => (client ??= new HttpClient({}));
      sourceOf(source)?.listInstances?.(source, { clusters, signal: late.signal, http }).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    client?.close();
  }
}
