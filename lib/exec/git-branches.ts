import { type GitFolder, gitOutput } from './git';

export function remoteNames(folder: GitFolder): string[] {
  return lines(folder, ['remote']);
}

/** The remote that holds the fleet: `origin`, or else the only one. */
export function mainRemote(remotes: readonly string[]): string | undefined {
  return remotes.length === 1 ? remotes[0] : remotes.find((name) => name === 'origin');
}

export interface Branches {
  /** The newest commit of each branch, by its name. */
  readonly tips: ReadonlyMap<string, string>;
  /** The branch that the remote's `HEAD` names. CI's checkouts rarely have one. */
  readonly head?: string;
}

/** A remote's branches as this clone last saw them, or with no remote the local ones. A tag is never taken for one. */
export function listBranches(folder: GitFolder, remote: string | undefined): Branches {
  const prefix = remote === undefined ? 'refs/heads/' : `refs/remotes/${remote}/`;
  const tips = new Map<string, string>();
  let head: string | undefined;
  for (const line of lines(folder, ['for-each-ref', '--format=%(objectname) %(refname) %(symref)', prefix])) {
    const [commit = '', ref = '', target = ''] = line.split(' ');
    if (ref !== `${prefix}HEAD`) tips.set(ref.slice(prefix.length), commit);
    else if (target.startsWith(prefix)) head = target.slice(prefix.length);
  }
  return { tips, head };
}

/** Whether the branch itself was once at the commit. That is not so for a commit that a merge brought in. */
export function isOnBranch(folder: GitFolder, commit: string, tip: string): boolean {
  if (commit === tip) return true;
  const oldestAfter = lines(folder, ['rev-list', '--first-parent', '--parents', tip, `^${commit}`, '--']).at(-1);
  return oldestAfter?.split(' ')[1] === commit;
}

/** Whether any commit after `since`, up to `HEAD`, changed one of the folder's paths, even if another undid that. */
export function hasChangeSince(folder: GitFolder, since: string, paths: readonly string[]): boolean {
  // On the standard input, because a fleet can have more paths than a command line takes.
  const input = ['HEAD', `^${since}`, '--', ...paths.map((path) => folder.prefix + path), ''].join('\n');
  return gitOutput(folder, ['rev-list', '-1', '--full-history', '--stdin'], input).length > 0;
}

/** Whether a commit after `since`, up to `HEAD`, has a line that starts with these words, in any case. */
export function hasLineSince(folder: GitFolder, since: string, start: string): boolean {
  const flags = ['-1', '--basic-regexp', '--regexp-ignore-case', `--grep=^${start}`];
  return lines(folder, ['rev-list', ...flags, 'HEAD', `^${since}`, '--']).length > 0;
}

function lines(folder: GitFolder, args: readonly string[]): string[] {
  return gitOutput(folder, args).toString().split('\n').filter(Boolean);
}
