import { FleetError } from '../core/errors';
import { error, type Problem } from '../core/problem';
import type { Job, JobResult } from './pool-worker';
import { runAll } from './run';

const INSTALL_HINT =
  'Install kustomize (https://kubectl.docs.kubernetes.io/installation/kustomize/) or kubectl, and put it on the PATH.';

/** Builds in parallel, and gives each folder's YAML or its problem. `folders` maps each to its name in messages. */
export function buildKustomizations(folders: ReadonlyMap<string, string>): Map<string, string | Problem> {
  const results = build([...folders.keys()]);
  return new Map(
    [...folders].map(([folder, shown], index) => {
      const { status, stdout, stderr } = results[index] as JobResult;
      return [folder, status === 0 ? stdout : failureOf(stderr, folder, shown)];
    }),
  );
}

function failureOf(stderr: string, folder: string, shown: string): Problem {
  const reason = stderr.slice(Math.max(0, stderr.search(/^error: /im))).replace(/^error: /i, '');
  return error(`kustomize failed: ${reason.replaceAll(folder, shown).replace(/\s+/g, ' ') || 'it gave no reason'}`, {
    file: shown,
    hint: `Fix the kustomization until "kustomize build ${shown}" works.`,
  });
}

/** Falls back on kubectl, which has kustomize built in. If neither starts, the error is kustomize's. */
function build(folders: readonly string[]): JobResult[] {
  const jobs = (verb: string): Job[] => folders.map((folder) => ({ args: [verb, folder] }));
  try {
    return runAll('kustomize', jobs('build'), { installHint: INSTALL_HINT });
  } catch (thrown) {
    try {
      return runAll('kubectl', jobs('kustomize'));
    } catch (second) {
      throw FleetError.isFleetError(second) ? thrown : second;
    }
  }
}
