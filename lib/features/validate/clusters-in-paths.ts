import { groupBy } from '../../core/data';
import type { ManifestInFile } from '../../formats/manifest-reader';
import { objectKey } from '../../kubernetes/objects';

export function areDistinct(manifests: readonly ManifestInFile[]): boolean {
  return new Set(manifests.map(({ object }) => objectKey(object))).size === manifests.length;
}

/**
 * The manifests that can be on one cluster together: all of them, or else the largest folders that hold no object twice.
 * So a quota is not summed over several overlays, or over the clusters of `dist/`.
 */
export function clustersIn(manifests: readonly ManifestInFile[], depth = 0): ManifestInFile[][] {
  if (areDistinct(manifests)) return [[...manifests]];
  if (manifests.every(({ file }) => file.split('/').length <= depth)) return manifests.map((manifest) => [manifest]);
  return groupBy(manifests, ({ file }) => file.split('/')[depth] ?? '').flatMap((part) => clustersIn(part, depth + 1));
}

/** The policies and the like that hold for each of those clusters, as in a folder beside the overlays. */
export function sharedIn(clusters: readonly ManifestInFile[][]): ManifestInFile[] {
  const counts = new Map(
    groupBy(clusters.flat(), ({ object }) => objectKey(object)).map((same) => [same[0], same.length]),
  );
  return clusters.filter((cluster) => cluster.every((manifest) => counts.get(manifest) === 1)).flat();
}
