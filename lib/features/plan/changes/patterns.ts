/** What each placeholder, such as `name` or `values.queue`, stands for in one instance. Both are escaped as in JSON. */
export type Bindings = ReadonlyMap<string, string>;

/**
 * A JSON text with placeholders: pieces of text and labels in turn, with a NUL between them, which JSON never holds.
 * A label that stands for a whole number or boolean starts with `BARE`.
 */
export type Pattern = string;

const MARK = '\0';
const BARE = '#';
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[\w.+-]+/g;
const WORD = /[a-z0-9]/i;
/** With more matches than this, only some of their combinations are tried. */
const MAX_COMBINED = 4;

export function escapeText(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** The ways to write a JSON text with placeholders, the simplest first. Any of the matches may be by chance. */
export function patternsOf(json: string, bindings: Bindings): Pattern[] {
  const found = [...bindings].filter((binding) => json.includes(binding[1]) && substitute(json, [binding]) !== json);
  const longest = [...found].sort((a, b) => b[1].length - a[1].length);
  let choices: [string, string][][] = [[]];
  for (const binding of found.filter((it) => longest.indexOf(it) < MAX_COMBINED)) {
    choices = [...choices, ...choices.map((choice) => [...choice, binding])];
  }
  choices = [...found.map((binding) => [binding]), ...choices.filter((choice) => choice.length > 1), found];
  const reach = (choice: [string, string][]): number => choice.reduce((sum, [, text]) => sum + text.length, 0);
  choices.sort((a, b) => a.length - b.length || reach(b) - reach(a));
  const patterns = choices.map((choice) => substitute(json, choice));
  return [...new Set(patterns)].filter((pattern) => pattern !== json);
}

/** A test of whether a pattern, filled in for an instance, gives exactly its text. */
export function matcherOf(pattern: Pattern): (json: string, bindings: Bindings) => boolean {
  const parts = pattern.split(MARK).map((part, index) => (index % 2 === 1 && part[0] === BARE ? part.slice(1) : part));
  return (json, bindings) => {
    let at = 0;
    for (let index = 0; index < parts.length; index++) {
      const text = index % 2 === 0 ? parts[index] : bindings.get(parts[index] as string);
      if (text === undefined || !json.startsWith(text, at)) return false;
      at += text.length;
    }
    return at === json.length;
  };
}

/** The value that a pattern stands for, with each placeholder as `<label>`. */
export function readPattern(pattern: Pattern): unknown {
  const spell = (label: string): string => (label[0] === BARE ? `"<${label.slice(1)}>"` : `<${label}>`);
  return JSON.parse(
    pattern
      .split(MARK)
      .map((part, index) => (index % 2 === 0 ? part : spell(part)))
      .join(''),
  );
}

function substitute(json: string, bindings: readonly [string, string][]): Pattern {
  const longestFirst = [...bindings].sort((a, b) => b[1].length - a[1].length);
  return json.replace(TOKEN, (token) => {
    if (token[0] === '"') {
      const plain = longestFirst.filter(([, text]) => token.includes(text));
      return plain.length === 0 ? token : `"${substituteWords(JSON.parse(token) as string, plain)}"`;
    }
    const label = longestFirst.find(([, text]) => text === token)?.[0];
    return label === undefined ? token : MARK + BARE + label + MARK;
  });
}

/** Replaces whole words only, so that `web` is not found in `webhook`. */
function substituteWords(text: string, [binding, ...others]: readonly [string, string][]): string {
  if (binding === undefined) return escapeText(text);
  const word = JSON.parse(`"${binding[1]}"`) as string;
  let pattern = '';
  let start = 0;
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, Math.max(at + 1, start))) {
    if (WORD.test(text[at - 1] ?? '') || WORD.test(text[at + word.length] ?? '')) continue;
    pattern += substituteWords(text.slice(start, at), others) + MARK + binding[0] + MARK;
    start = at + word.length;
  }
  return pattern + substituteWords(text.slice(start), others);
}
