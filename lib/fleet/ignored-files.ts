import * as fs from 'node:fs';
import * as path from 'node:path';
import { displayPath } from '../core/call-site';
import { append, memoize } from '../core/data';
import { FleetError } from '../core/errors';
import { error, type Problem } from '../core/problem';
import { count, listSome, quote } from '../core/text';
import { leftOutOfGitSource } from '../delivery/source-ignore';
import { findGitFolder, type GitFolder, lastCommitOf, resolveCommit } from '../exec/git';
import { askGitToIgnore, type IgnoreRule } from '../exec/git-ignore';
import { isGenerated } from '../formats/header';
import { normalizeText } from '../output/compare';
import { isLeftover, isManifestFile } from '../output/hand-written';
import { distOf, type Project } from '../project/project';
import type { OutputFile } from '../render/model';
import { listDataFiles } from '../resolve/files/data-folder';
import type { ResolvedCluster, ResolvedFleet } from '../resolve/model';
import { oldDefaultsFileOf, releasesFolderOf, rolloutFileOf, valuesFileOf } from '../resolve/releases/names';

const DATA = /\.(?:ya?ml|json|csv)$/i;
/** Not JavaScript or declarations, which a compiler may have put there. */
const CODE = /^[^.].*(?<!\.d)\.[cm]?ts$/;

/** Finds the ignore rules that would keep a source out of git, or a file of `dist/` from its cluster. */
export class IgnoredFiles {
  /** By path in `dist/`. */
  private readonly output: string[] = [];
  private readonly syncedFromGit: string[] = [];

  constructor(
    private readonly project: Project,
    private readonly fleet: ResolvedFleet,
  ) {}

  add({ name, delivery }: ResolvedCluster, generated: readonly OutputFile[]): void {
    const files = new Set(generated.map((file) => file.path));
    addHandWritten(path.join(distOf(this.project), name), '', files);
    for (const file of files) {
      this.output.push(`${name}/${file}`);
      // An artifact has none of the repository's ignore files.
      if (delivery?.source.type !== 'oci' && isManifestFile(file)) this.syncedFromGit.push(`${name}/${file}`);
    }
  }

  /** An error for each such rule. */
  problems(): Problem[] {
    const dist = findGitFolder(distOf(this.project));
    return [...(dist ? this.ofGit(dist) : []), ...this.ofSource(dist ?? { top: this.project.root, prefix: 'dist/' })];
  }

  private ofGit(dist: GitFolder): Problem[] {
    // A linked folder or a submodule is under the rules of its own repository.
    const byTop = new Map([[dist.top, this.output.map((file) => dist.prefix + file)]]);
    const folderOf = memoize((folder: string) => findGitFolder(path.join(this.project.root, folder)));
    for (const file of this.sources()) {
      const folder = folderOf(path.posix.dirname(file));
      if (folder) append(byTop, folder.top, folder.prefix + path.posix.basename(file));
    }
    const hint = `Remove or narrow the rule. To exempt dist/ from it, end the project's .gitignore with "!/dist/" and "!/dist/**".`;
    try {
      const problems = [...byTop].flatMap(([top, files]) =>
        this.describe(top, askGitToIgnore(top, files), 'git ignore', hint),
      );
      return problems.length > 0 && isOutsideRepository(this.project.root) ? [] : problems;
    } catch (thrown) {
      // A build container often has a checkout but no usable git. Nothing can be committed from there.
      if (FleetError.isFleetError(thrown)) return [];
      throw thrown;
    }
  }

  private ofSource(dist: GitFolder): Problem[] {
    const files = this.syncedFromGit.map((file) => dist.prefix + file);
    const hint = `Remove or narrow the rule, or end the .sourceignore at the top of the repository with "!/${dist.prefix}".`;
    return this.describe(
      dist.top,
      leftOutOfGitSource(dist, files),
      'Flux leave out, and so delete the objects of,',
      hint,
    );
  }

  /** The data files, the code at the top of `clusters/`, of each cluster and of each template, and the releases. */
  private sources(): string[] {
    const { root, overlay = new Map<string, string | null>() } = this.project;
    const within = (folder: string): string[] =>
      entriesOf(path.join(root, folder)).map(({ name }) => `${folder}/${name}`);
    const templates = [...this.fleet.templates.keys()];
    const ofClusters = this.fleet.clusters.map(({ name }) => `clusters/${name}`);
    const code = ['clusters', ...ofClusters, ...templates.map((name) => `apps/${name}`)].flatMap(within);
    const staged = templates.filter(
      (name) => overlay.get(rolloutFileOf(name)) ?? fs.existsSync(path.join(root, rolloutFileOf(name))),
    );
    return [
      ...listDataFiles(root, overlay).filter((file) => DATA.test(file)),
      ...code.filter((file) => CODE.test(path.posix.basename(file))),
      ...templates
        .flatMap((name) => [valuesFileOf(name), oldDefaultsFileOf(name)])
        .filter((file) => overlay.get(file) ?? fs.existsSync(path.join(root, file))),
      // Each release has a .gitignore that undoes every rule, but git never finds it in a folder that is ignored.
      ...staged.flatMap((name) => [
        rolloutFileOf(name),
        `${releasesFolderOf(name)}/release`,
        ...within(releasesFolderOf(name)).filter((file) => !file.includes('/.')),
      ]),
    ];
  }

  private describe(top: string, ignored: ReadonlyMap<string, IgnoreRule>, effect: string, hint: string): Problem[] {
    if (ignored.size === 0) return [];
    const root = fs.realpathSync.native(this.project.root);
    const shown = (file: string): string => displayPath(root, path.resolve(top, file));
    const byRule = new Map<string, string[]>();
    for (const [file, rule] of ignored) append(byRule, `${rule.file}:${rule.line}:${rule.pattern}`, file);
    return [...byRule.values()].map((files) => {
      const { file, line, pattern } = ignored.get(files[0] as string) as IgnoreRule;
      const rule = `the ${line === 0 ? 'default ' : ''}rule ${quote(pattern)}`;
      const message = `${rule} makes ${effect} ${count(files.length, 'file')}: ${listSome(files.map(shown), 3)}`;
      return error(message, line === 0 ? { hint: 'Rename that folder.' } : { file: shown(file), line, hint });
    });
  }
}

/** Whether the project only happens to lie in a repository, in a folder that is ignored and was never committed. */
function isOutsideRepository(root: string): boolean {
  const folder = findGitFolder(root);
  if (!folder?.prefix || askGitToIgnore(folder.top, [folder.prefix.slice(0, -1)]).size === 0) return false;
  return resolveCommit(folder, 'HEAD') === undefined || lastCommitOf(folder) === undefined;
}

/** Adds the paths that a cluster's folder will keep beside the generated ones. */
function addHandWritten(top: string, folder: string, files: Set<string>): void {
  for (const entry of entriesOf(path.join(top, folder))) {
    const file = folder + entry.name;
    if (files.has(file) || isLeftover(file)) continue;
    if (entry.isDirectory()) addHandWritten(top, `${file}/`, files);
    else if (entry.isFile() && !wasGenerated(path.join(top, file))) files.add(file);
  }
}

function wasGenerated(file: string): boolean {
  return file.endsWith('.yaml') && isGenerated(normalizeText(fs.readFileSync(file, 'utf8')));
}

/** A folder that is missing or unreadable is reported by whatever reads it. */
function entriesOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
