import type { ParsedNode, Scalar, YAMLMap } from 'yaml';
import { type DataMap, type FieldPath, isMap, setOwn } from '../core/data';
import { fail, failOnErrors } from '../core/errors';
import type { Problem } from '../core/problem';
import { quote } from '../core/text';
import { Aliases, loadYaml, YamlParser } from './yaml-reader';

export const MAX_NESTING = 64;

/** An unquoted scalar or a CSV cell, kept as written until it is known what type is wanted. */
export class Written {
  constructor(
    readonly text: string,
    /** A cell has no quotes to tell text by, and can hold a whole list or map. */
    readonly isCell = false,
    /** From a table whose separator suggests a locale in which `2.000` is two thousand. */
    readonly mayGroupWithPoints = false,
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

/** The line of each field of a file. Paths start with the document's number. */
export class FieldLines {
  readonly #lines = new Map<string, number>();

  set(path: FieldPath, line: number, replaces = true): void {
    const key = path.join('\0');
    if (replaces || !this.#lines.has(key)) this.#lines.set(key, line);
  }

  /** The line of a field, or of the nearest field around it that the file has. */
  get(path: FieldPath): number {
    return this.#lines.get(path.join('\0')) ?? (path.length === 0 ? 1 : this.get(path.slice(0, -1)));
  }
}

const MAX_ALIASED_VALUES = 1_000_000;
const NULL = /^(?:|~|null|Null|NULL)$/;
const TOO_DEEP = `values are nested over ${MAX_NESTING} levels deep`;

/** Reads each document of a YAML file with its unquoted scalars left `Written`. It fills `lines`, if given. */
export function readWrittenYaml(text: string, file: string, lines?: FieldLines): unknown[] {
  const yaml = loadYaml();
  const parser = new YamlParser(file, MAX_NESTING);
  const aliases = new Aliases(MAX_ALIASED_VALUES);
  const path: (string | number)[] = [];
  let openMerges = 0;

  const lineOf = (node: ParsedNode): number => parser.lineAt(node.range[0]);
  function refuse(node: ParsedNode, message: string, hint: string): never {
    fail(message, { file, line: lineOf(node), hint });
  }

  function readAt(key: string | number, place: ParsedNode | null, node: ParsedNode | null): unknown {
    path.push(key);
    if (place) lines?.set(path, lineOf(place), openMerges === 0);
    const value = read(node);
    path.pop();
    return value;
  }

  function read(node: ParsedNode | null): unknown {
    if (node === null) return null;
    if (path.length + openMerges > MAX_NESTING) refuse(node, TOO_DEEP, 'Look for an alias inside its own anchor.');
    const excess = aliases.visit(node);
    if (excess !== undefined) refuse(node, excess, 'Put shared values in `defaults`.');
    if (yaml.isAlias(node)) {
      const value = aliases.follow(node, read);
      const hint = 'Define it earlier in this document, or quote a value with "*".';
      return value === undefined ? refuse(node, 'an alias names no anchor', hint) : value;
    }
    if (node.tag?.startsWith('!')) refuse(node, 'a value starts with "!", which makes it a YAML tag', 'Quote it.');
    if (yaml.isMap(node)) return readMap(node);
    if (yaml.isSeq(node)) return node.items.map((item, index) => readAt(index, item, item));
    if (node.type !== 'PLAIN' || node.tag === 'tag:yaml.org,2002:str') return node.source;
    return NULL.test(node.source) ? null : new Written(node.source);
  }

  function readMap(node: YAMLMap.Parsed): DataMap {
    const map: DataMap = {};
    let inherited: DataMap | undefined;
    for (const { key, value } of node.items) {
      if (!yaml.isScalar(key)) refuse(key, 'a key is not text', 'Quote the key, or a value such as {{ name }}.');
      const { source: name, type } = key as Scalar.Parsed;
      if (name === '<<' && type === 'PLAIN') {
        openMerges++;
        const items = yaml.isSeq(value) ? (value.items as ParsedNode[]) : [value];
        for (const source of items.flatMap(read)) {
          if (!isMap(source)) refuse(key, 'the merge key "<<" is given no map', 'Give it a map or a list of maps.');
          inherited ??= {};
          for (const field of Object.keys(source)) {
            if (!Object.hasOwn(inherited, field)) setOwn(inherited, field, source[field]);
          }
        }
        openMerges--;
      } else if (Object.hasOwn(map, name)) {
        refuse(key, `duplicate key ${quote(name)}`, 'Keep one of the two, or start the next entry with "- ".');
      } else setOwn(map, name, readAt(name, key, value));
    }
    return inherited ? { ...inherited, ...map } : map;
  }

  const documents: unknown[] = [];
  const faults: Problem[] = [];
  for (const { errors, contents } of parser.documents(text)) {
    aliases.startDocument();
    if (errors[0] !== undefined) faults.push(parser.syntaxProblem(errors[0]));
    else if (faults.length === 0) documents.push(readAt(documents.length, contents, contents));
  }
  failOnErrors(faults);
  return documents;
}
