import { idMatcher, isIdGlob, splitIdGlobs } from '../core/id-glob';
import { type Problem, warning } from '../core/problem';
import { quote } from '../core/text';
import * as git from '../exec/git';
import { UNSHALLOW } from '../output/committed-output';

/** Approves removals that the deletion guard would refuse. */
export interface DeletionOptions {
  /** Id globs, such as `prod-eu/worker/*`. They add to `FLEET_ALLOW_DELETE` and to `Allow-Delete:` trailers. */
  readonly allowDelete?: readonly string[];
}

export interface Approvals {
  /** Id globs from flags, the environment and trailers. */
  readonly globs: readonly string[];
  /** The instances that the command itself was told to remove. */
  readonly named?: readonly string[];
  /** The instances that a rollback takes back. They count towards no limit, but their data is guarded. */
  readonly reverted?: readonly string[];
}

/** The globs of the option and of `FLEET_ALLOW_DELETE`. A bad one is an error even when nothing is removed. */
export function givenGlobs(allowDelete: readonly string[] = []): string[] {
  const globs = [allowDelete, process.env.FLEET_ALLOW_DELETE ?? ''].flat().flatMap(splitIdGlobs);
  idMatcher(globs);
  return globs;
}

export interface Trailers {
  readonly globs: readonly string[];
  /** Why a trailer may not have counted. They are shown with a refusal. */
  readonly notes: readonly Problem[];
}

export const NO_TRAILERS: Trailers = { globs: [], notes: [] };

/**
 * The `Allow-Delete:` lines of the commits after `since`. Where it is not known which commits those are, only the last
 * one counts, so that an old approval never applies again.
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
  if (isShallow) notes.push(warning('this clone is shallow, so a trailer may not be visible', { hint: UNSHALLOW }));
  return { globs: found.filter(isIdGlob), notes };
}
