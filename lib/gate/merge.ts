import * as git from '../exec/git';
import { stateFiles } from '../exec/git-changes';
import { CommittedOutput } from '../output/committed-output';
import { type ClusterComparison, compareCluster, compareTexts } from '../output/compare';
import type { OutputFile } from '../render/model';
import type { ClusterContext } from './change-set';
import { type ClusterFindings, inspect, keyOf } from './findings';

/** The new output against one parent of a merge, and what the other parent had changed by itself. */
export interface AgainstParent {
  readonly whole: ClusterComparison;
  readonly inherited: ClusterComparison;
}

/** A merge, rebase, cherry-pick or revert that git has stopped in. */
export class Merge {
  static inProgress(head: CommittedOutput): Merge | undefined {
    const { folder } = head;
    // Git can leave REBASE_HEAD behind, so only the folder of a rebase shows that one is under way.
    const marks = stateFiles(
      folder,
      OPERATIONS.map(([mark]) => mark),
    );
    for (const [mark, ref, other, base] of OPERATIONS) {
      const commit = marks.includes(mark) ? git.resolveCommit(folder, ref) : undefined;
      if (commit === undefined) continue;
      const theirs = git.resolveCommit(folder, commit + other);
      const common = base === undefined ? git.mergeBase(folder, commit) : git.resolveCommit(folder, commit + base);
      if (theirs && common)
        return new Merge(head, CommittedOutput.of(folder, theirs), CommittedOutput.of(folder, common));
    }
    return undefined;
  }

  private constructor(
    private readonly ours: CommittedOutput,
    private readonly theirs: CommittedOutput,
    private readonly base: CommittedOutput,
  ) {}

  get clusters(): readonly string[] {
    return this.theirs.clusters;
  }

  compare(cluster: string, files: readonly OutputFile[]): AgainstParent[] {
    const [ours, theirs, base] = [this.ours.side(cluster), this.theirs.side(cluster), this.base.side(cluster)];
    return [[ours, theirs] as const, [theirs, ours] as const].map(([parent, other]) => ({
      whole: compareCluster(cluster, parent.texts, files, parent.describe),
      inherited: compareTexts(cluster, base, other),
    }));
  }
}

/** The file by which git marks each operation, its commit, and the way from that to the other parent and to the base. */
const OPERATIONS: readonly (readonly [mark: string, ref: string, other: string, base?: string])[] = [
  ['MERGE_HEAD', 'MERGE_HEAD', ''],
  ['CHERRY_PICK_HEAD', 'CHERRY_PICK_HEAD', '', '^'],
  ['rebase-merge', 'REBASE_HEAD', '', '^'],
  ['rebase-apply', 'REBASE_HEAD', '', '^'],
  ['REVERT_HEAD', 'REVERT_HEAD', '^', ''],
];

/** What the merge itself does to either parent. What the other parent did is judged with that parent's own commits. */
export function findingsOfMerge(parents: readonly AgainstParent[], context: ClusterContext): ClusterFindings {
  const results = parents.map(({ whole, inherited }) => {
    const found = inspect(whole, context);
    const known = new Set(inspect(inherited, context).findings.map(keyOf));
    return { ...found, findings: found.findings.filter((finding) => !known.has(keyOf(finding))) };
  });
  const findings = new Map(results.flatMap((result) => result.findings.map((it) => [keyOf(it), it] as const)));
  const gone = new Set(results.flatMap((result) => [...result.gone]));
  return { ...(results[0] as ClusterFindings), gone, findings: [...findings.values()] };
}
