import { defineCommand, required } from '../../cli/command';
import { ENGINES, engineNamed } from '../../delivery';
import * as commands from './index';

const bootstrap = defineCommand({
  name: 'bootstrap',
  summary: 'print the sync objects that make a cluster follow dist/',
  description: `Apply them once, where ${ENGINES.map(({ title }) => title).join(' or ')} runs. After that the cluster keeps them up to date by itself.`,
  parameters: { cluster: required('<cluster>', 'the cluster to deliver to') },
  examples: [{ command: 'bootstrap prod-eu', description: 'Print the objects, to pipe into kubectl apply -f -' }],
  run: commands.bootstrap,
  notes({ cluster, engine, host, context }): string[] {
    const place = host === cluster ? `"${host}"` : `the hub "${host}", not on "${cluster}"`;
    const where = context === undefined ? '' : ` (context ${context})`;
    return [`Apply this on ${place}${where}. ${engineNamed(engine).title} must be installed there.`];
  },
  print(result, out): void {
    out.line(result.yaml.trimEnd());
  },
});

export const bootstrapCommands = [bootstrap];
