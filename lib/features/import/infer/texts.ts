import { type Cells, everyCell, firstCell, isConstant, mapCells } from './cells';
import type { Slot } from './draft';
import { type Hint, hintAt, keysOf, type Place } from './place';
import { CONTENT_HASH } from './words';

/** A stretch of text that differs between instances, and means something on its own. */
export interface Span {
  readonly cells: Cells<string>;
  readonly place: Place;
  readonly hint: Hint;
}

const MOST_LINES = 4;
const SETTING = /^[\s-]*(?:export )?"?([A-Za-z_][\w.-]*)"?(?:\s*[=:]\s*|\s+)/;
const FLAG = /^--?([A-Za-z][\w.-]*)=/;
const IMAGE = /^([^@]*:)[^:/@]+(?:@.*)?$/;

/** Cuts text where its form is known: an image's tag, a flag's value, a content hash, the lines of a file. */
export function spansOf({ place }: Slot, cells: Cells<string>): (string | Span)[] {
  const span = (own: Cells<string>, word?: string, rank?: number): string | Span =>
    isConstant(own) ? firstCell(own) : { cells: own, place, hint: hintAt(place, word, rank) };
  const after = (own: Cells<string>, start: string, word?: string, rank?: number): (string | Span)[] | undefined => {
    if (start === '' || !everyCell(own, (text) => text.startsWith(start))) return undefined;
    const rest = mapCells(own, (text) => text.slice(start.length));
    const first = firstCell(rest);
    const [opening = ''] = /^["']/.exec(first) ?? [];
    const [closing = ''] = /["']?[,;]?\r?$/.exec(first.slice(opening.length)) ?? [];
    const isWrapped = everyCell(
      rest,
      (text) => text.startsWith(opening) && text.slice(opening.length).endsWith(closing),
    );
    if (!isWrapped) return [start, span(rest, word, rank)];
    const inner = mapCells(rest, (text) => text.slice(opening.length, text.length - closing.length));
    return [start + opening, span(inner, word, rank), closing];
  };

  const first = firstCell(cells);
  if (first.includes('\n')) {
    const lines = mapCells(cells, (text) => text.split('\n'));
    const { length } = firstCell(lines);
    if (!everyCell(lines, (own) => own.length === length)) return [span(cells)];
    const rows = firstCell(lines).map((_line, at) => mapCells(lines, (own) => own[at]));
    if (rows.filter((row) => !isConstant(row)).length > Math.max(MOST_LINES, length / 4)) return [span(cells)];
    return rows.flatMap((row, at) => {
      const [start = '', key] = SETTING.exec(firstCell(row)) ?? [];
      const word = key?.split('.').slice(-2).join(' ');
      return [at === 0 ? '' : '\n', ...(after(row, start, word) ?? [span(row, `${hintAt(place).word} line`, 0)])];
    });
  }
  if (keysOf(place).at(-1) === 'image') {
    const repository = IMAGE.exec(first)?.[1] ?? '';
    return after(cells, repository, 'tag', 4) ?? [span(cells)];
  }
  if (/name$/i.test(keysOf(place).at(-1) ?? '') && everyCell(cells, (text) => CONTENT_HASH.test(text))) {
    const stem = mapCells(cells, (text) => text.slice(0, -11));
    const hash = mapCells(cells, (text) => text.slice(-10));
    const word = `${place.object.kind === 'Secret' ? 'secret' : 'config'} hash`;
    if (everyCell(cells, (text) => text.length > 10))
      return [span(stem), '-', span(hash, word, place.path.length === 2 ? 4 : 0)];
  }
  const [flag = '', word] = FLAG.exec(first) ?? [];
  return after(cells, flag, word) ?? [span(cells)];
}
