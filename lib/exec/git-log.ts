import { type GitFolder, gitOutput } from './git';

// Only plumbing is used here: unlike `git log`, it prints the same whatever the user's configuration says.

const MODES_LENGTH = ':100644 100644 '.length;

export interface Commit {
  readonly id: string;
  readonly parents: readonly string[];
  /** When it was committed, which for rebased work is later than when it was written. */
  readonly time: Date;
  /** `Name <address>`. */
  readonly author: string;
  readonly subject: string;
}

/** A regular file that a commit added, changed or deleted. */
export interface FileChange {
  /** Relative to the folder. */
  readonly path: string;
  /** The ids of its blobs. */
  readonly before?: string;
  readonly after?: string;
}

/** The commits of the branch itself, newest first, that changed files which the globs match. */
export function branchCommits(folder: GitFolder, range: readonly string[], globs: readonly string[]): Commit[] {
  return listCommits(folder, ['--first-parent', ...range, '--', ...pathspecs(folder, globs)]);
}

/** Every commit of the branch itself, newest first. */
export function allCommits(folder: GitFolder, tip: string): Commit[] {
  return listCommits(folder, ['--first-parent', tip, '--']);
}

/** The branch's newest commit at a given time. */
export function branchCommitAt(folder: GitFolder, tip: string, time: Date): Commit | undefined {
  const seconds = Math.floor(time.getTime() / 1000);
  return seconds < 0 ? undefined : listCommits(folder, ['-1', '--first-parent', `--min-age=${seconds}`, tip, '--'])[0];
}

export function firstCommit(folder: GitFolder, tip: string): Commit {
  return listCommits(folder, ['--first-parent', '--max-parents=0', tip, '--'])[0] as Commit;
}

export function readCommit(folder: GitFolder, id: string): Commit {
  return listCommits(folder, ['-1', id, '--'])[0] as Commit;
}

/** For merges of one branch, newest first: the commits that each brought in, newest first and without merges. */
export function mergedCommits(folder: GitFolder, merges: readonly Commit[]): Map<string, Commit[]> {
  const brought = new Map(merges.map(({ id }): [string, Commit[]] => [id, []]));
  const [newest, oldest] = [merges[0], merges.at(-1)];
  if (newest === undefined || oldest === undefined) return brought;
  const commits = listCommits(folder, ['--date-order', newest.id, `^${oldest.parents[0]}`, '--']);
  const unassigned = new Map(commits.map((commit) => [commit.id, commit]));
  const branch: string[] = [];
  for (let at = unassigned.get(newest.id); at; at = unassigned.get(at.parents[0] ?? '')) branch.push(at.id);
  // A commit belongs to the oldest merge on the branch that has it in its history.
  const owners = new Map<string, string>();
  for (const owner of branch.reverse()) {
    const pending = [owner];
    for (const id of pending) {
      const commit = unassigned.get(id);
      if (commit === undefined) continue;
      unassigned.delete(id);
      owners.set(id, owner);
      pending.push(...commit.parents);
    }
  }
  for (const commit of commits) if (commit.parents.length < 2) brought.get(owners.get(commit.id) ?? '')?.push(commit);
  return brought;
}

/** By commit, how it differs from its first parent in the files that the globs match. A move is two changes. */
export function fileChanges(
  folder: GitFolder,
  commits: readonly Commit[],
  globs: readonly string[],
  only: 'added' | 'all' = 'all',
): Map<string, FileChange[]> {
  const changes = new Map<string, FileChange[]>();
  if (commits.length === 0) return changes;
  const flags = ['--stdin', '-r', '-z', '--root', '--no-renames', ...(only === 'added' ? ['--diff-filter=A'] : [])];
  const input = commits.map(({ id, parents }) => `${[id, ...parents.slice(0, 1)].join(' ')}\n`).join('');
  const args = ['--no-literal-pathspecs', 'diff-tree', ...flags, '--', ...pathspecs(folder, globs)];
  const fields = gitOutput(folder, args, input).toString().split('\0');
  let current: FileChange[] = [];
  for (let at = 0; at < fields.length - 1; at++) {
    const field = fields[at] as string;
    if (field.startsWith(':')) {
      // `:<mode> <mode> <blob> <blob> <status>`. Splitting it takes several times as long.
      const gap = field.indexOf(' ', MODES_LENGTH);
      current.push({
        path: (fields[++at] as string).slice(folder.prefix.length),
        before: field.startsWith(':100') ? field.slice(MODES_LENGTH, gap) : undefined,
        after: field.startsWith('100', ':100644 '.length) ? field.slice(gap + 1, -' M'.length) : undefined,
      });
    } else {
      current = [];
      changes.set(field, current);
    }
  }
  return changes;
}

function listCommits(folder: GitFolder, args: readonly string[]): Commit[] {
  const format = '--format=%x00%H%x00%P%x00%ct%x00%aN <%aE>%x00%s%x00';
  const command = ['--no-literal-pathspecs', 'rev-list', '--encoding=UTF-8', format, ...args];
  const text = gitOutput(folder, command).toString();
  return Array.from(text.matchAll(/\0(\w+)\0([\w ]*)\0(\d*)\0([^\0]*)\0([^\0]*)\0/g), (fields) => {
    const [, id = '', parents = '', seconds, author = '', subject = ''] = fields;
    return { id, parents: parents.split(' ').filter(Boolean), time: new Date(Number(seconds) * 1000), author, subject };
  });
}

function pathspecs({ prefix }: GitFolder, globs: readonly string[]): string[] {
  return globs.map((glob) => `:(glob)${prefix.replace(/[\\*?[]/g, '\\$&')}${glob}`);
}
