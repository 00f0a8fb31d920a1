import * as path from 'node:path';
import { checkObjects, isServedCrd, plainSecretProblems, problemOf, unknownKinds } from '../../check/check-objects';
import { groupBy } from '../../core/data';
import { fail, problemsOf } from '../../core/errors';
import { error, type Problem } from '../../core/problem';
import { Build } from '../../fleet/build';
import type { ManifestInFile } from '../../formats/manifest-reader';
import { Admission } from '../../kubernetes/admission';
import { isKubernetesVersion, type KubeObject, objectKey, objectName } from '../../kubernetes/objects';
import { ClusterApi } from '../../kubernetes/validation/cluster-api';
import { loadProject } from '../../project/load-project';
import type { ClusterSelection, CommandOptions } from '../../project/options';
import { readPaths } from '../../project/read-paths';
import { areDistinct, clustersIn, sharedIn } from './clusters-in-paths';

export interface ValidateOptions extends CommandOptions, ClusterSelection {
  /** Files, folders and kustomizations from `cwd`, or `-` for standard input. @default the fleet is checked */
  readonly paths?: readonly string[];
  /** Such as `1.33`. @default each cluster's own, or else the newest that is known */
  readonly kubernetesVersion?: string;
  /** With `paths`: files and folders that hold CRDs, besides those among the manifests. */
  readonly crds?: readonly string[];
}

export interface ValidateResult {
  /** Errors and warnings. */
  readonly problems: readonly Problem[];
  /** How many objects were checked. */
  readonly objects: number;
}

export async function validate(options: ValidateOptions = {}): Promise<ValidateResult> {
  const { paths = [], kubernetesVersion, clusters, where, crds } = options;
  if (kubernetesVersion !== undefined && !isKubernetesVersion(kubernetesVersion)) {
    fail(`"${kubernetesVersion}" is not a Kubernetes version`, { hint: 'Give one such as 1.33.' });
  }
  if (paths.length > 0) {
    if (clusters || where) fail('paths have no clusters to pick from', { hint: 'Give either paths, or clusters.' });
    return validateFiles(options.cwd ?? '.', paths, crds ?? [], kubernetesVersion);
  }
  if (crds) fail('--crds goes with paths', { hint: "For the fleet, list them in the fleet's `crds`." });

  const project = await loadProject(options.cwd, { now: options.now, kubernetesVersion });
  let build: Build | undefined;
  try {
    build = new Build({ ...project, kubernetesVersion }, { ...options, triesWorkingCopies: true });
    return { problems: build.validate(), objects: build.counts.objects };
  } catch (thrown) {
    return { problems: problemsOf(thrown), objects: build?.counts.objects ?? 0 };
  }
}

/** Checks manifests that no fleet made. A plain Secret is only a warning, since they need not be meant for git. */
export function validateFiles(
  cwd: string,
  paths: readonly string[],
  crdPaths: readonly string[],
  version: string | undefined,
): ValidateResult {
  const unreadable: Problem[] = [];
  const manifests = readPaths(cwd, paths, unreadable);
  const objects = manifests.map(({ object }) => object);
  const given = readPaths(cwd, crdPaths, unreadable).map(({ object }) => object);
  const api = new ClusterApi(version, [...given, ...objects].filter(isServedCrd));

  const clusters = clustersIn(manifests);
  const shared = sharedIn(clusters);
  const admissions = new Map<KubeObject, Admission>();
  for (const cluster of clusters) {
    const admission = new Admission(
      api,
      [...new Set([...shared, ...cluster])].map(({ object }) => object),
    );
    for (const { object } of cluster) admissions.set(object, admission);
  }
  const admissionOf = (object: KubeObject): Admission => admissions.get(object) as Admission;

  const byObject = new Map(manifests.map((manifest) => [manifest.object, manifest]));
  const problems = [
    ...groupsOf(manifests).flatMap((group) => checkObjects(group, api, admissionOf)),
    ...objects.flatMap((object) => plainSecretProblems(object, 'warning', 'Encrypt it before you commit it.')),
  ];
  const found = problems.map((problem) => {
    const { file, lineOf } = byObject.get(problem.object) as ManifestInFile;
    return { file, line: lineOf(problem.path), ...problemOf(problem) };
  });
  const unknown = unknownKinds(objects, api, 'Give its CustomResourceDefinition with --crds.');
  return {
    problems: [...unreadable, ...found, ...repeats(manifests), ...unknown, ...api.skippedRules],
    objects: objects.length,
  };
}

/** The objects that can refer to each other: a folder's or a file's, unless it holds two versions of one object. */
function groupsOf(manifests: readonly ManifestInFile[]): KubeObject[][] {
  return groupBy(manifests, ({ file }) => path.posix.dirname(file))
    .flatMap((folder) => (areDistinct(folder) ? [folder] : groupBy(folder, ({ file }) => file)))
    .flatMap((group) => (areDistinct(group) ? [group] : group.map((manifest) => [manifest])))
    .map((group) => group.map(({ object }) => object));
}

function repeats(manifests: readonly ManifestInFile[]): Problem[] {
  return groupBy(manifests, ({ file, object }) => `${file}\n${objectKey(object)}`).flatMap(([first, second]) => {
    if (first === undefined || second === undefined) return [];
    const details = { file: second.file, line: second.line, object: objectName(second.object) };
    return [error(`the object is also at line ${first.line}`, { ...details, hint: 'Keep one of them.' })];
  });
}
