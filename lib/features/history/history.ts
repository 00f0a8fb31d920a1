import * as path from 'node:path';
import { fail } from '../../core/errors';
import { quote } from '../../core/text';
import { formatTimestamp, normalizeTimestamp, parseTimestamp, TIMESTAMP_RULE } from '../../core/time';
import { findGitFolder, type GitFolder, isShallow, resolveCommit } from '../../exec/git';
import { branchCommitAt, type Commit, firstCommit, readCommit } from '../../exec/git-log';
import { UNSHALLOW } from '../../output/committed-output';
import { clockOf } from '../../project/options';
import { findProject } from '../../project/project';
import { AppliedReader } from './applied/read';
import { describeCommit, type Point, readChanges } from './changes';
import type { AnyHistory, HistoryOptions, HistoryState } from './model';
import { withRollouts } from './rollouts';
import { Selection } from './selection';
import { Versions } from './versions';

const DEFAULT_LIMIT = 20;

export async function history(options: HistoryOptions): Promise<AnyHistory> {
  const { at, since, limit = since === undefined ? DEFAULT_LIMIT : 0 } = options;
  if (at !== undefined && (since !== undefined || options.limit !== undefined)) {
    fail('--at shows one state, so it takes neither --since nor --limit', { hint: 'Leave one of them out.' });
  }
  if (!Number.isInteger(limit) || limit < 0) {
    fail('--limit is not a number of commits', { hint: 'Give a whole number, or 0 for all.' });
  }
  const { folder, head } = openRepository(options.cwd ?? process.cwd());
  const selection = new Selection(folder, options);
  if (options.applied) {
    const timeOf = (flag: string, text: string): Date => {
      const point = readPoint(folder, flag, text);
      return typeof point === 'string' ? readCommit(folder, point).time : point;
    };
    const reader = new AppliedReader(selection, head);
    const start = since === undefined ? undefined : timeOf('--since', since);
    const applied =
      at === undefined
        ? reader.events(clockOf(options), start, limit || Number.POSITIVE_INFINITY)
        : reader.stateAt(timeOf('--at', at));
    selection.failIfUnknown([head]);
    return applied;
  }
  if (at !== undefined) {
    const commit = commitAt(folder, head, readPoint(folder, '--at', at));
    const state = readState(selection, commit, head);
    selection.failIfUnknown([head, commit.id]);
    return state;
  }
  const start = since === undefined ? undefined : readPoint(folder, '--since', since);
  const result = await readChanges(selection, head, start, limit || Number.POSITIVE_INFINITY);
  selection.failIfUnknown([head]);
  return withRollouts(result, selection, head, start);
}

function openRepository(cwd: string): { folder: GitFolder; head: string } {
  const { root } =
    findProject(cwd) ??
    fail(`there is no fleet's project at ${quote(path.resolve(cwd))} or above it`, {
      hint: 'Name the folder that holds clusters/index.ts with --cwd.',
    });
  const folder =
    findGitFolder(path.join(root, 'dist')) ??
    fail('the project is not in a git repository, so it has no history', { hint: 'Run the command in a clone.' });
  if (isShallow(folder)) fail('this clone is shallow, so its history is cut short', { hint: UNSHALLOW });
  const head =
    resolveCommit(folder, 'HEAD') ??
    fail('this branch has no commit yet', { hint: 'Run "cdk8s-fleet synth", and commit dist/.' });
  return { folder, head };
}

/** The selected instances as a commit holds them. */
function readState(selection: Selection, commit: Commit, head: string): HistoryState {
  const files = selection.filesIn(commit.id);
  const latest = selection.filesIn(head);
  const versions = new Versions(selection.folder);
  versions.load([...files, ...latest]);
  for (const file of latest) versions.noteHiddenValues(file.id, file);
  const instances = files.flatMap((file) => versions.instanceOf(file, commit.id) ?? []);
  return { ...describeCommit(commit), instances, problems: versions.problems };
}

function readPoint(folder: GitFolder, flag: string, text: string): Point {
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

/** The commit that a point names, or that was the branch's newest at that time. */
function commitAt(folder: GitFolder, head: string, point: Point): Commit {
  if (typeof point === 'string') return readCommit(folder, point);
  return (
    branchCommitAt(folder, head, point) ??
    fail(`${formatTimestamp(point)} is before the first commit of this branch`, {
      hint: `Give ${formatTimestamp(firstCommit(folder, head).time)} or later.`,
    })
  );
}
