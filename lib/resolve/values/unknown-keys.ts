import { type FieldPath, isMap } from '../../core/data';
import { accepts, childOf, optionsOf, type SchemaNode } from '../../core/schema-node';

export interface UnknownKey {
  readonly path: FieldPath;
  /** The keys that the schema has at that place. */
  readonly known: readonly string[];
}

/** Finds the keys that zod would drop without a word, at any depth. */
export function findUnknownKeys(node: SchemaNode, value: unknown, path: FieldPath = []): UnknownKey[] {
  if (typeof value !== 'object' || value === null) return [];
  if (node.def.options !== undefined) {
    // zod takes the first option that fits, and drops the keys that only a later one knows.
    const option = optionsOf(node).find((candidate) => accepts(candidate, value));
    return option ? findUnknownKeys(option, value, path) : [];
  }
  const found: UnknownKey[] = [];
  const keys = Array.isArray(value) ? value.keys() : isMap(value) ? Object.keys(value) : [];
  for (const key of keys) {
    const item = (value as Record<string | number, unknown>)[key];
    const child = childOf(node, key);
    if (child !== undefined) {
      if (typeof item === 'object') found.push(...findUnknownKeys(child, item, [...path, key]));
    } else if (node.fields !== undefined && typeof key === 'string' && item !== undefined) {
      found.push({ path: [...path, key], known: [...node.fields.keys()] });
    }
  }
  return found;
}
