/** Control, invisible and unpaired characters, and every space but the plain one. */
const UNREADABLE = /(?! )[\p{C}\p{Z}]/gu;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };
/** Only letters of the basic plane, which compilers of every age know. */
const IDENTIFIER = /^(?!\d)(?:[\w$]|(?=[^\u{10000}-\u{10ffff}])(?=\p{L})\p{ID_Start})+$/u;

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

/** Text as a literal. A part that is `{ code }` is interpolated, and nothing else ever is. */
export function textLiteral(parts: readonly (string | { readonly code: string })[]): string {
  const isFixed = parts.every((part) => typeof part === 'string');
  const isBlock = parts.some(
    (part, at) => typeof part === 'string' && (at < parts.length - 1 ? /\n/ : /\n./s).test(part),
  );
  if (isFixed && !isBlock && !parts.join('').includes('${')) return quoted(parts.join(''));
  let body = '';
  let pending = '';
  for (const part of parts) {
    // Neighbours are escaped as one, since a `$` may end one and a `{` start the next.
    if (typeof part === 'string') pending += part;
    else [body, pending] = [`${body}${templateText(pending, isBlock)}\${${part.code}}`, ''];
  }
  return `\`${isBlock ? '\\\n' : ''}${body}${templateText(pending, isBlock)}\``;
}

function templateText(text: string, isBlock: boolean): string {
  return (
    text
      .replace(/[\\`]|\$(?=\{)/g, '\\$&')
      .replace(UNREADABLE, (character) => (isBlock && character === '\n' ? character : escaped(character)))
      // Editors trim a space that ends a line.
      .replaceAll(' \n', '\\x20\n')
  );
}

/** A key in an object literal, where `__proto__` would set the prototype unless it is computed. */
export function keyLiteral(key: string): string {
  if (key === '__proto__') return "['__proto__']";
  return IDENTIFIER.test(key) ? key : quoted(key);
}

export function memberOf(object: string, key: string): string {
  return IDENTIFIER.test(key) ? `${object}.${key}` : `${object}[${quoted(key)}]`;
}

export function scalarLiteral(value: unknown): string {
  return typeof value === 'string' ? textLiteral([value]) : String(value).replace('e+', 'e');
}
