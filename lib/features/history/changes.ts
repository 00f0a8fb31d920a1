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

interface Step {
  readonly commit: Commit;
  readonly pairs: readonly FilePair[];
}

interface Comparison {
  readonly pair: FilePair;
  /** What the comparisons of one commit share. */
  readonly of: {
    readonly about: HistoryCommit;
    readonly commits: readonly [before: string, after: string];
    readonly changes: HistoryChange[];
  };
  /** How many files have been read once it has both of its own. */
  filesRead: number;
}

/** What the newest `limit` commits that changed a selected instance did. */
export async function readChanges(
  selection: Selection,
  head: string,
  since: Point | undefined,
  limit: number,
): Promise<Omit<HistoryResult, 'rollouts'>> {
  const { folder, globs } = selection;
  let pending = branchCommits(folder, typeof since === 'string' ? [head, `^${since}`] : [head], globs);
  if (typeof since === 'object') pending = pending.slice(0, pending.findLastIndex(({ time }) => time >= since) + 1);
  const newestFirst = pending.flatMap(({ id, parents }) => [id, parents[0]]);
  const files = new Map<string, GitFile[]>();
  for (const file of selection.filesIn(head)) append(files, file.id, file);
  const versions = new Versions(folder);
  const found = new Map<Commit, HistoryChange[]>();
  // One round is usually enough. More are needed when commits change no instance, such as those that only move files.
  for (let size = limit + 1; pending.length > 0 && found.size <= limit; size *= 4) {
    const steps = stepsOf(pending.splice(0, size), files, selection);
    while (steps.length > 0 && found.size <= limit) {
      const described = await describeSteps(steps.splice(0, limit + 1 - found.size), versions);
      for (const [commit, changes] of described) if (changes.length > 0) found.set(commit, changes);
    }
  }
  const changes = creditAuthors(new Map([...found].slice(0, limit)), selection);
  return { changes, more: found.size > limit, problems: versions.problemsInOrderOf(newestFirst) };
}

/** Those of the commits that changed the file of a selected instance. */
function stepsOf(commits: readonly Commit[], files: Map<string, GitFile[]>, selection: Selection): Step[] {
  const changed = fileChanges(selection.folder, commits, selection.globs);
  return commits
    .map((commit) => ({ commit, pairs: pairFiles(files, changed.get(commit.id) ?? [], selection) }))
    .filter(({ pairs }) => pairs.length > 0);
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
    const untouched = files.get(id)?.filter(({ path }) => !changes.some((change) => change.path === path)) ?? [];
    const earlier = untouched.slice();
    let [before, after]: (GitFile | undefined)[] = [untouched[0], undefined];
    for (const { path, before: oldBlob, after: newBlob } of changes) {
      if (newBlob !== undefined) after = { path, blob: newBlob };
      if (oldBlob === undefined) continue;
      before = { path, blob: oldBlob };
      earlier.push(before);
    }
    files.set(id, earlier);
    const isLeftoverDeleted = after === undefined && untouched.length > 0;
    if (!isLeftoverDeleted && before?.blob !== after?.blob) pairs.push({ id, before, after });
  }
  return pairs;
}

/**
 * What each commit did, by id. It goes through one instance's versions after another, while git unpacks the next. So a
 * text is compared with its neighbour and then dropped.
 */
async function describeSteps(steps: readonly Step[], versions: Versions): Promise<Map<Commit, HistoryChange[]>> {
  const found = new Map<Commit, HistoryChange[]>();
  const byId = new Map<string, Comparison[]>();
  for (const { commit, pairs } of steps) {
    const changes: HistoryChange[] = [];
    found.set(commit, changes);
    const of = { about: describeCommit(commit), commits: [commit.parents[0] as string, commit.id] as const, changes };
    for (const pair of pairs) append(byId, pair.id, { pair, of, filesRead: 0 });
  }
  const comparisons = [...byId.keys()].sort(compareText).flatMap((id) => byId.get(id) ?? []);
  const files: GitFile[] = [];
  for (const comparison of comparisons) {
    const { before, after } = comparison.pair;
    if (after && after.blob !== files.at(-1)?.blob) files.push(after);
    if (before) files.push(before);
    comparison.filesRead = files.length;
  }

  let done = 0;
  await versions.stream(files, (count) => {
    for (let next = comparisons[done]; next?.filesRead === count; next = comparisons[++done]) {
      const change = describeFiles(next.pair, next.of.commits, versions);
      if (change !== undefined) next.of.changes.push(Object.assign(change, next.of.about));
    }
  });
  return found;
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
  const from = isUnreadable ? undefined : old?.header;
  const to = isUnreadable ? undefined : now?.header;
  const newValues = versions.valuesOf(id, now?.header);
  const oldValues = versions.valuesOf(id, old?.header);
  const differences = isUnreadable || oldValues === newValues ? [] : diffValues(oldValues, newValues);
  const change: InstanceChange = {
    instance: id,
    action: old === undefined ? 'added' : now === undefined ? 'removed' : 'changed',
    release: { before: from?.release, after: to?.release },
    expiresAt: { before: from?.expiresAt, after: to?.expiresAt },
    values: differences.map(({ path, action, before, after }) => ({ path, action, before, after })),
    objectsChanged: old?.objects !== now?.objects,
  };
  if (isUnreadable) return { ...change, unreadable: true };
  const isHeaderSame = from?.release === to?.release && from?.expiresAt === to?.expiresAt && change.values.length === 0;
  return change.objectsChanged || !isHeaderSame ? change : undefined;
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
