import { fail } from '../core/errors';
import { lineAt, withoutBom } from './text';

export interface CsvRow {
  /** Without their quotes, or the spaces around an unquoted cell. */
  readonly cells: readonly string[];
  readonly line: number;
  /** After `line` if a quoted cell holds line breaks. */
  readonly lastLine: number;
}

interface CsvTable {
  readonly separator: string;
  readonly header: CsvRow;
  /** The rows below the header, except those that are empty or hold only notes. */
  readonly rows: readonly CsvRow[];
}

/** Converting line ends twice puts several CRs before an LF. Without the bound, a long run of CRs takes quadratic time. */
export const CSV_LINE_END = /\r{0,8}\n|\r/g;

const OTHER_SEPARATORS = [';', '\t', '|'];
const HEADER_SEARCH_ROWS = 50;
const HEADER_SEARCH_LINES = 500;
const NAME_HEADER = /^(?:instance[._ ])?name$/i;

/** Reads a table whose header is the first row with a `name` cell. */
export function readCsvTable(text: string, file: string): CsvTable {
  const source = withoutBom(text).replace(CSV_LINE_END, '\n');
  const { separator, header } = findHeader(source, file);
  const { rows, badQuoteLine } = parseRows(source, separator);
  if (badQuoteLine !== undefined) failOnQuote(file, badQuoteLine);
  const notes = header.cells.map(isNote);
  const hasData = ({ cells }: CsvRow): boolean => cells.some((cell, at) => cell !== '' && !notes[at]);
  const below = rows.filter((row) => row.line > header.line && hasData(row));
  const second = notes[0] ? below.find(isHeader) : undefined;
  if (second !== undefined) {
    const hint = `A row that starts with "#" is not a comment. Delete line ${header.line}, or take "name" out of it.`;
    fail(`this row and line ${header.line} both look like the header`, { file, line: second.line, hint });
  }
  return { separator, header, rows: below };
}

/** Whether a column with this header is for people only. */
export function isNote(header: string): boolean {
  return header.trimStart().startsWith('#');
}

function isHeader({ cells }: CsvRow): boolean {
  return cells.some((cell) => NAME_HEADER.test(cell));
}

/** Papa Parse finds the separator by counting cells, which title rows and decimal commas mislead. */
function findHeader(source: string, file: string): Omit<CsvTable, 'rows'> {
  const top = source.split('\n', HEADER_SEARCH_LINES).join('\n');
  const declared = /^"?sep=([^"\n])"?[,;\t]*\n/i.exec(source)?.[1];
  const possible = declared ? [declared] : [',', ...OTHER_SEPARATORS.filter((separator) => top.includes(separator))];
  const tries = possible.map((separator) => ({
    separator,
    ...parseRows(top, separator, HEADER_SEARCH_ROWS),
  }));
  const candidates = tries.flatMap(({ separator, rows }) => {
    const header = rows.find(isHeader);
    return header ? [{ separator, header }] : [];
  });
  candidates.sort((a, b) => a.header.line - b.header.line || b.header.cells.length - a.header.cells.length);
  if (candidates[0] !== undefined) return candidates[0];
  if (tries.every(({ badQuoteLine }) => badQuoteLine)) failOnQuote(file, tries[0]?.badQuoteLine);
  return fail('no header row has a "name" column', { file, line: 1, hint: 'Start with a row such as name,replicas.' });
}

function failOnQuote(file: string, line: number | undefined): never {
  const hint = 'If the file was cut off, restore it. Inside quotes, write a quote twice.';
  fail('a quote is not closed at the end of its cell', { file, line, hint });
}

function parseRows(source: string, delimiter: string, preview = 0): { rows: CsvRow[]; badQuoteLine?: number } {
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
  const ends = `\\n\\u${separator.charCodeAt(0).toString(16).padStart(4, '0')}`;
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
