import { clusters, defineCommand, EXIT, list, optional, where } from '../../cli/command';
import { hasErrors } from '../../core/problem';
import { count } from '../../core/text';
import * as commands from './index';

const validate = defineCommand({
  name: 'validate',
  summary: 'check the fleet, or any manifests, as an API server would',
  description: 'Needs no cluster and writes nothing. Exits with 1 if there is an error.',
  parameters: {
    paths: list('[paths...]', 'files, folders, kustomizations, or - for standard input; without any, the fleet'),
    kubernetesVersion: optional('--kubernetes-version <version>', "check for this version, in place of each cluster's"),
    crds: list('--crds <path>', 'with paths: a file or folder of CRDs (repeatable)'),
    clusters,
    where,
  },
  examples: [
    { command: 'validate --kubernetes-version 1.34', description: 'See what an upgrade of the clusters would break' },
    { command: 'validate overlays/prod --crds crds', description: 'Check manifests that no fleet made' },
  ],
  run: commands.validate,
  print({ objects, problems }, out): void {
    const errors = problems.filter(({ severity }) => severity === 'error').length;
    const warnings = problems.length - errors;
    out.line(`${count(objects, 'object')} checked: ${count(errors, 'error')}, ${count(warnings, 'warning')}.`);
  },
  exitCode: ({ problems }) => (hasErrors(problems) ? EXIT.failed : EXIT.done),
});

export const validateCommands = [validate];
