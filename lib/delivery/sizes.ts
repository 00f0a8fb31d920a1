import type { Problem } from '../core/problem';
import type { DeliveredFile } from './engine';
import { engineNamed } from './index';
import { instanceFolder, SHARED_FOLDER } from './layout';
import type { ResolvedDelivery, Split } from './settings';

const SPLITS: readonly Split[] = ['template', ...[2, 4, 8, 16, 32, 64, 128, 256].map((shards) => ({ shards }))];

/** Finds a sync object that would cover more than its engine takes, and names the smallest `split` that meets every limit. */
export function checkSizes(cluster: string, delivery: ResolvedDelivery, files: readonly DeliveredFile[]): Problem[] {
  const measured = engineNamed(delivery.engine)
    .limits.map((limit) => ({ ...limit, sizes: files.map(limit.measure) }))
    .filter(({ sizes, most }) => sizes.reduce((sum, size) => sum + size, 0) > most);
  if (measured.length === 0) return [];

  const largest = (sizes: readonly number[], under: Split | undefined): [folder: string, size: number] => {
    const totals = new Map<string, number>();
    files.forEach((file, index) => {
      const folder = folderOf(file, under);
      totals.set(folder, (totals.get(folder) ?? 0) + (sizes[index] as number));
    });
    return [...totals].reduce((a, b) => (b[1] > a[1] ? b : a));
  };
  const smallestSplit = (limits: typeof measured): Split | undefined =>
    SPLITS.find((candidate) => limits.every(({ sizes, most }) => largest(sizes, candidate)[1] <= most));

  return measured.flatMap((limit): Problem[] => {
    const { severity, most, unit, reason, sizes } = limit;
    const [folder, size] = largest(sizes, delivery.split);
    if (size <= most) return [];
    const place = folder === '' ? `the cluster "${cluster}"` : `${cluster}/${folder}/`;
    const message = `${place} has ${size.toLocaleString('en')} ${unit}, and ${reason} ${most.toLocaleString('en')}`;
    const hint = hintFor(smallestSplit(measured) ?? smallestSplit([limit]));
    return [{ severity, field: 'delivery.split', message, hint }];
  });
}

/** The folder of the unit that would cover a file under a split. */
function folderOf({ id, path }: DeliveredFile, split: Split | undefined): string {
  if (split === undefined) return '';
  const [, template = '', name = ''] = id.split('/');
  return template === SHARED_FOLDER ? path.replace(/\/[^/]*$/, '') : instanceFolder(template, name, split);
}

function hintFor(split: Split | undefined): string {
  if (split === undefined) {
    return `No split helps, since one instance or ${SHARED_FOLDER}/ is too large. Make it smaller, or use more clusters.`;
  }
  return `Set split: ${split === 'template' ? "'template'" : `{ shards: ${split.shards} }`} in the cluster's delivery.`;
}
