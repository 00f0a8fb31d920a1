import { append, compareText } from '../../core/data';
import { formatTimestamp } from '../../core/time';
import type { GitFile } from '../../exec/git';
import { branchCommits, type Commit, type FileChange, fileChanges, mergedCommits } from '../../exec/git-log';
import { diffValues } from '../../kubernetes/diff-values';
import type { HistoryChange, HistoryCommit, HistoryResult } from './model';
import type { Selection } from './selection';
import { Versions } from './versions';

/** A time, or the id of a commit. */
export type Point = Date | string;

export type InstanceChange = Omit<HistoryChange, keyof HistoryCommit>;

/** An instance's file before and after a commit. */
interface FilePair {
  readonly id: string;
  readonly before?: GitFile;
  readonly after?: GitFile;
}

/** What the newest `limit` commits that changed a selected instance did. */
export function readChanges(
  selection: Selection,
  head: string,
  since: Point | undefined,
  limit: number,
): Omit<HistoryResult, 'rollouts'> {
  const { folder, globs } = selection;
  let pending = branchCommits(folder, typeof since === 'string' ? [head, `^${since}`] : [head], globs);
  if (typeof since === 'object') pending = pending.slice(0, pending.findLastIndex(({ time }) => time >= since) + 1);
  const files = new Map<string, GitFile[]>();
  for (const file of selection.filesIn(head)) append(files, file.id, file);
  const versions = new Versions(folder);
  const found = new Map<Commit, HistoryChange[]>();
  // One round is usually enough. More are needed when commits change no instance, such as those that only move files.
  for (let size = limit + 1; pending.length > 0 && found.size <= limit; size *= 4) {
    const commits = pending.splice(0, size);
    const changed = fileChanges(folder, commits, globs);
    const pairs = commits.map(({ id }) => pairFiles(files, changed.get(id) ?? [], selection));
    versions.load(pairs.flat().flatMap(({ before, after }) => [before ?? [], after ?? []].flat()));
    commits.forEach((commit, index) => {
      if (found.size > limit) return;
      const changes = (pairs[index] as FilePair[]).flatMap((pair) => describeChange(pair, commit, versions) ?? []);
      if (changes.length > 0) found.set(commit, changes);
    });
  }
  const changes = creditAuthors(new Map([...found].slice(0, limit)), selection);
  return { changes, more: found.size > limit, problems: versions.problems };
}

/** Pairs a commit's files by instance, so that a move is not a removal. It also rewinds `files` to before the commit. */
function pairFiles(files: Map<string, GitFile[]>, changed: FileChange[], selection: Selection): FilePair[] {
  const byId = new Map<string, FileChange[]>();
  for (const change of changed) {
    const id = selection.idAt(change.path);
    if (id !== undefined) append(byId, id, change);
  }
  const pairs: FilePair[] = [];
  for (const [id, changes] of byId) {
    const filesOn = (side: 'before' | 'after'): GitFile[] =>
      changes.flatMap(({ path, [side]: blob }) => (blob === undefined ? [] : { path, blob }));
    const untouched = files.get(id)?.filter(({ path }) => !changes.some((change) => change.path === path)) ?? [];
    files.set(id, [...untouched, ...filesOn('before')]);
    const before = filesOn('before').at(-1) ?? untouched[0];
    const after = filesOn('after').at(-1);
    const isLeftoverDeleted = after === undefined && untouched.length > 0;
    if (!isLeftoverDeleted && before?.blob !== after?.blob) pairs.push({ id, before, after });
  }
  return pairs.sort((a, b) => compareText(a.id, b.id));
}

function describeChange(pair: FilePair, commit: Commit, versions: Versions): HistoryChange | undefined {
  const change = describeFiles(pair, [commit.parents[0] as string, commit.id], versions);
  return change && { ...change, ...describeCommit(commit) };
}

/** How two loaded files of an instance differ, given the commits that hold them. */
export function describeFiles(
  { id, before, after }: FilePair,
  commits: readonly [before: string, after: string],
  versions: Versions,
): InstanceChange | undefined {
  const now = after && versions.get(after, id, commits[1]);
  const old = before && versions.get(before, id, commits[0]);
  if (!old?.isGenerated && !now?.isGenerated) return undefined;
  const isUnreadable = old?.problem !== undefined || now?.problem !== undefined;
  const [from, to] = isUnreadable ? [] : [old?.header, now?.header];
  const newValues = versions.valuesOf(id, now?.header);
  const oldValues = versions.valuesOf(id, old?.header);
  const change: InstanceChange = {
    instance: id,
    action: old === undefined ? 'added' : now === undefined ? 'removed' : 'changed',
    release: { before: from?.release, after: to?.release },
    expiresAt: { before: from?.expiresAt, after: to?.expiresAt },
    values: isUnreadable ? [] : diffValues(oldValues, newValues).map(({ field: _field, ...value }) => value),
    objectsChanged: old?.objects !== now?.objects,
    ...(isUnreadable && { unreadable: true }),
  };
  const isHeaderSame = from?.release === to?.release && from?.expiresAt === to?.expiresAt && change.values.length === 0;
  return isUnreadable || change.objectsChanged || !isHeaderSame ? change : undefined;
}

/** Credits what a merge did to an instance to those who changed its file on the merged side. */
function creditAuthors(found: ReadonlyMap<Commit, HistoryChange[]>, selection: Selection): HistoryChange[] {
  const { folder, globs } = selection;
  const merges = [...found.keys()].filter(({ parents }) => parents.length > 1);
  const merged = mergedCommits(folder, merges);
  const changed = fileChanges(folder, [...merged.values()].flat(), globs);
  return [...found].flatMap(([commit, changes]) => {
    const commits = merged.get(commit.id);
    if (commits === undefined) return changes;
    const authors = new Map<string | undefined, string[]>();
    for (const { id, author } of commits) {
      for (const { path } of changed.get(id) ?? []) append(authors, selection.idAt(path), author);
    }
    return changes.map((change) => {
      const [author = commit.author, ...coAuthors] = new Set(authors.get(change.instance));
      return { ...change, author, mergedBy: commit.author, ...(coAuthors.length > 0 && { coAuthors }) };
    });
  });
}

export function describeCommit({ id, time, author, subject }: Commit): HistoryCommit {
  return { commit: id, time: formatTimestamp(time), author, subject };
}
