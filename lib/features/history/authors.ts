import { append } from '../../core/data';
import { type Commit, fileChanges, mergedCommits } from '../../exec/git-log';
import type { HistoryChange } from './model';
import type { Selection } from './selection';

/** Credits what a merge did to an instance to those who changed its file on the merged side. */
export function creditAuthors(found: ReadonlyMap<Commit, HistoryChange[]>, selection: Selection): HistoryChange[] {
  const { folder, globs } = selection;
  const merges = [...found.keys()].filter(({ parents }) => parents.length > 1);
  const merged = mergedCommits(folder, merges);
  const changed = fileChanges(folder, [...merged.values()].flat(), globs);
  return [...found].flatMap(([commit, changes]) => {
    const work = merged.get(commit.id);
    if (work === undefined) return changes;
    const authors = new Map<string | undefined, string[]>();
    for (const { id, author } of work) {
      for (const { path } of changed.get(id) ?? []) append(authors, selection.idAt(path), author);
    }
    return changes.map((change) => {
      const [author = commit.author, ...coAuthors] = new Set(authors.get(change.instance));
      return { ...change, author, mergedBy: commit.author, ...(coAuthors.length > 0 && { coAuthors }) };
    });
  });
}
