import { FleetError, fail } from '../core/errors';
import { error, type Problem } from '../core/problem';
import { run, runAll } from './run';

const INSTALL_HINT =
  'Install kustomize (https://kubectl.docs.kubernetes.io/installation/kustomize/) or kubectl, and put it on the PATH.';

/** The YAML that a kustomization builds. `shown` is how messages name its folder. */
export function buildKustomization(folder: string, shown: string): Buffer {
  const { status, stdout, stderr } = withEither((program, verb) =>
    run(program, [verb, folder], { installHint: INSTALL_HINT }),
  );
  if (status === 0) return stdout;
  const { message, file, hint } = failureOf(stderr, folder, shown);
  return fail(message, { file, hint });
}

/** Builds many at once, and gives each one's YAML or its problem. The map is from folder to how messages name it. */
export function buildKustomizations(folders: ReadonlyMap<string, string>): Map<string, string | Problem> {
  const results = withEither((program, verb) => {
    const jobs = [...folders.keys()].map((folder) => ({ args: [verb, folder] }));
    return runAll(program, jobs, { installHint: INSTALL_HINT });
  });
  return new Map(
    [...folders].map(([folder, shown], index) => {
      const { status, stdout, stderr } = results[index] as (typeof results)[number];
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

function withEither<Result>(build: (program: string, verb: string) => Result): Result {
  try {
    return build('kustomize', 'build');
  } catch (thrown) {
    try {
      return build('kubectl', 'kustomize');
    } catch (second) {
      throw FleetError.isFleetError(second) ? thrown : second;
    }
  }
}
