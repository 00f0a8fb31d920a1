import { fail } from '../core/errors';
import { type GitFolder, gitOutput } from './git';
import { type RunResult, run } from './run';

// These write a branch that is never checked out, and leave the index and the working tree alone.

interface NewCommit {
  readonly parent: string | undefined;
  readonly subject: string;
  readonly time: Date;
  readonly files: ReadonlyMap<string, string>;
  /** Whether the parent's other files are left out. */
  readonly replacesAll: boolean;
}

/** Gives the id of a new commit, to which no ref points yet. */
export function commitFiles(folder: GitFolder, { parent, subject, time, files, replacesAll }: NewCommit): string {
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}`;
  const draft = 'refs/cdk8s-fleet/draft';
  const stream = [
    `commit ${draft}\nmark :1\ncommitter cdk8s-fleet <> ${Math.floor(time.getTime() / 1000)} +0000`,
    data(subject),
    ...(parent === undefined ? [] : [`from ${parent}`]),
    ...(replacesAll ? ['deleteall'] : []),
    ...[...files].map(([path, text]) => `M 100644 inline ${path}\n${data(text)}`),
    `\nget-mark :1\nreset ${draft}\n`,
  ];
  return gitOutput(folder, ['fast-import', '--quiet'], stream.join('\n')).toString().trim();
}

/** Brings `ref` up to date with a branch of the remote, if that has one. */
export function fetchBranch(folder: GitFolder, remote: string, branch: string, ref: string): void {
  // A pattern may match nothing, where a plain name would be an error.
  const failure = failureOf(
    git(cloneOf(folder), [
      'fetch',
      '--quiet',
      '--no-tags',
      '--no-write-fetch-head',
      '--',
      remote,
      `+refs/heads/${branch}*:${ref}*`,
    ]),
  );
  if (failure !== undefined)
    fail(`git cannot fetch from ${remote}: ${failure}`, { hint: 'Check the remote and its credentials.' });
}

/** Moves a branch of the remote forwards, and never by force. It gives git's reason if that fails. */
export function pushCommit(folder: GitFolder, remote: string, commit: string, branch: string): string | undefined {
  return failureOf(
    git(cloneOf(folder), ['push', '--quiet', '--no-follow-tags', '--', remote, `${commit}:refs/heads/${branch}`]),
  );
}

/** Moves a local ref, unless someone else has moved it from `expected`. It gives git's reason if that fails. */
export function setRef(
  folder: GitFolder,
  ref: string,
  commit: string,
  expected: string | undefined,
): string | undefined {
  return failureOf(git(folder, ['update-ref', ref, commit, expected ?? '']));
}

/** The main working tree. A remote's relative path, and credentials under `includeIf`, may not hold in a linked one. */
function cloneOf(folder: GitFolder): GitFolder {
  const [first = ''] = gitOutput(folder, ['worktree', 'list', '--porcelain']).toString().split('\n');
  return { top: first.slice('worktree '.length), prefix: '' };
}

function git(folder: GitFolder, args: readonly string[]): RunResult {
  return run('git', args, { cwd: folder.top, env: { GIT_TERMINAL_PROMPT: '0' } });
}

function failureOf({ status, stderr }: RunResult): string | undefined {
  return status === 0 ? undefined : stderr.replace(/\/\/[^/@\s]*@/g, '//') || 'it gave no reason';
}
