import { type DataMap, type FieldPath, isMap, ownValue, setOwn, valueAt } from '../../core/data';
import { childOf, nodeOf, optionsOf, type SchemaNode } from '../../core/schema-node';
import type { ValueLayer } from '../model';

/**
 * Lays the layers over the schema's defaults: maps merge, lists and scalars replace, and `null` removes a key unless the
 * schema takes `null` there.
 */
export function layerValues(root: SchemaNode, layers: readonly ValueLayer[]): DataMap {
  let merged: DataMap = {};
  for (const { values } of layers) merged = mergeMaps(root, merged, values);
  return withRequiredMaps(root, merged);
}

/** The highest layer that sets a field. None means that the schema's default applies. */
export function originOf(layers: readonly ValueLayer[], path: FieldPath): ValueLayer | undefined {
  for (const layer of layers.toReversed()) {
    if (valueAt(layer.values, path) !== undefined) return layer;
    const replacesParent = path.some((_key, depth) => {
      const parent = valueAt(layer.values, path.slice(0, depth));
      return parent !== undefined && !isMap(parent);
    });
    if (replacesParent) return undefined;
  }
  return undefined;
}

function mergeMaps(node: SchemaNode | undefined, below: Readonly<DataMap>, above: Readonly<DataMap>): DataMap {
  const merged = isOtherOption(node, below, above) ? {} : { ...below };
  for (const key of Object.keys(above)) {
    const value = above[key];
    const child = fieldOf(node, key);
    if (value === null && child !== undefined && !child.isNullable) delete merged[key];
    else if (isMap(value)) {
      const base = ownValue(merged, key) ?? child?.defaultValue?.();
      setOwn(merged, key, mergeMaps(child, isMap(base) ? base : {}, value));
    } else if (value !== undefined) setOwn(merged, key, value);
  }
  return merged;
}

function fieldOf(node: SchemaNode | undefined, key: string): SchemaNode | undefined {
  if (node?.def.options === undefined) return childOf(node, key);
  return optionsOf(node)
    .map((option) => childOf(option, key))
    .find((child) => child !== undefined);
}

/** A layer that picks another option of a discriminated union starts afresh: the old option's keys mean nothing there. */
function isOtherOption(node: SchemaNode | undefined, below: Readonly<DataMap>, above: Readonly<DataMap>): boolean {
  const key = node?.def.discriminator;
  return key !== undefined && above[key] !== undefined && below[key] !== undefined && above[key] !== below[key];
}

/** An absent nested object counts as empty, so that its fields' defaults apply and an error names the missing field. */
function withRequiredMaps(node: SchemaNode, values: DataMap): DataMap {
  for (const [key, schema] of node.fields ?? []) {
    const child = nodeOf(schema);
    if (child.fields === undefined) continue;
    const value = ownValue(values, key);
    if (isMap(value)) values[key] = withRequiredMaps(child, { ...value });
    else if (value === undefined && !child.isOptional && !child.isNullable) values[key] = withRequiredMaps(child, {});
  }
  return values;
}
