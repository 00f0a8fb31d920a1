import { append } from '../core/data';
import { fail } from '../core/errors';
import { quote } from '../core/text';
import * as git from '../exec/git';
import { withBothSides } from '../formats/merge-conflict';
import type { OutputFile } from '../render/model';
import { type ClusterFiles, normalizeText, type Side } from './compare';
import { isManifestFile } from './hand-written';

export const UNSHALLOW = 'Run "git fetch --unshallow", or set "fetch-depth: 0" for actions/checkout.';

/** `dist/` as a commit holds it. */
export class CommittedOutput {
  /** The output folder at a ref that the user named, which must exist. */
  static at(output: string, ref: string): CommittedOutput {
    const folder = git.findGitFolder(output);
    if (folder === undefined) {
      fail(`the base ${quote(ref)} cannot be read, because the project is not in a git repository`, {
        hint: 'Run the command in a clone, or leave the base out.',
      });
    }
    const commit = git.resolveCommit(folder, ref);
    if (commit !== undefined) return new CommittedOutput(folder, commit, ref);
    if (git.isShallow(folder)) fail(`the git ref ${quote(ref)} is not in this shallow clone`, { hint: UNSHALLOW });
    return fail(`the git ref ${quote(ref)} names no commit`, { hint: 'Check its spelling, or fetch it first.' });
  }

  /** The output folder in the last commit, or nothing where there is no repository or no commit yet. */
  static last(output: string): CommittedOutput | undefined {
    const folder = git.findGitFolder(output);
    const commit = folder && git.resolveCommit(folder, 'HEAD');
    return folder && commit ? new CommittedOutput(folder, commit, 'HEAD') : undefined;
  }

  static of(folder: git.GitFolder, commit: string): CommittedOutput {
    return new CommittedOutput(folder, commit, commit.slice(0, 12));
  }

  readonly clusters: readonly string[];
  private readonly files = new Map<string, git.GitFile[]>();

  private constructor(
    readonly folder: git.GitFolder,
    readonly commit: string,
    private readonly ref: string,
  ) {
    for (const file of git.listFiles(folder, commit)) {
      const slash = file.path.indexOf('/');
      const isManifest = slash > 0 && !file.path.startsWith('.') && isManifestFile(file.path.slice(slash + 1));
      if (isManifest) append(this.files, file.path.slice(0, slash), file);
    }
    this.clusters = [...this.files.keys()].sort();
  }

  side(cluster: string): Side {
    return { texts: this.read(cluster, []), describe: (file) => this.describe(cluster, file) };
  }

  /** Each `<cluster>/<folder>` that holds a manifest, and every cluster's `_fleet`. */
  folders(): string[] {
    const held = [...this.files.values()].flat().map(({ path }) => path.split('/', 2).join('/'));
    return [...new Set(held), ...this.clusters.map((cluster) => `${cluster}/_fleet`)];
  }

  /** Reads a cluster's manifests, hand-written ones too. One whose hash equals that of a given file is not fetched from git. */
  read(cluster: string, files: readonly OutputFile[], isWanted: (path: string) => boolean = () => true): ClusterFiles {
    const rendered = new Map(files.map((file) => [file.path, file.text]));
    const texts = new Map<string, string>();
    const pathOf = (file: git.GitFile): string => file.path.slice(cluster.length + 1);
    const unknown: git.GitFile[] = [];
    for (const file of this.files.get(cluster) ?? []) {
      if (!isWanted(pathOf(file))) continue;
      const text = rendered.get(pathOf(file));
      if (text !== undefined && git.hasText(file, text)) texts.set(pathOf(file), text);
      else unknown.push(file);
    }
    git.readFiles(this.folder, unknown).forEach((committed, index) => {
      texts.set(pathOf(unknown[index] as git.GitFile), withBothSides(normalizeText(committed)));
    });
    return texts;
  }

  describe(cluster: string, path: string): string {
    return `${this.ref}:${this.folder.prefix}${cluster}/${path}`;
  }
}
