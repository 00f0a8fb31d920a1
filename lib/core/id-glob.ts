import { fail } from './errors';
import { quote } from './text';

const GLOB = /^[\w*?.-]+(?:\/[\w*?.-]+){0,2}\/?$/;
const SYNTAX =
  'Write <cluster>/<template>/<name>, where * matches any text and ? one character, such as prod-eu/worker/*.';

export function isIdGlob(text: string): boolean {
  return GLOB.test(text);
}

/** The globs in a flag, a variable or a trailer: split at commas and spaces, and without quotes. */
export function splitIdGlobs(text: string): string[] {
  return text.split(/[\s,'"]+/).filter((glob) => glob !== '');
}

/**
 * A test for ids that any of the globs matches. `*` and `?` stay within one part, `**` matches any number of parts,
 * and a glob with fewer than three parts matches everything below it.
 */
export function idMatcher(globs: readonly string[]): (id: string) => boolean {
  const exact = new Set<string>();
  const patterns: string[][] = [];
  for (const glob of globs) {
    if (!isIdGlob(glob)) fail(`${quote(glob)} is not an id glob`, { hint: SYNTAX });
    const parts = glob.split('/').filter((part) => part !== '');
    if (parts.length === 3 && !/[*?]/.test(glob)) exact.add(parts.join('/'));
    else patterns.push(parts);
  }
  return (id) => exact.has(id) || patterns.some((pattern) => matchesParts(pattern, id.split('/')));
}

function matchesParts([first, ...rest]: readonly string[], parts: readonly string[]): boolean {
  if (first === undefined) return true;
  if (first === '**') return rest.length === 0 || parts.some((_, skipped) => matchesParts(rest, parts.slice(skipped)));
  return parts[0] !== undefined && matchesWord(first, parts[0]) && matchesParts(rest, parts.slice(1));
}

/** Backtracks to the last star only. Glob libraries build a regular expression, which many stars make take minutes. */
function matchesWord(pattern: string, word: string): boolean {
  let [at, star, resume] = [0, -1, 0];
  for (let index = 0; index < word.length; ) {
    if (pattern[at] === '*') [star, resume] = [at++, index];
    else if (pattern[at] === '?' || pattern[at] === word[index]) [at, index] = [at + 1, index + 1];
    else if (star >= 0) [at, index] = [star + 1, ++resume];
    else return false;
  }
  return /^\**$/.test(pattern.slice(at));
}
