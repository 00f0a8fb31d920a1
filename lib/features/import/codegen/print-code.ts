import { type Expression, fieldsOf, itemsOf, type Parameter, type Part, type Reference } from '../inferred-template';

/** A TypeScript expression whose line breaks are not chosen yet. They are chosen as Biome would, so that it passes. */
type Code = string | { readonly brackets: '{}' | '[]'; readonly members: readonly Member[] };

interface Member {
  readonly key?: string;
  readonly value: Code;
  /** If set, the member is written as a conditional spread. */
  readonly condition?: string;
}

const CONTEXT_NAMES = ['name', 'namespace', 'values'] as const;

const LINE_WIDTH = 120;
/** Biome keeps a value on its key's line if the key is no longer than this. */
const SHORT_KEY = 5;
const WIDE = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Emoji_Presentation}]/gu;

/** Control, invisible and unpaired characters, and every space but the plain one. */
const UNREADABLE = /(?! )[\p{C}\p{Z}]/gu;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };
/** Allows only letters of Unicode's basic plane, which old compilers know too. */
const IDENTIFIER = /^(?!\d)(?:[\w$]|(?=[^\u{10000}-\u{10ffff}])(?=\p{L})\p{ID_Start})+$/u;

/** Turns the expressions of one function into code, and records which of `name`, `namespace` and `values` they use. */
export class CodeBuilder {
  private readonly used = new Set<(typeof CONTEXT_NAMES)[number]>();

  /** The names of the constants that stand for texts, by each text's code. */
  readonly constants = new Map<string, string>();

  constructor(private readonly parameters: readonly Parameter[]) {}

  /** What the function takes from its context. */
  get context(): string[] {
    return CONTEXT_NAMES.filter((name) => this.used.has(name));
  }

  /** `known` are the parameters that an enclosing condition has tested. */
  code(expression: Expression, known: readonly (string | undefined)[] = []): Code {
    const fields = fieldsOf(expression);
    if (fields) {
      const members = fields.map((field) => ({ key: keyLiteral(field.key), ...this.member(field, known) }));
      return { brackets: '{}', members };
    }
    const items = itemsOf(expression);
    if (items) return { brackets: '[]', members: items.map((item) => this.member(item, known)) };
    const code = this.scalar(expression);
    return this.constants.get(code) ?? code;
  }

  scalar(expression: Expression): string {
    if (expression.type === 'literal') return scalarLiteral(expression.value);
    if (expression.type !== 'text') return this.reference(expression as Reference);
    const parts = expression.parts.map((part) => (typeof part === 'string' ? part : { code: this.reference(part) }));
    return textLiteral(parts);
  }

  condition(key: string): string {
    const value = this.reference({ type: 'value', key });
    return this.isOptional(key) ? `${value} !== undefined` : value;
  }

  private member({ value, when }: Part, known: readonly (string | undefined)[]): Member {
    const unset = value.type === 'value' && this.isOptional(value.key) ? value.key : undefined;
    const keys = [...new Set([when, unset])].filter((key): key is string => key !== undefined && !known.includes(key));
    const condition = keys.map((key) => this.condition(key)).join(' && ') || undefined;
    return { value: this.code(value, [...known, ...keys]), condition };
  }

  private isOptional(key: string): boolean {
    return this.parameters.some((parameter) => parameter.key === key && parameter.isOptional);
  }

  private reference(reference: Reference): string {
    this.used.add(reference.type === 'value' ? 'values' : reference.type);
    if (reference.type !== 'value') return reference.type;
    return IDENTIFIER.test(reference.key) ? `values.${reference.key}` : `values[${quoted(reference.key)}]`;
  }
}

export function fits(line: string): boolean {
  return !line.includes('\n') && line.replace(WIDE, '..').replace(/\p{Mn}/gu, '').length <= LINE_WIDTH;
}

/** The code on one line. If Biome never puts it on one line, the result has a line break, so that `fits` refuses it. */
export function flat(code: Code): string {
  if (typeof code === 'string') return code;
  const { brackets, members } = code;
  if (members.length === 0) return brackets;
  const body = members.map(flatMember).join(', ');
  if (brackets === '{}') return `{ ${body} }`;
  return isTable(members) ? `[\n${body}]` : `[${body}]`;
}

function flatMember({ key, value, condition }: Member): string {
  const isShorthand = key === value && /^(?!(?:true|false|null)$)[a-z]\w*$/.test(key);
  const text = key === undefined || isShorthand ? flat(value) : `${key}: ${flat(value)}`;
  if (condition === undefined) return text;
  return key === undefined ? `...(${condition} ? [${text}] : [])` : `...(${condition} && { ${text} })`;
}

/** Biome always breaks a list of several maps, or of several lists, that have several members each. */
function isTable(members: readonly Member[]): boolean {
  const kinds = members.map(({ value, condition }) =>
    condition === undefined && typeof value !== 'string' && value.members.length > 1 ? value.brackets : undefined,
  );
  return kinds.length > 1 && kinds.every((kind) => kind !== undefined && kind === kinds[0]);
}

/** Writes the code between `before` and `after`: on one line if it fits, or else with a line for each member. */
export function layOut(indent: string, before: string, code: Code, after: string): string {
  const line = indent + before + flat(code) + after;
  if (typeof code === 'string' || code.members.length === 0 || fits(line)) return line;
  const inner = `${indent}  `;
  const isNumbers = code.members.every((member) => /^-?\d[\d.e-]*$/.test(flatMember(member)));
  const lines = isNumbers ? fill(inner, code.members) : code.members.map((member) => layOutMember(inner, member));
  return [indent + before + code.brackets[0], ...lines, indent + code.brackets[1] + after].join('\n');
}

/** As `layOut`, but a string or a name that is too long moves to the next line. */
export function layOutAssignment(indent: string, target: string, code: Code, after: string): string {
  const line = layOut(indent, `${target} `, code, after);
  const moves = typeof code === 'string' && /^(['"]|values\.)/.test(code) && target.length > SHORT_KEY;
  return moves && !fits(line) ? `${indent}${target}\n${indent}  ${code}${after}` : line;
}

function layOutMember(indent: string, member: Member): string {
  const { key, value, condition } = member;
  const line = `${indent}${flatMember(member)},`;
  if (fits(line)) return line;
  if (condition === undefined) {
    return key === undefined ? layOut(indent, '', value, ',') : layOutAssignment(indent, `${key}:`, value, ',');
  }
  if (key !== undefined) {
    return `${indent}...(${condition} && {\n${layOutMember(`${indent}  `, { key, value })}\n${indent}}),`;
  }
  const list = layOut(`${indent}    `, '', { brackets: '[]', members: [{ value }] }, '').trimStart();
  return `${indent}...(${condition}\n${indent}  ? ${list}\n${indent}  : []),`;
}

/** Puts as many numbers on each line as fit. */
function fill(indent: string, numbers: readonly Member[]): string[] {
  const lines: string[] = [];
  for (const { value } of numbers) {
    const longer = `${lines.at(-1)} ${value},`;
    if (lines.length > 0 && fits(longer)) lines[lines.length - 1] = longer;
    else lines.push(`${indent}${value},`);
  }
  return lines;
}

function escaped(character: string): string {
  return SHORT_ESCAPES[character] ?? `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

/** A string literal on one line, in the quotes that need fewer escapes. */
export function quoted(text: string): string {
  const mark = text.split("'").length > text.split('"').length ? '"' : "'";
  const body = text.replaceAll('\\', '\\\\').replaceAll(mark, `\\${mark}`).replace(UNREADABLE, escaped);
  // Linters take `${` in quotes for a mistake.
  return mark + body.replaceAll('${', '\\x24{') + mark;
}

/** Writes text as a string or template literal. Only a `{ code }` part is interpolated, so imported text never runs. */
function textLiteral(parts: readonly (string | { readonly code: string })[]): string {
  const isFixed = parts.every((part) => typeof part === 'string');
  const isBlock = parts.some(
    (part, at) => typeof part === 'string' && (at < parts.length - 1 ? /\n/ : /\n./s).test(part),
  );
  if (isFixed && !isBlock && !parts.join('').includes('${')) return quoted(parts.join(''));
  let body = '';
  let pending = '';
  for (const part of parts) {
    // Adjacent strings are escaped together, since one may end in `$` and the next start with `{`.
    if (typeof part === 'string') pending += part;
    else [body, pending] = [`${body}${templateText(pending, isBlock)}\${${part.code}}`, ''];
  }
  return `\`${isBlock ? '\\\n' : ''}${body}${templateText(pending, isBlock)}\``;
}

function templateText(text: string, isBlock: boolean): string {
  const readable = text
    .replace(/[\\`]|\$(?=\{)/g, '\\$&')
    .replace(UNREADABLE, (character) => (isBlock && character === '\n' ? character : escaped(character)));
  // Editors trim a space that ends a line.
  return readable.replaceAll(' \n', '\\x20\n');
}

/** A key in an object literal, where `__proto__` would set the prototype unless it is computed. */
export function keyLiteral(key: string): string {
  if (key === '__proto__') return "['__proto__']";
  return IDENTIFIER.test(key) ? key : quoted(key);
}

function scalarLiteral(value: unknown): string {
  return typeof value === 'string' ? textLiteral([value]) : String(value).replace('e+', 'e');
}
