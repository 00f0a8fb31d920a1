import { append } from '../core/data';
import { fail } from '../core/errors';
import { quote } from '../core/text';
import * as git from '../exec/git';
import { isGenerated } from '../formats/header';
import type { OutputFile } from '../render/model';
import { type ClusterComparison, type ClusterFiles, compareCluster, normalizeText } from './compare';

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

  readonly clusters: readonly string[];
  private readonly files = new Map<string, git.GitFile[]>();

  private constructor(
    readonly folder: git.GitFolder,
    readonly commit: string,
    private readonly ref: string,
  ) {
    for (const file of git.listFiles(folder, commit)) {
      const slash = file.path.indexOf('/');
      const isManifest = slash > 0 && !file.path.startsWith('.') && file.path.endsWith('.yaml');
      if (isManifest) append(this.files, file.path.slice(0, slash), file);
    }
    this.clusters = [...this.files.keys()].sort();
  }

  compare(cluster: string, files: readonly OutputFile[]): ClusterComparison {
    return compareCluster(cluster, this.read(cluster, files), files, (file) => this.describe(cluster, file));
  }

  /** Reads a cluster's generated files. One whose hash equals that of a rendered file is not fetched from git. */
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
      const text = normalizeText(committed);
      if (isGenerated(text)) texts.set(pathOf(unknown[index] as git.GitFile), text);
    });
    return texts;
  }

  describe(cluster: string, path: string): string {
    return `${this.ref}:${this.folder.prefix}${cluster}/${path}`;
  }
}
