import { readHeader } from '../formats/header';
import { readOutputObjects } from '../formats/output-reader';
import { withoutBom } from '../formats/text';
import type { KubeObject } from '../kubernetes/objects';
import type { OutputFile } from '../render/model';

/** The texts of a cluster's manifests, by their path in its folder. */
export type ClusterFiles = ReadonlyMap<string, string>;

/** Undoes what a checkout or an editor on Windows does to a file. */
export function normalizeText(text: string): string {
  return withoutBom(text).replaceAll('\r\n', '\n');
}

/** A baseline's file that is gone or has other text now. */
export interface FormerFile {
  readonly path: string;
  /** How messages name it. */
  readonly source: string;
  readonly id: string;
  readonly text: string;
  readonly isGone: boolean;
}

/** One cluster's files against a baseline's. */
export interface ClusterComparison {
  readonly cluster: string;
  readonly unchanged: readonly OutputFile[];
  /** Files that are new, or have new text. */
  readonly fresh: readonly OutputFile[];
  readonly former: readonly FormerFile[];
}

export type ChangeKind = 'added' | 'changed' | 'removed';

/** False for the ids of `_fleet/` files. */
export function isInstanceId(id: string): boolean {
  return !id.startsWith('/_fleet/', id.indexOf('/'));
}

/** Compares by text. Nothing is parsed but the headers of files that are gone. */
export function compareCluster(
  cluster: string,
  before: ClusterFiles,
  after: readonly OutputFile[],
  describe: (path: string) => string,
): ClusterComparison {
  const unchanged: OutputFile[] = [];
  const fresh: OutputFile[] = [];
  const former: FormerFile[] = [];
  for (const file of after) {
    const { path, id } = file;
    const text = before.get(path);
    (text === file.text ? unchanged : fresh).push(file);
    if (text !== undefined && text !== file.text)
      former.push({ path, source: describe(path), id, text, isGone: false });
  }
  if (unchanged.length + former.length < before.size) {
    const paths = new Set(after.map((file) => file.path));
    for (const [path, text] of before) {
      if (paths.has(path)) continue;
      const source = describe(path);
      former.push({ path, source, id: idOf(cluster, path, text, source), text, isGone: true });
    }
  }
  return { cluster, unchanged, fresh, former };
}

/** A cluster's manifests in one place, such as a commit or an artifact. */
export interface Side {
  readonly texts: ClusterFiles;
  /** How messages name a file. */
  readonly describe: (path: string) => string;
}

export function compareTexts(cluster: string, before: Side, after: Side): ClusterComparison {
  return compareCluster(cluster, before.texts, filesOf(cluster, after), before.describe);
}

/** Manifests that were not rendered in this run. */
export function filesOf(cluster: string, { texts, describe }: Side): OutputFile[] {
  return [...texts].map(([path, text]) => {
    const source = describe(path);
    return withLazyObjects({ path, id: idOf(cluster, path, text, source), text }, source);
  });
}

/** The file is parsed when its objects are first read. */
export function withLazyObjects({ path, id, text }: Omit<OutputFile, 'objects'>, source: string): OutputFile {
  return new UnparsedFile(path, id, text, source);
}

class UnparsedFile implements OutputFile {
  #objects: KubeObject[] | undefined;
  readonly #source: string;

  constructor(
    readonly path: string,
    readonly id: string,
    readonly text: string,
    source: string,
  ) {
    this.#source = source;
  }

  get objects(): KubeObject[] {
    this.#objects ??= readOutputObjects(this.text, this.#source);
    return this.#objects;
  }
}

/** A hand-written file gets an id like those of the generated files that belong to no instance. */
function idOf(cluster: string, path: string, text: string, source: string): string {
  // The folder decides which cluster syncs a file, even if it was renamed or copied there.
  const generated = readHeader(text, source)?.id.replace(/^[^/]*/, () => cluster);
  const stem = (): string => path.toLowerCase().replace(/^_fleet\/|\.ya?ml$/g, '');
  return generated ?? `${cluster}/_fleet/${stem().replace(/[^a-z0-9.-]+/g, '-')}`;
}

/** What happened to each id that differs. An instance whose file moves has changed. */
export function changesOf({ unchanged, fresh, former }: ClusterComparison): Map<string, ChangeKind> {
  const changes = new Map<string, ChangeKind>(former.map((file) => [file.id, 'removed']));
  for (const { id } of fresh) changes.set(id, changes.has(id) ? 'changed' : 'added');
  if (former.length > 0) for (const { id } of unchanged) if (changes.has(id)) changes.set(id, 'changed');
  return changes;
}
