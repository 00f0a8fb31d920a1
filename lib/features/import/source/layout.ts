/** An expression that is ready to be laid out, as Biome would. All of its strings are code. */
export type Code = string | { readonly brackets: '{}' | '[]'; readonly members: readonly Member[] };

export interface Member {
  readonly key?: string;
  readonly value: Code;
  /** The member is spread in only while this holds. */
  readonly condition?: string;
}

const LINE_WIDTH = 120;
/** A value stays on the line of a key that is shorter than this. */
const SHORT_KEY = 5;
const WIDE = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Emoji_Presentation}]/gu;

export function fits(line: string): boolean {
  return !line.includes('\n') && line.replace(WIDE, '..').replace(/\p{Mn}/gu, '').length <= LINE_WIDTH;
}

/** The code on one line. It holds a line break if it may not be on one. */
export function flat(code: Code): string {
  if (typeof code === 'string') return code;
  const { brackets, members } = code;
  if (members.length === 0) return brackets;
  const body = members.map(flatMember).join(', ');
  if (brackets === '{}') return `{ ${body} }`;
  return isTable(members) ? `[\n${body}]` : `[${body}]`;
}

function flatMember({ key, value, condition }: Member): string {
  const isShorthand = key === value && (key === 'name' || key === 'namespace');
  const text = key === undefined || isShorthand ? flat(value) : `${key}: ${flat(value)}`;
  if (condition === undefined) return text;
  return key === undefined ? `...(${condition} ? [${text}] : [])` : `...(${condition} && { ${text} })`;
}

/** Several maps, or several lists, of several members each. */
function isTable(members: readonly Member[]): boolean {
  const kinds = members.map(({ value, condition }) =>
    condition === undefined && typeof value !== 'string' && value.members.length > 1 ? value.brackets : undefined,
  );
  return kinds.length > 1 && kinds.every((kind) => kind !== undefined && kind === kinds[0]);
}

/** The code between two others, on one line if it fits there. */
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

function fill(indent: string, numbers: readonly Member[]): string[] {
  const lines: string[] = [];
  for (const { value } of numbers) {
    const longer = `${lines.at(-1)} ${value},`;
    if (lines.length > 0 && fits(longer)) lines[lines.length - 1] = longer;
    else lines.push(`${indent}${value},`);
  }
  return lines;
}
