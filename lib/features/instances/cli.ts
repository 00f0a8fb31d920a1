import {
  approvals,
  clusters,
  defineCommand,
  dryRun,
  instanceId,
  list,
  optional,
  pairs,
  required,
  toggle,
  where,
} from '../../cli/command';
import { count, listSome } from '../../core/text';
import { printEdit } from '../../fleet/cli';
import * as commands from './index';

const allowPlainSecrets = toggle('--allow-plain-secrets', 'save values that are marked secret, in clear text');

const add = defineCommand({
  name: 'add',
  summary: 'add an instance, and synth',
  description: 'Writes clusters/<cluster>/<template>/<name>.yaml and dist/. If the synth would fail, no file changes.',
  parameters: {
    id: instanceId,
    set: pairs('--set <key=value>', "a value, read by the template's schema; dots nest (repeatable)"),
    setFile: pairs('--set-file <key=path>', "a value that is a file's text (repeatable)"),
    allowPlainSecrets,
    ttl: optional('--ttl <duration>', 'expire after this long, such as 2h or 7d'),
    expiresAt: optional('--expires-at <timestamp>', 'expire at this date, or this time with its zone'),
    namespace: optional('--namespace <name>', "a namespace in place of the template's"),
    labels: pairs('--label <key=value>', 'a label (repeatable)'),
    annotations: pairs('--annotation <key=value>', 'an annotation (repeatable)'),
    ...approvals,
    dryRun,
  },
  examples: [
    { command: 'add prod-eu/worker/refunds --set queue=refunds', description: 'Add a worker' },
    { command: 'add dev/scratch/demo --set-file keys=id.pub --ttl 2h', description: 'Add an instance for two hours' },
  ],
  run: commands.add,
  print(result, out): void {
    printEdit(result, out, [
      ...Object.entries(result.allocated).map(([key, value]) => `Allocated ${key}: ${value}`),
      ...result.nodePorts.map(
        ({ nodePort, port, service }) => `Node port ${nodePort} leads to port ${port} of the Service ${service}.`,
      ),
      ...(result.expiresAt === undefined ? [] : [`It expires at ${result.expiresAt}.`]),
    ]);
  },
});

const set = defineCommand({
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

const remove = defineCommand({
  name: 'remove',
  summary: 'remove an instance, and synth',
  description: "Deletes the instance's file, or its entry in a list, and its objects in dist/. All other text stays.",
  parameters: { id: instanceId, ...approvals, dryRun },
  examples: [{ command: 'remove prod-eu/worker/refunds', description: 'Remove a worker' }],
  run: commands.remove,
  print: (result, out) => printEdit(result, out),
});

const move = defineCommand({
  name: 'move',
  summary: 'move an instance to another cluster, and synth',
  description: 'Moves the entry with its values, comments and expiry. Data on volumes does not move.',
  parameters: { id: instanceId, cluster: required('<cluster>', 'the cluster to move it to'), ...approvals, dryRun },
  examples: [{ command: 'move prod-eu/worker/refunds prod-us', description: 'Run a worker on another cluster' }],
  run: commands.move,
  print(result, out): void {
    printEdit(result, out, [
      `${result.from} becomes ${result.id}, with its own values and expiry and the new cluster's defaults.`,
      'Its objects are deleted on one cluster and created on the other. Data on volumes does not move.',
    ]);
  },
});

const expire = defineCommand({
  name: 'expire',
  summary: 'remove the instances that are past their deadline, and synth',
  description: 'Removes expired entries from the data files, and their objects from dist/. Run it on a schedule.',
  parameters: { clusters, where, ...approvals, dryRun },
  examples: [{ command: 'expire --dry-run', description: 'See what has expired' }],
  run: commands.expire,
  print(result, out): void {
    const all = [...result.expired, ...result.inCode.map(({ id }) => id)];
    const note =
      all.length === 0 ? 'Nothing has expired.' : `${count(all.length, 'instance')} expired: ${listSome(all)}.`;
    printEdit(result, out, [note]);
  },
});

export const instancesCommands = [add, set, remove, move, expire];
