import { defineCommand, dryRun } from '../../cli/command';
import { count } from '../../core/text';
import * as commands from './index';

const schemas = defineCommand({
  name: 'schemas',
  summary: 'write JSON Schemas of the data files, for editors',
  description: "Writes schemas/ from the templates' values. Run it again after you change them.",
  parameters: { dryRun },
  examples: [{ command: 'schemas', description: 'Bring schemas/ up to date' }],
  run: commands.schemas,
  print({ changed, dryRun: isDryRun }, out): void {
    for (const file of changed) out.line(['yellow', '~ '], file);
    if (changed.length === 0) out.line('schemas/ is up to date.');
    else out.line(`${count(changed.length, 'schema')} ${isDryRun ? 'would be written' : 'written'}.`);
  },
});

export const schemasCommands = [schemas];
