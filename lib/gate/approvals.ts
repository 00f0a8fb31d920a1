import { isIdGlob, splitIdGlobs } from '../core/id-glob';
import { type Problem, warning } from '../core/problem';
import { quote } from '../core/text';
import * as git from '../exec/git';
import { UNSHALLOW } from '../output/commit-baseline';

export interface Trailers {
  readonly globs: readonly string[];
  /** Why a trailer may not have counted. They are shown with a refusal. */
  readonly notes: readonly Problem[];
}

export const NO_TRAILERS: Trailers = { globs: [], notes: [] };

/**
 * The `Allow-Delete:` lines of the commits after `since`. Where it is not known which commits those are, only the last
 * one counts, so that an old approval never comes back to life.
 */
export function readTrailers(folder: git.GitFolder, since: string | undefined): Trailers {
  const isShallow = git.isShallow(folder);
  const isKnown = since !== undefined && (!isShallow || git.isJoinedToHead(folder, since));
  const found = git
    .commitMessages(folder, isKnown ? since : undefined)
    // Not only in the last paragraph: a squash merge leaves trailers in the middle of its message.
    .flatMap((message) => [...message.matchAll(/^Allow-Delete:(.*)$/gim)])
    .flatMap((line) => splitIdGlobs(line[1] ?? ''));
  const notes = found
    .filter((glob) => !isIdGlob(glob))
    .map((glob) => warning(`an Allow-Delete trailer holds ${quote(glob)}, which is not an id glob`));
  if (isShallow) notes.push(warning('this clone is shallow, so a trailer may be out of sight', { hint: UNSHALLOW }));
  return { globs: found.filter(isIdGlob), notes };
}
