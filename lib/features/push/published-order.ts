import { FleetError } from '../../core/errors';
import { error } from '../../core/problem';
import { listSome } from '../../core/text';
import * as git from '../../exec/git';
import { UNSHALLOW } from '../../output/commit-baseline';

/** The commit that a push publishes. */
export interface Checkout {
  readonly folder: git.GitFolder;
  readonly commit: string;
}

/** Refuses unless each published commit is the checkout's or one before it. `clusters` are keyed by that commit. */
export function enforceOrder(checkout: Checkout | undefined, clusters: ReadonlyMap<string, readonly string[]>): void {
  const problems = [...clusters].flatMap(([commit, names]) => {
    const objection = objectionTo(checkout, commit);
    if (objection === undefined) return [];
    const [reason, remedy] = objection;
    const hint = `${remedy} To replace it all the same, push with --force.`;
    return [
      error(`what is published for ${listSome(names)} is from commit ${commit.slice(0, 12)}, ${reason}`, { hint }),
    ];
  });
  if (problems.length > 0) throw new FleetError(problems, { refused: true });
}

function objectionTo(checkout: Checkout | undefined, published: string): [reason: string, remedy: string] | undefined {
  if (checkout === undefined) return ['and this project has no git history to compare it with', 'Push from a clone.'];
  const { folder, commit } = checkout;
  if (published === commit) return undefined;
  const isKnown = git.resolveCommit(folder, published) !== undefined;
  if (isKnown && git.isAncestor(folder, published, commit)) return undefined;
  if (isKnown && git.isAncestor(folder, commit, published)) {
    return ['which is newer than this one', 'Pull, or to go back, revert in a new commit.'];
  }
  if (git.isShallow(folder)) return ['and this clone is too shallow to tell whether that is older', UNSHALLOW];
  return isKnown
    ? ["which is not in this branch's history", 'Merge it first.']
    : ['which this clone does not have, so it may be newer', 'Pull first.'];
}
