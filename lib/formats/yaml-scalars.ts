/** Argo CD ignores a whole file that holds this text anywhere, even in a comment. */
const ARGO_SKIP_MARKER = '+argocd:skip-file-rendering';

/** What some reader takes for a line break, drops or refuses, beyond what JSON escapes itself. */
const UNSAFE_CHARACTERS = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;
const NOT_FOR_BLOCKS = /[^\t\n -~\u00a0-\u2027\u202a-\ufefe\uff00-\ufffd]|^\s|[ \t]\n|[ \t]$|\n\n$/;

// No reader resolves text that starts like this to a number, a date or an indicator, except the words below.
const PLAIN_TEXT = /^(?:[A-Za-z/]|--?[A-Za-z])[ -~]*$/;
const PLAIN_QUANTITY = /^\d+(?:\.\d+)?(?:[kmshMGT]|ms|[KMGTP]i)$/;
const BREAKS_PLAIN = /: | #|[: ]$|^(?:y|n|yes|no|on|off|true|false|null|-?e[-+]?\d+)$/i;

/** Escapes JSON text further, so that it stays one inert line in a YAML value or comment. */
export function escapeJson(json: string): string {
  return json
    .replace(UNSAFE_CHARACTERS, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .replaceAll(ARGO_SKIP_MARKER, `\\u002b${ARGO_SKIP_MARKER.slice(1)}`);
}

/** A string on one line: bare where every reader agrees that it is this string, else as a JSON string. */
export function inlineString(text: string): string {
  const isPlain = PLAIN_TEXT.test(text)
    ? !BREAKS_PLAIN.test(text) && !text.includes(ARGO_SKIP_MARKER)
    : PLAIN_QUANTITY.test(text);
  return isPlain ? text : escapeJson(JSON.stringify(text));
}

/** Whether a `|` block gives the text back exactly, even after an editor has trimmed the ends of lines. */
export function suitsLiteralBlock(text: string): boolean {
  return text.includes('\n') && !NOT_FOR_BLOCKS.test(text) && !text.includes(ARGO_SKIP_MARKER);
}

/** A finite number. YAML 1.1 takes `1e+21` for a string unless it has a decimal point. */
export function inlineNumber(value: number): string {
  const text = String(value);
  return text.includes('e') && !text.includes('.') ? text.replace('e', '.0e') : text;
}

const WORDS = new Map<string, boolean | null>([
  ...'y Y yes Yes YES on On ON true True TRUE'.split(' ').map((word) => [word, true] as const),
  ...'n N no No NO off Off OFF false False FALSE'.split(' ').map((word) => [word, false] as const),
  ...['', '~', 'null', 'Null', 'NULL'].map((word) => [word, null] as const),
]);
const NOT_FINITE = /^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;
const INTEGER = /^([-+]?)(0x[\da-f]+|0b[01]+|0o?[0-7]+|0|[1-9]\d*)$/i;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;

/**
 * What Kubernetes makes of an unquoted scalar: YAML 1.1's booleans and Go's number syntax, but no dates or base 60.
 * An integer that a JavaScript number would change comes back as a bigint, and `.inf` and `.nan` as NaN.
 */
export function resolvePlainScalar(text: string): string | number | bigint | boolean | null {
  const word = WORDS.get(text);
  if (word !== undefined) return word;
  if (!/^[-+.\d]/.test(text)) return text;
  if (NOT_FINITE.test(text)) return Number.NaN;
  // Go skips every underscore, except in a number that starts with its point, where each must separate two digits.
  const digits = text.replace(text.startsWith('.') ? /(?<=\d)_(?=\d)/g : /_/g, '');
  const integer = INTEGER.exec(digits);
  if (integer) {
    const size = BigInt((integer[2] as string).replace(/^0(?=\d)/, '0o'));
    const exact = integer[1] === '-' ? -size : size;
    if (exact >= -(2n ** 63n) && exact < 2n ** 64n) {
      return String(Number(exact)) === String(exact) ? Number(exact) : exact;
    }
  }
  return FLOAT.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : text;
}
