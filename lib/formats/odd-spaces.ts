/** Characters that look like a space, or like nothing, and that YAML and JSON take for text. Pasting brings them in. */
const ODD = '[\\u00a0\\u00ad\\u1680\\u180e\\u2000-\\u200f\\u2028-\\u202f\\u205f\\u2060\\u2066-\\u2069\\u3000\\ufeff]';
const ANY_ODD = new RegExp(ODD);
const NAMES: readonly (readonly [RegExp, string])[] = [
  [/[\u00a0\u2007\u202f]/, 'a no-break space'],
  [/[\u200b\u2060\ufeff]/, 'a zero-width space'],
  [/\s/, 'a Unicode space'],
];

// Each matches from the odd character on. Between the words of a text such a character is left alone.
const IN_KEY = new RegExp(`(?<=^|[\\s:-])${ODD}|${ODD}(?=\\s|$)|[\\u200b\\u2060\\ufeff]`);
const IN_VALUE = new RegExp(`(?<=^-?)${ODD}|${ODD}(?=#\\s|$)`);
/** In a value that has no key before it on its line, where `a:` with such a character was meant as a key. */
const AFTER_COLON = new RegExp(`(?<=:)${ODD}`);
/** Programs copy what people wrote into these fields, without quotes. */
const PROSE_KEYS = ['description', 'reason'];

/** Names the first odd space of a text, if it has one. */
export function describeOddSpace(text: string): { message: string; hint: string } | undefined {
  const character = ANY_ODD.exec(text)?.[0];
  if (character === undefined) return undefined;
  const name = NAMES.find(([pattern]) => pattern.test(character))?.[1] ?? 'an invisible character';
  const code = character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
  return {
    message: `the line has ${name} (U+${code}), which is read as text`,
    hint: 'Delete it or type an ordinary space, here and wherever else it was pasted. If it is meant, quote the text.',
  };
}

/** The offset of the first odd space that changes the meaning of YAML. Quoted text, blocks and comments may hold any. */
export function findOddSpace(source: string, { CST, Lexer }: typeof import('yaml')): number | undefined {
  if (!ANY_ODD.test(source)) return undefined;
  let offset = 0;
  let [isScalarNext, isBlockNext, isAfterKey] = [false, false, false];
  let key = '';
  for (const lexeme of new Lexer().lex(source)) {
    const type: string | null = isScalarNext ? (isBlockNext ? 'block' : 'plain') : CST.tokenType(lexeme);
    isScalarNext = type === 'scalar';
    if (type === 'scalar' || type === 'doc-mode' || type === 'flow-error-end') continue;
    const end = offset + lexeme.length;
    let at = -1;
    if (type === 'plain') {
      if (/^[ \t]*:/.test(source.slice(end, end + 80))) [key, at] = [lexeme, lexeme.search(IN_KEY)];
      else if (!PROSE_KEYS.includes(key)) at = lexeme.search(IN_VALUE);
      if (at < 0 && !isAfterKey) at = (lexeme.split(' ', 1)[0] as string).search(AFTER_COLON);
    } else if (!/^(?:block|comment|byte-order-mark|\w+-quoted-scalar)$/.test(type ?? '')) at = lexeme.search(ANY_ODD);
    if (at >= 0) return offset + at;
    if (type === 'block' || type === 'block-scalar-header') isBlockNext = type !== 'block';
    if (type !== 'space' && type !== 'anchor' && type !== 'tag') isAfterKey = type === 'map-value-ind';
    offset = end;
  }
  return undefined;
}
