import { FleetError, problemsOf } from '../core/errors';
import { isGenerated } from '../formats/header';
import { readOutputObjects } from '../formats/output-reader';
import { type KubeObject, objectKey } from '../kubernetes/objects';
import type { ClusterComparison, FormerFile } from '../output/compare';
import type { OutputFile } from '../render/model';

/** An object that differs or has moved, with its old and its new file. */
export interface ObjectPair {
  readonly before?: KubeObject;
  readonly after?: KubeObject;
  readonly from?: FormerFile;
  readonly to?: OutputFile;
}

export interface Pairing {
  readonly pairs: readonly ObjectPair[];
  /** Hand-written files of the baseline that do not parse. */
  readonly unreadable: readonly FormerFile[];
}

const SEPARATOR = '\n---\n';
const HAS_CONTENT = /^[^#\n]/m;

/** Matches a cluster's old and new objects by identity. Documents whose text is unchanged are not parsed. */
export function pairObjects({ unchanged, fresh, former }: ClusterComparison): Pairing {
  const formerByPath = new Map(former.map((file) => [file.path, file]));
  const earlier = new Map<string, ObjectPair>();
  const unreadable: FormerFile[] = [];
  const remember = (from: FormerFile, documents?: readonly string[]): void => {
    const objects = readFormer(from, documents);
    if (objects === undefined) unreadable.push(from);
    for (const before of objects ?? []) earlier.set(objectKey(before), { before, from });
  };

  const later: { after: KubeObject; to: OutputFile }[] = [];
  for (const to of fresh) {
    const old = formerByPath.get(to.path);
    const documents = old && isGenerated(old.text) && isGenerated(to.text) ? documentsOf(to.text) : [];
    const oldDocuments = old && documents.length === to.objects.length ? documentsOf(old.text) : undefined;
    to.objects.forEach((after, index) => {
      const at = oldDocuments?.indexOf(documents[index] as string) ?? -1;
      if (at < 0) later.push({ after, to });
      else oldDocuments?.splice(at, 1);
    });
    if (old) remember(old, oldDocuments);
  }
  for (const file of former) if (file.isGone) remember(file);

  const pairs = later.map(({ after, to }): ObjectPair => {
    const key = objectKey(after);
    const { before, from } = earlier.get(key) ?? {};
    earlier.delete(key);
    return { before, after, from, to };
  });
  // A baseline can hold an object twice, as when a file was copied. It is not removed while any file has it.
  if (earlier.size > 0) {
    for (const file of [...unchanged, ...fresh]) for (const object of file.objects) earlier.delete(objectKey(object));
  }
  return { pairs: [...pairs, ...earlier.values()], unreadable };
}

/** Splits a generated file into documents. The writer indents all multi-line text, so only a real separator matches. */
function documentsOf(text: string): string[] {
  const documents = (text.endsWith('\n') ? text.slice(0, -1) : text).split(SEPARATOR);
  return HAS_CONTENT.test(documents[0] as string) ? documents : documents.slice(1);
}

/**
 * The objects of some of a file's documents, or of all. A generated file can be restored, so one that does not parse is
 * a failure. A hand-written one gives nothing, because the change may be the one that repairs it.
 */
export function readFormer({ text, source }: FormerFile, documents?: readonly string[]): KubeObject[] | undefined {
  try {
    if (documents === undefined) return readOutputObjects(text, source);
    return documents.flatMap((document) => readOutputObjects(`---\n${document}\n`, source));
  } catch (thrown) {
    if (!FleetError.isFleetError(thrown)) throw thrown;
    return isGenerated(text) ? failAsUnreadable(text, source) : undefined;
  }
}

/** Reports the problem's line in the whole file. The parser's message is left out, since it may quote a secret. */
function failAsUnreadable(text: string, file: string): never {
  let line: number | undefined;
  try {
    readOutputObjects(text, file);
  } catch (thrown) {
    line = problemsOf(thrown)[0]?.line;
  }
  const message = 'the earlier output is not a list of Kubernetes objects in valid YAML, so it cannot be compared';
  const hint = 'Restore the file from git, or choose a base that has it whole.';
  throw new FleetError([{ severity: 'error', file, line, message, hint }]);
}
