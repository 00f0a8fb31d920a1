import { append } from '../../../core/data';
import type { Variable } from './draft';
import type { Hint } from './place';
import { camelCase } from './words';

/** JavaScript's own words, an entry's own fields, and the names in a template's `render`. */
const RESERVED = new Set(
  `arguments await break case catch class const continue debugger default delete do else enum eval export extends false
  finally for function if implements import in instanceof interface let new null package private protected prototype public
  return static super switch then this throw true try typeof undefined var void while with yield
  annotations expiresAt labels name namespace patches scope values`.split(/\s+/),
);

/** A distinct, legal key for each variable. */
export function nameVariables(variables: readonly Variable[]): Map<Variable, string> {
  const rivals = new Map<string, { variable: Variable; hint: Hint }[]>();
  for (const variable of variables) {
    const hint = variable.uses.map((use) => use.hint).reduce((best, other) => (other.rank > best.rank ? other : best));
    append(rivals, legal(hint.word), { variable, hint });
  }
  const keys = new Map<Variable, string>();
  const taken = new Set<string>();
  for (const [word, group] of [...rivals].sort(([, a], [, b]) => a.length - b.length)) {
    const words = tellApart(
      word,
      group.map(({ hint }) => hint),
    );
    group.forEach(({ variable }, at) => {
      const wanted = words[at] as string;
      let key = wanted;
      for (let number = 2; taken.has(key); number++) key = `${wanted}${number}`;
      taken.add(key);
      keys.set(variable, key);
    });
  }
  return keys;
}

/** Puts in front of a shared word the first kind of qualifier that parts the most. */
function tellApart(word: string, hints: readonly Hint[]): string[] {
  let best = hints.map(() => word);
  hints[0]?.qualifiers.forEach((_qualifier, at) => {
    const words = hints.map(({ qualifiers }) => legal(camelCase(`${qualifiers[at]} ${word}`)));
    if (new Set(words).size > new Set(best).size) best = words;
  });
  return best;
}

function legal(word: string): string {
  if (!/^[a-z]/.test(word)) return `value${word}`;
  if (word === 'labels' || word === 'annotations') return camelCase(`extra ${word}`);
  return RESERVED.has(word) || word in Object.prototype ? `${word}Value` : word;
}
