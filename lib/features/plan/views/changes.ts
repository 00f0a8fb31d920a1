import { groupBy } from '../../../core/data';
import { count, listSome } from '../../../core/text';
import type { PlanChange, PlanGroup, PlanResult } from '../model';
import {
  type Block,
  clusterOf,
  describeCounts,
  describeIds,
  type Line,
  nameIds,
  templateOf,
  truncate,
} from './wording';

/** If more groups than this change the same fields to different values, they are shown as one. */
const VARIANTS_SHOWN = 5;
const VALUE_WIDTH = 100;
const DIFF_LINES = 6;
/** A string needs no quotes if it cannot be mistaken for a number, a boolean, null or the text after it. */
const PLAIN = /^(?!(?:true|false|null|[\d.]+)$)[\w<][\w<>./:@=-]*$/;
const POD = /^spec\.(?:jobTemplate\.spec\.)?template\.spec\./;

/** What is added, removed and changed. These blocks may be shortened to fit. */
export function changeBlocks(plan: PlanResult, isFull: boolean): Block[] {
  const blocks = [addedOrRemovedBlock(plan, 'removed', isFull), addedOrRemovedBlock(plan, 'added', isFull)].flat();
  const variants = isFull ? [] : variantsOf(plan.groups);
  const setOf = new Map(variants.flatMap((groups) => groups.map((group) => [group, groups] as const)));
  for (const group of plan.groups) {
    const groups = setOf.get(group) ?? [group];
    if (groups[0] !== group) continue;
    const ids = groups.flatMap((it) => it.instances);
    const lines = groupLines(group, plan.groups[0] as PlanGroup, isFull);
    if (groups.length === 1) blocks.push({ title: `Changed: ${describeIds(ids)}`, names: nameIds(ids, isFull), lines });
    else {
      const title = `Changed in ${count(groups.length, 'way')} at the same fields: ${describeIds(ids)}`;
      blocks.push({ title, names: `shown for ${group.instances[0]}`, lines });
    }
  }
  return blocks;
}

function addedOrRemovedBlock(plan: PlanResult, action: 'added' | 'removed', isFull: boolean): Block[] {
  const ids = [...plan[action], ...plan.shared[action]];
  if (ids.length === 0) return [];
  const lines = groupBy(ids, templateOf).map((same): Line => {
    const sign = action === 'added' ? '+' : '-';
    if (isFull || same.length <= 3) return `${sign} ${listSome(same, same.length)}`;
    const counts = groupBy(same, clusterOf).map((it): [string, number] => [clusterOf(it[0] as string), it.length]);
    return `${sign} ${templateOf(same[0] as string)}: ${describeIds(same)} (${describeCounts(counts, false)})`;
  });
  return [{ title: `${action === 'added' ? 'Added' : 'Removed'}: ${describeIds(ids)}`, names: '', lines }];
}

/** The changes that are particular to a group come before those that most instances have. */
function groupLines({ changes }: PlanGroup, first: PlanGroup, isFull: boolean): Line[] {
  const common = changes.filter((change) => change.common);
  const own = changes.filter((change) => !change.common).flatMap((change) => changeLines(change, isFull));
  const hasAll = common.length === first.changes.length && first.changes.every((change) => change.common);
  if (!isFull && hasAll && own.length > 0) return [...own, '  and all that the largest group has'];
  return [...own, ...common.flatMap((change) => changeLines(change, isFull))];
}

/** Finds sets of many small groups that differ only in values, as when each instance gets its own digest. */
function variantsOf(groups: readonly PlanGroup[]): PlanGroup[][] {
  const shapeOf = ({ changes }: PlanGroup): string =>
    changes.map(({ kind, path, action, common }) => `${kind} ${path} ${action} ${common}`).join('\n');
  return groupBy(groups, shapeOf)
    .map((family) => {
      const size = family.reduce((sum, group) => sum + group.instances.length, 0);
      return family.filter(({ instances }) => instances.length <= Math.max(1, size / 10));
    })
    .filter((small) => small.length > VARIANTS_SHOWN);
}

function changeLines(change: PlanChange, isFull: boolean): Line[] {
  const { kind, object, path, action, before, after, diff } = change;
  const width = isFull ? Number.POSITIVE_INFINITY : VALUE_WIDTH;
  const name = object === '' ? kind : `${kind} ${object.slice(kind.length + 1)}`;
  if (kind === 'file') return ['~ no object changes: the file differs only in its layout or its place'];
  if (kind === 'header' && path === 'release') return [releaseLine(change)];
  if (action === 'moved') return [`~ ${name} moves ${before === undefined ? `to ${after}` : `here from ${before}`}`];
  if (path === '' && action === 'removed') return [`- ${name}`];
  if (path === '') {
    const { apiVersion: _version, kind: _kind, metadata: _metadata, ...body } = after as Record<string, unknown>;
    return [`+ ${name} ${truncate(showValue(isFull ? after : body), width)}`];
  }

  const subject = `${name} ${isFull ? path : path.replace(POD, '')}:`;
  if (diff !== undefined) {
    const shown = isFull ? diff : diff.slice(0, DIFF_LINES);
    const lines = shown.map((line): Line => `${line[0] === '+' ? '+' : '-'}   ${truncate(line.slice(1), width * 2)}`);
    if (shown.length < diff.length) lines.push(`    … and ${count(diff.length - shown.length, 'more line')}`);
    return [`~ ${subject}`, ...lines];
  }
  if (action === 'added') return [`+ ${subject} ${truncate(showValue(after), width)}`];
  if (action === 'removed') return [`- ${subject} ${truncate(showValue(before), width)}`];
  const [from, to] = truncatePair(showValue(before), showValue(after), width);
  return [`~ ${subject} ${action === 'reordered' ? 'order ' : ''}${from} → ${to}`];
}

function releaseLine({ before = 'none', after = 'none', wave, held }: PlanChange): Line {
  const cause = [wave && `wave ${wave}`, held && 'held'].filter(Boolean).join(', ');
  return `~ release ${before} → ${after}${cause && ` (${cause})`}`;
}

function showValue(value: unknown): string {
  return typeof value === 'string' && PLAIN.test(value) ? value : JSON.stringify(value);
}

/** Truncates two long texts so that their first difference stays visible. */
function truncatePair(before: string, after: string, width: number): [string, string] {
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  const start = Math.max(before.length, after.length) > width && same > width / 2 ? same - width / 4 : 0;
  const shorten = (text: string): string => truncate(start > 0 ? `…${text.slice(start)}` : text, width);
  return [shorten(before), shorten(after)];
}
