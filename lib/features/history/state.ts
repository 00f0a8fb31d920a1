import { compareText } from '../../core/data';
import type { GitFile } from '../../exec/git';
import type { Commit } from '../../exec/git-log';
import type { HistoryInstance, HistoryState } from './model';
import { describeCommit } from './points';
import type { Selection } from './selection';
import { Versions } from './versions';

/** The selected instances as a commit holds them. */
export function readState(selection: Selection, commit: Commit, head: string): HistoryState {
  const files = filesIn(selection, commit.id);
  const latest = filesIn(selection, head);
  const versions = new Versions(selection.folder);
  versions.load([...files, ...latest]);
  for (const file of latest) versions.heed(file.id, file);
  const instances = files.flatMap(({ id, ...file }): HistoryInstance[] => {
    const { isGenerated, header } = versions.get(file, id, commit.id);
    if (!isGenerated) return [];
    if (header === undefined) return [{ id, unreadable: true }];
    return [{ id, release: header.release, expiresAt: header.expiresAt, values: versions.valuesOf(id, header) }];
  });
  return { ...describeCommit(commit), instances, problems: versions.problems };
}

function filesIn(selection: Selection, commit: string): (GitFile & { id: string })[] {
  return [...selection.filesIn(commit)]
    .flatMap(([id, blobs]) => Array.from(blobs, ([path, blob]) => ({ id, path, blob })))
    .sort((a, b) => compareText(a.id, b.id));
}
