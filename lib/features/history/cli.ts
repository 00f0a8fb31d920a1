import { clusters, defineCommand, list, optional } from '../../cli/command';
import type { Printer, Span } from '../../cli/printer';
import { formatPath, groupBy } from '../../core/data';
import { count, listSome } from '../../core/text';
import * as commands from './index';
import type { HistoryChange, HistoryCommit, HistoryResult, HistoryState, HistoryValueChange } from './model';

const history = defineCommand({
  name: 'history',
  summary: 'show what was committed for each instance, when and by whom',
  description: 'Reads the commits of this branch and loads no code. A date with no time means 00:00 UTC.',
  parameters: {
    ids: list('[ids...]', 'only the instances whose ids match these globs, removed ones too'),
    clusters,
    at: optional('--at <date or ref>', 'show the releases and values at that point, in place of the changes'),
    since: optional('--since <date or ref>', 'only the changes since that point'),
    limit: optional('--limit <n>', 'at most this many commits, or 0 for all (default: 20, or all with --since)'),
  },
  examples: [
    { command: 'history prod-eu/worker/billing', description: "One instance's changes" },
    { command: 'history --cluster prod-eu --at 2027-01-31', description: 'What a cluster had as that day began' },
  ],
  run: ({ limit, ...input }) => commands.history({ ...input, limit: limit === undefined ? undefined : Number(limit) }),
  print(result, out): void {
    if ('instances' in result) printState(result, out);
    else printChanges(result, out);
  },
});

const SIGNS = { added: ['green', '+'], changed: ['yellow', '~'], removed: ['red', '-'] } as const;
/** A commit's entries for one action are grouped by their details. Groups beyond this many are summed up in one. */
const MAX_GROUPS = 5;
const IDS_SHOWN = 5;

function printChanges({ changes, more }: HistoryResult, out: Printer): void {
  if (changes.length === 0) out.line('No commit changed these instances.');
  groupBy(changes, ({ commit }) => commit).forEach((ofCommit, index) => {
    const first = ofCommit[0] as HistoryChange;
    if (index > 0) out.line();
    printHeading(first, out);
    for (const ofAuthors of groupBy(ofCommit, authorsOf)) {
      const merger = first.mergedBy === undefined ? '' : `, merged by ${first.mergedBy}`;
      out.line(['dim', `by ${authorsOf(ofAuthors[0] as HistoryChange)}${merger}`]);
      for (const alike of groupBy(ofAuthors, ({ action }) => action)) printEntries(alike, out);
    }
  });
  if (more) out.line('\nThere are older changes. Raise --limit, or give 0 for all.');
}

function printState({ instances, ...commit }: HistoryState, out: Printer): void {
  printHeading(commit, out);
  out.line(['dim', `by ${commit.author}`]);
  if (instances.length === 0) out.line('This commit holds none of these instances.');
  for (const { id, release, expiresAt, values = {}, unreadable } of instances) {
    out.line('  ', ['bold', id]);
    if (unreadable) printDetail(out, 'its header is unreadable');
    if (release !== undefined) printDetail(out, `release: ${release}`);
    if (expiresAt !== undefined) printDetail(out, `expiresAt: ${expiresAt}`);
    for (const [key, value] of Object.entries(values)) {
      printDetail(out, `${formatPath(['values', key])}: ${JSON.stringify(value)}`);
    }
  }
}

function printHeading({ commit, time, subject }: HistoryCommit, out: Printer): void {
  out.line(['yellow', commit.slice(0, 7)], `  ${time}  `, ['bold', subject]);
}

function printEntries(changes: readonly HistoryChange[], out: Printer): void {
  const groups = groupBy(changes, (change) => detailsOf(change).join('\n'));
  // The largest groups are shown in full, so that a few exceptions do not hide what the commit did to the rest.
  const bySize = groups.toSorted((a, b) => b.length - a.length);
  const whole =
    groups.length <= MAX_GROUPS ? groups : bySize.slice(0, MAX_GROUPS - 1).filter((group) => group.length > 1);
  for (const group of whole) printEntry(group, detailsOf(group[0] as HistoryChange), out);
  const rest = groups.filter((group) => !whole.includes(group));
  if (rest.length === 0) return;
  const details = rest.map(([first]) => detailsOf(first as HistoryChange));
  const shared = details.reduce((common, lines) => common.filter((line) => lines.includes(line)));
  printEntry(rest.flat(), [...shared, 'and more that differs between them: name one, or use --json'], out);
}

function printEntry(changes: readonly HistoryChange[], details: readonly string[], out: Printer): void {
  const { action } = changes[0] as HistoryChange;
  const ids = changes.map(({ instance }) => instance);
  const amount: Span = ids.length > 1 ? `${count(ids.length, 'instance')}: ` : '';
  out.line('  ', SIGNS[action], ` ${action} `, amount, listSome(ids, IDS_SHOWN));
  for (const detail of details) printDetail(out, detail);
}

function printDetail(out: Printer, text: string): void {
  out.line('      ', text.replaceAll('\n', '\\n'));
}

function detailsOf({ action, release, expiresAt, values, objectsChanged, unreadable }: HistoryChange): string[] {
  if (unreadable) return ['a header is unreadable, so the values are not known'];
  const line = (name: string, before: string | undefined, after: string | undefined): string =>
    action === 'changed' && before !== after
      ? `${name}: ${before ?? '(none)'} → ${after ?? '(none)'}`
      : `${name}: ${after ?? before}`;
  const valueLine = ({ path, before, after }: HistoryValueChange): string =>
    line(`values${path.startsWith('[') ? '' : '.'}${path}`, JSON.stringify(before), JSON.stringify(after));
  const lines = values.map(valueLine);
  if (expiresAt.before !== expiresAt.after) lines.unshift(line('expiresAt', expiresAt.before, expiresAt.after));
  if (lines.length === 0 && release.before === release.after && action === 'changed') {
    lines.push('only its objects changed');
  } else if (!objectsChanged) lines.push('its objects stayed the same');
  if ((release.before ?? release.after) !== undefined) lines.unshift(line('release', release.before, release.after));
  return lines;
}

function authorsOf({ author, coAuthors = [] }: HistoryChange): string {
  return [author, ...coAuthors].join(', ');
}

export const historyCommands = [history];
