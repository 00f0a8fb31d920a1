import { type DataMap, type FieldPath, isMap } from '../../core/data';
import { childOf, optionsOf, type SchemaNode } from '../../core/schema-node';

/** Whether a schema has a place for a key. */
export function knowsPath(root: SchemaNode, path: FieldPath): boolean {
  let nodes = [root];
  for (const key of path) {
    const options = nodes.flatMap(optionsOf);
    if (options.some(({ type }) => type === 'any' || type === 'unknown')) return true;
    nodes = options.flatMap((option) => childOf(option, key) ?? []);
  }
  return nodes.length > 0;
}

/** A copy without the key at a path. */
export function withoutPath<Value>(value: Value, [key, ...rest]: FieldPath): Value {
  if (Array.isArray(value))
    return value.map((item, index) => (index === key ? withoutPath(item, rest) : item)) as Value;
  if (!isMap(value) || key === undefined) return value;
  const { [key]: child, ...others } = value as DataMap;
  return (rest.length === 0 ? others : { ...others, [key]: withoutPath(child, rest) }) as Value;
}

/** For reading text before it is known which version renders it: the first schema, with the keys that only others have. */
export function withKeysOfAll([first, ...others]: readonly SchemaNode[]): SchemaNode {
  const node = first as SchemaNode;
  if (others.length === 0 || node.fields === undefined) return node;
  return { ...node, fields: new Map([...others, node].flatMap(({ fields }) => [...(fields ?? [])])) };
}
