import { readCsvTable } from '../../formats/csv-table';
import { cutRanges, type Range } from './text-ranges';

/** A CSV list without the rows that start on these lines, and with every other byte. Null when no row is left. */
export function removeFromCsvList(text: string, file: string, lines: ReadonlySet<number | undefined>): string | null {
  const { rows } = readCsvTable(text, file);
  const cuts = rows.filter(({ line }) => lines.has(line)).map(({ start, end }): Range => [start, end]);
  return cuts.length === rows.length ? null : cutRanges(text, cuts);
}
