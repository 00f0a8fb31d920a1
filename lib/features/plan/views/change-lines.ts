import { count } from '../../../core/text';
import type { PlanChange } from '../model';
import { cut, type Line } from './wording';

const VALUE_WIDTH = 100;
const DIFF_LINES = 6;
/** Text that cannot be taken for a number, a word of YAML's or the end of the value is shown without quotes. */
const PLAIN = /^(?!(?:true|false|null|[\d.]+)$)[\w<][\w<>./:@=-]*$/;
const POD = /^spec\.(?:jobTemplate\.spec\.)?template\.spec\./;

/** How one change reads. */
export function changeLines(change: PlanChange, isFull: boolean): Line[] {
  const { kind, object, path, action, before, after, diff } = change;
  const width = isFull ? Number.POSITIVE_INFINITY : VALUE_WIDTH;
  const name = object === '' ? kind : `${kind} ${object.slice(kind.length + 1)}`;
  if (kind === 'file') return ['~ no object changes: the file differs only in its layout or its place'];
  if (kind === 'header' && path === 'release') return [releaseLine(change)];
  if (action === 'moved') return [`~ ${name} moves ${before === undefined ? `to ${after}` : `here from ${before}`}`];
  if (path === '' && action === 'removed') return [`- ${name}`];
  if (path === '') {
    const { apiVersion: _version, kind: _kind, metadata: _metadata, ...body } = after as Record<string, unknown>;
    return [`+ ${name} ${cut(spell(isFull ? after : body), width)}`];
  }

  const subject = `${name} ${isFull ? path : path.replace(POD, '')}:`;
  if (diff !== undefined) {
    const shown = isFull ? diff : diff.slice(0, DIFF_LINES);
    const lines = shown.map((line): Line => `${line[0] === '+' ? '+' : '-'}   ${cut(line.slice(1), width * 2)}`);
    if (shown.length < diff.length) lines.push(`    … and ${count(diff.length - shown.length, 'more line')}`);
    return [`~ ${subject}`, ...lines];
  }
  if (action === 'added') return [`+ ${subject} ${cut(spell(after), width)}`];
  if (action === 'removed') return [`- ${subject} ${cut(spell(before), width)}`];
  const [from, to] = contrast(spell(before), spell(after), width);
  return [`~ ${subject} ${action === 'reordered' ? 'order ' : ''}${from} → ${to}`];
}

function releaseLine({ before = 'none', after = 'none', wave, held }: PlanChange): Line {
  const cause = [wave && `wave ${wave}`, held && 'held'].filter(Boolean).join(', ');
  return `~ release ${before} → ${after}${cause && ` (${cause})`}`;
}

function spell(value: unknown): string {
  return typeof value === 'string' && PLAIN.test(value) ? value : JSON.stringify(value);
}

/** Cuts two long texts so that the place where they part stays in sight. */
function contrast(before: string, after: string, width: number): [string, string] {
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  const start = Math.max(before.length, after.length) > width && same > width / 2 ? same - width / 4 : 0;
  const shorten = (text: string): string => cut(start > 0 ? `…${text.slice(start)}` : text, width);
  return [shorten(before), shorten(after)];
}
