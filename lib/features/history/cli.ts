import { clusters, defineCommand, list, optional, toggle } from '../../cli/command';
import type { Printer, Span } from '../../cli/printer';
import { formatPath, groupBy } from '../../core/data';
import { count, listSome } from '../../core/text';
import { shortRevision } from '../../delivery/status';
import type { AppliedCluster, AppliedHistory, AppliedState } from './applied/model';
import type { InstanceChange } from './changes';
import * as commands from './index';
import type {
  HistoryChange,
  HistoryCommit,
  HistoryInstance,
  HistoryResult,
  HistoryRollout,
  HistoryState,
  HistoryValueChange,
} from './model';

const history = defineCommand({
  name: 'history',
  summary: 'show what was committed or applied for each instance, and when',
  description: 'Reads the commits of this branch and loads no code. A date with no time means 00:00 UTC.',
  parameters: {
    ids: list('[ids...]', 'only the instances whose ids match these globs, removed ones too'),
    clusters,
    applied: toggle('--applied', 'show what the clusters were seen to have applied, in place of what was committed'),
    at: optional('--at <date or ref>', 'show the releases and values at that point, in place of the changes'),
    since: optional('--since <date or ref>', 'only the changes since that point'),
    limit: optional('--limit <n>', 'at most this many commits, or 0 for all (default: 20, or all with --since)'),
  },
  examples: [
    { command: 'history prod-eu/worker/billing', description: "One instance's changes" },
    { command: 'history --cluster prod-eu --at 2027-01-31', description: 'What a cluster had as that day began' },
    { command: 'history --applied prod-eu/worker', description: 'When each change reached the cluster' },
  ],
  run: ({ limit, ...input }) => commands.history({ ...input, limit: limit === undefined ? undefined : Number(limit) }),
  print(result, out): void {
    if ('events' in result) printEvents(result, out);
    else if ('clusters' in result) printApplied(result, out);
    else if ('instances' in result) printState(result, out);
    else printChanges(result, out);
  },
});

const SIGNS = { added: ['green', '+'], changed: ['yellow', '~'], removed: ['red', '-'] } as const;
/** A commit's entries for one action are grouped by their details. Groups beyond this many are summed up in one. */
const MAX_GROUPS = 5;
const IDS_SHOWN = 5;

function printChanges({ changes, rollouts, more }: HistoryResult, out: Printer): void {
  if (changes.length === 0) out.line('No commit changed these instances.');
  const commits = groupBy<HistoryChange | HistoryRollout>(changes, ({ commit }) => commit);
  for (const note of rollouts) {
    // A pause changes no instance, so its commit is not among the others.
    const same = commits.find(([first]) => first?.commit === note.commit);
    if (same) same.push(note);
    else commits.splice(commits.findLastIndex(([first]) => String(first?.time) >= note.time) + 1, 0, [note]);
  }
  commits.forEach((entries, index) => {
    const ofCommit = entries.filter((entry) => 'instance' in entry);
    const first = entries[0] as HistoryCommit & Partial<HistoryChange>;
    if (index > 0) out.line();
    printHeading(first, out);
    if (ofCommit.length === 0) out.line(['dim', `by ${first.author}`]);
    for (const { template = 'the whole fleet', notes } of entries.filter((entry) => 'notes' in entry)) {
      for (const note of notes) out.line('  ', ['cyan', '*'], ` ${template}: ${note}`);
    }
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
  printInstances(instances, out);
}

function printEvents({ events, more }: AppliedHistory, out: Printer): void {
  if (events.length === 0) out.line('Nothing was observed for these instances.');
  events.forEach((event, index) => {
    const { time, after, until, changes } = event;
    if (index > 0) out.line();
    const gap = until === undefined ? 'no observation since' : `no observation until ${until}`;
    out.line(
      time,
      '  ',
      ['bold', event.cluster],
      '  ',
      event.state === 'unobserved' ? ['yellow', gap] : describeSeen(event),
    );
    if (changes.length > 0) out.line(['dim', after ? `applied after ${after}` : 'as it was first observed']);
    printUnhealthy(event, out);
    for (const alike of groupBy(changes, ({ action }) => action)) printEntries(alike, out);
  });
  if (more) out.line('\nThere are older observations. Raise --limit, or give 0 for all.');
}

function printApplied({ at, clusters }: AppliedState, out: Printer): void {
  if (clusters.length === 0) out.line('Nothing was observed for these instances.');
  clusters.forEach((one, index) => {
    const { cluster, state, observedAt, changedBy } = one;
    if (index > 0) out.line();
    out.line(
      ['bold', cluster],
      '  ',
      state === 'unobserved' ? ['yellow', `no observation for ${at}`] : describeSeen(one),
    );
    if (observedAt) out.line(['dim', `${state === 'unobserved' ? 'last observed' : 'observed'} at ${observedAt}`]);
    if (observedAt && changedBy) out.line(['dim', `it changed at some time between that and ${changedBy}`]);
    printUnhealthy(one, out);
    printInstances(one.instances, out);
  });
}

function describeSeen({ state, revisions }: Pick<AppliedCluster, 'state' | 'revisions'>): string {
  const applied = revisions.map(({ revision }) => shortRevision(revision)).join(' and ');
  return applied ? `${state} on ${applied}` : `${state}, with no known revision`;
}

function printUnhealthy({ unhealthy }: Pick<AppliedCluster, 'unhealthy'>, out: Printer): void {
  if (unhealthy.length > 0) out.line('  ', ['red', '!'], ` not healthy: ${listSome(unhealthy, IDS_SHOWN)}`);
}

function printInstances(instances: readonly HistoryInstance[], out: Printer): void {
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

function printEntries(changes: readonly InstanceChange[], out: Printer): void {
  const groups = groupBy(changes, (change) => detailsOf(change).join('\n'));
  // The largest groups are shown in full, so that a few exceptions do not hide what the commit did to the rest.
  const bySize = groups.toSorted((a, b) => b.length - a.length);
  const whole =
    groups.length <= MAX_GROUPS ? groups : bySize.slice(0, MAX_GROUPS - 1).filter((group) => group.length > 1);
  for (const group of whole) printEntry(group, detailsOf(group[0] as InstanceChange), out);
  const rest = groups.filter((group) => !whole.includes(group));
  if (rest.length === 0) return;
  const details = rest.map(([first]) => detailsOf(first as InstanceChange));
  const shared = details.reduce((common, lines) => common.filter((line) => lines.includes(line)));
  printEntry(rest.flat(), [...shared, 'and more that differs between them: name one, or use --json'], out);
}

function printEntry(changes: readonly InstanceChange[], details: readonly string[], out: Printer): void {
  const { action } = changes[0] as InstanceChange;
  const ids = changes.map(({ instance }) => instance);
  const amount: Span = ids.length > 1 ? `${count(ids.length, 'instance')}: ` : '';
  out.line('  ', SIGNS[action], ` ${action} `, amount, listSome(ids, IDS_SHOWN));
  for (const detail of details) printDetail(out, detail);
}

function printDetail(out: Printer, text: string): void {
  out.line('      ', text.replaceAll('\n', '\\n'));
}

function detailsOf({ action, release, expiresAt, values, objectsChanged, unreadable }: InstanceChange): string[] {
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

function authorsOf({ author, coAuthors }: HistoryChange): string {
  return coAuthors === undefined ? author : [author, ...coAuthors].join(', ');
}

export const historyCommands = [history];
