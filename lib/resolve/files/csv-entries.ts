import { type DataMap, type FieldPath, formatPath, ownValue, setOwn } from '../../core/data';
import { fail, failOnErrors } from '../../core/errors';
import { error, type Problem } from '../../core/problem';
import { childOf, optionsOf, type SchemaNode } from '../../core/schema-node';
import { count, quote } from '../../core/text';
import { type CsvRow, isNote } from '../../formats/csv-rows';
import { readCsvTable } from '../../formats/csv-table';
import { failOnTooMany, MAX_NESTING, MAX_VALUES, Written } from '../../formats/written';
import { EMPTY_LIST_HINT, type Entry, MAX_ENTRIES } from './entries';

const MAX_INDEX = 9999;
const MAX_COLUMNS = 16_384;
const STRAY_CELL_HINT = 'Name the column, or quote a cell with the separator. For notes, start its header with "#".';
const COMMENT_HINT = 'A CSV file has no comment rows. Put notes in a column whose header starts with "#".';

/** An entry for each row. A problem in a row goes to `problems`; one in the header is thrown. */
export function csvEntries(text: string, file: string, values: SchemaNode, problems: Problem[]): Entry[] {
  const { header, rows, separator } = readCsvTable(text, file);
  const fields = fieldsOf(header, file, values);
  if (rows.length === 0) fail('the file has a header and no rows', { file, line: header.line, hint: EMPTY_LIST_HINT });
  limitSize(rows, fields, file);
  const width = fields.findLastIndex(Boolean) + 1;
  const notes = header.cells.map(isNote);
  const hasLists = fields.some((field) => field?.some((key) => typeof key === 'number'));
  return rows.flatMap(({ cells, line }) => {
    if (separator === ',' && cells.length > header.cells.length && cells.some(isStartOfSplitNumber)) {
      const message = `the row has ${count(cells.length, 'cell')} and the header has ${header.cells.length}, so a comma may have cut a number or a list in two`;
      const hint = 'Write decimals with a point and a list in quotes, as "[80, 8080]", or remove the extra separator.';
      problems.push(error(message, { file, line, hint }));
      return [];
    }
    const stray = cells.findIndex((cell, at) => cell !== '' && fields[at] === undefined && !notes[at]);
    if (cells.length < width || stray >= 0) {
      const [message, hint] =
        stray >= 0
          ? [`column ${stray + 1} has a value and no header`, STRAY_CELL_HINT]
          : [
              `the row has ${count(cells.length, 'cell')} and the header has ${width}`,
              'If the file was cut off, restore it. An empty cell still needs its separator.',
            ];
      problems.push(error(message, { file, line, hint: isNote(cells[0] ?? '') && !notes[0] ? COMMENT_HINT : hint }));
      return [];
    }
    const data: DataMap = {};
    fields.forEach((field, at) => {
      if (field && cells[at]) put(data, field, new Written(cells[at], true, separator !== ','));
    });
    return [{ data: hasLists ? withoutGaps(data) : data, locate: () => ({ file, line }) }];
  });
}

/** Counts the maps that a header with dots makes for each cell, and the items of a cell that holds a list or a map. */
function limitSize(rows: readonly CsvRow[], fields: readonly (FieldPath | undefined)[], file: string): void {
  if (rows.length > MAX_ENTRIES) failOnTooMany(MAX_ENTRIES, 'instance', file);
  let values = 0;
  for (const { cells, line } of rows) {
    cells.forEach((cell, at) => {
      if (cell === '') return;
      values += Math.max(1, (fields[at]?.length ?? 1) - 1);
      if (/^\s*[[{]/.test(cell)) for (const _mark of cell.matchAll(/[,:[{]/g)) values++;
    });
    if (values > MAX_VALUES) failOnTooMany(MAX_VALUES, 'value', file, line);
  }
}

function isStartOfSplitNumber(cell: string, at: number, cells: readonly string[]): boolean {
  return /^-?\d+$/.test(cell) && /^\d+$/.test(cells[at + 1] ?? '');
}

function fieldsOf({ cells, line }: CsvRow, file: string, values: SchemaNode): (FieldPath | undefined)[] {
  const problems: Problem[] = [];
  const report = (message: string, hint: string): unknown => problems.push(error(message, { file, line, hint }));
  if (cells.length > MAX_COLUMNS) {
    fail(`the header has over ${count(MAX_COLUMNS, 'column')}`, { file, line, hint: 'Check its line ends.' });
  }
  const isTooDeep = (cell: string): boolean => !isNote(cell) && cell.split(/[.[]/).length > MAX_NESTING;
  if (cells.some(isTooDeep))
    fail(`a header is nested over ${MAX_NESTING} levels deep`, { file, line, hint: 'Use fewer dots.' });
  const fields = cells.map((cell) => (cell.trim() === '' || isNote(cell) ? undefined : fieldOfHeader(cell, values)));
  const columns = new Map(fields.map((field, at) => [field?.join('\0'), at]));
  // For each list, a column that sets one of its items.
  const lists = new Map<string, number>();
  fields.forEach((field, at) => {
    for (const [depth, key] of field?.entries() ?? []) {
      if (typeof key === 'number') lists.set(field?.slice(0, depth).join('\0') as string, at);
    }
  });
  fields.forEach((field, at) => {
    const header = cells[at] as string;
    if (isNote(header) && couldBeValue(header.trim(), values)) {
      const key = header.trim();
      report(
        `the column ${quote(key)} could be a note or a value`,
        `Call it "values.${key}", or "# note" if it is a note.`,
      );
    }
    if (field === undefined) return;
    const own = String(field[0]);
    const other = field
      .map((_key, depth) => columns.get(field.slice(0, depth + 1).join('\0')))
      .find((column) => column !== undefined && column !== at);
    if (other !== undefined) {
      report(`the columns ${quote(header)} and ${quote(cells[other])} both set ${formatPath(field)}`, 'Keep one.');
    }
    const asList = field
      .map((key, depth) => (typeof key === 'string' ? lists.get(field.slice(0, depth).join('\0')) : undefined))
      .find((column) => column !== undefined);
    if (asList !== undefined) {
      report(`the column ${quote(header)} needs a map where ${quote(cells[asList])} needs a list`, 'Keep one form.');
    }
    if (field.some((key) => typeof key === 'number' && key > MAX_INDEX)) {
      report(`the column ${quote(header)} has an index over ${MAX_INDEX}`, 'Number the items from 0.');
    }
    const isExplicit = /^instance\./i.test(header) || columns.has(['values', ...field].join('\0'));
    if (own !== 'values' && own !== 'name' && !isExplicit && isValueName(own, values)) {
      const message = `the column ${quote(header)} could be the instance's ${own} or the template's value`;
      report(message, `Call it "instance.${header}" or "values.${header}".`);
    }
  });
  failOnErrors(problems);
  return fields;
}

function put(data: DataMap, field: FieldPath, value: Written): void {
  let parent = data;
  for (let depth = 0; depth < field.length - 1; depth++) {
    const key = String(field[depth]);
    if (ownValue(parent, key) === undefined) setOwn(parent, key, typeof field[depth + 1] === 'number' ? [] : {});
    parent = parent[key] as DataMap;
  }
  setOwn(parent, String(field.at(-1)), value);
}

/** An empty cell is an absent item, and a list's columns may count from 1. */
function withoutGaps(value: unknown): unknown {
  if (value instanceof Written) return value;
  if (Array.isArray(value)) return value.filter(Boolean).map(withoutGaps);
  return Object.fromEntries(Object.entries(value as DataMap).map(([key, item]) => [key, withoutGaps(item)]));
}

const OWN_FIELDS = ['name', 'namespace', 'labels', 'annotations', 'expiresAt', 'patches'];
const CONTAINERS = ['object', 'record', 'array', 'tuple', 'intersection', 'any', 'unknown'];

/** The field of an entry that a header names: `Replicas` gives `['values', 'replicas']`. */
export function fieldOfHeader(header: string, values: SchemaNode): FieldPath {
  const [first = '', ...rest] = header.trim().split('.');
  if (loosely(first) === 'values' && (rest.length > 0 || !isValueName(first, values))) {
    return ['values', ...valuePath(rest, [values])];
  }
  const [head = '', ...tail] = loosely(first) === 'instance' && rest.length > 0 ? rest : [first, ...rest];
  const isName = /^instance[_ ]name$/i.test(head) && !isValueName(head, values);
  const own = isName ? 'name' : match(head, OWN_FIELDS);
  const isMapField = own === 'labels' || own === 'annotations';
  if (own !== undefined && tail.length === 0) return [own];
  return isMapField ? [own, tail.join('.').trim()] : ['values', ...valuePath([first, ...rest], [values])];
}

/** A schema that takes any key takes `#channel` too. `#` and `# owner` are notes unless the schema names them. */
function couldBeValue(header: string, values: SchemaNode): boolean {
  const takesAnyKey = optionsOf(values).some(({ rest }) => rest !== undefined);
  return isValueName(header.split(/[.[]/)[0] as string, values) || (takesAnyKey && /^#+[^\s#]/.test(header));
}

/** Whether the template has a value that this word could name. */
function isValueName(word: string, values: SchemaNode): boolean {
  return match(word, keysOf(optionsOf(values))) !== undefined;
}

function valuePath(words: readonly string[], nodes: readonly SchemaNode[]): FieldPath {
  if (words.length === 0) return [];
  const options = nodes.flatMap(optionsOf);
  const whole = words.join('.').trim();
  const known = match(whole, keysOf(options));
  if (known !== undefined) return [known];
  const [word = '', ...indexes] = (words[0] as string).trim().split(/\[(\d+)\]/);
  const rest = [...indexes.filter(Boolean), ...words.slice(1)];
  const isIndex = /^\d+$/.test(word) && options.some(({ type }) => type === 'array' || type === 'tuple');
  const field = match(word, keysOf(options));
  const key = isIndex ? Number(word) : (field ?? word);
  const children = options.flatMap((option) => childOf(option, key) ?? []);
  const holdsScalars =
    children.length > 0 && !children.flatMap(optionsOf).some(({ type }) => CONTAINERS.includes(type));
  // In a map of scalars the dots belong to the key, as in config.app.properties.
  if (holdsScalars && !isIndex && field === undefined) return [whole];
  return [key, ...valuePath(rest, children)];
}

function keysOf(nodes: readonly SchemaNode[]): string[] {
  return nodes.flatMap((node) => [...(node.fields?.keys() ?? [])]);
}

function match(word: string, known: readonly string[]): string | undefined {
  if (known.includes(word)) return word;
  const alike = new Set(known.filter((key) => loosely(key) === loosely(word)));
  return alike.size === 1 ? [...alike][0] : undefined;
}

function loosely(word: string): string {
  return word.toLowerCase().replace(/[\s_-]/g, '');
}
