import * as path from 'node:path';
import { problemsOf } from '../core/errors';
import type { Problem } from '../core/problem';
import { readManifestsAt } from '../exec/manifests-at';
import { type ManifestInFile, readManifestFile } from '../formats/manifest-reader';

/** The objects at the paths that a user typed, where `-` is standard input. What cannot be read is added to `problems`. */
export function readPaths(cwd: string, paths: readonly string[], problems: Problem[]): ManifestInFile[] {
  const root = path.resolve(cwd);
  return [...new Set(paths)].flatMap((given) => {
    try {
      if (given === '-') return readManifestFile(0, '<stdin>');
      return readManifestsAt(path.resolve(root, given), root, problems);
    } catch (thrown) {
      for (const problem of problemsOf(thrown)) problems.push(problem);
      return [];
    }
  });
}
