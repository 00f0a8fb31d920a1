import { type Problem, warning } from '../../core/problem';
import { listSome } from '../../core/text';
import * as git from '../../exec/git';
import type { Origin } from '../../oci/artifact';
import { isLeftover } from './published-content';
import type { Checkout } from './published-order';

/** What git knows of `dist/`. Outside git, or before the first commit, that is nothing. */
export class WorkingTree {
  readonly checkout: Checkout | undefined;
  private readonly origin: Origin = {};
  private readonly changed = new Map<string, string[]>();
  private readonly ignored: readonly string[] = [];
  private readonly uncommitted: string[] = [];

  constructor(dist: string) {
    const folder = git.findGitFolder(dist);
    const commit = folder && git.resolveCommit(folder, 'HEAD');
    if (folder === undefined || commit === undefined) return;
    this.checkout = { folder, commit };
    this.origin = { commit, committedAt: git.commitTime(folder, commit), remote: git.originUrl(folder) };
    const { changed, ignored } = git.uncommittedPaths(folder);
    this.ignored = ignored;
    for (const file of changed) {
      const [cluster = '', ...rest] = file.split('/');
      if (!this.changed.has(cluster)) this.changed.set(cluster, []);
      this.changed.get(cluster)?.push(rest.join('/'));
    }
  }

  /** False where git ignores the cluster's whole folder, since that says nothing of the file. */
  ignores(cluster: string, file: string): boolean {
    const path = `${cluster}/${file}`;
    return this.ignored.some((entry) =>
      entry.endsWith('/') ? entry.length > cluster.length + 1 && path.startsWith(entry) : entry === path,
    );
  }

  originOf(cluster: string): Origin {
    const isUncommitted = this.changed.get(cluster)?.some((file) => !isLeftover(file));
    if (isUncommitted) this.uncommitted.push(cluster);
    return { ...this.origin, isUncommitted };
  }

  /** Warns of the clusters for which `originOf` found changes. */
  problems(): Problem[] {
    if (this.uncommitted.length === 0) return [];
    const hint = 'Commit them, or the next push from another clone takes them back.';
    return [warning(`dist/ has uncommitted changes for ${listSome(this.uncommitted)}`, { hint })];
  }
}
