import { lineAt } from './text';
import { failOnTooMany } from './written';

export interface CsvRow {
  /** Without their quotes, or the spaces around an unquoted cell. */
  readonly cells: readonly string[];
  readonly line: number;
  /** After `line` if a quoted cell holds line breaks. */
  readonly lastLine: number;
}

const MAX_MARKS = 5_000_000;

export const NAME_HEADER = /^(?:instance[._ ])?name$/i;

/** Whether a column with this header is for people only. */
export function isNote(header: string): boolean {
  return header.trimStart().startsWith('#');
}

export function isHeader({ cells }: CsvRow): boolean {
  return cells.some((cell) => NAME_HEADER.test(cell));
}

export function parseRows(
  source: string,
  file: string,
  delimiter: string,
  preview = 0,
): { rows: CsvRow[]; badQuoteLine?: number } {
  if (hasMore(source, new RegExp(`[\\n"${escaped(delimiter)}]`, 'g'), MAX_MARKS)) {
    failOnTooMany(MAX_MARKS, 'separators, quotes and line end', file);
  }
  const papa = require('papaparse') as typeof import('papaparse');
  const trimmed = trimCells(`${source}\n`, delimiter);
  const { data, errors } = papa.parse<string[]>(trimmed, { delimiter, newline: '\n', preview });
  let lastLine = 0;
  const rows = data.map((cells) => {
    const line = ++lastLine;
    for (const cell of cells) if (cell.includes('\n')) lastLine += cell.split('\n').length - 1;
    return { cells, line, lastLine };
  });
  return { rows, badQuoteLine: errors[0] && lineAt(trimmed, errors[0].index ?? 0) };
}

/** Drops the spaces around cells, outside quotes. Papa Parse keeps them, and overlooks a quote that follows them. */
function trimCells(source: string, separator: string): string {
  const ends = `\\n${escaped(separator)}`;
  const [cellStart, spaces] = [`(?<![^${ends}])`, `[^\\S${ends}]*`];
  const [quoted, unquoted] = ['("[^"]*"?)', `([^${ends}]*[^\\s${ends}])?`];
  const patterns = [
    `${cellStart}${spaces}(?:${quoted}|${unquoted}${spaces})`,
    // A doubled quote ends one quoted part and starts the next.
    `(?<=")${quoted}`,
    // Text after a closing quote is an error. The rest is dropped, or Papa Parse would keep an error for each later quote.
    `(?<=")(${spaces}[^\\s${ends}])[^]*`,
  ];
  return source.replace(new RegExp(patterns.join('|'), 'g'), '$1$2$3$4');
}

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Whether a global pattern matches more often than this. It keeps no match, so it can run before anything is built. */
export function hasMore(text: string, pattern: RegExp, most: number): boolean {
  if (text.length <= most) return false;
  const search = new RegExp(pattern);
  let found = 0;
  while (found <= most && search.test(text)) found++;
  return found > most;
}
