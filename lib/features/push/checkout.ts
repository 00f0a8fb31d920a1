import { error, type Problem } from '../../core/problem';
import { listSome, quote } from '../../core/text';
import * as git from '../../exec/git';
import { isOnBranch, listBranches, remoteNames } from '../../exec/git-branches';
import { readCommit } from '../../exec/git-log';
import type { Origin } from '../../oci/artifact';
import { UNSHALLOW } from '../../output/committed-output';
import { isLeftover } from '../../output/hand-written';
import { distOf, type Project } from '../../project/project';

/** A new file counts only here. CI leaves logs and credentials elsewhere in the project. */
const FLEET_FILE = /^(?:apps|clusters|dist|\.fleet\/helm)\//;
const USUAL_BRANCHES = ['main', 'master'];

/** The commit that a push publishes. */
export interface Checkout extends Origin {
  /** Where `dist/` is in the repository. */
  readonly folder: git.GitFolder;
  readonly commit: string;
  /** The project's files that differ from the commit's, from its root. */
  readonly uncommitted: readonly string[];
}

/** Gives nothing outside git, or if `dist/` has never been committed. */
export function readCheckout(project: Project): Checkout | undefined {
  const [root, folder] = [git.findGitFolder(project.root), git.findGitFolder(distOf(project))];
  const commit = folder && git.resolveCommit(folder, 'HEAD');
  if (folder === undefined || commit === undefined || git.lastCommitOf(folder) === undefined) return undefined;
  // dist/ can be a repository of its own, which then holds all that is published.
  const [watched, from] = root?.top === folder.top ? [root, ''] : [folder, 'dist/'];
  const { changed, untracked } = git.uncommittedPaths(watched);
  const fromRoot = (files: readonly string[]): string[] => files.map((file) => from + file);
  const files = [...fromRoot(changed), ...fromRoot(untracked).filter((file) => FLEET_FILE.test(file))];
  const uncommitted = files.filter((file) => !isLeftover(file));
  return { folder, commit, uncommitted, committedAt: readCommit(folder, commit).time, remote: git.originUrl(folder) };
}

/** Why this is not a clean commit of the branch that the fleet is published from. Empty if it is one. */
export function whyNotPublishable(checkout: Checkout | undefined, branch: string | undefined): Problem[] {
  if (checkout === undefined) {
    return [forceable('dist/ has no git history, and only a commit is published', 'Commit it first.')];
  }
  const problems = whyNotOnBranch(checkout, branch);
  if (checkout.uncommitted.length === 0) return problems;
  return [
    forceable(`the project has uncommitted changes: ${listSome(checkout.uncommitted)}`, 'Commit them.'),
    ...problems,
  ];
}

/** A refusal that `--force` overrides. */
export function forceable(message: string, fix: string): Problem {
  return error(message, { hint: `${fix} To publish all the same, push with --force.` });
}

/** Where there is a remote, only its branch counts: a local branch of the same name can hold anything. */
function whyNotOnBranch({ folder, commit }: Checkout, configured: string | undefined): Problem[] {
  const remotes = remoteNames(folder);
  const remote = remotes.includes('origin') ? 'origin' : remotes[0];
  if (remote !== 'origin' && remotes.length > 1) {
    const message = `it is not clear which of the remotes ${listSome(remotes)} holds the fleet`;
    return [forceable(message, 'Name that one "origin".')];
  }
  const { tips, head } = listBranches(folder, remote);
  const usual = USUAL_BRANCHES.filter((name) => tips.has(name));
  const branch = configured ?? head ?? (usual.length === 1 ? usual[0] : undefined);
  if (branch === undefined) {
    const found = usual.length > 0 ? 'both "main" and "master"' : 'neither "main" nor "master"';
    const message = `the default branch is not known: this clone has ${found}${remote ? ` from ${remote}` : ''}`;
    return [forceable(message, 'Push from the default branch. If it has another name, set guard.branch to it.')];
  }
  const shown = quote(remote === undefined ? branch : `${remote}/${branch}`);
  const tip = tips.get(branch);
  if (tip === undefined) {
    const message = `the fleet is published from the branch ${shown}, which this clone does not have`;
    return [forceable(message, 'Fetch that branch, or correct guard.branch.')];
  }
  if (isOnBranch(folder, commit, tip)) return [];

  const message = `commit ${commit.slice(0, 12)} is not on ${shown}, the branch that the fleet is published from`;
  if (git.isAncestor(folder, commit, tip)) return [forceable(message, `It was merged, so check out ${shown}.`)];
  const steps = [
    remote === undefined ? 'Merge it first.' : `Merge it into that branch on ${remote} first, and fetch.`,
    ...(git.isShallow(folder) ? [`If it is merged, this clone is too shallow to tell. ${UNSHALLOW}`] : []),
    'To publish from another branch, set guard.branch.',
  ];
  return [forceable(message, steps.join(' '))];
}
