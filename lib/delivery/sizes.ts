import { type Problem, warning } from '../core/problem';
import type { KubeObject } from '../kubernetes/objects';
import type { DeliveredFile, Limit } from './engine';
import { engineNamed } from './index';
import { instanceFolder, SHARED_FOLDER } from './layout';
import { namespaceFolders } from './namespace-units';
import type { ResolvedDelivery, Split } from './settings';

const SPLITS: readonly Split[] = ['template', ...[2, 4, 8, 16, 32, 64, 128, 256].map((shards) => ({ shards }))];

const ROOT_HINT = `A Namespace that is pruned has to stay in ${SHARED_FOLDER}/. Use namespacePolicy: 'keep' for new templates, or more clusters.`;

/** With the size of each file. */
type Measured = Limit & { readonly sizes: readonly number[] };

/** Finds a sync object that would cover more than its engine takes, and names the smallest `split` that meets every limit. */
export function checkSizes(cluster: string, delivery: ResolvedDelivery, files: readonly DeliveredFile[]): Problem[] {
  const measured = engineNamed(delivery.engine)
    .limits.map((limit) => ({ ...limit, sizes: files.map(limit.measure) }))
    .filter(({ sizes, most }) => sizes.reduce((sum, size) => sum + size, 0) > most);
  if (measured.length === 0) return [];

  const shared = files.flatMap(({ id, objects }) => (id.split('/')[1] === SHARED_FOLDER ? objects : []));
  const moved = namespaceFolders(
    delivery.engine,
    shared.filter(({ kind }) => kind === 'Namespace'),
  );
  /** The units that are over a limit under a split, the largest first. */
  const excesses = ({ sizes, most }: Measured, under: Split | undefined): [folder: string, size: number][] => {
    const totals = new Map<string, number>();
    files.forEach((file, index) => {
      const folder = folderOf(file, under, moved);
      totals.set(folder, (totals.get(folder) ?? 0) + (sizes[index] as number));
    });
    return [...totals].filter(([, size]) => size > most).sort((a, b) => b[1] - a[1]);
  };
  // Nothing can leave the root of a running cluster safely, so a root that is only slow is no reason to refuse it.
  const isBorne = ({ onlySlows }: Limit, folder: string): boolean => onlySlows === true && folder === SHARED_FOLDER;
  const smallestSplit = (limits: readonly Measured[]): Split | undefined =>
    SPLITS.find((candidate) =>
      limits.every((limit) => excesses(limit, candidate).every(([folder]) => isBorne(limit, folder))),
    );

  return measured.flatMap((limit) => {
    const { severity, most, unit, reason } = limit;
    const all = excesses(limit, delivery.split);
    const worst = all.find(([folder]) => !isBorne(limit, folder)) ?? all[0];
    if (worst === undefined) return [];
    const [folder, size] = worst;
    const place = folder === '' ? `the cluster "${cluster}"` : `${cluster}/${folder}/`;
    const message = `${place} has ${size.toLocaleString('en')} ${unit}, and ${reason} ${most.toLocaleString('en')}`;
    if (isBorne(limit, folder)) return warning(message, { hint: ROOT_HINT });
    const hint = hintFor(smallestSplit(measured) ?? smallestSplit([limit]));
    return { severity, field: 'delivery.split', message, hint };
  });
}

/** The folder of the unit that would cover a file under a split. */
function folderOf(
  { id, path, objects }: DeliveredFile,
  split: Split | undefined,
  moved: ReadonlyMap<KubeObject, string>,
): string {
  if (split === undefined) return '';
  const [, template = '', name = ''] = id.split('/');
  if (template !== SHARED_FOLDER) return instanceFolder(template, name, split);
  return moved.get(objects[0] as KubeObject) ?? path.replace(/\/[^/]*$/, '');
}

function hintFor(split: Split | undefined): string {
  if (split === undefined) {
    return `No split helps, since one instance or ${SHARED_FOLDER}/ is too large. Make it smaller, or use more clusters.`;
  }
  return `Set split: ${split === 'template' ? "'template'" : `{ shards: ${split.shards} }`} in the cluster's delivery.`;
}
