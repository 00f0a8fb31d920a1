import { sha256Hex } from '../core/digest';
import { readSource, type SourceEdit } from '../project/source-edits';
import { Note } from './note';

/** An edit whose output is not yet written, and the removals that its command approved. */
export interface UnfinishedEdit {
  /** The digest of each file's new text. */
  readonly files: Readonly<Record<string, string>>;
  readonly named: readonly string[];
  readonly reverted: readonly string[];
}

const NONE: UnfinishedEdit = { files: {}, named: [], reverted: [] };

const noteOf = (root: string): Note<UnfinishedEdit> => new Note(root, 'unfinished-edit');

/** What a killed command left. It counts only while every file is as that command meant to save it. */
export function unfinishedEdit(root: string): UnfinishedEdit {
  const edit = { ...NONE, ...noteOf(root).read() };
  return Object.entries(edit.files).every(([file, digest]) => digestOf(readSource(root, file)) === digest)
    ? edit
    : NONE;
}

/** Runs `save`, which writes the edits and their output, so that the next command can finish it after a kill. */
export function asUnfinishedEdit(
  root: string,
  edits: readonly SourceEdit[],
  { named = [], reverted = [] }: Partial<UnfinishedEdit>,
  save: () => void,
): void {
  const earlier = unfinishedEdit(root);
  const edit = {
    files: { ...earlier.files, ...Object.fromEntries(edits.map(({ file, after }) => [file, digestOf(after)])) },
    named: [...earlier.named, ...named],
    reverted: [...earlier.reverted, ...reverted],
  };
  noteOf(root).during(edit, save);
}

export function forgetUnfinishedEdit(root: string): void {
  noteOf(root).write(undefined);
}

function digestOf(text: string | null): string {
  return text === null ? 'deleted' : sha256Hex(text);
}
