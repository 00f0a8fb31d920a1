import type { FieldPath } from '../../core/data';
import { childOf, optionsOf, type SchemaNode } from '../../core/schema-node';

const OWN_FIELDS = ['name', 'namespace', 'labels', 'annotations', 'expiresAt', 'patches'];
const CONTAINERS = ['object', 'record', 'array', 'tuple', 'intersection', 'any', 'unknown'];

/** The field of an entry that a header stands for: `Replicas` gives `['values', 'replicas']`. */
export function fieldOfHeader(header: string, values: SchemaNode): FieldPath {
  const [first = '', ...rest] = header.trim().split('.');
  if (loosely(first) === 'values' && (rest.length > 0 || !isValueName(first, values))) {
    return ['values', ...valuePath(rest, [values])];
  }
  const [head = '', ...tail] = loosely(first) === 'instance' && rest.length > 0 ? rest : [first, ...rest];
  const isName = /^instance[_ ]name$/i.test(head) && !isValueName(head, values);
  const own = isName ? 'name' : match(head, OWN_FIELDS);
  const isMapField = own === 'labels' || own === 'annotations';
  if (own !== undefined && tail.length === 0) return [own];
  return isMapField ? [own, tail.join('.').trim()] : ['values', ...valuePath([first, ...rest], [values])];
}

/** Whether the template has a value that this word could stand for. */
export function isValueName(word: string, values: SchemaNode): boolean {
  return match(word, keysOf(optionsOf(values))) !== undefined;
}

function valuePath(words: readonly string[], nodes: readonly SchemaNode[]): FieldPath {
  if (words.length === 0) return [];
  const options = nodes.flatMap(optionsOf);
  const whole = words.join('.').trim();
  const known = match(whole, keysOf(options));
  if (known !== undefined) return [known];
  const [word = '', ...indexes] = (words[0] as string).trim().split(/\[(\d+)\]/);
  const rest = [...indexes.filter(Boolean), ...words.slice(1)];
  const isIndex = /^\d+$/.test(word) && options.some(({ type }) => type === 'array' || type === 'tuple');
  const field = match(word, keysOf(options));
  const key = isIndex ? Number(word) : (field ?? word);
  const children = options.flatMap((option) => childOf(option, key) ?? []);
  const holdsScalars =
    children.length > 0 && !children.flatMap(optionsOf).some(({ type }) => CONTAINERS.includes(type));
  // In a map of scalars the dots belong to the key, as in config.app.properties.
  if (holdsScalars && !isIndex && field === undefined) return [whole];
  return [key, ...valuePath(rest, children)];
}

function keysOf(nodes: readonly SchemaNode[]): string[] {
  return nodes.flatMap((node) => [...(node.fields?.keys() ?? [])]);
}

function match(word: string, known: readonly string[]): string | undefined {
  if (known.includes(word)) return word;
  const alike = new Set(known.filter((key) => loosely(key) === loosely(word)));
  return alike.size === 1 ? [...alike][0] : undefined;
}

function loosely(word: string): string {
  return word.toLowerCase().replace(/[\s_-]/g, '');
}
