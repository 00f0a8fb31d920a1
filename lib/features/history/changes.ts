import { append, compareText } from '../../core/data';
import type { GitFile } from '../../exec/git';
import { branchCommits, type Commit, type FileChange, fileChanges } from '../../exec/git-log';
import { diffValues } from '../../kubernetes/diff-values';
import { creditAuthors } from './authors';
import type { HistoryChange, HistoryResult } from './model';
import { describeCommit, type Point } from './points';
import type { Selection } from './selection';
import { type Version, Versions } from './versions';

/** An instance's file on both sides of a commit. */
interface Step {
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
): HistoryResult {
  const { folder, globs } = selection;
  let pending = branchCommits(folder, typeof since === 'string' ? [head, `^${since}`] : [head], globs);
  if (typeof since === 'object') pending = pending.slice(0, pending.findLastIndex(({ time }) => time >= since) + 1);
  const files = selection.filesIn(head);
  const versions = new Versions(folder);
  const found = new Map<Commit, HistoryChange[]>();
  // Most commits here give a change, so one round is the rule. Those that only move files, say, do not.
  for (let size = limit + 1; pending.length > 0 && found.size <= limit; size *= 4) {
    const commits = pending.splice(0, size);
    const changed = fileChanges(folder, commits, globs);
    const steps = commits.map(({ id }) => stepBack(files, changed.get(id) ?? [], selection));
    versions.load(steps.flat().flatMap(({ before, after }) => [before ?? [], after ?? []].flat()));
    commits.forEach((commit, index) => {
      if (found.size > limit) return;
      const changes = (steps[index] as Step[]).flatMap((step) => describe(step, commit, versions) ?? []);
      if (changes.length > 0) found.set(commit, changes);
    });
  }
  const changes = creditAuthors(new Map([...found].slice(0, limit)), selection);
  return { changes, more: found.size > limit, problems: versions.problems };
}

/** Pairs a commit's files by instance, so that a move is no removal, and takes `files` back to before the commit. */
function stepBack(files: Map<string, Map<string, string>>, changed: FileChange[], selection: Selection): Step[] {
  const byId = new Map<string, FileChange[]>();
  for (const change of changed) {
    const id = selection.idAt(change.path);
    if (id !== undefined) append(byId, id, change);
  }
  const steps: Step[] = [];
  for (const [id, changes] of byId) {
    const blobs = files.get(id) ?? new Map<string, string>();
    for (const { path } of changes) blobs.delete(path);
    const [untouched] = Array.from(blobs, ([path, blob]) => ({ path, blob }));
    let [before, after]: (GitFile | undefined)[] = [];
    for (const { path, before: old, after: now } of changes) {
      if (old !== undefined) before = { path, blob: old };
      if (old !== undefined) blobs.set(path, old);
      if (now !== undefined) after = { path, blob: now };
    }
    files.set(id, blobs);
    const isLeftoverDeleted = after === undefined && untouched !== undefined;
    before ??= untouched;
    if (!isLeftoverDeleted && before?.blob !== after?.blob) steps.push({ id, before, after });
  }
  return steps.sort((a, b) => compareText(a.id, b.id));
}

function describe({ id, before, after }: Step, commit: Commit, versions: Versions): HistoryChange | undefined {
  const now: Version | undefined = after && versions.get(after, id, commit.id);
  const old: Version | undefined = before && versions.get(before, id, commit.parents[0] as string);
  if (!old?.isGenerated && !now?.isGenerated) return undefined;
  const isUnreadable = old?.fault !== undefined || now?.fault !== undefined;
  const [from, to] = isUnreadable ? [] : [old?.header, now?.header];
  const newValues = versions.valuesOf(id, now?.header);
  const oldValues = versions.valuesOf(id, old?.header);
  const change: HistoryChange = {
    instance: id,
    action: old === undefined ? 'added' : now === undefined ? 'removed' : 'changed',
    ...describeCommit(commit),
    release: { before: from?.release, after: to?.release },
    expiresAt: { before: from?.expiresAt, after: to?.expiresAt },
    values: isUnreadable ? [] : diffValues(oldValues, newValues).map(({ field: _field, ...value }) => value),
    objectsChanged: old?.objects !== now?.objects,
    ...(isUnreadable && { unreadable: true }),
  };
  const isHeaderSame = from?.release === to?.release && from?.expiresAt === to?.expiresAt && change.values.length === 0;
  return isUnreadable || change.objectsChanged || !isHeaderSame ? change : undefined;
}
