import * as fs from 'node:fs';
import * as path from 'node:path';
import { isMap, memoize } from '../core/data';
import { codeOf, FleetError, fail } from '../core/errors';
import { readText } from '../formats/text';
import { isKubernetesVersion, type KubeObject } from '../kubernetes/objects';

export const ADMISSION_FOLDER = 'admission';

/** `admission/clusters/<cluster>.json`. It names files of `admission/objects/`, which clusters share. */
export interface AdmissionIndex {
  readonly kubernetesVersion: string;
  readonly objects: readonly string[];
}

/** What `discover --admission` saw on a cluster. */
export interface SavedAdmission {
  readonly objects: readonly KubeObject[];
}

export const indexFileOf = (cluster: string): string => `${ADMISSION_FOLDER}/clusters/${cluster}.json`;
export const objectsFileOf = (name: string): string => `${ADMISSION_FOLDER}/objects/${name}.json`;

const HINT = 'Restore it from git, or run "cdk8s-fleet discover --admission" again.';

/** Reads by cluster, and each file once. A damaged or missing part throws, since the checks would pass without it. */
export function savedAdmissionReader(root: string): (cluster: string) => SavedAdmission {
  const objectsIn = memoize((name: string): KubeObject[] => {
    const file = objectsFileOf(name);
    const objects = readJson(root, file);
    if (Array.isArray(objects) && objects.every(isObject)) return objects;
    return fail(objects === undefined ? 'the file is missing' : 'this is not a list of objects', { file, hint: HINT });
  });
  return memoize((cluster: string): SavedAdmission => {
    const index = readAdmissionIndex(root, cluster);
    return { objects: index?.objects.flatMap(objectsIn) ?? [] };
  });
}

/** A damaged file gives none. The checks report it, and the command that replaces it must still load the fleet. */
export function savedVersion(root: string, cluster: string): string | undefined {
  try {
    return readAdmissionIndex(root, cluster)?.kubernetesVersion;
  } catch (thrown) {
    if (FleetError.isFleetError(thrown)) return undefined;
    throw thrown;
  }
}

export function readAdmissionIndex(root: string, cluster: string): AdmissionIndex | undefined {
  const file = indexFileOf(cluster);
  const index = readJson(root, file);
  if (index === undefined) return undefined;
  const { kubernetesVersion, objects } = Object(index) as Record<string, unknown>;
  const isName = (name: unknown): boolean => typeof name === 'string' && /^[\w.-]+$/.test(name);
  if (isKubernetesVersion(kubernetesVersion) && Array.isArray(objects) && objects.every(isName)) {
    return { kubernetesVersion, objects };
  }
  return fail('this is not a version and a list of files', { file, hint: HINT });
}

function isObject(value: unknown): value is KubeObject {
  return (
    isMap(value) && typeof value.apiVersion === 'string' && typeof value.kind === 'string' && isMap(value.metadata)
  );
}

function readJson(root: string, file: string): unknown {
  try {
    return JSON.parse(readText(fs.readFileSync(path.join(root, file)), file));
  } catch (thrown) {
    if (codeOf(thrown) === 'ENOENT' || codeOf(thrown) === 'ENOTDIR') return undefined;
    if (thrown instanceof SyntaxError) fail('this is not JSON', { file, hint: HINT });
    throw thrown;
  }
}
