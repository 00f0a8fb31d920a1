import { type DataMap, type FieldPath, isMap, setOwn } from '../../core/data';
import { FleetError } from '../../core/errors';
import { accepts, childOf, optionsOf, type SchemaNode } from '../../core/schema-node';
import { normalizeTimestamp, parseTimestamp, TIMESTAMP_RULE } from '../../core/time';
import { readWrittenYaml, Written } from '../../formats/written';

/** Told of text with no single meaning. The message never quotes the text, which may be secret. */
export type OnDoubt = (path: FieldPath, message: string, hint: string) => void;

const DECIMAL = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;
const RADIX = /^0(?:x[\da-fA-F]+|o[0-7]+)$/;
const TRUE = /^(?:true|yes|y|on|1)$/i;
const FALSE = /^(?:false|no|n|off|0)$/i;

/** Reads the text of a cell or a flag by its schema. Text that does not fit stays text, for the schema to refuse. */
export function readScalar(text: string, node: SchemaNode | undefined, onDoubt: OnDoubt = () => {}): unknown {
  return readValues(new Written(text, true), node, onDoubt);
}

/** Whether any scalar is still to be read. Values from TypeScript have none. */
export function holdsWritten(value: unknown): boolean {
  return (
    value instanceof Written || ((isMap(value) || Array.isArray(value)) && Object.values(value).some(holdsWritten))
  );
}

/** Gives each `Written` scalar in a file's data the type that the schema wants there. */
export function readValues(
  value: unknown,
  node: SchemaNode | undefined,
  onDoubt: OnDoubt,
  path: FieldPath = [],
): unknown {
  const wantsOtherType = isTimestamp(node) || node?.type === 'number' || node?.type === 'boolean';
  if (typeof value === 'string' && wantsOtherType) return readWritten(new Written(value), node, onDoubt, path);
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Written && value.isCell && value.text === 'null' && node?.isNullable) return null;
  if (node?.def.options !== undefined) return readUnion(value, node, onDoubt, path);
  if (value instanceof Written) return readWritten(value, node, onDoubt, path);
  if (Array.isArray(value)) return value.map((item, at) => readValues(item, childOf(node, at), onDoubt, [...path, at]));
  if (!isMap(value)) return value;
  const map: DataMap = {};
  for (const key of Object.keys(value)) {
    setOwn(map, key, readValues(value[key], childOf(node, key), onDoubt, [...path, key]));
  }
  return map;
}

function readUnion(value: object, node: SchemaNode, onDoubt: OnDoubt, path: FieldPath): unknown {
  const options = optionsOf(node);
  const readings = options.map((option) => readValues(value, option, () => {}, path));
  const fitting = readings.filter((reading, at) => accepts(options[at] as SchemaNode, reading));
  if (value instanceof Written) {
    // Where text would do too, another type wins only if that loses nothing: 8080, but not 1.10 or "no".
    const isLossless = (one: unknown): boolean =>
      typeof one === 'object' || (typeof one !== 'string' && String(one) === value.text.toLowerCase());
    const chosen = fitting.find(isLossless) ?? fitting.find((one) => typeof one === 'string');
    return chosen ?? (fitting.length > 0 ? fitting[0] : value.text);
  }
  if (fitting.length > 0) return fitting[0];
  // One layer may hold only a part of a map, so take the option that most of it fits.
  const scores = readings.map((reading, at) =>
    Object.entries(reading as object).reduce((score, [key, item]) => {
      const child = childOf(options[at], key);
      const weight = key === node.def.discriminator ? 1000 : 1;
      return child === undefined ? score : score + (accepts(child, item) ? 2 * weight : 1);
    }, 0),
  );
  return readValues(value, options[scores.indexOf(Math.max(...scores))], onDoubt, path);
}

function isTimestamp(node: SchemaNode | undefined): boolean {
  return node?.type === 'date' || node?.def.format === 'date' || node?.def.format === 'datetime';
}

function readWritten(written: Written, node: SchemaNode | undefined, onDoubt: OnDoubt, path: FieldPath): unknown {
  const { text, isCell } = written;
  const doubt = (message: string, hint: string): string => {
    onDoubt(path, message, hint);
    return text;
  };
  if (node !== undefined && isTimestamp(node)) return readTimestamp(text, node, doubt);
  switch (node?.type) {
    case 'string':
    case 'template_literal':
      return text;
    case 'number':
      if (written.mayGroupWithPoints && /^[-+]?[1-9]\d{0,2}\.\d{3}$/.test(text)) {
        return doubt('the number is ambiguous: its point could mark thousands', 'Drop the point, or add a decimal 0.');
      }
      return readNumber(text.trim(), doubt);
    case 'bigint':
      return /^-?\d+$/.test(text) ? BigInt(text) : text;
    case 'boolean':
      return readBoolean(text);
    case 'enum':
    case 'literal':
      return [text, readNumber(text, () => text), readBoolean(text)].find((one) => accepts(node, one)) ?? text;
  }
  if (isCell && /^\s*[[{]/.test(text)) {
    try {
      return readValues(readWrittenYaml(text, '')[0], node, onDoubt, path);
    } catch (thrown) {
      if (!FleetError.isFleetError(thrown)) throw thrown;
      return doubt(thrown.problems[0]?.message ?? '', 'Write a list as [a, b] and a map as {a: 1}.');
    }
  }
  if (isCell && node?.type === 'array') return doubt('a list needs brackets', 'Write it as [a, b].');
  if (/^(?:true|True|TRUE|false|False|FALSE)$/.test(text)) return TRUE.test(text);
  return DECIMAL.test(text) || RADIX.test(text) ? readNumber(text, doubt) : text;
}

function readBoolean(text: string): boolean | string {
  return TRUE.test(text.trim()) || (FALSE.test(text.trim()) ? false : text);
}

function readNumber(text: string, doubt: (message: string, hint: string) => string): number | string {
  if (DECIMAL.test(text) || RADIX.test(text)) {
    if (!/^[-+]?\d+$/.test(text) || Number.isSafeInteger(Number(text))) return Number(text);
    return doubt('the integer is too large to keep exactly', 'Keep it below 2^53, or make it a string in the schema.');
  }
  if (!/^[-+]?\d+(?:[,.'_\s]\d+)+$/.test(text)) return text;
  if (/^[-+]?(?:0,\d+|\d+,(?:\d\d?|\d{4,}))$/.test(text)) return Number(text.replace(',', '.'));
  const message = 'the number is ambiguous: its separator could mark thousands or decimals';
  return doubt(message, 'Write it with no thousands separator and a point for decimals, such as 1234.5.');
}

function readTimestamp(text: string, node: SchemaNode, doubt: (message: string, hint: string) => string): unknown {
  if (node.type === 'string' && accepts(node, text)) return text;
  const respelled = normalizeTimestamp(text);
  if (respelled.ambiguity) return doubt(`the date is ambiguous: ${respelled.ambiguity}`, TIMESTAMP_RULE);
  const { iso = '' } = respelled;
  if (parseTimestamp(iso) === undefined) return text;
  const moment = new Date(iso);
  if (node.type === 'date') return moment;
  const utc = moment.toISOString();
  return [iso, utc.replace('.000', ''), utc].find((one) => accepts(node, one)) ?? text;
}
