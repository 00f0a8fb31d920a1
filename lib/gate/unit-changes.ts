import { posix } from 'node:path';
import { MARKER_FILE, SHARED_FOLDER } from '../delivery/layout';
import { type KubeObject, objectKey } from '../kubernetes/objects';
import type { ClusterComparison, FormerFile } from '../output/compare-cluster';
import type { OutputFile } from '../render/model';

/** What a change does to the units of a cluster that is or was split. Their markers tell which there are. */
export interface UnitChanges {
  /** Whether the unit that covered the file is gone. */
  losesUnit(file: FormerFile): boolean;
  /** The id of the file that holds the object now, if it has left a unit that stays, and so will prune it. */
  newHolder(file: FormerFile, object: KubeObject): string | undefined;
}

export function unitChanges({ unchanged, fresh, former }: ClusterComparison, isSplit: boolean): UnitChanges {
  const gone = unitFolders(former.filter((file) => file.isGone));
  const staying = unitFolders([...unchanged, ...fresh]).add(SHARED_FOLDER);
  let holders: Map<string, OutputFile> | undefined;
  return {
    losesUnit: (file) => gone.has(folderOf(file)),
    newHolder(file, object) {
      if (!isSplit || !staying.has(folderOf(file))) return undefined;
      holders ??= new Map(fresh.flatMap((holder) => holder.objects.map((held) => [objectKey(held), holder] as const)));
      const holder = holders.get(objectKey(object));
      return holder && folderOf(holder) !== folderOf(file) ? holder.id : undefined;
    },
  };
}

function unitFolders(files: readonly { readonly path: string }[]): Set<string> {
  return new Set(files.filter(({ path }) => path.endsWith(`/${MARKER_FILE}`)).map(folderOf));
}

function folderOf({ path }: { readonly path: string }): string {
  return posix.dirname(path);
}
