import { isNote } from '../../formats/csv-rows';
import { CSV_LINE_END, readCsvTable } from '../../formats/csv-table';

const LINE = new RegExp(`[^\\r\\n]*(?:${CSV_LINE_END.source}|$)`, 'g');

/** Each with its line end. */
export function linesOf(text: string): string[] {
  return text.match(LINE) ?? [];
}

/** A CSV list without the rows that start on these lines, and with every other byte. Null when no row is left. */
export function removeFromCsvList(text: string, file: string, lines: ReadonlySet<number | undefined>): string | null {
  const { rows } = readCsvTable(text, file);
  const leaving = rows.filter(({ line }) => lines.has(line));
  if (leaving.length === rows.length) return null;
  const kept = linesOf(text);
  for (const { line, lastLine } of leaving) kept.fill('', line - 1, lastLine);
  return kept.join('');
}

/** The notes of the row that starts on a line, as YAML comments. */
export function csvNotesAsComments(text: string, file: string, line: number | undefined): string[] {
  const { header, rows } = readCsvTable(text, file);
  const cells = rows.find((row) => row.line === line)?.cells ?? [];
  return header.cells.flatMap((title, at) => {
    if (!isNote(title) || !cells[at]) return [];
    const note = [title.replace(/^[\s#]+/, ''), cells[at]].filter(Boolean).join(': ');
    return note.split(/[\n\u0085\u2028\u2029]/).map((part) => `# ${part}`.trimEnd());
  });
}
