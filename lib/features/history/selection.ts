import { compareText } from '../../core/data';
import { failOnErrors } from '../../core/errors';
import { idMatcher } from '../../core/id-glob';
import { error, type Problem } from '../../core/problem';
import { closest, quote, suggest } from '../../core/text';
import { type GitFile, type GitFolder, listFiles } from '../../exec/git';
import { branchCommits, fileChanges } from '../../exec/git-log';
import type { HistoryOptions } from './model';

/** No template or instance starts with `_`, as `_fleet/` and the marker files do. */
const INSTANCE_PATH = /^([a-z\d][\w.-]*\/[a-z\d][\w.-]*)\/(?:\d+-of-\d+\/)?([a-z\d][\w.-]*)\.yaml$/;
const EVERYTHING = '**';

export interface InstanceFile extends GitFile {
  readonly id: string;
}

/** The instances that were asked for, as paths in `dist/`. It remembers those that it has seen, to report a typo. */
export class Selection {
  /** They match the files of these instances under any `split`, and may match more. */
  readonly globs: readonly string[];
  private readonly ids: readonly string[];
  private readonly clusters: readonly string[];
  private readonly matches: (id: string) => boolean;
  /** Of the selected files that it has seen. A fleet-wide commit asks for every path again. */
  private readonly idsByPath = new Map<string, string>();

  constructor(
    readonly folder: GitFolder,
    { ids = [], clusters = [] }: HistoryOptions,
  ) {
    [this.ids, this.clusters] = [ids, clusters];
    this.matches = ids.length > 0 ? idMatcher(ids) : () => true;
    const asked = ids.length > 0 ? ids : clusters;
    this.globs = asked.length > 0 ? asked.flatMap(pathGlobs) : [EVERYTHING];
  }

  has(id: string): boolean {
    return this.matches(id) && (this.clusters.length === 0 || this.clusters.includes(clusterOf(id)));
  }

  /** Whether a selected instance could be on a cluster. */
  mayHold(cluster: string): boolean {
    const starts = this.ids.map((glob) => (glob.startsWith('**') ? '*' : (glob.split('/')[0] as string)));
    const isMatched = starts.length === 0 || idMatcher(starts)(cluster);
    return isMatched && (this.clusters.length === 0 || this.clusters.includes(cluster));
  }

  /** The id of the selected instance that a path is for. */
  idAt(path: string): string | undefined {
    const known = this.idsByPath.get(path);
    if (known !== undefined) return known;
    const id = idOf(path);
    if (id === undefined || !this.has(id)) return undefined;
    this.idsByPath.set(path, id);
    return id;
  }

  /** A commit's files, by id. An instance has two if only half of a change of `split` was committed. */
  filesIn(commit: string, start = sharedFolder(this.globs)): InstanceFile[] {
    const listed = listFiles({ ...this.folder, prefix: this.folder.prefix + start }, commit);
    const files = listed.flatMap(({ path, blob }) => {
      const id = this.idAt(start + path);
      return id === undefined ? [] : { id, path: start + path, blob };
    });
    return files.sort((a, b) => compareText(a.id, b.id));
  }

  /** Fails for a cluster or a glob that nothing has matched, now or in any commit up to the tips. */
  failIfUnknown(tips: readonly string[]): void {
    if (this.unknownAmong([...this.idsByPath.values()], []).length === 0) return;
    const commits = tips.flatMap((tip) => branchCommits(this.folder, [tip], [EVERYTHING]));
    const added = fileChanges(this.folder, commits, [EVERYTHING], 'added');
    const paths = [...added.values()].flat().map(({ path }) => path);
    const ids = [...new Set(paths.flatMap((path) => idOf(path) ?? []))].sort();
    failOnErrors(this.unknownAmong(ids, paths));
  }

  private unknownAmong(ids: readonly string[], paths: readonly string[]): Problem[] {
    const clusters = [...new Set([...ids, ...paths].filter((path) => path.includes('/')).map(clusterOf))].sort();
    const uncommitted = `If it is new, run "cdk8s-fleet synth" and commit ${this.folder.prefix || 'dist/'}.`;
    const problems = this.clusters
      .filter((name) => !clusters.includes(name))
      .map((name) => {
        const hint = clusters.length > 0 ? suggest(name, clusters) : uncommitted;
        return error(`no commit of this branch has a cluster ${quote(name)}`, { hint });
      });
    for (const glob of this.ids) {
      if (ids.some(idMatcher([glob])) || clusters.includes(glob.replace(/\/$/, ''))) continue;
      const depth = glob.split('/').filter(Boolean).length;
      const starts = new Set(ids.map((id) => id.split('/').slice(0, depth).join('/')));
      const meant = ids.find((id) => id.endsWith(`/${glob}`)) ?? closest(glob, starts);
      const hint = meant ? `Did you mean "${meant}"?` : `An id is <cluster>/<template>/<name>. ${uncommitted}`;
      problems.push(error(`no commit of this branch has an instance that matches ${quote(glob)}`, { hint }));
    }
    return problems;
  }
}

function idOf(path: string): string | undefined {
  const parts = INSTANCE_PATH.exec(path);
  return parts === null ? undefined : `${parts[1]}/${parts[2]}`;
}

function clusterOf(idOrPath: string): string {
  return idOrPath.slice(0, idOrPath.indexOf('/'));
}

function pathGlobs(idGlob: string): string[] {
  const parts = idGlob.split('/').filter(Boolean);
  // Where git would read a part differently, everything below its parent is matched.
  const special = parts.findIndex((part) => part.includes('**') || !/^[\w*?][\w*?.-]*$/.test(part));
  if (special >= 0) return [[...parts.slice(0, special), EVERYTHING].join('/')];
  if (parts.length < 3) return [[...parts, EVERYTHING].join('/')];
  const [cluster, template, name] = parts;
  return [`${cluster}/${template}/${name}.yaml`, `${cluster}/${template}/*-of-*/${name}.yaml`];
}

/** The deepest folder that holds all that the globs match. */
function sharedFolder(globs: readonly string[]): string {
  let folder = /^(?:[^*?/]+\/)*/.exec(globs[0] ?? '')?.[0] ?? '';
  while (!globs.every((glob) => glob.startsWith(folder))) folder = folder.replace(/[^/]+\/$/, '');
  return folder;
}
