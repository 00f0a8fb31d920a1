import { append } from '../../core/data';
import type { Problem } from '../../core/problem';
import { listSome } from '../../core/text';
import * as git from '../../exec/git';
import { hasChangeSince, hasLineSince } from '../../exec/git-branches';
import { UNSHALLOW } from '../../output/committed-output';
import { type Checkout, forceable } from './checkout';
import type { Comparison } from './published';

/** How a published commit stands to the checkout's. The last three say why that cannot be told. */
type Standing = 'same' | 'older' | 'newer' | 'diverged' | 'beyond-shallow' | 'missing' | 'no-history';

const REFUSALS: Partial<Record<Standing, readonly [reason: string, fix: string]>> = {
  newer: ['which is newer than this one', 'Pull, or to go back, revert in a new commit.'],
  diverged: ["which is not in this branch's history", 'Merge it first.'],
  'beyond-shallow': ['and this clone is too shallow to tell whether that is older', UNSHALLOW],
  missing: ['which this clone does not have, so it may be newer', 'Pull first.'],
  'no-history': ['and this project has no git history to compare it with', 'Push from a clone.'],
};

/** Keeps an older commit from replacing a newer one. */
export class CommitOrder {
  private readonly groups: { commit: string | undefined; standing: Standing; comparisons: Comparison[] }[];

  constructor(
    comparisons: readonly Comparison[],
    private readonly checkout: Checkout | undefined,
  ) {
    const byCommit = new Map<string | undefined, Comparison[]>();
    for (const comparison of comparisons) if (comparison.published) append(byCommit, comparison.lastCommit, comparison);
    this.groups = [...byCommit].map(([commit, group]) => ({
      commit,
      standing: commit === undefined ? 'older' : standingOf(commit, checkout),
      comparisons: group,
    }));
  }

  /** An unchanged cluster is refused only if its order cannot be told, since this commit could then not be confirmed. */
  refusals(): Problem[] {
    return this.groups.flatMap(({ commit, standing, comparisons }) => {
      const isTold = standing === 'newer' || standing === 'diverged';
      const refused = comparisons.filter(({ status }) => status === 'updated' || !isTold);
      const [reason, fix] = REFUSALS[standing] ?? [];
      if (fix === undefined || refused.length === 0) return [];
      const names = listSome(refused.map(nameOf));
      return [forceable(`what is published for ${names} is from commit ${commit?.slice(0, 12)}, ${reason}`, fix)];
    });
  }

  /**
   * The unchanged clusters for which the registry must note this commit. That is needed only if the commits since the
   * last one hold something that must not count again: a change that was undone, or an approval. Noting every commit
   * would add a manifest for each cluster on each push, and a registry that keeps its last N would drop the followed one.
   */
  toConfirm(): Comparison[] {
    const folder = this.checkout?.folder;
    return this.groups.flatMap(({ commit, standing, comparisons }) => {
      const unchanged = comparisons.filter(({ status }) => status === 'unchanged');
      if (folder === undefined || unchanged.length === 0 || standing === 'same' || standing === 'newer') return [];
      if (commit === undefined || standing !== 'older') return unchanged;
      const isNeeded = hasChangeSince(folder, commit, unchanged.map(nameOf)) || hasLineSince(folder, commit, 'Allow-');
      return isNeeded ? unchanged : [];
    });
  }
}

function nameOf({ local }: Comparison): string {
  return local.cluster.name;
}

function standingOf(published: string, checkout: Checkout | undefined): Standing {
  if (checkout === undefined) return 'no-history';
  const { folder, commit } = checkout;
  if (published === commit) return 'same';
  const isKnown = git.resolveCommit(folder, published) !== undefined;
  if (isKnown && git.isAncestor(folder, published, commit)) return 'older';
  if (isKnown && git.isAncestor(folder, commit, published)) return 'newer';
  if (git.isShallow(folder)) return 'beyond-shallow';
  return isKnown ? 'diverged' : 'missing';
}
