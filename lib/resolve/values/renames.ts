// A version ignores a key that only another knows. If that key is a new name for one of its own, it would silently use a default.
import { canonicalJson } from '../../core/canonical-json';
import { type FieldPath, formatPath, isMap, memoize } from '../../core/data';
import type { Field } from '../../core/field';
import { childOf, nodeOf, optionsOf, type SchemaNode } from '../../core/schema-node';
import { listSome } from '../../core/text';

/** In a path: any item of a list, or any key of a map. */
const ANY = '*';

/**
 * Reports values that use a key of the `other` version, and leave out a key that only `version` has.
 * `reader` names `version`, as in "the release v1".
 */
export function checkRenames(
  values: unknown,
  { version, other, reader }: { readonly version: SchemaNode; readonly other: SchemaNode; readonly reader: string },
  field: Field,
): void {
  const [lacking, own] = [keysOnlyIn(other)(version), keysOnlyIn(version)(other)];
  if (lacking.length === 0 || own.length === 0) return;
  const textsAt = (path: FieldPath): string[] => valuesAt(values, path).map(looseText);
  const unset = own.filter((path) => textsAt(path).length === 0);
  // A key that has its value under one of the version's own names too is in no danger.
  const repeated = new Set(own.flatMap(textsAt));
  const ignored = lacking.filter((path) => textsAt(path).some((text) => !repeated.has(text)));
  if (unset.length === 0 || ignored.length === 0) return;
  const [first = []] = ignored;
  const [given, wanted] = [listSome(ignored.map(formatPath)), listSome(unset.map(formatPath))];
  field
    .atPath(['values', ...(first.includes(ANY) ? first.slice(0, first.indexOf(ANY)) : first)])
    .error(
      `${reader} ignores ${given}, and would use a default for ${wanted}`,
      `If the value was renamed, set both names here to the same value until every wave has the new one. If not, say here what ${wanted} should be.`,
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

function valuesAt(value: unknown, [key, ...rest]: FieldPath): unknown[] {
  if (key === undefined) return value === undefined ? [] : [value];
  if (!isMap(value) && !Array.isArray(value)) return [];
  return Object.entries(value).flatMap(([name, item]) => (key === ANY || name === key ? valuesAt(item, rest) : []));
}

/** A key that the schema lacks has only a guessed type, so `1.10` may be text under one name and a number under the other. */
function looseText(value: unknown): string {
  return typeof value === 'object' ? String(canonicalJson(value)) : String(Number(value) || value);
}
