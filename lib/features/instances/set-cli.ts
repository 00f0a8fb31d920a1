import { approvals, defineCommand, dryRun, list, optional, pairs, required, toggle } from '../../cli/command';
import { count } from '../../core/text';
import { printEdit } from '../../fleet/cli';
import * as commands from './index';

export const allowPlainSecrets = toggle('--allow-plain-secrets', 'save values that are marked secret, in clear text');

export const set = defineCommand({
  name: 'set',
  summary: "change instances' own values or their deadline, and synth",
  description:
    'Edits their entries and keeps all other text. An instance that TypeScript declares or places gets a file that ' +
    'adjusts it on that cluster. The change applies at once, without waves.',
  parameters: {
    id: required('<id>', "an instance's id, or a glob such as 'prod-*/worker/*'"),
    set: pairs('[key=value...]', "values, read by the template's schema; dots nest"),
    setFile: pairs('--set-file <key=path>', "a value that is a file's text (repeatable)"),
    allowPlainSecrets,
    unset: list('--unset <key>', 'remove a value, so that its default applies (repeatable)'),
    ttl: optional('--ttl <duration>', 'the instances expire this long from now, such as 2h or 7d'),
    ...approvals,
    dryRun,
  },
  examples: [
    { command: 'set prod-eu/worker/billing replicas=5', description: 'Scale one worker' },
    { command: "set 'dev/worker/*' --unset logLevel", description: 'Return to the default' },
    { command: 'set dev/scratch/demo --ttl 4h', description: 'Keep an instance for four more hours' },
  ],
  run: commands.set,
  print(result, out): void {
    const { ids, expiresAt } = result;
    const deadline = expiresAt === undefined ? '' : `, which will expire at ${expiresAt}`;
    const note =
      ids.length === 0 ? 'Every entry is like that already.' : `Set on ${count(ids.length, 'instance')}${deadline}.`;
    printEdit(result, out, [note]);
  },
});
