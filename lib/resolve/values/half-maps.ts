import { type DataMap, type FieldPath, isMap, setOwn, valueAt } from '../../core/data';
import { childOf, nodeOf, type SchemaNode } from '../../core/schema-node';
import type { ValueLayer } from '../model';

/**
 * A marked default applies at once, and the rest of its map only with a release. Where that leaves a new map without a
 * required key, such as a password without its host, the marked part waits too. `today` are the unreleased defaults.
 */
export function withoutHalfMaps(
  layers: readonly ValueLayer[],
  today: readonly ValueLayer[],
  root: SchemaNode,
): ValueLayer[] {
  const others = layers.filter(({ isMarkedPart }) => !isMarkedPart);

  function awaitsKey(node: SchemaNode | undefined, above: FieldPath): boolean {
    return [...(node?.fields ?? [])].some(([key, schema]) => {
      const [child, path] = [nodeOf(schema), [...above, key]];
      if (child.isOptional) return false;
      return child.fields ? awaitsKey(child, path) : !sets(layers, path) && sets(today, path);
    });
  }

  function whole(map: Readonly<DataMap>, node: SchemaNode | undefined, above: FieldPath, ofSchema: unknown): DataMap {
    const kept: DataMap = {};
    for (const [key, value] of Object.entries(map)) {
      if (!isMap(value) || Object.keys(value).length === 0) {
        setOwn(kept, key, value);
        continue;
      }
      const [child, path] = [childOf(node, key), [...above, key]];
      const base = valueAt(ofSchema, [key]) ?? child?.defaultValue?.();
      if (base === undefined && !sets(others, path) && awaitsKey(child, path)) continue;
      const inner = whole(value, child, path, base);
      if (Object.keys(inner).length > 0) setOwn(kept, key, inner);
    }
    return kept;
  }

  return layers.map((layer) => (layer.isMarkedPart ? { ...layer, values: whole(layer.values, root, [], {}) } : layer));
}

function sets(layers: readonly ValueLayer[], path: FieldPath): boolean {
  return layers.some(({ values }) => valueAt(values, path) !== undefined);
}
