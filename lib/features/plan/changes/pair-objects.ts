import { FleetError, problemsOf } from '../../../core/errors';
import type { Header } from '../../../formats/header';
import { readOutputObjects } from '../../../formats/output-reader';
import { type KubeObject, objectKey } from '../../../kubernetes/objects';
import type { ClusterComparison, FormerFile } from '../../../output/compare';
import type { ResolvedInstance } from '../../../resolve/model';

/** An instance's file, or a `_fleet/` file, that differs. The headers are the same object if their text is the same. */
export interface ChangedFile {
  readonly id: string;
  readonly instance: ResolvedInstance | undefined;
  readonly oldText: string;
  readonly oldHeader: Header | undefined;
  readonly newHeader: Header | undefined;
}

/** An object that differs or has moved. `from` and `to` are the ids of its old and its new file. */
export interface ObjectPair {
  readonly before?: KubeObject;
  readonly after?: KubeObject;
  readonly from?: string;
  readonly to?: string;
}

const SEPARATOR = '\n---\n';
const HAS_CONTENT = /^[^#\n]/m;

/** Matches a cluster's old and new objects by identity. Documents whose text is unchanged are not parsed. */
export function pairObjects({ unchanged, fresh, former }: ClusterComparison): ObjectPair[] {
  const formerByPath = new Map(former.map((file) => [file.path, file]));
  const earlier = new Map<string, ObjectPair>();
  const remember = (file: FormerFile, documents: Iterable<string>): void => {
    for (const before of readDocuments(file, documents)) earlier.set(objectKey(before), { before, from: file.id });
  };

  const later: { after: KubeObject; to: string }[] = [];
  for (const { path, id, text, objects } of fresh) {
    const old = formerByPath.get(path);
    const oldDocuments = old ? documentsOf(old.text) : [];
    const documents = old ? documentsOf(text) : [];
    objects.forEach((after, index) => {
      const at = oldDocuments.indexOf(documents[index] as string);
      if (at < 0) later.push({ after, to: id });
      else oldDocuments.splice(at, 1);
    });
    if (old) remember(old, oldDocuments);
  }
  for (const file of former) if (file.isGone) remember(file, documentsOf(file.text));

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
  return [...pairs, ...earlier.values()];
}

/** Splits a file into documents. The writer indents all multi-line text, so only a real separator matches. */
function documentsOf(text: string): string[] {
  const documents = (text.endsWith('\n') ? text.slice(0, -1) : text).split(SEPARATOR);
  return HAS_CONTENT.test(documents[0] as string) ? documents : documents.slice(1);
}

function readDocuments({ text, source }: FormerFile, documents: Iterable<string>): KubeObject[] {
  try {
    return [...documents].flatMap((document) => readOutputObjects(`---\n${document}\n`, source));
  } catch (thrown) {
    if (!FleetError.isFleetError(thrown)) throw thrown;
    return failAsUnreadable(text, source);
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
