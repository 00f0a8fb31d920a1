import { isUtf8 } from 'node:buffer';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { problemsOf } from '../core/errors';
import { error, type Problem } from '../core/problem';
import { listSome } from '../core/text';
import { fileNameProblem } from '../delivery';
import { missingApplyOptions } from '../delivery/apply-options';
import { MARKER_FILE, SHARED_FOLDER } from '../delivery/layout';
import { readOutputObjects } from '../formats/output-reader';
import { objectKey, objectName } from '../kubernetes/objects';
import type { OutputFile } from '../render/model';
import { type ClusterFiles, normalizeText } from './compare';

/** What editors, file managers, merges and git leave behind. */
const LEFTOVER =
  /(?:^|\/)(?:\.git(?:ignore|attributes|keep|modules)?|\.DS_Store|Thumbs\.db|desktop\.ini|\.[_#][^/]*|#[^/]*#)(?:\/|$)|(?:~|\.(?:sw[a-p]|tmp|bak|orig|rej))$/;

export function isLeftover(file: string): boolean {
  return LEFTOVER.test(file);
}

/** The files that the engines read objects from. */
const MANIFEST_FILE = /\.ya?ml$/;

/** Whether the engines read a file with this path as plain objects. */
export function isManifestFile(file: string): boolean {
  return MANIFEST_FILE.test(file) && !isLeftover(file) && fileNameProblem(file) === undefined;
}

export function manifestTexts(files: ReadonlyMap<string, Buffer>): ClusterFiles {
  const manifests = [...files].filter(([name]) => isManifestFile(name));
  return new Map(manifests.map(([name, bytes]) => [name, normalizeText(String(bytes))]));
}

/** What users put in a cluster's folder, without the leftovers. Paths are relative to the folder. */
export interface HandWritten {
  readonly files: ReadonlyMap<string, Buffer>;
  /** Links, pipes and the like. */
  readonly irregular: readonly string[];
}

/** Reads those of a cluster's files that were not generated, byte for byte. */
export function readHandWritten(clusterFolder: string, names: Iterable<string>): HandWritten {
  const files = new Map<string, Buffer>();
  const irregular: string[] = [];
  for (const name of [...names].sort()) {
    if (isLeftover(name)) continue;
    const file = path.join(clusterFolder, name);
    if (name !== '' && fs.lstatSync(file).isFile()) files.set(name, fs.readFileSync(file));
    else irregular.push(name);
  }
  return { files, irregular };
}

/** What would break an engine, or mean different things to different engines, beside these generated files. */
export function inspectHandWritten(
  { files, irregular }: HandWritten,
  generated: readonly OutputFile[],
  describe: (path: string) => string,
): Problem[] {
  const problems = irregular.map((name) =>
    error("a cluster's folder can hold only regular files, and this is a link or a special file", {
      file: describe(name),
      hint: 'Put a copy in its place, or remove it.',
    }),
  );
  const manifests = new Map<string, string>();
  const units = unitFolders(generated);
  for (const [name, bytes] of files) {
    const bad = fileNameProblem(name) ?? coverageProblem(name, units);
    if (bad) problems.push(error(bad.message, { file: describe(name), hint: bad.hint }));
    else if (!MANIFEST_FILE.test(name)) continue;
    else if (isUtf8(bytes)) manifests.set(describe(name), normalizeText(String(bytes)));
    else problems.push(error('this file is not UTF-8', { file: describe(name), hint: 'Save it as UTF-8.' }));
  }
  if (manifests.size === 0) return problems;

  const owners = new Map<string, string>();
  for (const file of generated) for (const object of file.objects) owners.set(objectKey(object), describe(file.path));
  const missingFrom = missingApplyOptions(generated.flatMap(({ objects }) => objects));
  for (const [file, text] of manifests) {
    try {
      for (const object of readOutputObjects(text, file)) {
        const owner = owners.get(objectKey(object));
        const hint = 'Keep one of the two: Flux fails on a duplicate.';
        if (owner) problems.push(error(`${owner} holds this object too`, { file, object: objectName(object), hint }));
        else owners.set(objectKey(object), file);
        for (const [key, value] of Object.entries(missingFrom(object))) {
          const message = 'this object does not say how to apply it, so the engine could miss the removal of a field';
          problems.push(
            error(message, { file, object: objectName(object), hint: `Give it the annotation ${key}: ${value}` }),
          );
        }
      }
    } catch (thrown) {
      problems.push(...problemsOf(thrown));
    }
  }
  return problems;
}

/** Each unit besides the root has a marker, so there are none on a cluster that is not split. */
function unitFolders(generated: readonly OutputFile[]): string[] {
  return generated.flatMap((file) =>
    file.path.endsWith(`/${MARKER_FILE}`) ? file.path.slice(0, -MARKER_FILE.length) : [],
  );
}

function coverageProblem(name: string, units: readonly string[]): ReturnType<typeof fileNameProblem> {
  const folders = [`${SHARED_FOLDER}/`, ...units];
  if (units.length === 0 || !MANIFEST_FILE.test(name) || folders.some((folder) => name.startsWith(folder)))
    return undefined;
  return {
    message: 'the cluster is split, and no sync object covers this file, so nothing would apply it',
    hint: `Move it into one of these folders of the cluster: ${listSome(folders, 5)}.`,
  };
}
