import { type Followed, followedBy, isMoved, syncFileOf } from '../../delivery/followed';
import * as git from '../../exec/git';
import { commitsChanging } from '../../exec/git-changes';
import { withBothSides } from '../../formats/merge-conflict';
import { readOutputObjects } from '../../formats/output-reader';
import { CommittedOutput } from '../../output/committed-output';
import type { ResolvedCluster } from '../../resolve/model';

/**
 * The output just before a cluster was given the address that it has now, or nothing if it never had another. Nothing is
 * published at a new address, and yet the cluster is running: this is the best account of what it runs.
 */
export function outputAtFormerAddress(
  folder: git.GitFolder,
  { name, delivery }: ResolvedCluster,
): CommittedOutput | undefined {
  const host = delivery?.host ?? name;
  const file = `${folder.prefix}${host}/${syncFileOf(name, host)}`;
  const followedAt = (commit: string): Followed | undefined => {
    const shared = { ...folder, prefix: file.replace(/[^/]*$/, '') };
    const found = git.listFiles(shared, commit).filter(({ path }) => shared.prefix + path === file);
    return followedBy(
      git.readFiles(shared, found).flatMap((text) => readOutputObjects(withBothSides(text), `${commit}:${file}`)),
    );
  };
  const today = followedAt('HEAD');
  for (const commit of commitsChanging(folder, file)) {
    const parent = git.resolveCommit(folder, `${commit}^`);
    const then = parent && followedAt(parent);
    if (!parent || !then) return undefined;
    if (then.text !== today?.text) return isMoved(then, today) ? CommittedOutput.of(folder, parent) : undefined;
  }
  return undefined;
}
