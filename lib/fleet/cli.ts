import { approvals, base, clusters, defineCommand, dryRun, EXIT, where } from '../cli/command';
import type { Printer, Style } from '../cli/printer';
import { count, listSome } from '../core/text';
import type { EditResult } from './change-sources';
import * as commands from './index';
import type { Changes, OutputSummary } from './summary';
import type { SynthResult } from './synth';

export const synthCommand = defineCommand({
  name: 'synth',
  summary: 'render the fleet into dist/',
  description: 'Renders and checks every instance, then writes dist/<cluster>/. A failed run leaves dist/ as it was.',
  parameters: { clusters, where, ...approvals, dryRun },
  examples: [
    { command: 'synth', description: 'Write dist/ for every cluster' },
    { command: 'synth --where env=prod --dry-run', description: 'See which files would change in production' },
    { command: "synth --allow-delete 'prod-eu/worker/*'", description: 'Approve removing the workers of one cluster' },
  ],
  run: commands.synth,
  print(result, out): void {
    printChanges(result, out);
    const outcome = describeChanges(result) || 'dist/ is up to date';
    out.line(`${describeSize(result)}: ${outcome}.`, result.dryRun ? ' This was a dry run: nothing was written.' : '');
    printTrailer(result, out);
  },
});

export const checkCommand = defineCommand({
  name: 'check',
  summary: 'say whether dist/ is up to date',
  description: 'Renders the fleet and compares it with dist/, writing nothing. Exits with 2 if they differ.',
  parameters: {
    clusters,
    where,
    base: { ...base, description: 'run the gate against dist/ as it is in this git commit' },
    ...approvals,
  },
  examples: [
    { command: 'check', description: 'Fail if someone forgot to synth' },
    { command: 'check --base origin/main', description: 'In a pull request, also refuse what nobody approved' },
  ],
  run: commands.check,
  print(result, out): void {
    printChanges(result, out);
    const { expired, upToDate } = result;
    if (expired.length > 0) {
      out.line(`${count(expired.length, 'instance')} expired since the last synth: ${listSome(expired)}.`);
    }
    const outcome = upToDate ? 'dist/ is up to date.' : 'dist/ is out of date. Run "cdk8s-fleet synth".';
    out.line(`${describeSize(result)}: ${outcome}`);
  },
  exitCode: (result) => (result.upToDate ? EXIT.done : EXIT.differences),
});

const IDS_SHOWN = 20;
const KINDS: readonly [keyof Changes, Style, string][] = [
  ['added', 'green', '+'],
  ['changed', 'yellow', '~'],
  ['removed', 'red', '-'],
];

/** Lists what was added, changed and removed, cutting long lists short. */
function printChanges(summary: OutputSummary, out: Printer): void {
  for (const [kind, style, sign] of KINDS) {
    const ids = [...summary[kind], ...summary.shared[kind]];
    for (const id of ids.slice(0, IDS_SHOWN)) out.line([style, `${sign} ${id}`]);
    if (ids.length > IDS_SHOWN)
      out.line(['dim', `${sign} … and ${ids.length - IDS_SHOWN} more; --json lists them all`]);
  }
}

/** Such as `2 files added, 1 file removed`. Empty when nothing differs. */
function describeChanges(summary: OutputSummary): string {
  return KINDS.map(([kind]) => ({ kind, files: summary[kind].length + summary.shared[kind].length }))
    .filter(({ files }) => files > 0)
    .map(({ kind, files }) => `${count(files, 'file')} ${kind}`)
    .join(', ');
}

/** Such as `12 instances on 3 clusters`. */
function describeSize({ instances, clusters }: OutputSummary): string {
  return `${count(instances, 'instance')} on ${count(clusters, 'cluster')}`;
}

export function printTrailer({ trailer }: Pick<SynthResult, 'trailer'>, out: Printer): void {
  if (trailer === undefined) return;
  out.line('End the commit message with this, or "push" and "check --base" will refuse the change:');
  for (const line of trailer.split('\n')) out.line(['bold', line]);
}

const FILES_SHOWN = 20;

/** Prints the source files that a command edited, the changes in `dist/`, its own `notes` and the trailer. */
export function printEdit(result: EditResult, out: Printer, notes: readonly string[] = []): void {
  const { files, dryRun } = result;
  for (const { file, action } of files.slice(0, FILES_SHOWN)) out.line(`${action} ${file}`);
  if (files.length > FILES_SHOWN) out.line(['dim', `… and ${files.length - FILES_SHOWN} more; --json lists them all`]);
  printChanges(result, out);
  for (const note of notes) out.line(note);
  printTrailer(result, out);
  if (dryRun) out.line('This was a dry run: nothing was written.');
}
