import { type FieldLocation, keysOf, type NameHint } from './draft';
import { nameHintAt } from './name-variables';
import { everyInstance, firstOf, isConstant, mapEach, type PerInstance } from './per-instance';

/** A part of a string that differs between instances and has a meaning of its own, such as an image's tag. */
export interface Segment {
  readonly values: PerInstance<string>;
  readonly location: FieldLocation;
  readonly hint: NameHint;
}

export type TextPart = string | Segment;

const MAX_VARYING_LINES = 4;
const SETTING = /^[\s-]*(?:export )?"?([A-Za-z_][\w.-]*)"?(?:\s*[=:]\s*|\s+)/;
const FLAG = /^--?([A-Za-z][\w.-]*)=/;
const IMAGE = /^([^@]*:)[^:/@]+(?:@.*)?$/;

/** The suffix that kustomize gives a generated ConfigMap or Secret. */
export const CONTENT_HASH = /(?:^|-)[2456789bcdfghkmt]{10}$/;

/** Splits strings of a known form into fixed text and segments: an image, a flag, a hashed name, a file's lines. */
export function splitIntoSegments(location: FieldLocation, values: PerInstance<string>): TextPart[] {
  const segment = (own: PerInstance<string>, word?: string, rank?: number): TextPart =>
    isConstant(own) ? firstOf(own) : { values: own, location, hint: nameHintAt(location, word, rank) };
  const after = (own: PerInstance<string>, start: string, word?: string, rank?: number): TextPart[] | undefined => {
    if (start === '' || !everyInstance(own, (text) => text.startsWith(start))) return undefined;
    const rest = mapEach(own, (text) => text.slice(start.length));
    const first = firstOf(rest);
    const [opening = ''] = /^["']/.exec(first) ?? [];
    const [closing = ''] = /["']?[,;]?\r?$/.exec(first.slice(opening.length)) ?? [];
    const isWrapped = (text: string): boolean =>
      text.startsWith(opening) && text.slice(opening.length).endsWith(closing);
    if (!everyInstance(rest, isWrapped)) return [start, segment(rest, word, rank)];
    const inner = mapEach(rest, (text) => text.slice(opening.length, text.length - closing.length));
    return [start + opening, segment(inner, word, rank), closing];
  };

  const first = firstOf(values);
  if (first.includes('\n')) {
    const lines = mapEach(values, (text) => text.split('\n'));
    const { length } = firstOf(lines);
    if (!everyInstance(lines, (own) => own.length === length)) return [segment(values)];
    const rows = firstOf(lines).map((_line, at) => mapEach(lines, (own) => own[at]));
    if (rows.filter((row) => !isConstant(row)).length > Math.max(MAX_VARYING_LINES, length / 4))
      return [segment(values)];
    return rows.flatMap((row, at) => {
      const [start = '', key] = SETTING.exec(firstOf(row)) ?? [];
      const word = key?.split('.').slice(-2).join(' ');
      const parts = after(row, start, word) ?? [segment(row, `${nameHintAt(location).word} line`, 0)];
      return at === 0 ? parts : ['\n', ...parts];
    });
  }
  if (keysOf(location).at(-1) === 'image') {
    const repository = IMAGE.exec(first)?.[1] ?? '';
    return after(values, repository, 'tag', 4) ?? [segment(values)];
  }
  if (/name$/i.test(keysOf(location).at(-1) ?? '') && everyInstance(values, (text) => CONTENT_HASH.test(text))) {
    const stem = mapEach(values, (text) => text.slice(0, -11));
    const hash = mapEach(values, (text) => text.slice(-10));
    const word = `${location.object.kind === 'Secret' ? 'secret' : 'config'} hash`;
    if (everyInstance(values, (text) => text.length > 10))
      return [segment(stem), '-', segment(hash, word, location.path.length === 2 ? 4 : 0)];
  }
  const [flag = '', word] = FLAG.exec(first) ?? [];
  return after(values, flag, word) ?? [segment(values)];
}

/** Whether text can be cut before this position. A version such as 1.4.2 is one word. */
function isBoundary(text: string, at: number): boolean {
  const isWord = (index: number): boolean =>
    /[\p{L}\p{N}\p{M}\p{Cs}]/u.test(text[index] ?? '') ||
    (index > 0 && /^\d\.\d$/.test(text.slice(index - 1, index + 2)));
  return !(isWord(at - 1) && isWord(at));
}

/** Like `split`, but matches only whole words. */
export function splitAtWord(text: string, word: string): string[] {
  const pieces: string[] = [];
  let start = 0;
  for (let at = word === '' ? -1 : text.indexOf(word); at >= 0; at = text.indexOf(word, Math.max(at + 1, start))) {
    if (!isBoundary(text, at) || !isBoundary(text, at + word.length)) continue;
    pieces.push(text.slice(start, at));
    start = at + word.length;
  }
  return [...pieces, text.slice(start)];
}

/** Splits texts into the words that all start with, the middle that differs, and the words that all end with. */
export function trimShared(values: PerInstance<string>): [prefix: string, middle: PerInstance<string>, suffix: string] {
  const first = firstOf(values);
  let start = 0;
  while (start < first.length && everyInstance(values, (text) => text[start] === first[start])) start++;
  while (start > 0 && !everyInstance(values, (text) => isBoundary(text, start))) start--;
  let end = 0;
  while (everyInstance(values, (text) => start + end < text.length && text.at(-1 - end) === first.at(-1 - end))) end++;
  while (end > 0 && !everyInstance(values, (text) => isBoundary(text, text.length - end))) end--;
  const middle = mapEach(values, (text) => text.slice(start, text.length - end));
  return [first.slice(0, start), middle, first.slice(first.length - end)];
}
