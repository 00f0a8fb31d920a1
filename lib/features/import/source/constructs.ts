import { toNamePart } from '../../../kubernetes/names';
import type { Expression, Inference, Part } from '../model';
import { expressionAt, fieldsOf, holds, itemsOf, textAt } from './expressions';

/** A construct that `render` makes, with its props as the value. */
export interface Creation extends Part {
  readonly className: 'ApiObject' | 'PlainObject' | 'TemplatedDeployment';
  /** The object that it is named after. */
  readonly object: Expression;
}

const LONGEST_ID = 48;
const FIRST_KEYS = ['apiVersion', 'kind', 'metadata'];

export function plainCreation(part: Part, inference: Inference): Creation {
  const rank = (key: string): number => (FIRST_KEYS.includes(key) ? FIRST_KEYS.indexOf(key) : FIRST_KEYS.length);
  const fields = (fieldsOf(part.value) ?? []).toSorted((a, b) => rank(a.key) - rank(b.key));
  const value: Expression = { type: 'map', fields };
  return { ...part, className: losesData(value, inference) ? 'PlainObject' : 'ApiObject', value, object: value };
}

/** cdk8s' `ApiObject` drops nulls, `__proto__` and what is empty in the metadata, and fails on a key `constructor`. */
function losesData(object: Expression, { parameters }: Inference): boolean {
  return holds(object, (expression, keys) => {
    if (keys.at(-1) === '__proto__' || keys.at(-1) === 'constructor') return true;
    if (expression.type === 'literal' && expression.value === null) return true;
    const type = expression.type === 'value' && parameters.find(({ key }) => key === expression.key)?.type;
    if (type === 'data' || type === 'text map') return true;
    const members = fieldsOf(expression) ?? itemsOf(expression);
    return keys[0] === 'metadata' && (type === 'text list' || members?.length === 0);
  });
}

/** Each construct's id: its kind, and among several of a kind also the fixed words of its name. */
export function constructIds(creations: readonly Creation[]): string[] {
  const kinds = creations.map(({ object }) => idPart(textAt(object, 'kind') ?? '') || 'object');
  const ids = new Set<string>();
  creations.forEach(({ object }, index) => {
    const kind = kinds[index] as string;
    const name = expressionAt(object, 'metadata', 'name');
    const words = name?.type === 'text' ? name.parts.filter((part) => typeof part === 'string') : [textAt(name)];
    const isAlone = kinds.indexOf(kind) === kinds.lastIndexOf(kind);
    const stem = isAlone ? kind : idPart(`${words.join('-')}-${kind}`);
    let id = stem;
    for (let count = 2; ids.has(id); count++) id = `${stem}-${count}`;
    ids.add(id);
  });
  return [...ids];
}

function idPart(text: string): string {
  return toNamePart(text)
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, LONGEST_ID)
    .replace(/^-|-$/g, '');
}
