import { types } from 'node:util';
import { isMap } from '../../core/data';
import type { SchemaNode } from '../../core/schema-node';
import { type CsvRow, isNote } from '../../formats/csv-rows';
import { readCsvTable } from '../../formats/csv-table';
import { bomOf, withoutBom } from '../../formats/text';
import { fieldOfHeader } from '../../resolve/files/csv-entries';
import { linesOf } from './csv-list';
import { type FieldEdit, startsWith } from './field-edits';
import { inlineValue } from './yaml-fields';

/**
 * A CSV list with edits to some rows, and with every other cell as it was written. `wanted` gives a row's whole entry
 * after the edits, by its line, since a column can hold a part of an edited value or a map around it.
 */
export function editCsvFields(
  text: string,
  file: string,
  edits: readonly FieldEdit[],
  wanted: ReadonlyMap<number | undefined, (path: FieldEdit['path']) => unknown>,
  values: SchemaNode,
): string {
  const { header, rows, separator } = readCsvTable(text, file);
  const titles = [...header.cells];
  const columns = titles.map((title) => (title === '' || isNote(title) ? undefined : fieldOfHeader(title, values)));
  function addColumns({ path, value }: FieldEdit): void {
    if (value === undefined || columns.some((column) => column && startsWith(path, column))) return;
    if (columns.some((column) => column && startsWith(column, path)) && (isMap(value) || Array.isArray(value))) {
      for (const [key, item] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
        addColumns({ path: [...path, key], value: item });
      }
      return;
    }
    const short = path.slice(path[0] === 'values' ? 1 : 0).join('.');
    const isClear = !isNote(short) && fieldOfHeader(short, values).join('.') === path.join('.');
    titles.push(isClear ? short : path.join('.'));
    columns.push(path);
  }
  edits.forEach(addColumns);
  const touched = columns.flatMap((column, at) =>
    column && edits.some(({ path }) => startsWith(path, column) || startsWith(column, path)) ? [{ column, at }] : [],
  );

  const lines = linesOf(withoutBom(text));
  const quoted = (cell: string): string =>
    cell.includes(separator) || /["\r\n]|^\s|\s$/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
  function rewrite({ line, lastLine }: CsvRow, changed: readonly (readonly [number, string])[]): void {
    const written = lines.slice(line - 1, lastLine).join('');
    const content = written.replace(/[\r\n]+$/, '');
    const cells = splitCells(content, separator);
    while (cells.length < titles.length) cells.push('');
    for (const [at, cell] of changed) cells[at] = quoted(cell);
    lines.fill('', line - 1, lastLine)[line - 1] = cells.join(separator) + written.slice(content.length);
  }
  const added = [...titles.entries()].slice(header.cells.length);
  if (added.length > 0) rewrite(header, added);
  for (const row of rows) {
    const valueAt = wanted.get(row.line);
    if (valueAt)
      rewrite(
        row,
        touched.map(({ column, at }) => [at, cellOf(valueAt(column))]),
      );
    else if (added.length > 0) rewrite(row, []);
  }
  return bomOf(text) + lines.join('');
}

function cellOf(value: unknown): string {
  if (value === undefined || typeof value === 'string') return value ?? '';
  return types.isDate(value) ? value.toISOString() : inlineValue(value);
}

/** A row's cells with their quotes and spaces. */
function splitCells(row: string, separator: string): string[] {
  const cells: string[] = [];
  for (const part of row.split(separator)) {
    const last = cells.at(-1);
    const isOpen = last !== undefined && /^\s*"/.test(last) && last.split('"').length % 2 === 0;
    cells.push(isOpen ? cells.pop() + separator + part : part);
  }
  return cells;
}
