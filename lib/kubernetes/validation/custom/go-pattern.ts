const CLASSES: Readonly<Record<string, string>> = {
  alnum: '0-9A-Za-z',
  alpha: 'A-Za-z',
  ascii: '\\x00-\\x7f',
  blank: '\\t ',
  digit: '0-9',
  graph: '!-~',
  lower: 'a-z',
  print: ' -~',
  space: '\\t-\\r ',
  upper: 'A-Z',
  word: '\\w',
  xdigit: '0-9A-Fa-f',
};
const SPACE = '\\t\\n\\f\\r ';
/** An escape that does not compile. */
const UNTRANSLATABLE = '\\q';
const ESCAPE = String.raw`\\[pPx]\{[^}]*\}|\\[pP].|\\.`;
const IN_CLASS = new RegExp(String.raw`\[:\^?\w+:\]|${ESCAPE}|\]`, 'gsu');
const TOKEN = new RegExp(
  String.raw`${ESCAPE}|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\{\d+(?:,\d*)?\}|\(\?P?<\w+>|[.{}\]]`,
  'gsu',
);
const compiled = new Map<string, RegExp | undefined>();

/** A regular expression in Go's syntax, or nothing if it uses what has no counterpart here. */
export function goPattern(pattern: string): RegExp | undefined {
  if (!compiled.has(pattern)) compiled.set(pattern, compile(pattern));
  return compiled.get(pattern);
}

function compile(pattern: string): RegExp | undefined {
  const [, anchor = '', flags = '', body = ''] = /^(\^?)(?:\(\?([is]+)\))?(.*)$/s.exec(pattern) ?? [];
  // Flags that hold for a part would change what `.` means there.
  if (/\(\?[imsU-]+[:)]/.test(body)) return undefined;
  try {
    const source = body.replace(TOKEN, (token) => translate(token, flags.includes('s')));
    return new RegExp(anchor + source, flags.includes('i') ? 'iu' : 'u');
  } catch {
    return undefined;
  }
}

function translate(token: string, dotTakesAll: boolean): string {
  if (token === '.') return dotTakesAll ? '[^]' : '[^\\n]';
  if (token.length === 1) return `\\${token}`;
  if (token.startsWith('(')) return '(?:';
  if (token.startsWith('{')) return token;
  if (token.startsWith('[')) {
    // In Go, a dash after a class such as `\w` is itself.
    const members = token
      .slice(1, -1)
      .replace(/(\\[wds]|:\])-|\\./gs, (all, set?: string) => (set ? `${set}\\-` : all));
    return `[${members.replace(IN_CLASS, translateInClass)}]`;
  }
  return { '\\A': '^', '\\z': '$', '\\s': `[${SPACE}]`, '\\S': `[^${SPACE}]` }[token] ?? translateEscape(token);
}

function translateInClass(token: string): string {
  if (token === ']') return '\\]';
  if (token.startsWith('[')) return CLASSES[token.slice(2, -2)] ?? UNTRANSLATABLE;
  return { '\\s': SPACE, '\\S': UNTRANSLATABLE }[token] ?? translateEscape(token);
}

function translateEscape(token: string): string {
  if (/^\\[pP]\w$/.test(token)) return `${token.slice(0, 2)}{${token[2]}}`;
  if (token.startsWith('\\x{')) return `\\u${token.slice(2)}`;
  // Go lets any punctuation be escaped. A digit starts an octal number there, and a back-reference here.
  if (/^\\[^A-Za-z0-9]$/.test(token)) return `\\u{${token.charCodeAt(1).toString(16)}}`;
  return /^\\\d$/.test(token) ? UNTRANSLATABLE : token;
}
