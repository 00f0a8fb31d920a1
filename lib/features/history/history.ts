import * as path from 'node:path';
import { fail } from '../../core/errors';
import { quote } from '../../core/text';
import { findGitFolder, type GitFolder, isShallow, resolveCommit } from '../../exec/git';
import { UNSHALLOW } from '../../output/committed-output';
import { findProject } from '../../project/project';
import { readChanges } from './changes';
import type { HistoryOptions, HistoryResult, HistoryState } from './model';
import { commitAt, readPoint } from './points';
import { Selection } from './selection';
import { readState } from './state';

const DEFAULT_LIMIT = 20;

/** What was committed for which instance, or with `at` the state at that point. It reads git, and loads no fleet. */
export function history(options: HistoryOptions & { readonly at: string }): Promise<HistoryState>;
export function history(options?: HistoryOptions & { readonly at?: undefined }): Promise<HistoryResult>;
export function history(options: HistoryOptions): Promise<HistoryResult | HistoryState>;
export async function history(options: HistoryOptions = {}): Promise<HistoryResult | HistoryState> {
  const { at, since, limit = since === undefined ? DEFAULT_LIMIT : 0 } = options;
  if (at !== undefined && (since !== undefined || options.limit !== undefined)) {
    fail('--at shows one state, so it takes neither --since nor --limit', { hint: 'Leave one of them out.' });
  }
  if (!Number.isInteger(limit) || limit < 0) {
    fail('--limit is not a number of commits', { hint: 'Give a whole number, or 0 for all.' });
  }
  const { folder, head } = openRepository(options.cwd ?? process.cwd());
  const selection = new Selection(folder, options);
  if (at !== undefined) {
    const commit = commitAt(folder, head, readPoint(folder, '--at', at));
    const state = readState(selection, commit, head);
    selection.failIfUnknown([head, commit.id]);
    return state;
  }
  const start = since === undefined ? undefined : readPoint(folder, '--since', since);
  const result = readChanges(selection, head, start, limit || Number.POSITIVE_INFINITY);
  selection.failIfUnknown([head]);
  return result;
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
