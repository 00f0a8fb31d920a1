import * as path from 'node:path';
import { plainSecretProblems, problemOf } from '../../check/check-objects';
import { displayPath } from '../../core/call-site';
import { copyData, groupBy } from '../../core/data';
import { FleetError, fail, failOnErrors, problemsOf } from '../../core/errors';
import { error, type Problem, warning } from '../../core/problem';
import { count, quote } from '../../core/text';
import { buildKustomizations } from '../../exec/kustomize';
import { kustomizationAt, type ManifestInFile, readKustomizeOutput } from '../../formats/manifest-reader';
import { DNS_LABEL_RULE, isDnsLabel, toNamePart } from '../../kubernetes/names';
import type { KubeObject } from '../../kubernetes/objects';
import { readPaths } from '../../project/read-paths';
import { isAllowedInClear } from '../../secrets/objects';
import type { Original } from './model';

const SECRET_HINT = 'Encrypt it with SOPS, or take it out of these manifests and make it elsewhere.';

const SERVER_FIELDS = ['uid', 'resourceVersion', 'generation', 'creationTimestamp', 'managedFields', 'selfLink'];
const TRACKING_KEYS = [
  'kubectl.kubernetes.io/last-applied-configuration',
  'deployment.kubernetes.io/revision',
  'kustomize.toolkit.fluxcd.io/name',
  'kustomize.toolkit.fluxcd.io/namespace',
  'argocd.argoproj.io/tracking-id',
];

/** Builds or reads each path, and names its instance. It reports the problems of all paths together. */
export function readOriginals(
  folder: string,
  paths: readonly string[],
  allowPlainSecrets: boolean | readonly string[],
): Original[] {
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
      problems.push(...problemsOf(thrown));
      return [];
    }
  }

  const originals = targets.map((target, at) => {
    const [name, file] = [names[at] as string, shown(target)];
    const firstWithName = targets[names.indexOf(name)] as string;
    if (firstWithName !== target) {
      const hint = 'Rename one of them.';
      problems.push(error(`this path and ${shown(firstWithName)} give the same name`, { file, hint }));
    } else if (!isDnsLabel(name)) {
      const hint = `Rename it. ${DNS_LABEL_RULE}`;
      problems.push(error(`the path gives the instance the name ${quote(name)}, which is not valid`, { file, hint }));
    }
    const manifests = manifestsOf(target, file);
    problems.push(
      ...manifests.filter(({ object }) => !isAllowedInClear(object, allowPlainSecrets)).flatMap(plainSecrets),
    );
    problems.push(...manifests.flatMap(largeIntegers));
    return { name, path: file, objects: manifests.map(({ object }) => object) };
  });
  failOnErrors(problems);
  return originals;
}

/** Removes what the server wrote from any object that was saved from a cluster. */
export function cleanExports(originals: readonly Original[], warnings: Problem[]): Original[] {
  const { length } = originals.flatMap(({ objects }) => objects.filter(isExported));
  if (length > 0) {
    const hint = "Look for what else the server chose, such as a Service's clusterIP.";
    const message = `${count(length, 'object')} came from a cluster: status and the server's metadata are left out`;
    warnings.push(warning(message, { hint }));
  }
  return originals.map((original) => ({ ...original, objects: original.objects.map(withoutServerFields) }));
}

function plainSecrets({ object, file, line }: ManifestInFile): Problem[] {
  return plainSecretProblems(object, 'error', SECRET_HINT).map((problem) => ({ file, line, ...problemOf(problem) }));
}

/** A template's values are numbers, which would round it. */
function largeIntegers({ object, file, line }: ManifestInFile): Problem[] {
  const holdsOne = (value: unknown): boolean =>
    typeof value === 'bigint' || (typeof value === 'object' && Object.values(value ?? {}).some(holdsOne));
  const hint = 'Include this file with Manifests instead, which keeps it exactly.';
  return holdsOne(object) ? [error('the object has an integer above 2^53', { file, line, hint })] : [];
}

/** Whether an object was saved from a cluster, as by `kubectl get -o yaml`. */
function isExported({ metadata }: KubeObject): boolean {
  return Boolean(metadata.uid || metadata.resourceVersion);
}

/** Removes what the server and the former engine wrote. An old `resourceVersion` would fail every apply. */
function withoutServerFields(object: KubeObject): KubeObject {
  if (!isExported(object)) return object;
  const { status: _status, ...rest } = copyData(object);
  for (const field of SERVER_FIELDS) delete rest.metadata[field];
  for (const key of TRACKING_KEYS) {
    delete rest.metadata.labels?.[key];
    delete rest.metadata.annotations?.[key];
  }
  return rest;
}

/** Names each path after its last segment. Paths that would share a name take more segments until they differ. */
export function instanceNames(paths: readonly (readonly string[])[]): string[] {
  const depths = paths.map(() => 1);
  for (;;) {
    const names = paths.map((segments, at) => toNamePart(segments.slice(-(depths[at] as number)).join('-')));
    const sameName = groupBy([...names.keys()], (at) => names[at] as string);
    const clashing = sameName.filter((group) => group.length > 1).flat();
    const deeper = clashing.filter((at) => (depths[at] as number) < (paths[at] as string[]).length);
    if (deeper.length === 0) return names;
    for (const at of deeper) depths[at] = (depths[at] as number) + 1;
  }
}
