import { approvals, defineCommand, dryRun, list, optional, pairs, required, toggle } from '../../cli/command';
import { count } from '../../core/text';
import { printEdit } from '../../fleet/cli';
import * as commands from './index';

const importManifests = defineCommand({
  name: 'import',
  summary: 'turn overlays, manifests, Helm values or an ApplicationSet into a template and a list, and synth',
  description:
    'Proves that the result renders the same objects. If it does not, or the synth would fail, no file changes.',
  parameters: {
    paths: list('<paths...>', 'kustomize overlays, folders or files, one for each instance; or an ApplicationSet'),
    template: required('--template <name>', "the name of a new template, or of one of the fleet's"),
    cluster: optional(
      '--cluster <name>',
      "the name of a new cluster, or of one of the fleet's; {name} is the instance's",
    ),
    namespace: optional(
      '--namespace <name>',
      'for objects that have none, in place of "default"; {name} is the instance\'s',
    ),
    chart: optional('--chart <chart>', "a chart's folder, name or oci:// address; the paths are then its values files"),
    repo: optional('--repo <url>', "the chart's repository"),
    chartVersion: optional('--chart-version <version>', 'the exact version of a remote chart'),
    release: optional('--release <name>', "each Helm release's name; {name} is the instance's, and the default"),
    only: list('--only <glob>', 'take only these Applications of an ApplicationSet'),
    variables: pairs('--var <key=value>', "fill in a variable of Flux's postBuild; {name} is the instance's"),
    text: list('--text <variable>', "keep what only looks like such a variable; '*' keeps all"),
    allowPlainSecrets: list('--allow-plain-secret <name>', 'let a new template commit this Secret in clear text'),
    sourcesOnly: toggle('--sources-only', 'write the sources even if a check refuses their objects, and do not synth'),
    ...approvals,
    dryRun,
  },
  examples: [
    {
      command: 'import overlays/acme overlays/globex --template shop --cluster prod-eu',
      description: 'Import two overlays',
    },
    {
      command: "import staging production --template shop --cluster '{name}'",
      description: 'Give each overlay a cluster of its name',
    },
    {
      command: 'import --chart charts/shop values-acme.yaml values-globex.yaml --template shop --cluster prod-eu',
      description: 'Import two Helm releases',
    },
    { command: 'import argo/shops.yaml --template shop', description: "Import an ApplicationSet's Applications" },
  ],
  run: (input) => commands.importManifests({ ...input, paths: input.paths ?? [] }),
  print(result, out, { sourcesOnly }): void {
    const { imported } = result;
    const total = (key: 'objects' | 'patches'): number => imported.reduce((sum, one) => sum + one[key], 0);
    const patches = total('patches') === 0 ? '' : `, with ${count(total('patches'), 'patch', 'patches')}`;
    const proof = `Imported ${count(imported.length, 'instance')}${patches}: ${count(total('objects'), 'object')}, equal to the originals.`;
    if (!sourcesOnly) return void printEdit(result, out, [proof]);
    for (const { file, action } of result.files) out.line(`${action} ${file}`);
    out.line(proof);
    out.line(
      result.dryRun
        ? 'This was a dry run: nothing was written.'
        : 'Run "cdk8s-fleet synth" to check them and write dist/.',
    );
  },
});

export const importCommands = [importManifests];
