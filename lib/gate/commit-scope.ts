import { posix } from 'node:path';
import { memoize } from '../core/data';
import { FleetError } from '../core/errors';
import * as git from '../exec/git';
import { differs, firstChangeAfter } from '../exec/git-changes';
import { CommittedOutput } from '../output/committed-output';
import { compareTexts } from '../output/compare';
import type { ClusterContext } from './change-set';
import { type Finding, inspect, keyOf } from './findings';

/** The output folder through the commits of a repository. */
export class OutputHistory {
  readonly at = memoize((commit: string) => CommittedOutput.of(this.folder, commit));

  constructor(readonly folder: git.GitFolder) {}

  /** Whether the project's files besides the output differ between two commits, or from a commit to the checkout. */
  sourcesDiffer(from: string, to?: string): boolean {
    const project = this.folder.prefix.replace(/[^/]*\/$/, '');
    return differs({ ...this.folder, prefix: project }, from, to, [this.folder.prefix, posix.join(project, '.fleet')]);
  }
}

/**
 * What one commit's trailers can approve. A commit that changes the output approves the findings that first appear with
 * it. Any other approves what its sources lead to: the changes before it, and the output that is written from them.
 */
export class CommitScope {
  private readonly keys = new Map<string, ReadonlySet<string>>();
  private span: Span | undefined;

  constructor(
    private readonly history: OutputHistory,
    private readonly commit: string,
    private readonly baseline: string | undefined,
  ) {}

  causes(finding: Finding, cluster: string, context: ClusterContext): boolean {
    this.span ??= this.findSpan();
    const { from, to } = this.span;
    if (to === undefined) return true;
    if (!this.keys.has(cluster)) this.keys.set(cluster, this.keysBetween(from, to, cluster, context));
    return this.keys.get(cluster)?.has(keyOf(finding)) === true;
  }

  /** Each `<cluster>/<folder>` that the output had around this commit. */
  templateFolders(): string[] {
    return [this.baseline, this.parent(), this.commit].flatMap((commit) =>
      commit === undefined ? [] : this.history.at(commit).folders(),
    );
  }

  private findSpan(): Span {
    const { history, commit } = this;
    const parent = this.parent();
    if (parent !== undefined && differs(history.folder, parent, commit)) return { from: parent, to: commit };
    const next = firstChangeAfter(history.folder, commit);
    return { to: history.sourcesDiffer(commit, next) ? commit : next };
  }

  /** What the gate would have found at `to`, and not yet at `from`. */
  private keysBetween(from: string | undefined, to: string, cluster: string, context: ClusterContext): Set<string> {
    const baseline = this.baseline ?? this.parent();
    if (baseline === undefined) return new Set();
    const before = this.history.at(baseline).side(cluster);
    const keysAt = (commit: string): string[] => {
      const after = this.history.at(commit);
      const comparison = compareTexts(cluster, before, after.side(cluster));
      return inspect(comparison, { ...context, hasLeftFleet: !after.clusters.includes(cluster) }).findings.map(keyOf);
    };
    try {
      const earlier = new Set(from === undefined ? [] : keysAt(from));
      return new Set(keysAt(to).filter((key) => !earlier.has(key)));
    } catch (thrown) {
      // The output did not parse at that time, so what the commit did is unknown.
      if (FleetError.isFleetError(thrown)) return new Set();
      throw thrown;
    }
  }

  private parent(): string | undefined {
    return git.resolveCommit(this.history.folder, `${this.commit}^`);
  }
}

/** From the baseline if `from` is absent, and to the output that is being judged if `to` is. */
interface Span {
  readonly from?: string;
  readonly to: string | undefined;
}
