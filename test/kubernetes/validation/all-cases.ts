import fs from 'node:fs';
import path from 'node:path';
import { formatPath } from '../../../lib/core/data';
import type { KubeObject } from '../../../lib/kubernetes/objects';
import { ClusterApi } from '../../../lib/kubernetes/validation/cluster-api';

/** An object, and the field for which a 1.34 server refuses it, if it does. */
export interface Case {
  name: string;
  object: KubeObject;
  refused?: string;
}

const FOLDER = path.join(__dirname, 'cases');

/** The default exports of the files in `cases/`. */
export const CASES: Case[] = fs
  .readdirSync(FOLDER)
  .filter((file) => file.endsWith('.ts'))
  .flatMap((file) => require(path.join(FOLDER, file)).default ?? []);

/** Our errors, each as `field: message`. */
export function errorsOf(object: KubeObject, version = '1.34'): string[] {
  return new ClusterApi(version, [])
    .check(object)
    .filter(({ severity }) => severity === 'error')
    .map((problem) => `${formatPath(problem.path)}: ${problem.message}`);
}
