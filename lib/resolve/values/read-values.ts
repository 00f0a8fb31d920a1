import { type DataMap, type FieldPath, isMap, setOwn } from '../../core/data';
import { problemsOf } from '../../core/errors';
import { accepts, childOf, knowsPath, optionsOf, type SchemaNode } from '../../core/schema-node';
import { quote } from '../../core/text';
import { normalizeTimestamp, parseTimestamp, TIMESTAMP_RULE } from '../../core/time';
import { readWrittenCell, Written } from '../../formats/written';
import { HIDDEN, maskedAt, maskedPath } from '../../secrets/values';

export type OnProblem = (path: FieldPath, message: string, hint: string) => void;
/** `found` is given apart from the message, since it may be a secret. */
type Report = (path: FieldPath, message: string, hint: string, found?: string) => void;
/** Reports a text that has no single meaning, and gives it back unread. */
type Refuse = (message: string, hint: string) => string;

const DECIMAL = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;
const RADIX = /^0(?:x[\da-fA-F]+|o[0-7]+)$/;
const SEPARATED_DIGITS = /^[-+]?\d+(?:(?:, |[,.'’_\s])\d+){1,20}$/;
/** `1,234` and `1.234` are a thousand and more in one country, and just over one in another. */
const COULD_BE_THOUSANDS = /^[-+]?(?:[1-9]\d{0,2}\.|[1-9]\d*,)\d{3}$/;
const ONE_COMMA = /^[-+]?\d+,\d+(?:e[-+]?\d+)?$/i;
/** Kubernetes and Helm read `022` in YAML as octal, and YAML 1.2 reads it as decimal. */
const COULD_BE_OCTAL = /^0+[1-7][0-7]+$/;
/** Spreadsheets pad numbers with zeros, so in a cell only the form of a file mode is ambiguous. */
const FILE_MODE = /^0[1-7][0-7]{2,3}$/;
const TRUE = /^(?:true|yes|y|on|1)$/i;
const FALSE = /^(?:false|no|n|off|0)$/i;

/** Whether any scalar is still to be read. Values from TypeScript have none. */
export function holdsWritten(value: unknown): boolean {
  return (
    value instanceof Written || ((isMap(value) || Array.isArray(value)) && Object.values(value).some(holdsWritten))
  );
}

/**
 * Gives each `Written` scalar in a file's data the type that the schema wants there. Text that does not fit stays text,
 * for the schema to refuse. Text that could mean two things goes to `onProblem`.
 */
export function readValues(value: unknown, root: SchemaNode | undefined, onProblem: OnProblem = () => {}): unknown {
  return read(value, root, [], (path, message, hint, found) => {
    // A key that the schema lacks is reported as unknown, which says more.
    if (root === undefined || !knowsPath(root, path)) return;
    const shown = maskedAt(root, path, found ?? '');
    // The YAML reader quotes a key that a cell has twice.
    const reason = shown === HIDDEN && found === undefined ? message.replace(/(?<=^duplicate key) .*/s, '') : message;
    onProblem(maskedPath(root, path), found === undefined ? reason : `${reason}, found ${quote(shown)}`, hint);
  });
}

/** Why a text that looks like a number is not read as one. */
export function numberProblem(text: string, hasDecimalComma = false): [message: string, hint: string] | undefined {
  const plainly = 'Write it with no thousands separator and a point for decimals, such as 1234.5.';
  if (COULD_BE_THOUSANDS.test(text) && text.includes('.')) {
    if (!hasDecimalComma) return undefined;
    return ['the number is ambiguous: its point could mark thousands', 'Drop the point, or add a decimal 0.'];
  }
  if (COULD_BE_THOUSANDS.test(text)) {
    return ['the number is ambiguous: its comma could mark thousands or decimals', plainly];
  }
  if (ONE_COMMA.test(text)) {
    if (hasDecimalComma) return undefined;
    return [
      'the number is ambiguous: its comma could be a decimal comma or separate two numbers',
      'Write one number, with a point for decimals. A decimal comma is read only in a CSV file whose separator is not a comma.',
    ];
  }
  if (DECIMAL.test(text) || !SEPARATED_DIGITS.test(text)) return undefined;
  return ['the number is ambiguous: its separators could mark thousands or separate several numbers', plainly];
}

function read(value: unknown, node: SchemaNode | undefined, path: FieldPath, report: Report): unknown {
  const wantsOtherType = isTimestamp(node) || node?.type === 'number' || node?.type === 'boolean';
  if (typeof value === 'string' && wantsOtherType) return readWritten(new Written(value), node, path, report);
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Written && value.isCell && value.text === 'null' && node?.isNullable) return null;
  if (node?.def.options !== undefined) {
    return value instanceof Written ? readScalarUnion(value, node, path, report) : readUnion(value, node, path, report);
  }
  if (value instanceof Written) return readWritten(value, node, path, report);
  if (Array.isArray(value)) return value.map((item, at) => read(item, childOf(node, at), [...path, at], report));
  if (!isMap(value)) return value;
  const map: DataMap = {};
  for (const key of Object.keys(value)) setOwn(map, key, read(value[key], childOf(node, key), [...path, key], report));
  return map;
}

function readScalarUnion(written: Written, node: SchemaNode, path: FieldPath, report: Report): unknown {
  let options = optionsOf(node);
  // Where a list would do too, `80,8080` is not taken for one number.
  if (written.hasDecimalComma && written.text.includes(',') && options.some(({ type }) => type === 'array')) {
    options = options.filter(({ type }) => type !== 'number');
  }
  const problems: Parameters<Report>[] = [];
  const fitting = options.flatMap((option) => {
    const reading = read(written, option, path, (...problem) => problems.push(problem));
    return accepts(option, reading) ? [reading] : [];
  });
  // Where text would do too, another type wins only if that loses nothing: 8080, but not 1.10 or "no".
  const isLossless = (one: unknown): boolean =>
    typeof one === 'object' || (typeof one !== 'string' && String(one) === written.text.toLowerCase());
  if (fitting.length > 0)
    return fitting.find(isLossless) ?? fitting.find((one) => typeof one === 'string') ?? fitting[0];
  // The schema says only that no option fits, which does not explain a comma or an ambiguous number or date.
  const cause = problems.find(([, , , found]) => found !== undefined || written.text.includes(','));
  if (cause !== undefined) report(...cause);
  return written.text;
}

function readUnion(value: object, node: SchemaNode, path: FieldPath, report: Report): unknown {
  const options = optionsOf(node);
  const readings = options.map((option) => read(value, option, path, () => {}));
  const fitting = readings.find((reading, at) => accepts(options[at] as SchemaNode, reading));
  if (fitting !== undefined) return fitting;
  // One layer may hold only a part of a map, so take the option that most of it fits.
  const scores = readings.map((reading, at) =>
    Object.entries(reading as object).reduce((score, [key, item]) => {
      const child = childOf(options[at], key);
      const weight = key === node.def.discriminator ? 1000 : 1;
      return child === undefined ? score : score + (accepts(child, item) ? 2 * weight : 1);
    }, 0),
  );
  return read(value, options[scores.indexOf(Math.max(...scores))], path, report);
}

function isTimestamp(node: SchemaNode | undefined): boolean {
  return node?.type === 'date' || node?.def.format === 'date' || node?.def.format === 'datetime';
}

function readWritten(written: Written, node: SchemaNode | undefined, path: FieldPath, report: Report): unknown {
  const { text, isCell } = written;
  const refuse: Refuse = (message, hint) => {
    report(path, message, hint, text);
    return text;
  };
  if (node !== undefined && isTimestamp(node)) return readTimestamp(text, node, refuse);
  switch (node?.type) {
    case 'string':
    case 'template_literal':
      return text;
    case 'number': {
      const number = readNumber(text.trim(), written, refuse);
      if (typeof number === 'string' || !text.includes(',') || accepts(node, number)) return number;
      // The schema would quote 80.808, which nobody wrote.
      const hint = 'Write one number that it takes. If several are meant, make this value a list in the schema.';
      return refuse('a comma here marks decimals, and the schema does not take that number', hint);
    }
    case 'bigint':
      return /^-?\d+$/.test(text) ? BigInt(text) : text;
    case 'boolean':
      return readBoolean(text);
    case 'enum':
    case 'literal': {
      const readings = [text, readNumber(text, written, () => text), readBoolean(text)];
      return readings.find((one) => accepts(node, one)) ?? text;
    }
  }
  if (isCell && /^\s*[[{]/.test(text)) return readCollection(text, node, path, report);
  if (isCell && node?.type === 'array') {
    report(path, 'a list needs brackets', 'Write it as [a, b].');
    return text;
  }
  if (/^(?:true|True|TRUE|false|False|FALSE)$/.test(text)) return TRUE.test(text);
  return DECIMAL.test(text) || RADIX.test(text) ? readNumber(text, written, refuse) : text;
}

/** Reads a cell that holds a whole list or map. */
function readCollection(text: string, node: SchemaNode | undefined, path: FieldPath, report: Report): unknown {
  try {
    return read(readWrittenCell(text), node, path, report);
  } catch (thrown) {
    report(path, problemsOf(thrown)[0]?.message ?? '', 'Write a list as [a, b] and a map as {a: 1}.');
    return text;
  }
}

function readBoolean(text: string): boolean | string {
  return TRUE.test(text.trim()) || (FALSE.test(text.trim()) ? false : text);
}

function readNumber(text: string, { isCell, hasDecimalComma }: Written, refuse: Refuse): number | string {
  if ((isCell ? FILE_MODE : COULD_BE_OCTAL).test(text)) {
    const hint = 'Write a file mode with 0o in front, such as 0o644, and any other number without the leading zero.';
    return refuse('the number is ambiguous: its leading zero could mark an octal file mode', hint);
  }
  if (/^[-+]?\d+$/.test(text)) {
    if (Number.isSafeInteger(Number(text))) return Number(text);
    return refuse('the integer is too large to keep exactly', 'Keep it below 2^53, or make it a string in the schema.');
  }
  const problem = numberProblem(text, hasDecimalComma);
  if (problem !== undefined) return refuse(...problem);
  return DECIMAL.test(text) || RADIX.test(text) || ONE_COMMA.test(text) ? Number(text.replace(',', '.')) : text;
}

function readTimestamp(text: string, node: SchemaNode, refuse: Refuse): unknown {
  if (node.type === 'string' && accepts(node, text)) return text;
  const { iso = '', ambiguity } = normalizeTimestamp(text);
  if (ambiguity) return refuse(`the date is ambiguous: ${ambiguity}`, TIMESTAMP_RULE);
  if (parseTimestamp(iso) === undefined) return text;
  const timestamp = new Date(iso);
  if (node.type === 'date') return timestamp;
  const utc = timestamp.toISOString();
  return [iso, utc.replace('.000', ''), utc].find((one) => accepts(node, one)) ?? text;
}
