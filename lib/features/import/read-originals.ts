import * as path from 'node:path';
import { plainSecretProblems, problemOf } from '../../check/check-objects';
import { displayPath } from '../../core/call-site';
import { FleetError, fail, failOnErrors } from '../../core/errors';
import { error, type Problem, warning } from '../../core/problem';
import { count, quote } from '../../core/text';
import { buildKustomizations } from '../../exec/kustomize';
import { kustomizationAt, type ManifestInFile, readKustomizeOutput } from '../../formats/manifest-reader';
import { DNS_LABEL_RULE, isDnsLabel } from '../../kubernetes/names';
import { readPaths } from '../../project/read-paths';
import { isExported, withoutServerFields } from './exported';
import { instanceNames } from './instance-names';
import type { Original } from './model';

export interface ReadOriginal extends Original {
  /** As messages show it. */
  readonly path: string;
}

const SECRET_HINT = 'Encrypt it with SOPS, or take it out of these manifests and make it elsewhere.';

/** Builds or reads each path, and names it. It throws the problems of all. */
export function readOriginals(folder: string, paths: readonly string[], allowPlainSecrets: boolean): ReadOriginal[] {
  if (paths.length === 0) fail('there is nothing to import', { hint: 'Give an overlay, a folder or a file.' });
  const resolved = paths.map((given) => path.resolve(folder, given));
  const targets = [...new Set(resolved.map((target) => kustomizationAt(target) ?? target))];
  const shown = (target: string): string => displayPath(folder, target) || '.';
  const names = instanceNames(targets.map((target) => target.replace(/\.(?:ya?ml|json)$/i, '').split(path.sep)));
  const built = buildKustomizations(new Map(targets.filter(kustomizationAt).map((one) => [one, shown(one)])));
  const problems: Problem[] = [];

  function manifestsOf(target: string, file: string): ManifestInFile[] {
    const output = built.get(target);
    if (output === undefined) return readPaths(folder, [target], problems);
    try {
      if (typeof output !== 'string') throw new FleetError([output]);
      const manifests = readKustomizeOutput(Buffer.from(output), `${file}/<kustomize output>`);
      if (manifests.length === 0) fail('the kustomization builds no object', { file, hint: 'Leave this path out.' });
      return manifests;
    } catch (thrown) {
      if (!FleetError.isFleetError(thrown)) throw thrown;
      problems.push(...thrown.problems);
      return [];
    }
  }

  const originals = targets.map((target, at) => {
    const [name, file] = [names[at] as string, shown(target)];
    const twin = targets[names.indexOf(name)] as string;
    if (twin !== target) {
      problems.push(error(`this path and ${shown(twin)} give the same name`, { file, hint: 'Rename one of them.' }));
    } else if (!isDnsLabel(name)) {
      const hint = `Rename it. ${DNS_LABEL_RULE}`;
      problems.push(error(`the path gives the instance the name ${quote(name)}, which is not legal`, { file, hint }));
    }
    const manifests = manifestsOf(target, file);
    if (!allowPlainSecrets) problems.push(...manifests.flatMap(plainSecrets));
    return { name, path: file, objects: manifests.map(({ object }) => object) };
  });
  failOnErrors(problems);
  return originals;
}

/** The originals with any object that was saved from a cluster made fit to apply. */
export function cleanExports(originals: readonly ReadOriginal[], notes: Problem[]): ReadOriginal[] {
  const { length } = originals.flatMap(({ objects }) => objects.filter(isExported));
  if (length > 0) {
    const hint = "Look for what else the server chose, such as a Service's clusterIP.";
    notes.push(
      warning(`${count(length, 'object')} came from a cluster: status and the server's metadata are left out`, {
        hint,
      }),
    );
  }
  return originals.map((original) => ({
    ...original,
    objects: original.objects.map((object) => (isExported(object) ? withoutServerFields(object) : object)),
  }));
}

function plainSecrets({ object, file, line }: ManifestInFile): Problem[] {
  return plainSecretProblems(object, 'error', SECRET_HINT).map((fault) => ({ file, line, ...problemOf(fault) }));
}
