import * as fs from 'node:fs';
import * as path from 'node:path';
import { refuseLinks } from '../../core/files';
import type { GitFolder } from '../../exec/git';
import { gitAsync } from '../../exec/git-async';
import { isAlive, newOwner } from '../../output/lock';

const HOME = '.fleet/reconcile';
const FALLBACK_IDENTITY = { name: 'cdk8s-fleet', email: 'cdk8s-fleet@localhost' };

/**
 * A linked worktree that only this process uses, so it can be reset without asking whose changes it holds. It shares
 * the clone's credentials and history. It lies inside the project, so that Node finds the installed packages above it.
 */
export class Checkout {
  /** The project's folder in it. */
  readonly root: string;
  /** The commit that the files are known to match. */
  private matches: string | undefined;
  private readonly home: string;
  private readonly top: string;
  private identity: Promise<NodeJS.ProcessEnv> | undefined;

  constructor(private readonly clone: GitFolder) {
    const project = path.join(clone.top, clone.prefix);
    refuseLinks(project, HOME);
    this.home = path.join(project, HOME);
    // Git names a worktree after its last folder, which must do as part of a ref.
    this.top = path.join(this.home, newOwner(), 'fleet');
    this.root = path.resolve(this.top, clone.prefix);
  }

  /** Someone may delete it, as with `git clean`. */
  get exists(): boolean {
    return fs.existsSync(path.join(this.top, '.git'));
  }

  /** Makes the files those of a commit, whatever a task has left. */
  async moveTo(commit: string): Promise<void> {
    if (!this.exists) await this.create(commit);
    if (this.matches === commit) return;
    this.matches = undefined;
    await this.git(['reset', '--quiet', '--hard', '--no-recurse-submodules', commit]);
    // Ignored files go too: the journal of a task that was cut short would approve its removals for the next one.
    await this.git(['clean', '--quiet', '-ffdx']);
    if (fs.existsSync(path.join(this.top, '.gitmodules'))) {
      await this.git(['submodule', 'update', '--quiet', '--init', '--recursive', '--force']);
    }
    this.matches = commit;
  }

  /** Says that the files may hold half a change. */
  distrust(): void {
    this.matches = undefined;
  }

  /** Commits every change. Gives nothing if there is none. */
  async commit(message: string): Promise<string | undefined> {
    this.matches = undefined;
    await this.git(['add', '--all']);
    if ((await this.git(['diff', '--cached', '--name-only'])) === '') return undefined;
    this.identity ??= this.findIdentity();
    await this.git(['commit', '--quiet', '--cleanup=whitespace', '--file=-'], message, await this.identity);
    this.matches = await this.git(['rev-parse', 'HEAD']);
    return this.matches;
  }

  /** Removes the checkouts of processes that were killed. Half of one can make every fetch fail. */
  async removeAbandoned(): Promise<void> {
    for (const name of fs.existsSync(this.home) ? fs.readdirSync(this.home) : []) {
      if (/^\d+_/.test(name) && !isAlive(name)) await this.removeOwner(name);
    }
  }

  async remove(): Promise<void> {
    await this.removeOwner(path.basename(path.dirname(this.top)));
  }

  private async create(commit: string): Promise<void> {
    this.matches = undefined;
    fs.mkdirSync(this.home, { recursive: true });
    fs.writeFileSync(path.join(this.home, '.gitignore'), '*\n');
    await this.remove();
    const args = ['worktree', 'add', '--quiet', '--detach', '--no-checkout', this.top, commit];
    await gitAsync(args, { cwd: this.clone.top });
  }

  private async removeOwner(owner: string): Promise<void> {
    const folder = path.join(this.home, owner);
    await fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 3 });
    // By its path, since `prune` would also forget a person's worktree on a disk that is not mounted.
    const args = ['worktree', 'remove', '--force', '--force', path.join(folder, 'fleet')];
    await gitAsync(args, { cwd: this.clone.top }).catch(() => 'git never knew it');
  }

  /** A fresh runner or pod has told git no name. */
  private findIdentity(): Promise<NodeJS.ProcessEnv> {
    const { name, email } = FALLBACK_IDENTITY;
    return Promise.all(['AUTHOR', 'COMMITTER'].map((role) => this.git(['var', `GIT_${role}_IDENT`]))).then(
      () => ({}),
      () => ({ GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email }),
    );
  }

  /** The places are spelled out. Were this checkout deleted, git would otherwise find the clone above it, and reset that. */
  private git(args: readonly string[], input?: string, env?: NodeJS.ProcessEnv): Promise<string> {
    const places = { GIT_DIR: path.join(this.top, '.git'), GIT_WORK_TREE: this.top };
    return gitAsync(args, { cwd: this.top, input, env: { ...env, ...places } });
  }
}
