import { type Cells, everyCell, firstCell, mapCells } from './cells';

/** The suffix that kustomize gives a generated ConfigMap or Secret. */
export const CONTENT_HASH = /(?:^|-)[2456789bcdfghkmt]{10}$/;

/** Whether text can be cut before this position. A version such as 1.4.2 is one word. */
function isBoundary(text: string, at: number): boolean {
  const isWord = (index: number): boolean =>
    /[\p{L}\p{N}\p{M}\p{Cs}]/u.test(text[index] ?? '') ||
    (index > 0 && /^\d\.\d$/.test(text.slice(index - 1, index + 2)));
  return !(isWord(at - 1) && isWord(at));
}

/** Like `split`, but only where the word stands whole. */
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

/** The whole words that all the texts start with, what lies between, and the whole words that they all end with. */
export function trimShared(cells: Cells<string>): [prefix: string, core: Cells<string>, suffix: string] {
  const first = firstCell(cells);
  let start = first.length;
  for (const text of cells.values()) {
    let shared = 0;
    while (shared < start && text[shared] === first[shared]) shared++;
    start = shared;
  }
  while (start > 0 && !everyCell(cells, (text) => isBoundary(text, start))) start--;
  let end = first.length - start;
  for (const text of cells.values()) {
    let shared = 0;
    while (shared < Math.min(end, text.length - start) && text.at(-1 - shared) === first.at(-1 - shared)) shared++;
    end = shared;
  }
  while (end > 0 && !everyCell(cells, (text) => isBoundary(text, text.length - end))) end--;
  const core = mapCells(cells, (text) => text.slice(start, text.length - end));
  return [first.slice(0, start), core, first.slice(first.length - end)];
}

/** `LOG_LEVEL`, `log-level` and `logLevel` all give `logLevel`. */
export function camelCase(text: string): string {
  const words = text.replace(/([a-z\d])([A-Z])/g, '$1 $2').match(/[A-Za-z\d]+/g) ?? [];
  return words
    .map((word, index) =>
      index === 0 ? word.toLowerCase() : word.charAt(0).toUpperCase() + word.slice(1).toLowerCase(),
    )
    .join('');
}
