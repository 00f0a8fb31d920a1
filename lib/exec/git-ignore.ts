import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { fail } from '../core/errors';
import { run } from './run';

/** A line of an ignore file. */
export interface IgnoreRule {
  /** From the top of the repository, or absolute for a user's own file. */
  readonly file: string;
  readonly line: number;
  readonly pattern: string;
}

/** The rule that ignores each of these paths from the top, if one does. A path need not exist, and may be tracked. */
export function askGitToIgnore(
  top: string,
  paths: readonly string[],
  flags: readonly string[] = [],
): Map<string, IgnoreRule> {
  const ignored = new Map<string, IgnoreRule>();
  if (paths.length === 0) return ignored;
  // Without "./", a path that starts with ":" would be a command to git.
  const input = paths.map((file) => `./${file}\0`).join('');
  const fields = git(top, [...flags, 'check-ignore', '--no-index', '--stdin', '-z', '--verbose'], input).split('\0');
  for (let at = 0; at + 4 < fields.length; at += 4) {
    const [file = '', line, pattern = '', matched = ''] = fields.slice(at, at + 4);
    if (!pattern.startsWith('!')) ignored.set(matched.slice('./'.length), { file, line: Number(line), pattern });
  }
  return ignored;
}

/**
 * Applies rules in git's syntax as Flux does: the last one that matches a file or a folder above it decides. So unlike
 * in git, `!/a/b` undoes `/a`. Each rule holds for its own file's folder. Git does the matching, in an empty repository.
 */
export function applyRulesPerFile(rules: readonly IgnoreRule[], paths: readonly string[]): Map<string, IgnoreRule> {
  const top = fs.mkdtempSync(path.join(os.tmpdir(), 'cdk8s-fleet-ignore-'));
  try {
    // Named in full, because in a git hook the environment points to the user's repository.
    const flags = [`--git-dir=${path.join(top, '.git')}`, `--work-tree=${top}`, '-c', 'core.ignoreCase=false'];
    git(top, [...flags, 'init', '--quiet', '--template=']);
    const byFile = new Map<string, IgnoreRule[]>([['.gitignore', []]]);
    for (const rule of rules) {
      const file = path.posix.join(path.posix.dirname(rule.file), '.gitignore');
      byFile.set(file, [...(byFile.get(file) ?? []), rule]);
    }
    for (const [file, own] of byFile) {
      // The first line turns off the user's global rules. The last one keeps git from stopping at a folder.
      const lines = [
        file === '.gitignore' ? '!*' : '',
        ...own.flatMap(({ pattern }) => [pattern, contentsOf(pattern)]),
        '!*/',
      ];
      fs.mkdirSync(path.dirname(path.join(top, file)), { recursive: true });
      fs.writeFileSync(path.join(top, file), lines.join('\n'));
    }
    const ruleAt = ({ file, line }: IgnoreRule): IgnoreRule =>
      byFile.get(file)?.[Math.floor(line / 2) - 1] as IgnoreRule;
    return new Map([...askGitToIgnore(top, paths, flags)].map(([file, found]) => [file, ruleAt(found)]));
  } finally {
    fs.rmSync(top, { recursive: true, force: true });
  }
}

/** The pattern for all that is in the folders which this one matches. */
function contentsOf(pattern: string): string {
  const [, not = '', name = ''] = /^(!?)(.*?)\/?$/.exec(pattern) ?? [];
  return `${not}${name.includes('/') ? '' : '**/'}${name}/**`;
}

function git(top: string, args: readonly string[], input?: string): string {
  // Otherwise git flushes its output after every path.
  const { status, stdout, stderr } = run('git', args, { cwd: top, input, env: { GIT_FLUSH: '0' } });
  // It exits with 1 if no path is ignored.
  if (status !== 0 && status !== 1) fail(`git cannot apply the ignore rules: ${stderr || 'it gave no reason'}`);
  return stdout.toString();
}
