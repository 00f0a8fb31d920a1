import { createHash } from 'node:crypto';
import { type DataMap, isMap, ownValue } from '../../core/data';
import { problemsOf } from '../../core/errors';
import { type Problem, warning } from '../../core/problem';
import { quote } from '../../core/text';
import { type GitFile, type GitFolder, readFiles } from '../../exec/git';
import { streamFiles } from '../../exec/git-stream';
import { type Header, isGenerated, readHeader } from '../../formats/header';
import { normalizeText } from '../../output/compare';
import { HIDDEN } from '../../secrets/values';
import type { HistoryInstance } from './model';
import type { InstanceFile } from './selection';

/** Files are read in batches, so that the texts of a large fleet's history are never all in memory. */
const FILES_AT_ONCE = 20_000;

/** What is kept of one committed text of a file. */
interface Version {
  readonly blob: string;
  readonly isGenerated: boolean;
  /** The text of the header. */
  readonly comments: string;
  /** The text below the header, or a hash of it in a version that is kept for long. */
  readonly objects: string;
  readonly header: Header | undefined;
  /** Why there is no header. */
  readonly problem: string | undefined;
}

/** Reads committed texts, and warns once of each file whose header cannot be used. Use `load` or `stream`, not both. */
export class Versions {
  private readonly byBlob = new Map<string, Version>();
  private latest: Version | undefined;
  private previous: Version | undefined;
  private readonly warnings = new Map<string, { readonly commit: string; readonly problem: Problem }>();

  /** By instance, the values that `valuesOf` returned last. */
  private readonly newer = new Map<string, DataMap>();

  constructor(private readonly folder: GitFolder) {}

  get problems(): Problem[] {
    return this.problemsInOrderOf([]);
  }

  /** The warnings, sorted as the commits are that hold their files. */
  problemsInOrderOf(commits: readonly (string | undefined)[]): Problem[] {
    const places = new Map(commits.map((commit, index) => [commit, index]));
    const placeOf = (commit: string): number => places.get(commit) ?? 0;
    return [...this.warnings.values()].sort((a, b) => placeOf(a.commit) - placeOf(b.commit)).map((one) => one.problem);
  }

  /** Keeps the files for later, and reads each only once. */
  load(files: readonly GitFile[]): void {
    const distinct = new Map(files.map((file) => [file.blob, file]));
    const unread = [...distinct.values()].filter(({ blob }) => !this.byBlob.has(blob));
    for (let start = 0; start < unread.length; start += FILES_AT_ONCE) {
      const some = unread.slice(start, start + FILES_AT_ONCE);
      readFiles(this.folder, some).forEach((text, index) => {
        const version = toVersion(some[index] as GitFile, text);
        const objects = createHash('sha1').update(version.objects).digest('base64');
        this.byBlob.set(version.blob, { ...version, objects });
      });
    }
  }

  /** Reads the files in turn, and tells `onLoaded` how many it has read. Only the last two are loaded at that time. */
  stream(files: readonly GitFile[], onLoaded: (count: number) => void): Promise<void> {
    let count = 0;
    return streamFiles(this.folder, files, (file, text) => {
      this.previous = this.latest;
      this.latest = toVersion(file, text, this.previous);
      onLoaded(++count);
    });
  }

  /** A loaded file, which `commit` holds at the place of the instance `id`. */
  get({ path, blob }: GitFile, id: string, commit: string): Version {
    const { latest, previous } = this;
    const version = (
      latest?.blob === blob ? latest : previous?.blob === blob ? previous : this.byBlob.get(blob)
    ) as Version;
    const named = version.header?.id ?? id;
    const problem = named === id ? version.problem : `the header is that of ${quote(named)}`;
    if (problem === undefined) return version;
    const key = `${path} ${problem}`;
    if (!this.warnings.has(key)) {
      const hint = `To see the file, run: git show ${commit.slice(0, 12)}:./dist/${path}`;
      const message = `in commit ${commit.slice(0, 7)}, ${problem}`;
      this.warnings.set(key, { commit, problem: warning(message, { file: `dist/${path}`, hint }) });
    }
    return version;
  }

  /** The instance as a loaded file records it, unless the file is hand-written. */
  instanceOf({ id, ...file }: InstanceFile, commit: string): HistoryInstance | undefined {
    const { isGenerated, header } = this.get(file, id, commit);
    if (!isGenerated) return undefined;
    if (header === undefined) return { id, unreadable: true };
    return { id, release: header.release, expiresAt: header.expiresAt, values: this.valuesOf(id, header) };
  }

  /** A version's values as they may be shown. An instance's versions must come newest first. */
  valuesOf(id: string, header: Header | undefined): DataMap {
    if (header?.values === undefined) return {};
    const values = hide(header.values, this.newer.get(id)) as DataMap;
    this.newer.set(id, values);
    return values;
  }

  /** Makes `valuesOf` hide all that this newer file of the instance hides. */
  noteHiddenValues(id: string, { blob }: GitFile): void {
    this.valuesOf(id, this.byBlob.get(blob)?.header);
  }
}

function toVersion({ blob, path }: GitFile, committed: string, neighbour?: Version): Version {
  const text = normalizeText(committed);
  const end = text.search(/\n(?!#)/);
  const top = end < 0 ? text : text.slice(0, end);
  const objects = text.slice(top.length);
  // A change to a template leaves the header as it was.
  if (top === neighbour?.comments) {
    const { isGenerated, comments, header, problem } = neighbour;
    return { blob, isGenerated, comments, objects, header, problem };
  }
  // A copy, since a slice of a string keeps the whole of it in memory.
  const comments = Buffer.from(top).toString();
  let header: Header | undefined;
  let problem: string | undefined;
  try {
    header = readHeader(comments, path);
    if (header === undefined) problem = 'the file is hand-written: it has no header';
  } catch (thrown) {
    problem = problemsOf(thrown)[0]?.message;
  }
  return { blob, isGenerated: header !== undefined || isGenerated(comments), comments, objects, header, problem };
}

/** Hides in an old value whatever the newer one hides: it may have been committed before it was marked as secret. */
function hide(value: unknown, newer: unknown): unknown {
  if (newer === HIDDEN) return HIDDEN;
  if (!hidesAny(newer)) return value;
  // Items can move within a list, so what any newer item hides is hidden in every old one.
  if (Array.isArray(value) && Array.isArray(newer)) {
    const hiding = newer.filter(hidesAny);
    return value.map((item) => hiding.reduce(hide, item));
  }
  if (!isMap(value) || !isMap(newer)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, hide(item, ownValue(newer, key))]));
}

function hidesAny(value: unknown): boolean {
  return value === HIDDEN || (typeof value === 'object' && value !== null && Object.values(value).some(hidesAny));
}
