import editDistance from 'damerau-levenshtein';

const QUOTE_LIMIT = 80;
/** No name or key is longer, and comparing two words takes the product of their lengths. */
const LONGEST_WORD = 320;

/** `1 instance`, `9,800 instances`. */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${String(amount).replace(/\B(?=(\d{3})+$)/g, ',')} ${amount === 1 ? noun : plural}`;
}

/** A value as a message shows it: on one line, and cut if long. */
export function quote(value: unknown): string {
  if (value === undefined) return 'nothing';
  if (typeof value === 'function') return 'a function';
  if (typeof value === 'number' || typeof value === 'bigint' || typeof value === 'symbol') return String(value);
  const text = JSON.stringify(value, (_key, item: unknown) => (typeof item === 'bigint' ? String(item) : item));
  return text.length > QUOTE_LIMIT ? `${text.slice(0, QUOTE_LIMIT)}…` : text;
}

/** `a, b, c and 7 more`. */
export function listSome(items: readonly string[], shown = 10): string {
  const more = items.length > shown ? ` and ${items.length - shown} more` : '';
  return items.slice(0, shown).join(', ') + more;
}

/** The known word that is closest to a misspelt one. Swapping two letters counts as one edit. */
export function closest(word: string, known: Iterable<string>): string | undefined {
  if (word.length > LONGEST_WORD) return undefined;
  let best: string | undefined;
  let bestDistance = Math.max(1, Math.floor(word.length / 3)) + 1;
  for (const candidate of known) {
    if (Math.abs(candidate.length - word.length) >= bestDistance) continue;
    const distance = editDistance(word.toLowerCase(), candidate.toLowerCase()).steps;
    if (distance < bestDistance) [best, bestDistance] = [candidate, distance];
  }
  return best;
}

/** A hint for an unknown word: the closest known one, or else the choices. */
export function suggest(word: string, known: Iterable<string>): string {
  const choices = [...known];
  const match = closest(word, choices);
  if (match !== undefined) return `Did you mean "${match}"?`;
  return choices.length === 0 ? 'Remove it: none is defined.' : `Use one of: ${listSome(choices, 20)}.`;
}

/** A pattern that matches exactly this text, in JavaScript and in RE2. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
