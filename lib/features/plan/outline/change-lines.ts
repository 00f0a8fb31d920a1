import { groupBy, isMap } from '../../../core/data';
import { count, listSome } from '../../../core/text';
import { imagesOf, isContainer } from '../changes/topics';
import type { PlanChange } from '../model';
import { gistOf } from './gists';
import type { Detail, Line } from './model';
import { FATES, truncate } from './wording';

/** A string needs no quotes if it cannot be mistaken for a number, a boolean, null or the text after it. */
const PLAIN = /^(?!(?:true|false|null|[\d.]+)$)[\w<][\w<>./:@=-]*$/;
const POD = /^spec\.(?:jobTemplate\.spec\.)?template\.spec\./;
const POD_METADATA = /\.template\.metadata\./;
/** A label or an annotation, of an object or of a template in it, with its key in either spelling. */
const METADATA = /(?:^|\.)metadata\.(label|annotation)s(?:\.(.+)|\["(.+)"\])$/;

export interface ChangeLine {
  readonly line: Line;
  readonly gist: string;
}

/** Labels and annotations come last, and a change to one is a single line however many objects have it. */
export function changeLines(changes: readonly PlanChange[], detail: Detail): ChangeLine[] {
  const isMetadata = ({ object, path }: PlanChange): boolean => object !== '' && METADATA.test(path);
  const alike = groupBy(changes.filter(isMetadata), (change) =>
    JSON.stringify([metadataKeyOf(change), change.action, change.before, change.after, change.diff]),
  );
  return [...changes.filter((change) => !isMetadata(change)).map((change) => [change]), ...alike].flatMap((same) => {
    const first = same[0] as PlanChange;
    const gist = gistOf(first);
    const lines = same.length === 1 ? linesOf(first, detail) : metadataLines(same, detail);
    return [...lines, ...editLines(first, detail)].map((line) => ({ line, gist }));
  });
}

function editLines({ edits }: PlanChange, { valueWidth }: Detail): Line[] {
  if (edits === undefined) return [];
  const rarest = edits.rarest.map((value) => truncate(showValue(value), valueWidth / 2));
  return [`    ${count(edits.count, 'new value')}, the rarest first: ${rarest.join(', ')}`];
}

/** Such as `label helm.sh/chart`. */
function metadataKeyOf({ path }: PlanChange): string {
  const [, map, plain, quoted] = METADATA.exec(path) ?? [];
  return `${map} ${plain ?? quoted}`;
}

function metadataLines(same: readonly PlanChange[], detail: Detail): Line[] {
  const first = same[0] as PlanChange;
  // A change to a pod template restarts pods, so those are counted apart.
  const pods = same.filter(({ path }) => POD_METADATA.test(path)).length;
  const objects = new Set(same.filter(({ path }) => !POD_METADATA.test(path)).map(({ object }) => object)).size;
  const places = [
    ...(objects > 0 ? [count(objects, 'object')] : []),
    ...(pods > 0 ? [count(pods, 'pod template')] : []),
  ];
  const lines = fieldLines(`${metadataKeyOf(first)} of ${places.join(' and ')}:`, first, detail);
  const placeOf = (change: PlanChange): string => `${nameOf(change)} ${change.path.replace(METADATA, '')}`.trim();
  return detail.isFull ? [...lines, `    in ${same.map(placeOf).join(', ')}`] : lines;
}

function linesOf(change: PlanChange, detail: Detail): Line[] {
  const { isFull, valueWidth } = detail;
  const { kind, path, action, before, after, fate } = change;
  const name = nameOf(change);
  if (kind === 'file') return ['~ no object changes: the file differs only in its layout or its place'];
  if (kind === 'header' && path === 'release') return [releaseLine(change)];
  if (action === 'moved') return [`~ ${name} moves ${before === undefined ? `to ${after}` : `here from ${before}`}`];
  if (path === '' && action === 'removed') {
    return [fate === undefined || fate === 'deleted' ? `- ${name}` : `~ ${name} ${FATES[fate].effect}`];
  }
  if (path === '') {
    const { apiVersion: _version, kind: _kind, metadata: _metadata, ...body } = after as Record<string, unknown>;
    const images = imagesOf(change);
    const subject = images.length > 0 ? `${name} (${listSome(images, isFull ? images.length : 5)})` : name;
    return [`+ ${subject} ${truncate(showValue(isFull ? after : body), valueWidth)}`];
  }

  return fieldLines(`${name} ${isFull ? path : path.replace(POD, '')}:`, change, detail);
}

function fieldLines(subject: string, change: PlanChange, { valueWidth: width, diffLines }: Detail): Line[] {
  const { action, diff } = change;
  // A container's image goes first, where it is not cut off.
  const [before, after] = [change.before, change.after].map((value) =>
    isContainer(change) && isMap(value) ? { image: value.image, ...value } : value,
  );
  if (diff !== undefined) {
    const shown = diff.slice(0, diffLines);
    const lines = shown.map((line): Line => `${line[0] === '+' ? '+' : '-'}   ${truncate(line.slice(1), width * 2)}`);
    if (shown.length < diff.length) lines.push(`    … and ${count(diff.length - shown.length, 'more line')}`);
    return [`~ ${subject}`, ...lines];
  }
  if (action === 'added') return [`+ ${subject} ${truncate(showValue(after), width)}`];
  if (action === 'removed') return [`- ${subject} ${truncate(showValue(before), width)}`];
  const [from, to] = truncatePair(showValue(before), showValue(after), width);
  return [`~ ${subject} ${action === 'reordered' ? 'order ' : ''}${from} → ${to}`];
}

function nameOf({ kind, object }: PlanChange): string {
  return object === '' ? kind : `${kind} ${object.slice(kind.length + 1)}`;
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
