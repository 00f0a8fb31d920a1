import { fail, failOnErrors } from '../core/errors';
import { findDamage } from './csv-damage';
import { type CsvRow, hasMore, isHeader, isNote, parseRows } from './csv-rows';
import { withoutBom } from './text';
import { failOnTooMany } from './written';

interface CsvTable {
  readonly separator: string;
  readonly header: CsvRow;
  /** The rows below the header, except those that are empty or hold only notes. */
  readonly rows: readonly CsvRow[];
}

/** Converting line ends twice puts several CRs before an LF. Without the bound, a long run of CRs takes quadratic time. */
export const CSV_LINE_END = /\r{0,8}\n|\r/g;

/** A little more than a spreadsheet has, since some save all their empty rows. */
const MAX_LINES = 1_100_000;
const OTHER_SEPARATORS = [';', '\t', '|'];
const HEADER_SEARCH_ROWS = 50;
const HEADER_SEARCH_LINES = 500;

/** Reads a table whose header is the first row with a `name` cell. */
export function readCsvTable(text: string, file: string): CsvTable {
  if (hasMore(text, CSV_LINE_END, MAX_LINES)) failOnTooMany(MAX_LINES, 'line', file);
  const source = withoutEmptyEnd(withoutBom(text).replace(CSV_LINE_END, '\n'));
  const { separator, header } = findHeader(source, file);
  const { rows, badQuoteLine } = parseRows(source, file, separator);
  if (badQuoteLine !== undefined) failOnQuote(file, badQuoteLine);
  const notes = header.cells.map(isNote);
  const hasData = ({ cells }: CsvRow): boolean => cells.some((cell, at) => cell !== '' && !notes[at]);
  const below = rows.filter((row) => row.line > header.line && hasData(row));
  const second = notes[0] ? below.find(isHeader) : undefined;
  if (second !== undefined) {
    const hint = `A row that starts with "#" is not a comment. Delete line ${header.line}, or take "name" out of it.`;
    fail(`this row and line ${header.line} both look like the header`, { file, line: second.line, hint });
  }
  failOnErrors(findDamage(rows, header, file));
  return { separator, header, rows: below };
}

/** Drops the empty rows at the end before they count as cells. */
function withoutEmptyEnd(source: string): string {
  let end = source.length;
  while (end > 0 && '\n,;\t|'.includes(source.charAt(end - 1))) end--;
  const lineEnd = source.indexOf('\n', end);
  return lineEnd < 0 ? source : source.slice(0, lineEnd + 1);
}

/** Papa Parse finds the separator by counting cells, which title rows and decimal commas mislead. */
function findHeader(source: string, file: string): Omit<CsvTable, 'rows'> {
  const top = source.split('\n', HEADER_SEARCH_LINES).join('\n');
  const declared = /^"?sep=([^"\n])"?[,;\t]*\n/i.exec(source)?.[1];
  const possible = declared ? [declared] : [',', ...OTHER_SEPARATORS.filter((separator) => top.includes(separator))];
  // The usual file needs no search.
  const [first] = possible.length === 1 ? parseRows(top.split('\n', 1).join(), file, possible[0] as string).rows : [];
  if (first && isHeader(first) && !top.includes('"')) return { separator: possible[0] as string, header: first };
  const tries = possible.map((separator) => ({
    separator,
    ...parseRows(top, file, separator, HEADER_SEARCH_ROWS),
  }));
  const candidates = tries.flatMap(({ separator, rows }) => {
    const header = rows.find(isHeader);
    return header ? [{ separator, header }] : [];
  });
  candidates.sort((a, b) => a.header.line - b.header.line || b.header.cells.length - a.header.cells.length);
  if (candidates[0] !== undefined) return candidates[0];
  if (tries.every(({ badQuoteLine }) => badQuoteLine)) failOnQuote(file, tries[0]?.badQuoteLine);
  return fail('no header row has a "name" column', {
    file,
    line: 1,
    hint: 'Start with a row such as name,replicas. If the rows were sorted, move the header back to the top.',
  });
}

function failOnQuote(file: string, line: number | undefined): never {
  const hint = 'If the file was cut off, restore it. Inside quotes, write a quote twice.';
  fail('a quote is not closed at the end of its cell', { file, line, hint });
}
