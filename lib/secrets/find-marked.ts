import { isDeepStrictEqual } from 'node:util';
import { type FieldPath, formatPath, isMap, valueAt } from '../core/data';
import { type Mark, ownMark, strongest } from './marks';
import { defOf, markWithin, type Schema, schemasAt, tryParse, unwrapped, wrappedBy } from './schema-parts';
import { type MarkedValue, tryStandIns, withStandIns } from './stand-ins';

/** The marked values among what a schema is given, which need not be valid. Outer ones come first. */
export function markedInInput(schema: Schema, input: unknown): MarkedValue[] {
  return find([schema], input, input, [], false);
}

/** The marked values among what a schema made of `input`, and those that its transforms derived from them. */
export function markedInOutput(schema: Schema, input: unknown, output: unknown): MarkedValue[] {
  return find([schema], input, output, [], true);
}

function find(
  given: readonly Schema[],
  input: unknown,
  value: unknown,
  path: FieldPath,
  isOutput: boolean,
): MarkedValue[] {
  if (value === undefined || !given.some(markWithin)) return [];
  const derived: MarkedValue[] = [];
  const schemas = unwrapped(given, (schema) => {
    const def = defOf(schema);
    if (def.options !== undefined) return fittingOptions(def.options, input ?? value);
    if (!isOutput || !isTransform(schema) || !markWithin(def.in as Schema)) return wrappedBy(schema);
    derived.push(...derivedBy(schema, input, value).map((one) => ({ ...one, path: [...path, ...one.path] })));
    return [def.out as Schema];
  });
  const mark = strongest(schemas.map(ownMark));
  const own = mark ? [{ path, mark, value, schemas }] : [];
  if (mark === 'secret') return own;
  const inner = keysOf(value).flatMap((key) =>
    find(schemasAt(schemas, key), valueAt(input, [key]), valueAt(value, [key]), [...path, key], isOutput),
  );
  return outermost([...own, ...derived, ...inner]);
}

/** A value that fits only an option with no mark is not marked. One that fits none may be meant for any. */
function fittingOptions(options: readonly Schema[], value: unknown): Schema[] {
  const fitting = options.filter((option) => tryParse(option, value));
  return fitting.length > 0 ? fitting : [...options];
}

function isTransform(schema: Schema): boolean {
  const { type, out, transform } = defOf(schema);
  if (type !== 'pipe') return false;
  return transform !== undefined || unwrapped([out as Schema]).some((part) => defOf(part).type === 'transform');
}

/** The parts of a transform's result that change with a marked value. If that cannot be told, it is the whole result. */
function derivedBy(pipe: Schema, input: unknown, output: unknown): MarkedValue[] {
  const { in: source, out, transform } = defOf(pipe) as Required<ReturnType<typeof defOf>>;
  const at = (path: FieldPath, mark: Mark): MarkedValue => ({
    path,
    mark,
    value: valueAt(output, path),
    schemas: path.reduce<Schema[]>((schemas, key) => unwrapped(schemasAt(schemas, key)), unwrapped([out])),
  });
  const finish = (value: unknown): ReturnType<typeof tryParse> => {
    try {
      return tryParse(out, transform ? transform(value, { value, issues: [] }) : value);
    } catch {
      return undefined;
    }
  };
  const before = tryParse(source, input);
  const again = before && finish(tryParse(source, input)?.value);
  if (!before || !again || !isDeepStrictEqual(again.value, output)) return [at([], markWithin(source) as Mark)];

  const marked = markedInOutput(source, input, before.value);
  // What is made of one marked value alone is as marked, even the parts that no stand-in would change.
  const whole = marked.find(({ path }) => path.length === 0);
  if (whole && marked.length === 1) return [at([], whole.mark)];
  return (['hidden', 'secret'] as const).flatMap((mark) => {
    const sources = marked.filter((one) => one.mark === mark);
    if (sources.length === 0) return [];
    const paths: FieldPath[] = [];
    const untried = tryStandIns(sources, (standIns) => {
      const other = finish(withStandIns(before.value, sources, standIns));
      if (other) paths.push(...differences(output, other.value));
      return other !== undefined;
    });
    return (untried.length > 0 ? [[]] : paths).map((path) => at(path, mark));
  });
}

/** The paths at which two values differ. Where their keys differ, that is the path of the map or list. */
export function differences(a: unknown, b: unknown, path: FieldPath = []): FieldPath[] {
  if (a === b) return [];
  const keys = keysOf(a);
  if (keys.length === 0 || !isDeepStrictEqual(keys, keysOf(b))) return isDeepStrictEqual(a, b) ? [] : [path];
  return keys.flatMap((key) => differences(valueAt(a, [key]), valueAt(b, [key]), [...path, key]));
}

function keysOf(value: unknown): (string | number)[] {
  return Array.isArray(value) ? [...value.keys()] : isMap(value) ? Object.keys(value).sort() : [];
}

/** Leaves out repeats, and what is inside a value with the same mark or a stronger one. */
function outermost(marked: readonly MarkedValue[]): MarkedValue[] {
  if (marked.length < 2) return [...marked];
  const kept = new Map<string, MarkedValue>();
  for (const one of marked.toSorted((a, b) => a.path.length - b.path.length)) {
    const outer = [...one.path, ''].map((_key, depth) => kept.get(formatPath(one.path.slice(0, depth)))?.mark);
    if (!outer.includes('secret') && !outer.includes(one.mark)) kept.set(formatPath(one.path), one);
  }
  return [...kept.values()];
}
