import { createHash } from 'node:crypto';
import { type DataMap, isMap, ownValue } from '../../core/data';
import { problemsOf } from '../../core/errors';
import { type Problem, warning } from '../../core/problem';
import { quote } from '../../core/text';
import { type GitFile, type GitFolder, readFiles } from '../../exec/git';
import { type Header, isGenerated, readHeader } from '../../formats/header';
import { normalizeText } from '../../output/compare';
import { HIDDEN } from '../../secrets/values';
import type { HistoryInstance } from './model';
import type { InstanceFile } from './selection';

/** Files are read in batches, so that the texts of a large fleet's history are never all in memory. */
const FILES_AT_ONCE = 20_000;

/** What is kept of one committed text of a file. */
interface Version {
  readonly isGenerated: boolean;
  /** A hash of the text below the header. */
  readonly objects: string;
  readonly header?: Header;
  /** Why there is no header. */
  readonly problem?: string;
}

/** Reads each committed text once, and warns once of each file whose header cannot be used. */
export class Versions {
  private readonly byBlob = new Map<string, Version>();
  private readonly warnings = new Map<string, Problem>();

  /** By instance, the values that `valuesOf` returned last. */
  private readonly newer = new Map<string, DataMap>();

  constructor(private readonly folder: GitFolder) {}

  get problems(): Problem[] {
    return [...this.warnings.values()];
  }

  load(files: readonly GitFile[]): void {
    const distinct = new Map(files.map((file) => [file.blob, file]));
    const unread = [...distinct.values()].filter(({ blob }) => !this.byBlob.has(blob));
    for (let start = 0; start < unread.length; start += FILES_AT_ONCE) {
      const some = unread.slice(start, start + FILES_AT_ONCE);
      readFiles(this.folder, some).forEach((text, index) => {
        const { blob, path } = some[index] as GitFile;
        this.byBlob.set(blob, toVersion(normalizeText(text), path));
      });
    }
  }

  /** A loaded file, which `commit` holds at the place of the instance `id`. */
  get({ path, blob }: GitFile, id: string, commit: string): Version {
    const version = this.byBlob.get(blob) as Version;
    const named = version.header?.id ?? id;
    const problem = named === id ? version.problem : `the header is that of ${quote(named)}`;
    const key = `${path} ${problem}`;
    if (problem !== undefined && !this.warnings.has(key)) {
      const hint = `To see the file, run: git show ${commit.slice(0, 12)}:./dist/${path}`;
      this.warnings.set(key, warning(`in commit ${commit.slice(0, 7)}, ${problem}`, { file: `dist/${path}`, hint }));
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

function toVersion(text: string, path: string): Version {
  const end = text.search(/\n(?!#)/);
  const objects = createHash('sha1')
    .update(end < 0 ? '' : text.slice(end))
    .digest('base64');
  if (!isGenerated(text)) return { isGenerated: false, objects, problem: 'the file is hand-written: it has no header' };
  try {
    // A copy, since a slice of a string keeps the whole of it in memory.
    const comments = Buffer.from(end < 0 ? text : text.slice(0, end)).toString();
    return { isGenerated: true, objects, header: readHeader(comments, path) };
  } catch (thrown) {
    return { isGenerated: true, objects, problem: problemsOf(thrown)[0]?.message };
  }
}

/** Hides in an old value whatever the newer one hides: it may have been committed before it was marked as secret. */
function hide(value: unknown, newer: unknown): unknown {
  if (newer === HIDDEN) return HIDDEN;
  // Items can move within a list, so what any newer item hides is hidden in every old one.
  if (Array.isArray(value) && Array.isArray(newer)) {
    const hiding = newer.filter((item) => JSON.stringify(item).includes(HIDDEN));
    return value.map((item) => hiding.reduce(hide, item));
  }
  if (!isMap(value) || !isMap(newer)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, hide(item, ownValue(newer, key))]));
}
