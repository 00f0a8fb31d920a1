import { byNumber } from './format';
import type { ClusterDetails, InstanceStatus, Overview, ReportRow, TemplateRollout } from './model';

/** An instance, joined to its cluster, its rollout and its live state. */
export interface Row extends ReportRow {
  readonly cluster: string;
  readonly template: string;
  readonly name: string;
  readonly clusterLabels: ReportRow['labels'];
  readonly rollout: TemplateRollout | undefined;
  readonly live: InstanceStatus | undefined;
}

/** Every list of names in it is sorted by number. */
export interface Fleet extends Overview {
  readonly rows: readonly Row[];
  readonly byId: ReadonlyMap<string, Row>;
  /** Those that have an instance in the sources. */
  readonly templates: readonly string[];
}

export async function loadFleet(): Promise<Fleet> {
  const overview = (await unpack('data')) as Overview;
  const live = new Map(overview.status?.flatMap(({ instances }) => instances.map((it) => [it.id, it])));
  const labels = new Map(overview.clusters.map((it) => [it.name, it.labels]));
  const rollouts = new Map(overview.rollouts.map((it) => [it.template, it]));
  const rows = overview.rows.map((row): Row => {
    const [cluster = '', template = '', name = ''] = row.id.split('/');
    const clusterLabels = labels.get(cluster) ?? {};
    return { ...row, cluster, template, name, clusterLabels, rollout: rollouts.get(template), live: live.get(row.id) };
  });
  rows.sort((a, b) => byNumber(a.cluster, b.cluster) || byNumber(a.template, b.template) || byNumber(a.name, b.name));
  const declared = rows.filter(({ absent }) => absent !== 'removed');
  return {
    ...overview,
    rows,
    byId: new Map(rows.map((row) => [row.id, row])),
    templates: [...new Set(declared.map((row) => row.template))].sort(byNumber),
    clusters: overview.clusters.toSorted((a, b) => byNumber(a.name, b.name)),
    status: overview.status?.toSorted((a, b) => byNumber(a.name, b.name)),
    rollouts: overview.rollouts.toSorted((a, b) => byNumber(a.template, b.template)),
  };
}

export async function loadDetails(cluster: string): Promise<ClusterDetails> {
  return ((await unpack(`data:${cluster}`)) ?? {}) as ClusterDetails;
}

/** Reads one of the page's blocks of gzipped JSON. */
async function unpack(id: string): Promise<unknown> {
  const packed = document.getElementById(id)?.textContent;
  if (!packed) return undefined;
  const bytes = Uint8Array.from(atob(packed), (byte) => byte.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json();
}
