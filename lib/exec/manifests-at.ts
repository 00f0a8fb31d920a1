import * as fs from 'node:fs';
import { displayPath } from '../core/call-site';
import { codeOf, FleetError, fail, failOnErrors, problemsOf } from '../core/errors';
import { error, type Problem } from '../core/problem';
import {
  kustomizationAt,
  type ManifestInFile,
  manifestSourcesAt,
  type ReadOptions,
  readKustomizeOutput,
  readManifestFile,
} from '../formats/manifest-reader';
import { buildKustomizations } from './kustomize';

/**
 * The objects of a file, a kustomization, or a folder of those. Finding none is an error.
 * A part that cannot be read is added to `problems` if that is given, and is otherwise thrown.
 */
export function readManifestsAt(
  target: string,
  root: string | undefined,
  problems?: Problem[],
  options?: ReadOptions,
): ManifestInFile[] {
  const shown = displayPath(root, target) || '.';
  if (!fs.existsSync(target)) fail(`${shown} does not exist`, { hint: 'Give the path of a YAML file or a folder.' });
  const unreadable: Problem[] = [];
  const manifests = manifestSourcesAt(target, root).flatMap((source) => {
    const folder = kustomizationAt(source);
    const file = displayPath(root, folder ?? source) || '.';
    try {
      if (folder === undefined) return readManifestFile(source, file, options);
      const built = buildKustomizations(new Map([[folder, file]])).get(folder) as string | Problem;
      if (typeof built !== 'string') throw new FleetError([built]);
      return readKustomizeOutput(Buffer.from(built), `${file}/<kustomize output>`);
    } catch (thrown) {
      if (codeOf(thrown)) unreadable.push(error(`the file cannot be read: ${codeOf(thrown)}`, { file }));
      else for (const problem of problemsOf(thrown)) unreadable.push(problem);
      return [];
    }
  });
  if (problems === undefined) failOnErrors(unreadable);
  for (const problem of unreadable) problems?.push(problem);
  if (manifests.length === 0 && unreadable.length === 0) {
    fail(`${shown} holds no Kubernetes object`, { hint: 'Put objects in it, or remove what refers to it.' });
  }
  return manifests;
}
