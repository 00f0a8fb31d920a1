import { fail } from '../../core/errors';
import { quote } from '../../core/text';
import { formatTimestamp, normalizeTimestamp, parseTimestamp, TIMESTAMP_RULE } from '../../core/time';
import { type GitFolder, resolveCommit } from '../../exec/git';
import { branchCommitAt, type Commit, firstCommit, readCommit } from '../../exec/git-log';
import type { HistoryCommit } from './model';

/** A time, or the id of a commit. */
export type Point = Date | string;

export function readPoint(folder: GitFolder, flag: string, text: string): Point {
  const { iso, ambiguity } = normalizeTimestamp(text);
  const time = parseTimestamp(text) ?? parseTimestamp(iso ?? '');
  const commit = resolveCommit(folder, text);
  if (time !== undefined && commit !== undefined) {
    fail(`${flag} ${quote(text)} is both a date and a git ref`, {
      hint: `Write ${formatTimestamp(time)} for the date, or ${commit.slice(0, 12)} for the ref.`,
    });
  }
  const point = time ?? commit;
  if (point !== undefined) return point;
  const hint = `${TIMESTAMP_RULE} If it is a ref, check its spelling, or fetch it first.`;
  if (ambiguity !== undefined)
    fail(`${flag} ${quote(text)} is no git ref, and as a date it is unclear: ${ambiguity}`, { hint });
  return fail(`${flag} ${quote(text)} is neither a date nor a git ref`, { hint });
}

/** The commit that a point names, or that the branch stood at then. */
export function commitAt(folder: GitFolder, head: string, point: Point): Commit {
  if (typeof point === 'string') return readCommit(folder, point);
  return (
    branchCommitAt(folder, head, point) ??
    fail(`${formatTimestamp(point)} is before the first commit of this branch`, {
      hint: `Give ${formatTimestamp(firstCommit(folder, head).time)} or later.`,
    })
  );
}

export function describeCommit({ id, time, author, subject }: Commit): HistoryCommit {
  return { commit: id, time: formatTimestamp(time), author, subject };
}
