import { FleetError } from '../../core/errors';
import { findGitFolder } from '../../exec/git';
import { askGitToIgnore } from '../../exec/git-ignore';
import { stepsTo } from '../../output/output-folder';

/**
 * The project's `.gitignore`: what it held, the starter's rules, and an exception for each of the new files that a rule
 * of the repository or of the user would hide.
 */
export function completeGitignore(
  root: string,
  before: string | null,
  starter: string,
  files: readonly string[],
): string {
  const steps = ignoredAmong(root, files)
    .filter((file) => !/^(?:dist|vendor)\//.test(file))
    // Git does not look inside an ignored folder, so each folder on the way needs an exception too.
    .flatMap((file) => stepsTo(file).slice(1));
  const added = starter + [...new Set(steps)].map((step) => `!/${step}\n`).join('');
  if (!before?.trim()) return added;
  const lineEnd = before.includes('\r\n') ? '\r\n' : '\n';
  return before.replace(/(?:\r?\n)?$/, lineEnd) + `\n${added}`.replaceAll('\n', lineEnd);
}

function ignoredAmong(root: string, files: readonly string[]): string[] {
  const folder = findGitFolder(root);
  if (folder === undefined) return [];
  try {
    const ignored = askGitToIgnore(
      folder.top,
      files.map((file) => folder.prefix + file),
    );
    return files.filter((file) => ignored.has(folder.prefix + file));
  } catch (thrown) {
    // Without a usable git the starter's own exceptions must do. The first synth that has one checks the rest.
    if (FleetError.isFleetError(thrown)) return [];
    throw thrown;
  }
}
