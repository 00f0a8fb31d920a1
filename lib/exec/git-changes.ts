import * as fs from 'node:fs';
import * as path from 'node:path';
import { type GitFolder, gitOutput } from './git';

/** The commits after `since` up to `HEAD`, or `HEAD` alone. */
export function commitMessages(folder: GitFolder, since: string | undefined): { commit: string; message: string }[] {
  const range = since === undefined ? ['-1', 'HEAD'] : [`${since}..HEAD`];
  const log = gitOutput(folder, ['log', '-z', '--no-show-signature', '--format=%H%n%B', ...range, '--']).toString();
  return log
    .split('\0')
    .filter(Boolean)
    .map((entry) => ({ commit: entry.slice(0, entry.indexOf('\n')), message: entry.slice(entry.indexOf('\n') + 1) }));
}

/** The first commit on the way from `commit` to `HEAD` that changes the folder. */
export function firstChangeAfter(folder: GitFolder, commit: string): string | undefined {
  const args = ['rev-list', '--ancestry-path', '--topo-order', '--reverse', `${commit}..HEAD`];
  return (
    gitOutput(folder, [...args, '--', folder.prefix || '.'])
      .toString()
      .split('\n')[0] || undefined
  );
}

/** The commits on the first-parent line of `HEAD` that change a file, newest first. Its path is from the top. */
export function commitsChanging(folder: GitFolder, file: string): string[] {
  return gitOutput(folder, ['rev-list', '--first-parent', 'HEAD', '--', file]).toString().split('\n').filter(Boolean);
}

/** Whether the folder differs between two commits, or from a commit to the checkout. `except` are paths from the top. */
export function differs(folder: GitFolder, from: string, to?: string, except: readonly string[] = []): boolean {
  const paths = [`:(literal)${folder.prefix || '.'}`, ...except.map((left) => `:(literal,exclude)${left}`)];
  const lists = (...args: string[]): boolean =>
    gitOutput(folder, ['--no-literal-pathspecs', ...args, '--', ...paths]).length > 0;
  if (lists('diff-tree', '-r', '--name-only', from, to ?? 'HEAD')) return true;
  return to === undefined && lists('status', '--porcelain', '--untracked-files=all');
}

/** Those of these files that are in the repository's own folder. Git marks an operation that it stopped in with one. */
export function stateFiles(folder: GitFolder, names: readonly string[]): string[] {
  const own = gitOutput(folder, ['rev-parse', '--git-dir']).toString().trim();
  return names.filter((name) => fs.existsSync(path.resolve(folder.top, own, name)));
}
