import { fail } from '../core/errors';
import type { GitFolder } from './git';
import { run } from './run';

/** The folder's files whose CRLF is meant, since their attributes say `-text` or `eol=crlf`. Paths are relative to it. */
export function verbatimFiles({ top, prefix }: GitFolder): string[] {
  const args = ['--literal-pathspecs', 'ls-files', '-z', '--eol', '--cached', '--others', '--exclude-standard'];
  const { status, stdout, stderr } = run('git', [...args, '--', prefix || '.'], { cwd: top });
  if (status !== 0) fail(`git ls-files failed: ${stderr || 'it gave no reason'}`);
  return stdout
    .toString()
    .split('\0')
    .filter((entry) => /^[^\t]*attr\/(?:-text|[^\t]*eol=crlf)/.test(entry))
    .map((entry) => entry.slice(entry.indexOf('\t') + 1 + prefix.length));
}
