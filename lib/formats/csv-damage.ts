import { error, type Problem } from '../core/problem';
import { quote } from '../core/text';
import { isDnsLabel } from '../kubernetes/names';
import { type CsvRow, isHeader, isNote, NAME_HEADER } from './csv-rows';

/** What a spreadsheet saves for a formula that failed, in any language, and for a number that its column is too narrow for. */
const FAILED_FORMULA =
  /^(?:#[¡¿]?\p{Lu}[\p{Lu}/0_.]{1,20}[!?]|#(?:N\/[ABD]|NV|Н\/Д|SAKNAS|GETTING_DATA)|#{4,}|Err:\d{3})$/u;

/** What sorting, pasting and formulas do to a table, and what would otherwise lose rows or be read as values. */
export function findDamage(rows: readonly CsvRow[], header: CsvRow, file: string): Problem[] {
  const nameColumn = header.cells.findIndex((cell) => NAME_HEADER.test(cell));
  const notes = header.cells.map((cell) => isNote(cell) && !FAILED_FORMULA.test(cell));
  const named = header.cells.flatMap((cell, at) => (cell === '' || notes[at] ? [] : [at]));
  const problems: Problem[] = [];

  const above = rows.filter(({ line }) => line < header.line);
  const lastGap = above.findLastIndex(({ cells }) => cells.every((cell) => cell === ''));
  const misplaced = above.find(({ cells }, index) => {
    if (!isDnsLabel(cells[nameColumn] ?? '') || cells.length <= (named.at(-1) ?? 0)) return false;
    // Sorting leaves no empty row between two others, so what stands apart is a title, unless it fills every column.
    return index > lastGap || (named.length > 1 && named.every((at) => cells[at] !== ''));
  });
  if (misplaced !== undefined) {
    const message = `this row looks like an instance, but is above the header on line ${header.line}`;
    const hint =
      'If the rows were sorted, move the header back to the top. If this is a title, put an empty row below it.';
    problems.push(error(message, { file, line: misplaced.line, hint }));
  }

  for (const row of rows) {
    const { cells, line } = row;
    if (line < header.line) continue;
    const name = cells[nameColumn] ?? '';
    if (
      line > header.line &&
      (NAME_HEADER.test(name) || (header.cells.includes(name) && name !== '' && isHeader(row)))
    ) {
      const hint = 'Delete it. If two tables were joined, make sure that their columns are in the same order.';
      problems.push(error(`this row repeats the header on line ${header.line}`, { file, line, hint }));
    }
    const failed = cells.findIndex((cell, at) => !notes[at] && FAILED_FORMULA.test(cell));
    if (failed >= 0) {
      const message = `column ${failed + 1} holds ${quote(cells[failed])}, which is a spreadsheet's error`;
      problems.push(error(message, { file, line, hint: 'Fix the cell in the spreadsheet, and save the file again.' }));
    }
  }
  return problems;
}
