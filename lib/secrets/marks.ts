import type { z } from 'zod';
import { type DataMap, isMap } from '../core/data';

/** Both kinds are left out of what the fleet shows. A `secret` value may also go only into an allowed Secret. */
export type Mark = 'secret' | 'hidden';

type Schema = z.core.$ZodType;

/** zod keeps all metadata in one registry, which every copy of it finds under this global name. */
const REGISTRY = '__zod_globalRegistry';
/** A key of a schema's definition. zod copies a definition into each schema that it derives, and drops the metadata. */
const MARK = 'cdk8sFleetMark';
const IS_WATCHED = Symbol.for('cdk8s-fleet.watchesMarks');

interface Registry {
  get(schema: Schema): DataMap | undefined;
  add(schema: Schema, meta?: unknown): unknown;
  [IS_WATCHED]?: true;
}

const globals = globalThis as { [REGISTRY]?: Registry | undefined };

/** The mark that a schema has itself, apart from those of the schemas that it wraps or holds. */
export function ownMark(schema: Schema): Mark | undefined {
  const kept = (schema._zod.def as { [MARK]?: Mark })[MARK];
  return strongest([kept, markIn(globals[REGISTRY]?.get(schema))]);
}

export function strongest(marks: readonly (Mark | undefined)[]): Mark | undefined {
  return marks.includes('secret') ? 'secret' : marks.includes('hidden') ? 'hidden' : undefined;
}

/**
 * What `.extend()`, `.partial()`, `.pick()` and their like return has no link to the schema that was marked. So a mark
 * is copied to where they keep it, at the moment when it is set. This does not load zod, and changes no validation.
 */
export function keepMarksInDerivedSchemas(): void {
  let registry = globals[REGISTRY];
  if (registry !== undefined) watch(registry);
  else {
    const set = (created: Registry): void => {
      registry = created;
      watch(created);
    };
    Object.defineProperty(globals, REGISTRY, { configurable: true, get: () => registry, set });
  }
}

function watch(registry: Registry): void {
  if (registry[IS_WATCHED]) return;
  registry[IS_WATCHED] = true;
  const { add } = registry;
  registry.add = (schema, meta): unknown => {
    if (isMap(meta) && ('secret' in meta || 'hidden' in meta)) keep(schema, markIn(meta));
    return add.call(registry, schema, meta);
  };
}

function markIn(meta: DataMap | undefined): Mark | undefined {
  return meta?.secret ? 'secret' : meta?.hidden ? 'hidden' : undefined;
}

function keep(schema: Schema, mark: Mark | undefined): void {
  const def = schema._zod.def as z.core.$ZodObjectDef;
  const properties: PropertyDescriptorMap = { [MARK]: { value: mark, enumerable: true, configurable: true } };
  if (def.type === 'object') {
    // `.shape` and `.merge()` take the fields alone. They are read late, since a field may refer to its own object.
    let shape: Record<string, Schema> | undefined;
    const get = (): unknown => {
      shape ??= Object.fromEntries(Object.entries(def.shape).map(([key, field]) => [key, markedCopy(field, mark)]));
      return shape;
    };
    if (mark !== undefined) properties.shape = { get, enumerable: true, configurable: true };
  }
  redefine(schema, properties);
}

function markedCopy(field: Schema, mark: Mark | undefined): Schema {
  const copy = new field._zod.constr(field._zod.def) as Schema;
  copy._zod.parent = field;
  redefine(copy, { [MARK]: { value: strongest([mark, ownMark(field)]), enumerable: true, configurable: true } });
  return copy;
}

/** The definition is copied, since the schema without the mark has the same one. */
function redefine(schema: Schema, properties: PropertyDescriptorMap): void {
  const def = Object.defineProperties({}, { ...Object.getOwnPropertyDescriptors(schema._zod.def), ...properties });
  Object.assign(schema._zod, { def });
  Object.assign(schema, { def });
}
