import { setTimeout as sleep } from 'node:timers/promises';
import { fail } from '../../core/errors';
import { listSome, quote } from '../../core/text';
import type { GitFolder } from '../../exec/git';
import { gitAsync } from '../../exec/git-async';
import { mainRemote, remoteNames } from '../../exec/git-branches';

const REMEMBERED_COMMITS = 100;
const FETCH_TRIES = 3;

/** The remote's branch. All that this changes in the clone is its objects, and its record of where that branch is. */
export class Branch {
  readonly remote: string;
  /** The parent of each commit that this process has pushed lately. */
  private readonly pushed = new Map<string, string>();

  constructor(
    private readonly clone: GitFolder,
    /** Unless it was given, the first fetch asks the remote. */
    public name: string | undefined,
    private readonly signal: AbortSignal,
  ) {
    const remotes = remoteNames(clone);
    if (remotes.length === 0) fail('this repository has no remote', { hint: 'Add one: git remote add origin <url>' });
    this.remote =
      mainRemote(remotes) ??
      fail(`it is not clear which of the remotes ${listSome(remotes)} holds the fleet`, {
        hint: 'Name that one "origin".',
      });
    // These have a meaning in a refspec.
    if (name !== undefined && /^$|[\s:*^~?[\\]/.test(name)) {
      fail(`${quote(name)} is not the name of a branch`, { hint: 'Give one such as main.' });
    }
  }

  /** Gives the branch's newest commit. */
  async fetch(): Promise<string> {
    const hint = 'Check the name of the branch, and that "git fetch" works here without asking for a password.';
    this.name ??= await this.defaultName(hint);
    const tracking = `refs/remotes/${this.remote}/${this.name}`;
    const flags = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--refmap='];
    for (let tries = 1; ; tries++) {
      try {
        await this.git(['fetch', ...flags, '--', this.remote, `+refs/heads/${this.name}:${tracking}`], hint);
        return await this.git(['rev-parse', '--verify', tracking]);
      } catch (thrown) {
        // Another git in this clone may have held the ref's lock.
        if (tries === FETCH_TRIES || this.signal.aborted) throw thrown;
        await sleep(50 * tries);
      }
    }
  }

  /** Pushes a commit that follows `parent`, never by force. Gives false if someone else has pushed first. */
  async push(commit: string, parent: string): Promise<boolean> {
    const hint = `Let these credentials push to "${this.name}". If it is protected, let them bypass its rules.`;
    const flags = ['--quiet', '--no-follow-tags', '--no-recurse-submodules'];
    this.pushed.set(commit, parent);
    if (this.pushed.size > REMEMBERED_COMMITS) this.pushed.delete(this.pushed.keys().next().value as string);
    try {
      await this.git(['push', ...flags, '--', this.remote, `${commit}:refs/heads/${this.name}`], hint);
      return true;
    } catch (thrown) {
      // Servers word a lost race in many ways, so the branch itself is asked.
      const head = await this.fetch().catch(() => parent);
      if (head === parent) throw thrown;
      // The commit may have arrived, and only the answer been lost.
      return (await this.git(['rev-list', '-1', commit, `^${head}`])) === '';
    }
  }

  /** Whether every commit after `since`, up to `head`, is one that this process made. */
  hasOnlyOwnCommits(since: string | undefined, head: string): boolean {
    let commit: string | undefined = head;
    while (commit !== undefined && commit !== since) commit = this.pushed.get(commit);
    return commit !== undefined;
  }

  private async defaultName(hint: string): Promise<string> {
    const listing = await this.git(['ls-remote', '--symref', '--', this.remote, 'HEAD'], hint);
    return (
      /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(listing)?.[1] ??
      fail(`the remote "${this.remote}" has no default branch`, { hint: 'Push the fleet to it, or pass --branch.' })
    );
  }

  private git(args: readonly string[], hint?: string): Promise<string> {
    return gitAsync(args, { cwd: this.clone.top, signal: this.signal, hint });
  }
}
