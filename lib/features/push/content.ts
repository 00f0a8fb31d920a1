import { isUtf8 } from 'node:buffer';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { problemsOf } from '../../core/errors';
import { error, type Problem } from '../../core/problem';
import { fileNameProblem } from '../../delivery';
import { readOutputObjects } from '../../formats/output-reader';
import { objectKey, objectName } from '../../kubernetes/objects';
import type { ArtifactFiles } from '../../oci/artifact';
import { normalizeText } from '../../output/compare';
import type { OutputFolder } from '../../output/output-folder';

/** What editors, file managers, merges and git leave behind. */
const LEFTOVER =
  /(?:^|\/)(?:\.git(?:ignore|attributes|keep|modules)?|\.DS_Store|Thumbs\.db|desktop\.ini|\.[_#][^/]*|#[^/]*#)(?:\/|$)|(?:~|\.(?:sw[a-p]|tmp|bak|orig|rej))$/;

export function isLeftover(file: string): boolean {
  return LEFTOVER.test(file);
}

/** A cluster's folder, as its artifact holds it. */
interface ClusterContent {
  readonly files: ArtifactFiles;
  /** Those of the files that were not generated. */
  readonly handWritten: readonly string[];
  /** Links, pipes and the like, which no artifact can hold. */
  readonly irregular: readonly string[];
}

/** Generated files come as synth wrote them, whatever a checkout did to their line ends; others byte for byte. */
export function readClusterContent(dist: OutputFolder, cluster: string): ClusterContent {
  const scanned = dist.scan(cluster);
  const files = new Map<string, Buffer>([...scanned.files].map(([name, text]) => [name, Buffer.from(text)]));
  const handWritten: string[] = [];
  const irregular: string[] = [];
  for (const name of [...scanned.foreign.keys()].sort()) {
    if (isLeftover(name)) continue;
    const file = path.join(dist.folder, cluster, name);
    if (name !== '' && fs.lstatSync(file).isFile()) {
      handWritten.push(name);
      files.set(name, fs.readFileSync(file));
    } else irregular.push(name);
  }
  return { files, handWritten, irregular };
}

export const MANIFEST_FILE = /\.ya?ml$/;

/** What in a cluster's folder would break an engine, or mean different things to different engines. */
export function inspectHandWritten(content: ClusterContent, describe: (path: string) => string): Problem[] {
  const problems = content.irregular.map((name) =>
    error('an artifact can hold only regular files, and this is a link or a special file', {
      file: describe(name),
      hint: 'Put a copy in its place, or remove it.',
    }),
  );
  const manifests: string[] = [];
  for (const name of content.handWritten) {
    const bad = fileNameProblem(name);
    if (bad) problems.push(error(bad.message, { file: describe(name), hint: bad.hint }));
    else if (!MANIFEST_FILE.test(name)) continue;
    else if (isUtf8(content.files.get(name) as Buffer)) manifests.push(name);
    else problems.push(error('this file is not UTF-8', { file: describe(name), hint: 'Save it as UTF-8.' }));
  }
  if (manifests.length === 0) return problems;

  const handWritten = new Set(content.handWritten);
  const owners = new Map<string, string>();
  for (const name of [...[...content.files.keys()].filter((name) => !handWritten.has(name)), ...manifests]) {
    const file = describe(name);
    try {
      for (const object of readOutputObjects(normalizeText(String(content.files.get(name))), file)) {
        const owner = owners.get(objectKey(object));
        const hint = 'Keep one of the two: Flux fails on a duplicate.';
        if (owner) problems.push(error(`${owner} holds this object too`, { file, object: objectName(object), hint }));
        else owners.set(objectKey(object), file);
      }
    } catch (thrown) {
      problems.push(...problemsOf(thrown));
    }
  }
  return problems;
}
