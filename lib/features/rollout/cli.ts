import {
  approvals,
  caFile,
  defineCommand,
  dryRun,
  instanceId,
  list,
  optional,
  pairs,
  required,
  toggle,
} from '../../cli/command';
import { type Printer, printTable } from '../../cli/printer';
import { count, listSome } from '../../core/text';
import { printEdit } from '../../fleet/cli';
import { releasesFolderOf } from '../../resolve/releases/names';
import * as commands from './index';
import type { PauseResult } from './pause';
import type { Promotion } from './promote';
import type { ReleaseResult } from './release';
import type { RollbackDetails } from './rollback';
import type { TemplateRollout } from './rollout';

const release = defineCommand({
  name: 'release',
  summary: 'freeze a template as its next release, and synth',
  description:
    'Freezes apps/<template>/ with its local imports, its files and its defaults. The first release pins every wave that does not ' +
    'follow the head; a later one waits for "promote". An unchanged template makes no release.',
  parameters: {
    template: required('<template>', "the template's name"),
    set: pairs('--set <key=value>', 'store a value for every instance, and release it (repeatable)'),
    unset: list('--unset <key>', 'remove a value that --set stored (repeatable)'),
    prune: toggle('--prune', 'make no release, and remove those that no pin, hold or rollback needs'),
    ...approvals,
    dryRun,
  },
  examples: [
    { command: 'release worker', description: "Freeze the worker's working copy" },
    { command: 'release worker --set tag=1.5.0', description: 'Ship an image, with no code edited' },
    { command: 'release worker --prune', description: 'Remove its releases that nothing needs' },
  ],
  run: commands.release,
  print: (result, out) => printEdit(result, out, notesOf(result)),
});

function notesOf({ template, release, created, pinned, unpinned, pruned }: ReleaseResult): string[] {
  const folder = releasesFolderOf(template);
  if (pruned.length > 0) return [`Removed ${pruned.join(', ')} from ${folder}/.`];
  if (release === undefined) return [`${template} has no release.`];
  const following = unpinned.length > 0 ? [`Following the head again: ${unpinned.join(', ')}.`] : [];
  if (!created) return [`The newest release of ${template} is still ${release}.`, ...following];
  return [
    `Released ${template} ${release} in ${folder}/${release}/.`,
    ...following,
    pinned.length > 0 ? `Pinned to it: ${pinned.join(', ')}.` : `Move it on with "cdk8s-fleet promote ${template}".`,
  ];
}

const promote = defineCommand({
  name: 'promote',
  summary: "move a template's newest release on by one wave, and synth",
  description:
    'Exits with 3 until the previous wave has been healthy on that release for its soak and passes its "verify", and the window is open. ' +
    'With no template it promotes all that can move, and waiting is no failure. It also rolls back what fails in a wave with "onFailure".',
  parameters: {
    template: optional('[template]', 'only this template'),
    offline: toggle('--offline', 'ask no cluster, and count the soak from rollout.yaml'),
    force: toggle('--force', 'skip the promotion checks and the window; needs --reason'),
    reason: optional('--reason <text>', 'why, recorded in rollout.yaml'),
    timeout: optional('--timeout <duration>', 'how long to wait for each answer (30s)'),
    caFile,
    ...approvals,
    dryRun,
  },
  examples: [
    { command: 'promote worker', description: 'One wave on, if the checks pass' },
    { command: 'promote', description: 'On a schedule: whatever is ready' },
  ],
  run: commands.promote,
  print(result, out): void {
    printEdit(result, out, [
      ...result.rolledBack.flatMap(({ template, reason, ...undone }) => [
        `${template}: ${reason}`,
        ...rollbackNotes({ template, ...undone }),
      ]),
      ...result.promoted.flatMap(describe),
      ...result.completed.flatMap(({ template, wave, release, verified }) => [
        `${template}: ${release} has passed its trial in "${wave}", the last wave.`,
        ...verified.map(verifiedLine),
      ]),
      ...result.waiting.flatMap(({ template, release, wave, reasons }) =>
        reasons.map((reason) => `${template}: ${release} waits to go to "${wave}": ${reason}`),
      ),
      ...result.idle.map(({ template, reason }) => `${template}: nothing to promote: ${reason}.`),
    ]);
  },
});

function verifiedLine(line: string): string {
  return `Verified in ${line}`;
}

function describe(promotion: Promotion): string[] {
  const { template, wave, release, previous, instances, held, after, forced, verified = [] } = promotion;
  const how = forced ? 'by force' : after ? `after "${after}"` : 'with no earlier wave to try it';
  return [
    `${template}: "${wave}" goes from ${previous} to ${release} (${count(instances, 'instance')}), ${how}.`,
    ...verified.map(verifiedLine),
    ...(held.length > 0 ? [`Held, and not moved: ${listSome(held)}.`] : []),
  ];
}

const rollback = defineCommand({
  name: 'rollback',
  summary: "pin a template's waves back to an earlier release, and synth",
  description: 'The release that they leave is not promoted again. Running it twice goes no further back.',
  parameters: {
    template: required('<template>', "the template's name"),
    waves: list('--wave <name>', 'only this wave, and later ones that would be ahead of it (repeatable)'),
    to: optional('--to <release>', 'the release to go back to, such as v3'),
    reason: optional('--reason <text>', 'why, recorded in rollout.yaml'),
    ...approvals,
    dryRun,
  },
  examples: [
    { command: 'rollback worker', description: 'Take back the change that is on its way, or the last one' },
    { command: 'rollback worker --to v3', description: 'Go further back' },
  ],
  run: commands.rollback,
  print: (result, out) => printEdit(result, out, rollbackNotes(result)),
});

function rollbackNotes({ template, to, waves, rolledBack, held }: RollbackDetails): string[] {
  const notes = waves.map(({ name, from }) => `${template}: "${name}" goes back from ${from} to ${to}.`);
  if (waves.length === 0) notes.push(`${template} is back on ${to} already. To go further, name a release with --to.`);
  if (rolledBack.length > 0) notes.push(`Never promoted again: ${rolledBack.join(', ')}.`);
  if (waves.some(({ from }) => from === 'head')) {
    notes.push(`The working copy is unchanged. Fix it, and run "cdk8s-fleet release ${template}".`);
  }
  for (const { id, release } of held) notes.push(`${id} is held, and stays on ${release} until "unhold".`);
  return notes;
}

const hold = defineCommand({
  name: 'hold',
  summary: 'keep an instance on its release, and synth',
  description: 'Neither promote nor rollback moves it until unhold. Changes to its values still apply.',
  parameters: {
    id: instanceId,
    reason: optional('--reason <text>', 'why, recorded in rollout.yaml'),
    ...approvals,
    dryRun,
  },
  examples: [{ command: 'hold prod-eu/worker/billing', description: 'Leave one worker out of the rollout' }],
  run: commands.hold,
  print: (result, out) => printEdit(result, out, [`${result.id} is held on ${result.release}.`]),
});

const unhold = defineCommand({
  name: 'unhold',
  summary: 'let a held instance follow its wave again, and synth',
  description: 'Also clears the hold of an instance that is gone.',
  parameters: { id: instanceId, ...approvals, dryRun },
  examples: [{ command: 'unhold prod-eu/worker/billing', description: "Give a worker its wave's release" }],
  run: commands.unhold,
  print(result, out): void {
    const { id, from, release } = result;
    const now = release === undefined ? 'is no longer in the fleet' : `follows its wave again, on ${release}`;
    printEdit(result, out, [from === undefined ? `${id} is not held.` : `${id} was held on ${from}, and ${now}.`]);
  },
});

const pause = defineCommand({
  name: 'pause',
  summary: 'stop promoting a template, or every template',
  description:
    'Until "resume", promote neither moves nor rolls back anything. Waves that follow the head still get edits.',
  parameters: {
    template: optional('[template]', 'only this template'),
    reason: required('--reason <text>', 'why, recorded in rollout.yaml'),
    dryRun,
  },
  examples: [{ command: "pause worker --reason 'incident'", description: 'Stop the rollout where it is' }],
  run: commands.pause,
  print: printPauses,
});

const resume = defineCommand({
  name: 'resume',
  summary: 'end a pause',
  description: "With no template it ends the whole fleet's pause, and those of single templates stay.",
  parameters: { template: optional('[template]', 'only this template'), dryRun },
  examples: [{ command: 'resume worker', description: 'Let the rollout go on' }],
  run: commands.resume,
  print: printPauses,
});

function printPauses(result: PauseResult, out: Printer): void {
  const notes = result.paused.map(({ template = 'The whole fleet', reason }) => `${template} is paused: ${reason}`);
  if (notes.length === 0) notes.push('Nothing is paused.');
  if (result.files.length > 0) notes.push('Commit and push this, so that a scheduled "promote" sees it.');
  printEdit(result, out, notes);
}

const rollout = defineCommand({
  name: 'rollout',
  summary: 'show each wave, its release and what comes next',
  description: 'Reads only the project. "status" asks the clusters.',
  parameters: { template: optional('[template]', 'only this template') },
  examples: [{ command: 'rollout worker', description: 'How far the newest release has come' }],
  run: commands.rollout,
  print(result, out): void {
    result.templates.forEach((template, index) => {
      if (index > 0) out.line();
      printRollout(template, out);
    });
  },
});

function printRollout(shown: TemplateRollout, out: Printer): void {
  const { template, releases, rolledBack, workingCopy = 'unreleased', waves, holds, outlook } = shown;
  const names = releases.map((release) => (rolledBack.includes(release) ? `${release} (rolled back)` : release));
  out.line(['bold', template], `: ${names.join(', ') || 'no release'}`);
  const rows = waves.map(({ name, where, percent, soak, release, since = '', forced, reason, instances }) => [
    name,
    [where, percent < 100 && `${percent}%`].filter(Boolean).join(' ') || '-',
    soak === '0s' ? '' : soak,
    release === 'head' ? `head (${workingCopy})` : release,
    since,
    String(instances),
    String(holds.filter(({ wave }) => wave === name).length || ''),
    [forced && 'forced', reason?.replace(/\s+/g, ' ')].filter(Boolean).join(': '),
  ]);
  printTable(out, ['WAVE', 'WHERE', 'SOAK', 'RELEASE', 'SINCE', 'INSTANCES', 'HELD', 'NOTE'], rows);
  for (const { release, verified = [] } of waves)
    for (const line of verified) out.line(`${release} was verified in ${line}`);
  for (const { id, release, reason } of holds) out.line(`${id} is held on ${release}`, reason ? `: ${reason}` : '.');
  out.line(outlook);
}

export const rolloutCommands = [release, promote, rollback, hold, unhold, pause, resume, rollout];
