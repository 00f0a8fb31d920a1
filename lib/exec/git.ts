import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { fail } from '../core/errors';
import { type RunResult, run } from './run';

/** A folder's place in a git repository. The folder itself need not exist. */
export interface GitFolder {
  /** The top of the working tree. */
  readonly top: string;
  /** From the top to the folder, ending with `/`, or empty. */
  readonly prefix: string;
}

export interface GitFile {
  /** Relative to the folder. */
  readonly path: string;
  readonly blob: string;
}

/** Finds the repository without starting git, so that a project outside one does not need git. */
export function findGitFolder(folder: string): GitFolder | undefined {
  let prefix = '';
  let top = path.resolve(folder);
  while (true) {
    if (fs.existsSync(top)) top = fs.realpathSync.native(top);
    if (fs.existsSync(path.join(top, '.git'))) return { top, prefix };
    if (path.dirname(top) === top) return undefined;
    [top, prefix] = [path.dirname(top), `${path.basename(top)}/${prefix}`];
  }
}

/** The commit that a ref names, or nothing if there is none. */
export function resolveCommit(folder: GitFolder, ref: string): string | undefined {
  if (ref.startsWith('-')) return undefined;
  return query(folder, ['rev-parse', '--verify', '--quiet', `${ref}^{commit}`]);
}

export function isShallow(folder: GitFolder): boolean {
  return query(folder, ['rev-parse', '--is-shallow-repository']) === 'true';
}

/** The newest commit that `HEAD` shares with another. */
export function mergeBase(folder: GitFolder, commit: string): string | undefined {
  return query(folder, ['merge-base', commit, 'HEAD']);
}

/** Whether this clone holds the history that joins a commit to `HEAD`. */
export function isJoinedToHead(folder: GitFolder, commit: string): boolean {
  return mergeBase(folder, commit) !== undefined;
}

/** Whether `commit` is `descendant`, or in its history. */
export function isAncestor(folder: GitFolder, commit: string, descendant: string): boolean {
  return query(folder, ['merge-base', '--is-ancestor', commit, descendant]) !== undefined;
}

/** The URL as it is configured, which may hold credentials. */
export function originUrl(folder: GitFolder): string | undefined {
  return query(folder, ['config', '--get', 'remote.origin.url']);
}

/** The folder's tracked paths that differ from `HEAD`, and the new ones that git does not ignore. */
export function uncommittedPaths(folder: GitFolder): { changed: string[]; untracked: string[] } {
  const entries = listFolder(folder, ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all']);
  const paths = (isUntracked: boolean): string[] =>
    entries
      .filter((entry) => entry.startsWith('??') === isUntracked)
      .map((entry) => entry.slice('XY '.length + folder.prefix.length));
  return { changed: paths(false), untracked: paths(true) };
}

/** The folder's paths that git ignores, and does not track. A folder that is ignored as a whole ends with `/`. */
export function ignoredPaths(folder: GitFolder): string[] {
  return listFolder(folder, [
    'status',
    '--porcelain',
    '-z',
    '--no-renames',
    '--untracked-files=all',
    '--ignored=matching',
  ])
    .filter((entry) => entry.startsWith('!!'))
    .map((entry) => entry.slice('XY '.length + folder.prefix.length));
}

/** The newest commit of `HEAD`'s history that changed the folder. */
export function lastCommitOf(folder: GitFolder): string | undefined {
  return query(folder, ['rev-list', '-1', 'HEAD', '--', folder.prefix || '.']) || undefined;
}

/** The regular files that a commit holds in the folder. */
export function listFiles(folder: GitFolder, commit: string): GitFile[] {
  return listFolder(folder, ['ls-tree', '-r', '-z', commit])
    .filter((entry) => entry.startsWith('100'))
    .map((entry) => {
      const tab = entry.indexOf('\t');
      return { path: entry.slice(tab + 1 + folder.prefix.length), blob: entry.slice('100644 blob '.length, tab) };
    });
}

/** The folder's files whose CRLF must be kept, because their attributes say `-text` or `eol=crlf`. Paths are relative to it. */
export function verbatimFiles(folder: GitFolder): string[] {
  return listFolder(folder, ['ls-files', '-z', '--eol', '--cached', '--others', '--exclude-standard'])
    .filter((entry) => /^[^\t]*attr\/(?:-text|[^\t]*eol=crlf)/.test(entry))
    .map((entry) => entry.slice(entry.indexOf('\t') + 1 + folder.prefix.length));
}

/** The entries that a command with `-z` prints for the folder. */
function listFolder(folder: GitFolder, args: readonly string[]): string[] {
  const listing = gitOutput(folder, [...args, '--', folder.prefix || '.']).toString();
  return listing.split('\0').filter(Boolean);
}

/** The texts of many files, in their order, from one process. */
export function readFiles(folder: GitFolder, files: readonly GitFile[]): string[] {
  if (files.length === 0) return [];
  const bytes = gitOutput(folder, BATCH_ARGS, batchInput(files));
  let offset = 0;
  return files.map((file) => {
    const { start, end } = placeInBatch(bytes, offset, folder, file) ?? fail('git cat-file failed: it stopped early');
    offset = end + 1;
    return bytes.toString('utf8', start, end);
  });
}

/** Without `--buffer`, git makes three writes for each file. */
export const BATCH_ARGS = ['cat-file', '--batch', '--buffer'];

export function batchInput(files: readonly GitFile[]): string {
  return files.map((file) => `${file.blob}\n`).join('');
}

/** Where a file's content is in the output of a batch, given the start of its entry. Nothing if that line is cut off. */
export function placeInBatch(
  bytes: Buffer,
  offset: number,
  folder: GitFolder,
  file: GitFile,
): { readonly start: number; readonly end: number } | undefined {
  const start = bytes.indexOf(0x0a, offset) + 1;
  if (start === 0) return undefined;
  const rest = bytes.toString('latin1', offset + file.blob.length, start - 1);
  if (!rest.startsWith(' blob ')) {
    fail(`git has lost the committed content of ${folder.prefix}${file.path}`, {
      hint: 'Run "git fsck", or clone the repository again.',
    });
  }
  return { start, end: start + Number(rest.slice(' blob '.length)) };
}

/** Whether a committed file has this text. It compares hashes, and does not start git. */
export function hasText(file: GitFile, text: string): boolean {
  const hash = createHash(file.blob.length === 40 ? 'sha1' : 'sha256');
  return hash.update(`blob ${Buffer.byteLength(text)}\0${text}`).digest('hex') === file.blob;
}

function git(folder: GitFolder, args: readonly string[], input?: string): RunResult {
  // Otherwise `git status` rewrites the index, which takes room and gets in the way of the user's own git.
  return run('git', ['--no-optional-locks', '--literal-pathspecs', ...args], { cwd: folder.top, input });
}

/** What git prints. Paths in `args` are taken literally, unless it starts with `--no-literal-pathspecs`. */
export function gitOutput(folder: GitFolder, args: readonly string[], input?: string): Buffer {
  return checked(args, git(folder, args, input));
}

/** Gives nothing if git exits with 1 and no message, which is how it says "no" or "not found". */
function query(folder: GitFolder, args: readonly string[]): string | undefined {
  const result = git(folder, args);
  return result.status === 1 && result.stderr === '' ? undefined : checked(args, result).toString().trim();
}

function checked(args: readonly string[], { status, stdout, stderr }: RunResult): Buffer {
  if (status !== 0) fail(`git ${args.find((arg) => !arg.startsWith('-'))} failed: ${stderr || 'it gave no reason'}`);
  return stdout;
}
