// The library's own writer would indent and quote the whole file anew, so only its parser is used.
import type { Pair, ParsedNode, YAMLMap } from 'yaml';
import { type FieldPath, isMap } from '../../core/data';
import { bomOf, withoutBom } from '../../formats/text';
import { loadYaml } from '../../formats/yaml-reader';
import { escapeJson, inlineNumber, inlineString } from '../../formats/yaml-scalars';
import { type FieldEdit, withEdit } from './field-edits';
import { findEntries, lineEnd, lineStart } from './yaml-list';

type Splice = readonly [start: number, end: number, text: string];
type Field = Pair<ParsedNode, ParsedNode | null>;

/**
 * A YAML or JSON file with edits to the named entries, or to its only one, and with every other byte. An alias can
 * hide a field or share it, so read the result back before trusting it.
 */
export function editYamlFields(
  original: string,
  file: string,
  edits: readonly FieldEdit[],
  names?: ReadonlySet<unknown>,
): string {
  const newline = original.includes('\r\n') ? '\r\n' : '\n';
  let text = withoutBom(original);
  for (const edit of edits) {
    const editor = new MapEditor(text, /\.json$/i.test(file), newline);
    const splices = findEntries(text)
      .flat()
      .flatMap(({ name, node }) =>
        loadYaml().isMap(node) && (names?.has(name) ?? true) ? editor.edit(node, edit) : [],
      );
    let [edited, at] = ['', 0];
    for (const [start, end, inserted] of splices.toSorted((a, b) => a[0] - b[0])) {
      edited += text.slice(at, start) + inserted;
      at = end;
    }
    text = edited + text.slice(at);
  }
  return bomOf(original) + text;
}

/** A value on one line, as YAML and a CSV cell hold it. */
export function inlineValue(value: unknown, isJson = false, isInFlow = false): string {
  if (typeof value === 'string') {
    return isJson || (isInFlow && /[,:[\]{}]/.test(value)) ? escapeJson(JSON.stringify(value)) : inlineString(value);
  }
  if (typeof value === 'number') return inlineNumber(value);
  if (Array.isArray(value)) return `[${value.map((item) => inlineValue(item, isJson, true)).join(', ')}]`;
  if (!isMap(value)) return typeof value === 'bigint' ? String(value) : JSON.stringify(value);
  const fields = Object.entries(value).map((pair) => pair.map((part) => inlineValue(part, isJson, true)).join(': '));
  return fields.length === 0 ? '{}' : `{ ${fields.join(', ')} }`;
}

class MapEditor {
  constructor(
    private readonly text: string,
    private readonly isJson: boolean,
    private readonly newline: string,
  ) {}

  edit(map: YAMLMap.Parsed, { path, value }: FieldEdit): Splice[] {
    const [key, ...rest] = path;
    const field = fieldOf(map, key);
    if (field === undefined) return value === undefined ? [] : [this.#insert(map, path, value)];
    const inner = field.value;
    if (value === undefined && leadsOnlyTo(inner, rest)) return this.#remove(map, field);
    if (rest.length > 0 && loadYaml().isMap(inner)) return this.edit(inner as YAMLMap.Parsed, { path: rest, value });
    if (value === undefined) return [];
    const nested = rest.length === 0 ? value : withEdit({}, { path: rest, value });
    const written = inlineValue(nested, this.isJson, map.flow);
    const afterKey = field.key.range[1];
    const [end, keyLineEnd] = [this.#endOf(field), lineEnd(this.text, afterKey)];
    if (inner && inner.range[0] < Math.min(inner.range[1], keyLineEnd)) return [[inner.range[0], end, written]];
    const comment = end > keyLineEnd ? /[ \t]+#.*/.exec(this.text.slice(afterKey, keyLineEnd))?.[0] : '';
    return [[afterKey, end, `: ${written}${comment ?? ''}`]];
  }

  #insert(map: YAMLMap.Parsed, path: FieldPath, value: unknown): Splice {
    const { text, newline, isJson } = this;
    const last = map.items.at(-1);
    const whole = inlineValue(withEdit({}, { path, value }), isJson);
    if (last === undefined) return [map.range[0], map.range[1], whole];
    const [start, end] = [last.key.range[0], this.#endOf(last)];
    const before = text.slice(lineStart(text, start), start);
    if (map.flow) return [end, end, `,${before.trim() === '' ? newline + before : ' '}${whole.slice(2, -2)}`];
    const lines = path.map((key, depth) => `${' '.repeat(before.length + 2 * depth)}${inlineString(String(key))}:`);
    const at = lineEnd(text, end);
    const opening = text[at - 1] === '\n' ? '' : newline;
    return [at, at, `${opening}${lines.join(newline)} ${inlineValue(value)}${newline}`];
  }

  #remove(map: YAMLMap.Parsed, field: Field): Splice[] {
    const { text } = this;
    const [start, end] = [field.key.range[0], this.#endOf(field)];
    const at = map.items.indexOf(field);
    const [previous, next] = [map.items[at - 1], map.items[at + 1]];
    // An empty file would look like one that was cut off.
    if (!previous && !next) return [map.flow ? [map.range[0], map.range[1], '{}'] : [start, end, '{}']];
    const from = lineStart(text, start);
    const startsLine = text.slice(from, start).trim() === '';
    const lines: Splice = [from, lineEnd(text, end), ''];
    if (startsLine && !map.flow) return [lines];
    const hasOwnLines = startsLine && /^\s*,?\s*(?:(?:#|\/\/).*\s*)?$/.test(text.slice(end, lines[1]));
    if (next) return [hasOwnLines ? lines : [start, next.key.range[0], '']];
    const afterPrevious = this.#endOf(previous as Field);
    const comma = text.indexOf(',', afterPrevious);
    return hasOwnLines ? [[comma, comma + 1, ''], lines] : [[afterPrevious, end, '']];
  }

  /** Where a field's own text ends, before any comment or line break. */
  #endOf({ key, value }: Field): number {
    const { isMap: isYamlMap, isSeq } = loadYaml();
    if (isYamlMap(value) && !value.flow) return this.#endOf(value.items.at(-1) as Field);
    if (isSeq(value) && !value.flow) return this.#endOf({ key, value: value.items.at(-1) } as Field);
    return this.text.slice(0, (value ?? key).range[1]).trimEnd().length;
  }
}

function fieldOf(map: YAMLMap.Parsed, key: string | number | undefined): Field | undefined {
  return map.items.find((field) => loadYaml().isScalar(field.key) && field.key.value === key);
}

/** Whether nothing is left of a value once the field at this path is gone. */
function leadsOnlyTo(node: ParsedNode | null, [key, ...rest]: FieldPath): boolean {
  if (key === undefined) return true;
  const field = loadYaml().isMap(node) && node.items.length === 1 ? fieldOf(node as YAMLMap.Parsed, key) : undefined;
  return field !== undefined && leadsOnlyTo(field.value, rest);
}
