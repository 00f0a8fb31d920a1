import type { Problem } from '../../core/problem';
import { instanceFolder, SHARED_FOLDER } from '../../delivery/layout';
import type { Delivery, Split } from '../../delivery/settings';
import { groupOf, type KubeObject } from '../../kubernetes/objects';
import type { OutputFile, RenderedCluster } from '../../render/model';

/** What one sync object can hold of something. */
interface Limit {
  readonly severity: Problem['severity'];
  readonly most: number;
  readonly unit: string;
  readonly reason: string;
  readonly measure: (file: OutputFile) => number;
}

const LIMITS: Readonly<Record<Delivery['engine'], readonly Limit[]>> = {
  argo: [
    {
      severity: 'error',
      most: 10_000_000,
      unit: 'bytes',
      reason: 'Argo CD refuses an Application of more than',
      measure: ({ text }) => Buffer.byteLength(text),
    },
    {
      severity: 'warning',
      most: 3_000,
      unit: 'objects',
      reason: "Argo CD's syncs are reported to fail near",
      measure: ({ objects }) => objects.length,
    },
  ],
  flux: [
    {
      severity: 'error',
      // etcd takes 1.5 MiB, and the rest of the object needs some.
      most: 1_500_000,
      unit: 'bytes of inventory',
      reason: 'Flux cannot store a Kustomization with more than',
      measure: ({ objects }) => objects.reduce((sum, object) => sum + inventoryBytes(object), 0),
    },
  ],
};

const SPLITS: readonly Split[] = ['template', ...[2, 4, 8, 16, 32, 64, 128, 256].map((shards) => ({ shards }))];

/** Finds a sync object that would cover more than its engine takes, and names the least `split` that meets every limit. */
export function checkSizes({ cluster, instances }: RenderedCluster, files: readonly OutputFile[]): Problem[] {
  if (cluster.delivery === undefined) return [];
  const { engine, split } = cluster.delivery;
  const measured = LIMITS[engine]
    .map((limit) => ({ ...limit, sizes: files.map(limit.measure) }))
    .filter(({ sizes, most }) => sizes.reduce((sum, size) => sum + size, 0) > most);
  if (measured.length === 0) return [];

  const byId = new Map(instances.map(({ instance }) => [instance.id, instance]));
  const folderOf = ({ id, path }: OutputFile, under: Split | undefined): string => {
    const instance = byId.get(id);
    if (under === undefined) return '';
    return instance ? instanceFolder(instance.template.name, instance.name, under) : path.replace(/\/[^/]*$/, '');
  };
  const largest = (sizes: readonly number[], under: Split | undefined): [folder: string, size: number] => {
    const totals = new Map<string, number>();
    files.forEach((file, index) => {
      const folder = folderOf(file, under);
      totals.set(folder, (totals.get(folder) ?? 0) + (sizes[index] as number));
    });
    return [...totals].reduce((a, b) => (b[1] > a[1] ? b : a));
  };
  const leastSplit = (limits: typeof measured): Split | undefined =>
    SPLITS.find((candidate) => limits.every(({ sizes, most }) => largest(sizes, candidate)[1] <= most));

  return measured.flatMap((limit): Problem[] => {
    const { severity, most, unit, reason, sizes } = limit;
    const [folder, size] = largest(sizes, split);
    if (size <= most) return [];
    const place = folder === '' ? `the cluster "${cluster.name}"` : `${cluster.name}/${folder}/`;
    const message = `${place} has ${size.toLocaleString('en')} ${unit}, and ${reason} ${most.toLocaleString('en')}`;
    return [{ severity, field: 'delivery.split', message, hint: hintFor(leastSplit(measured) ?? leastSplit([limit])) }];
  });
}

function hintFor(split: Split | undefined): string {
  if (split === undefined) {
    return `No split helps, since one instance or ${SHARED_FOLDER}/ is too large. Make it smaller, or use more clusters.`;
  }
  return `Set split: ${split === 'template' ? "'template'" : `{ shards: ${split.shards} }`} in the cluster's delivery.`;
}

/** The length of an entry in a Kustomization's status, with its comma. */
function inventoryBytes({ apiVersion, kind, metadata }: KubeObject): number {
  const id = `${metadata.namespace ?? ''}_${metadata.name}_${groupOf(apiVersion)}_${kind}`;
  return `{"id":"${id}","v":"${apiVersion.slice(apiVersion.indexOf('/') + 1)}"},`.length;
}
