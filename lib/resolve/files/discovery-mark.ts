import { isMap } from '../../core/data';
import { fail } from '../../core/errors';
import { quote } from '../../core/text';
import { parseTimestamp } from '../../core/time';
import type { FileRole } from './data-folder';

/** What makes a data file `discover`'s own. It is stored, so its keys never change. */
export interface DiscoveryMark {
  readonly source: string;
  /** The cluster's name or the instance's id. With it, a copy of the file is not mistaken for a discovered one. */
  readonly id: string;
  /** What it was made from: `<namespace>/<name>`, a context or a pull request. */
  readonly object?: string;
  readonly ephemeral?: true;
  /** When its `ttl` started, if its source cannot say. */
  readonly since?: string;
}

const PREFIX = '# cdk8s-fleet/discovered:';
const MARK = /^\s*#\s*cdk8s-fleet\/discovered:(.*)$/;
const COMMENT_OR_BLANK = /^\s*(?:#|$|---\s*$)/;

export function writeMark({ source, id, object, ephemeral, since }: DiscoveryMark): string {
  return `${PREFIX} ${JSON.stringify({ source, id, object, ephemeral, since })}`;
}

/** The mark among a file's opening comments. One that is damaged, or is another file's, is refused. */
export function readMark(text: string, file: string, role: FileRole): DiscoveryMark | undefined {
  const found = findMark(text);
  const hint = role.isDiscovered
    ? 'Delete the file and run "cdk8s-fleet discover", or rename it to cluster.yaml and take the mark out.'
    : 'Delete this line to make the file your own, or delete the file and run "cdk8s-fleet discover".';
  if (found === undefined) {
    return role.isDiscovered ? fail('the file has lost the mark of "discover"', { file, line: 1, hint }) : undefined;
  }
  const place = { file, line: found.index + 1, hint };
  const mark = parseMark(found.json) ?? fail('the mark of "discover" is damaged', place);
  const id = role.isDiscovered ? role.cluster : role.name && `${role.cluster}/${role.template}/${role.name}`;
  if (mark.id !== id) fail(`the file has the mark of the one that "discover" wrote for ${quote(mark.id)}`, place);
  return mark;
}

export function withoutMark(text: string): string {
  const found = findMark(text);
  if (found === undefined) return text;
  const lines = text.split(/(?<=\n|\r(?!\n))/);
  return lines.toSpliced(found.index, 1).join('');
}

function findMark(text: string): { index: number; json: string } | undefined {
  if (!text.includes('cdk8s-fleet/discovered:')) return undefined;
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const json = MARK.exec(line)?.[1];
    if (json !== undefined) return { index, json };
    if (!COMMENT_OR_BLANK.test(line)) break;
  }
  return undefined;
}

function parseMark(json: string): DiscoveryMark | undefined {
  try {
    const mark: unknown = JSON.parse(json);
    if (!isMap(mark) || typeof mark.source !== 'string' || typeof mark.id !== 'string') return undefined;
    const [object, since] = [mark.object, mark.since].map((part) => (typeof part === 'string' ? part : undefined));
    if (since !== undefined && !parseTimestamp(since)) return undefined;
    return { source: mark.source, id: mark.id, object, ephemeral: mark.ephemeral === true || undefined, since };
  } catch {
    return undefined;
  }
}
