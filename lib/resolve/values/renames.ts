// A version ignores a key that only another knows. If that key is a new name for one of its own, it would silently use a default.
import { type FieldPath, formatPath, isMap, memoize } from '../../core/data';
import type { Field } from '../../core/field';
import { childOf, nodeOf, optionsOf, type SchemaNode } from '../../core/schema-node';
import { listSome } from '../../core/text';

/** In a path: any item of a list, or any key of a map. */
const ANY = '*';

/**
 * Reports values that use a key of the `other` version, and none of the keys that `version` has in its place.
 * `reader` names `version`, as in "the release v1".
 */
export function checkRenames(
  values: unknown,
  { version, other, reader }: { readonly version: SchemaNode; readonly other: SchemaNode; readonly reader: string },
  field: Field,
): void {
  const [lacking, own] = [keysOnlyIn(other)(version), keysOnlyIn(version)(other)];
  if (lacking.length === 0 || own.length === 0) return;
  const ignored = lacking.filter((path) => isSet(values, path));
  const unset = own.filter((path) => !isSet(values, path));
  if (unset.length === 0 || ignored.length <= own.length - unset.length) return;
  const [first = []] = ignored;
  const [given, wanted] = [listSome(ignored.map(formatPath)), listSome(unset.map(formatPath))];
  field
    .atPath(['values', ...(first.includes(ANY) ? first.slice(0, first.indexOf(ANY)) : first)])
    .error(
      `${reader} ignores ${given}, and would use a default for ${wanted}`,
      `If the value was renamed, set both names here until every wave has the new one. If not, set ${wanted} here too, to the value that it should have.`,
    );
}

const keysOnlyIn = memoize(
  (one: SchemaNode) => memoize((other: SchemaNode) => differingKeys([one], [other], [], []), new WeakMap()),
  new WeakMap(),
);

function differingKeys(
  these: readonly SchemaNode[],
  those: readonly SchemaNode[],
  path: FieldPath,
  above: readonly object[],
): FieldPath[] {
  // A schema can hold itself.
  const nodes = these.flatMap(optionsOf).filter(({ def }) => !above.includes(def));
  const others = those.flatMap(optionsOf);
  if (path.length > 8 || others.some(({ type }) => ['any', 'unknown', 'custom'].includes(type))) return [];
  const trail = [...above, ...nodes.map(({ def }) => def)];
  const named = [...new Set(nodes.flatMap(({ fields }) => [...(fields?.keys() ?? [])]))].flatMap((key) => {
    const [mine, theirs] = [nodes, others].map((list) => list.flatMap((node) => childOf(node, key) ?? []));
    return theirs?.length ? differingKeys(mine ?? [], theirs, [...path, key], trail) : [[...path, key]];
  });
  const [mine = [], theirs = []] = [nodes, others].map((list) =>
    list.flatMap(({ rest }) => (rest ? nodeOf(rest) : [])),
  );
  return mine.length && theirs.length ? [...named, ...differingKeys(mine, theirs, [...path, ANY], trail)] : named;
}

function isSet(value: unknown, [key, ...rest]: FieldPath): boolean {
  if (key === undefined) return value !== undefined;
  if (!isMap(value) && !Array.isArray(value)) return false;
  return Object.entries(value).some(([name, item]) => (key === ANY || name === key) && isSet(item, rest));
}
