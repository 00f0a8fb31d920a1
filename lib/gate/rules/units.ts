import { ENGINES } from '../../delivery';
import { CLUSTER_LABEL, isDeliveryObject, MARKER_FILE, SHARED_FOLDER } from '../../delivery/layout';
import type { KubeObject } from '../../kubernetes/objects';
import type { OutputFile } from '../../render/model';
import type { ChangeSet } from '../change-set';
import type { ObjectPair } from '../pair-objects';

// A unit is what one sync object covers. The files show it by its marker, a ConfigMap with the sync object's name.

interface File {
  readonly path: string;
}

/** A test for the files whose sync object is removed or renamed. A new one knows nothing of what the old one applied. */
export function losesUnit({ pairs }: ChangeSet): (file: File) => boolean {
  const folders = pairs.flatMap(({ before, after, from }) => {
    if (!before || !from || after || before.kind !== 'ConfigMap' || !isDeliveryObject(before)) return [];
    // The only other marker is that of a root on a hub, which goes when all of the cluster's sync objects do.
    return [unitFolderOf(from) ?? ''];
  });
  return ({ path }) => folders.some((folder) => path.startsWith(folder));
}

/** A test for the objects that go from a unit that stays, and so will prune them, to another. */
export function leavesUnit({ files }: ChangeSet): (pair: ObjectPair) => boolean {
  let folders: string[] | undefined;
  const unitOf = ({ path }: File): string | undefined => {
    if (folders === undefined) {
      const marked = files.flatMap((file) => unitFolderOf(file) ?? []);
      folders = marked.length === 0 ? [] : [...marked, `${SHARED_FOLDER}/`];
    }
    return folders.find((folder) => path.startsWith(folder));
  };
  return ({ from, to }) => {
    if (!from || !to || from.path === to.path) return false;
    return unitOf(from) !== undefined && unitOf(from) !== unitOf(to);
  };
}

/** Finds the sync object that applies a file, if it is among the cluster's own files and not on a hub. */
export function syncObjectFinder({ cluster, files }: ChangeSet): (file: File) => KubeObject | undefined {
  const syncObjects = files
    .flatMap(({ path, objects }) => (path.startsWith(`${SHARED_FOLDER}/`) ? objects : []))
    .filter((object) => isDeliveryObject(object) && object.metadata.labels?.[CLUSTER_LABEL] === cluster)
    .filter(({ kind }) => ENGINES.some(({ syncKind }) => syncKind === kind));
  const markers = files.filter((file) => unitFolderOf(file) !== undefined);
  const isMarkerOf = ({ objects }: OutputFile, { metadata }: KubeObject): boolean =>
    objects.some((object) => object.metadata.name === metadata.name);
  const root = syncObjects.find((object) => !markers.some((marker) => isMarkerOf(marker, object)));
  const units = markers.map((marker) => ({
    folder: unitFolderOf(marker) as string,
    syncObject: syncObjects.find((object) => isMarkerOf(marker, object)),
  }));
  return ({ path }) => units.find(({ folder }) => path.startsWith(folder))?.syncObject ?? root;
}

/** The folder of a marker file, ending with `/`. */
function unitFolderOf({ path }: File): string | undefined {
  return path.endsWith(`/${MARKER_FILE}`) ? path.slice(0, -MARKER_FILE.length) : undefined;
}
