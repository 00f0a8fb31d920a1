import { isMap } from '../core/data';
import { fail } from '../core/errors';
import { count } from '../core/text';
import { type FieldLines, readYaml, type YamlRules } from './yaml-reader';

export const MAX_NESTING = 64;
/** With this, reading any one file fits in a heap of 1 GB. */
export const MAX_VALUES = 2_000_000;
const NULL = /^(?:|~|null|Null|NULL)$/;

const DATA_FILE_RULES: YamlRules = {
  maxDepth: MAX_NESTING,
  maxAliasedValues: 1_000_000,
  isDataFile: true,
  hints: {
    duplicateKey: 'Keep one of the two, or start the next entry with "- ".',
    aliases: 'Put shared values in `defaults`.',
  },
  readScalar({ source, type, tag }): unknown {
    if (type !== 'PLAIN' || tag === 'tag:yaml.org,2002:str') return source;
    return NULL.test(source) ? null : new Written(source);
  },
};

/** An unquoted scalar or a CSV cell, kept as written until it is known what type is wanted. */
export class Written {
  constructor(
    readonly text: string,
    /** A cell has no quotes to tell text by, and can hold a whole list or map. */
    readonly isCell = false,
    /** From a CSV file whose separator is not a comma, as saved where `1,5` is 1.5 and `2.000` is two thousand. */
    readonly hasDecimalComma = false,
  ) {}

  toJSON(): string {
    return this.text;
  }
}

/** A copy of a file's data in which `read` has replaced each `Written`. */
export function mapWritten(value: unknown, read: (written: Written) => unknown): unknown {
  if (value instanceof Written) return read(value);
  if (Array.isArray(value)) return value.map((item) => mapWritten(item, read));
  if (!isMap(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapWritten(item, read)]));
}

export function asText(value: unknown): unknown {
  return mapWritten(value, ({ text }) => text);
}

/** Reads a cell that holds a list or a map. It can have no aliases, or each cell could expand as far as a whole file. */
export function readWrittenCell(text: string): unknown {
  return readYaml(text, '', { ...DATA_FILE_RULES, maxAliasedValues: 0 })[0];
}

export function failOnTooMany(limit: number, noun: string, file: string, line?: number): never {
  fail(`the file has over ${count(limit, noun)}`, { file, line, hint: 'Move some instances to other files.' });
}

/** Reads each document of a data file, with its unquoted scalars left `Written`. It fills `lines`, if given. */
export function readWrittenYaml(text: string, file: string, lines?: FieldLines): unknown[] {
  return readYaml(text, file, DATA_FILE_RULES, lines);
}
