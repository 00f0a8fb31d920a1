import * as fs from 'node:fs';
import * as path from 'node:path';
import type { GitFolder } from '../exec/git';
import { applyRulesPerFile, type IgnoreRule } from '../exec/git-ignore';
import { withoutBom } from '../formats/text';

const FILE = '.sourceignore';
/** What Flux leaves out unless there is a rule. Its rules for single files are among the engine's `fileRules`. */
const DEFAULTS = '.github/ .circleci/ *.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip'.split(' ');

/**
 * The rule by which Flux would leave each file of `dist/` out of a git source. It would then delete the file's objects.
 * Paths are from the top of the repository. A default rule has the line 0.
 */
export function leftOutOfGitSource({ top, prefix }: GitFolder, files: readonly string[]): Map<string, IgnoreRule> {
  // One inside a cluster's folder is an error of its own.
  const folders = ['', ...Array.from(prefix.matchAll(/\//g), ({ index }) => prefix.slice(0, index + 1))];
  const written = folders.flatMap((folder) => readRules(top, folder + FILE));
  const rules = written.length > 0 ? written : DEFAULTS.map((pattern) => ({ file: FILE, line: 0, pattern }));
  // Each default has a dot, and few folders do, so most fleets need not ask.
  const asked = written.length > 0 ? files : files.filter((file) => file.lastIndexOf('.', file.lastIndexOf('/')) >= 0);
  return asked.length === 0 ? new Map() : applyRulesPerFile(rules, asked);
}

function readRules(top: string, file: string): IgnoreRule[] {
  if (!fs.statSync(path.join(top, file), { throwIfNoEntry: false })?.isFile()) return [];
  return withoutBom(fs.readFileSync(path.join(top, file), 'utf8'))
    .split('\n')
    .map((text, index) => ({ file, line: index + 1, pattern: text.trimEnd() }))
    .filter(({ pattern }) => pattern !== '' && !pattern.startsWith('#'));
}
