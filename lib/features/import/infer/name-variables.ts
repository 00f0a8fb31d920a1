import { groupBy } from '../../../core/data';
import { type FieldLocation, keysOf, type NameHint, type Variable } from './draft';

/** JavaScript's reserved words, an entry's own fields, and the names in a template's `render`. */
const RESERVED = new Set(
  `arguments await break case catch class const continue debugger default delete do else enum eval export extends false
  finally for function if implements import in instanceof interface let new null package private protected prototype public
  return static super switch then this throw true try typeof undefined var void while with yield
  annotations expiresAt labels name namespace patches scope values`.split(/\s+/),
);

const VAGUE_KEY = /^(?:name|value|enabled?|type|key|kind|mode|path|create|size|namespace)$/;
const FREE_FORM_MAP = /^(?:labels|matchLabels|selector|annotations|data|stringData|nodeSelector)$/;

/** Gives each variable a unique, valid key. */
export function nameVariables(variables: readonly Variable[]): void {
  const taken = new Set<string>();
  const byWord = groupBy(variables, (variable) => toValidKey(bestHint(variable).word));
  for (const group of byWord.sort((a, b) => a.length - b.length)) {
    const words = disambiguate(group.map(bestHint));
    for (const [at, variable] of group.entries()) {
      let key = words[at] as string;
      for (let number = 2; taken.has(key); number++) key = `${words[at]}${number}`;
      taken.add(key);
      variable.key = key;
    }
  }
}

function bestHint({ uses }: Variable): NameHint {
  return uses.map((use) => use.hint).reduce((best, other) => (other.rank > best.rank ? other : best));
}

/** Prefixes a word that several variables want with the kind of qualifier that tells the most of them apart. */
function disambiguate(hints: readonly NameHint[]): string[] {
  let best = hints.map(({ word }) => toValidKey(word));
  hints[0]?.qualifiers.forEach((_qualifier, at) => {
    const words = hints.map(({ word, qualifiers }) => toValidKey(camelCase(`${qualifiers[at]} ${toValidKey(word)}`)));
    if (new Set(words).size > new Set(best).size) best = words;
  });
  return best;
}

export function toValidKey(word: string): string {
  if (!/^[a-z]/.test(word)) return `value${word}`;
  if (word === 'labels' || word === 'annotations') return camelCase(`extra ${word}`);
  return RESERVED.has(word) || word in Object.prototype ? `${word}Value` : word;
}

/** Suggests a name for a parameter at this field, unless the caller knows a better `word`. */
export function nameHintAt(location: FieldLocation, word?: string, rank = 3): NameHint {
  const { object, purpose, items } = location;
  const [, parent = '', grandparent = ''] = keysOf(location).reverse();
  const qualifiers = [items[0] ?? '', purpose, parent, object.kind, grandparent, `${purpose} ${object.kind}`];
  const [ownWord, ownRank] = word === undefined ? wordAt(location) : [word, rank];
  return { word: camelCase(ownWord), rank: ownRank, qualifiers };
}

function wordAt(location: FieldLocation): [word: string, rank: number] {
  const { object, purpose, path, items } = location;
  const [key = '', parent = ''] = keysOf(location).reverse();
  const item = items.at(-1) ?? '';
  if (path.length === 0) return [object.kind === 'HorizontalPodAutoscaler' ? 'autoscaling' : object.kind, 4];
  if (typeof path.at(-1) === 'number') {
    if (/^(?:hosts|hostnames|dnsNames)$/.test(key)) return ['host', 2];
    if (item !== '' && /^(?:env|args|command|containers|initContainers)$/.test(key)) return [item, 3];
    return [`${/^(?:volumes|volumeMounts|ports)$/.test(key) ? item : ''} ${key.replace(/s$/, '')}`, 1];
  }
  if (key === 'value' && typeof path.at(-2) === 'number' && item !== '') return [item, 3];
  if (parent === 'limits' || parent === 'requests') return [`${key} ${parent.slice(0, -1)}`, 2];
  if (FREE_FORM_MAP.test(parent)) {
    const word = key.slice(key.lastIndexOf('/') + 1);
    return word === 'name' ? ['app name', 2] : [word, 3];
  }
  if (parent === 'metadata' && VAGUE_KEY.test(key))
    return [`${key === 'name' ? '' : purpose} ${object.kind} ${key}`, 1];
  if (VAGUE_KEY.test(key)) return [`${parent === 'spec' ? object.kind : parent.replace(/s$/, '')} ${key}`, 0];
  return [key, key === 'port' || key === 'host' ? 3 : 2];
}

/** `LOG_LEVEL`, `log-level` and `logLevel` all give `logLevel`. */
export function camelCase(text: string): string {
  const spaced = text.replace(/([a-z\d])([A-Z])/g, '$1 $2');
  const words = (spaced.match(/[A-Za-z\d]+/g) ?? []).map((word) => word.toLowerCase());
  return words.join(' ').replace(/ (.)/g, (_, letter: string) => letter.toUpperCase());
}
