import { compareText, groupBy } from '../../core/data';
import { fail } from '../../core/errors';
import { error, type Problem } from '../../core/problem';
import { quote, suggest } from '../../core/text';
import { type InstanceDiscovery, isEphemeral } from '../../discovery/sources';
import { DNS_LABEL_RULE, isDnsLabel, toNamePart } from '../../kubernetes/names';
import { entriesOf, splitId } from '../../project/entries';
import { resolveProject } from '../../project/resolve-project';
import type { ResolvedFleet } from '../../resolve/model';
import { type Claim, isHolder, latestDeadline } from './claim';
import { InstanceWriter } from './instance-writer';
import { listSource, type SourceListing } from './listings';
import type { DiscoveryRun, OwnFile } from './run';
import { vetClaims } from './vetting';

/** Brings the instances' files in line with their sources, except on the clusters that are `gone`. */
export async function discoverInstances(
  run: DiscoveryRun,
  sources: readonly InstanceDiscovery[],
  gone: ReadonlySet<string>,
): Promise<void> {
  if (sources.length === 0) return;
  const fleet = resolveProject(run.draft.edited(), run.draft);
  const lost = new Map<string, OwnFile>();
  for (const source of sources) claimRows(run, source, await listSource(run, fleet, source, gone), lost);

  const claims = run.claims.filter(({ refusal }) => refusal === undefined);
  const byHand = instancesByHand(fleet, claims);
  const writer = new InstanceWriter(run, fleet);
  const taken = new Map<string, Claim>();
  for (const claim of claims) {
    const { id, source, row } = claim;
    const own = run.owned.get(id);
    const declared = byHand.ids.has(id) ? id : row.namespace && byHand.namespaces.get(id);
    if (own === undefined && declared) {
      run.record({ source: source.name, id }, 'declared', `as ${declared}, by hand`);
      claim.refusal = [error(`${declared} is declared by hand`, { hint: 'Choose another name.' })];
      continue;
    }
    const first = taken.get(id);
    // A request never inherits an instance, since it would get another's data too.
    const isFree = own === undefined || isHolder(claim, own) || (!isEphemeral(source) && isVacant(run, own, lost));
    const holder = first ? { source: first.source.name, object: first.row.object } : isFree ? undefined : own;
    if (holder?.source === source.name) {
      run.setAside(claim, [error(`${id} belongs to ${quote(holder.object)}`, { hint: 'Choose another name.' })]);
    } else if (holder) {
      const hint = 'Narrow the selector of one of them.';
      run.setAside(claim, [error(`${id} belongs to the source "${holder.source}"`, { hint })]);
    } else {
      taken.set(id, claim);
      lost.delete(id);
      writer.write(claim);
    }
  }
  for (const own of lost.values()) run.drop(own);
  vetClaims(run, fleet);
}

function isVacant(run: DiscoveryRun, own: OwnFile, lost: ReadonlyMap<string, OwnFile>): boolean {
  return run.isOrphan(own) || lost.has(own.id);
}

/** Adds a source's rows to the run, those with a file first and then the oldest, and to `lost` the files that lack one. */
function claimRows(
  run: DiscoveryRun,
  source: InstanceDiscovery,
  { rows, clusters, covered }: SourceListing,
  lost: Map<string, OwnFile>,
): void {
  const byName = new Map(clusters.map((cluster) => [cluster.name, cluster]));
  const claims = rows.map((row): Claim => {
    const parts = [row.cluster, source.template.name, row.name];
    const id = parts.map((part) => (isDnsLabel(part) ? part : part === undefined ? '?' : quote(part))).join('/');
    return { source, row, id, cluster: byName.get(row.cluster ?? ''), deadline: latestDeadline(source, row.since) };
  });
  const rank = (claim: Claim): number =>
    isHolder(claim, run.owned.get(claim.id)) ? -1 : (claim.row.since?.getTime() ?? 0);
  claims.sort((a, b) => rank(a) - rank(b) || compareText(`${a.id} ${a.row.object}`, `${b.id} ${b.row.object}`));

  for (const same of groupBy(claims, ({ id, row }) => `${id} ${row.object}`)) {
    for (const claim of same) {
      const problems = faultsOf(run, claim, [...byName.keys()], same.length);
      if (problems.length > 0) run.setAside(claim, problems);
      run.claims.push(claim);
    }
  }

  // A row that cannot be placed may be that of an instance which has a file, and then that file is not gone.
  if (rows.some(({ name, object }) => name === undefined && object === undefined)) return;
  const kept = new Set(claims.filter((claim) => isHolder(claim, run.owned.get(claim.id))).map(({ id }) => id));
  const unplaced = claims.filter(({ cluster, row }) => !cluster || !isDnsLabel(row.name));
  const names = new Set(unplaced.flatMap(({ row }) => (row.object ? [] : toNamePart(String(row.name)))));
  const objects = new Set(rows.flatMap(({ name, object }) => (isDnsLabel(name) ? [] : (object ?? []))));
  for (const own of covered) {
    if (!kept.has(own.id) && !names.has(splitId(own.id).name) && !objects.has(own.object ?? '')) lost.set(own.id, own);
  }
}

/** What is wrong with the name or the cluster of a row, of which the source gave `copies`. */
function faultsOf(run: DiscoveryRun, { row, cluster }: Claim, clusters: readonly string[], copies: number): Problem[] {
  try {
    if (row.name === undefined) {
      // It throws what kept the source from naming it.
      row.read();
      const hint = 'Give every row a `name`, as text. Until then, the source may remove nothing.';
      fail('it has no name', { hint });
    }
    if (!isDnsLabel(row.name)) fail(`${quote(row.name)} is not a valid name`, { hint: DNS_LABEL_RULE });
    if (cluster === undefined) {
      const hint = suggest(row.cluster ?? '', clusters);
      fail(`${quote(row.cluster)} is not one of the source's clusters`, { field: 'cluster', hint });
    }
    if (copies > 1) fail(`it is listed ${copies} times`, { hint: 'Give each row a name of its own.' });
    return [];
  } catch (thrown) {
    return run.problemsOf(thrown, 'its function');
  }
}

/** The ids of the instances that are written by hand, and for each the id that a source would give its namespace. */
function instancesByHand(
  fleet: ResolvedFleet,
  claims: readonly Claim[],
): { ids: Set<string>; namespaces: Map<string, string> } {
  const templates = new Set(claims.flatMap(({ source, row }) => (row.namespace ? source.template.name : [])));
  const ids = new Set<string>();
  const namespaces = new Map<string, string>();
  for (const placed of entriesOf(fleet).values()) {
    if (placed.declared.origin?.discoveredBy) continue;
    ids.add(placed.id);
    if (!templates.has(placed.template.name)) continue;
    const namespace = fleet.resolveInstance(placed, [])?.namespace ?? placed.name;
    namespaces.set(`${placed.cluster.name}/${placed.template.name}/${namespace}`, placed.id);
  }
  return { ids, namespaces };
}
