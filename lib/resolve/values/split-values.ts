import { type DataMap, type FieldPath, isMap, setOwn } from '../../core/data';
import { knowsPath, type SchemaNode } from '../../core/schema-node';
import { coversMarked, defOf, markWithin, type Schema, schemasAt, unwrapped } from '../../secrets/schema-parts';

/** One layer's values, in the part that a release may hold and the part that it must not. */
interface SplitValues {
  readonly open: DataMap;
  readonly marked: DataMap;
  /** Where the parts of `marked` were cut off. */
  readonly paths: FieldPath[];
}

/** Sets apart what any of the schemas may mark as secret or hidden, and what is at one of the `withheld` paths. */
export function splitMarked(
  values: Readonly<DataMap>,
  roots: readonly Schema[],
  withheld: readonly FieldPath[] = [],
): SplitValues {
  const paths: FieldPath[] = [];
  function split(map: Readonly<DataMap>, parents: readonly Schema[], above: FieldPath): [DataMap, DataMap] {
    const [open, marked]: [DataMap, DataMap] = [{}, {}];
    for (const [key, value] of Object.entries(map)) {
      if (value === undefined) continue;
      const path = [...above, key];
      const schemas = unwrapped(schemasAt(parents, key));
      // A list replaces the one below it, and a union's option decides what its keys mean, so neither can be halved.
      const isWhole = isMap(value) ? schemas.some((one) => defOf(one).options !== undefined) : value !== null;
      const isMarked =
        parents.some(coversMarked) ||
        schemas.some(isWhole ? markWithin : coversMarked) ||
        withheld.some((one) => one.length === path.length && one.every((part, depth) => part === path[depth]));
      if (isMarked) {
        setOwn(marked, key, value);
        paths.push(path);
      } else if (isMap(value)) {
        const [innerOpen, innerMarked] = split(value, schemas, path);
        const hasMarked = Object.keys(innerMarked).length > 0;
        if (hasMarked) setOwn(marked, key, innerMarked);
        if (!hasMarked || Object.keys(innerOpen).length > 0) setOwn(open, key, innerOpen);
      } else setOwn(open, key, value);
    }
    return [open, marked];
  }
  const [open, marked] = split(values, unwrapped(roots), []);
  return { open, marked, paths };
}

/** A copy without the keys that a schema has no place for. */
export function knownTo<Value>(root: SchemaNode, value: Value, path: FieldPath = []): Value {
  if (Array.isArray(value)) return value.map((item, index) => knownTo(root, item, [...path, index])) as Value;
  if (!isMap(value)) return value;
  const known = Object.entries(value).filter(([key]) => knowsPath(root, [...path, key]));
  return Object.fromEntries(known.map(([key, item]) => [key, knownTo(root, item, [...path, key])])) as Value;
}
