import type { z } from 'zod';
import { memoize, ownValue } from '../core/data';
import { type Mark, ownMark, strongest } from './marks';

export type Schema = z.core.$ZodType;

/** Read through `_zod`, so that the user's copy of zod need not be ours. */
interface Definition {
  readonly type: string;
  readonly innerType?: Schema;
  readonly in?: Schema;
  readonly out?: Schema;
  readonly left?: Schema;
  readonly right?: Schema;
  readonly options?: readonly Schema[];
  readonly shape?: Readonly<Record<string, Schema>>;
  readonly catchall?: Schema;
  readonly keyType?: Schema;
  readonly valueType?: Schema;
  readonly element?: Schema;
  readonly items?: readonly Schema[];
  readonly rest?: Schema | null;
  readonly parts?: readonly unknown[];
  /** A codec's step between `in` and `out`. */
  readonly transform?: (value: unknown, payload: object) => unknown;
}

export function defOf(schema: Schema): Definition {
  return schema._zod.def as Definition;
}

/** The strongest mark anywhere in a schema. */
export function markWithin(schema: Schema): Mark | undefined {
  return marksWithin(schema) ?? undefined;
}

/** Whether a schema's whole input counts as marked: by a mark of its own, or since a pipe takes it to one. */
export function coversMarked(schema: Schema): boolean {
  return unwrapped([schema]).some((part) => {
    const { out } = defOf(part);
    return ownMark(part) !== undefined || (out !== undefined && markWithin(out) !== undefined);
  });
}

const marksWithin = memoize((root: Schema): Mark | null => {
  const seen = new Set([root]);
  for (const schema of seen) {
    const { shape, items = [], catchall, valueType, element, rest } = defOf(schema);
    const held = [...Object.values(shape ?? {}), ...items, catchall, valueType, element, rest];
    for (const part of [...wrappedBy(schema), ...held]) if (part) seen.add(part);
  }
  return strongest([...seen].map(ownMark)) ?? null;
}, new WeakMap());

/** The schemas that have a say in the same value. A record's keys count as such, since no path leads to them. */
export function wrappedBy(schema: Schema): Schema[] {
  const def = defOf(schema);
  const inner = def.type === 'lazy' ? (schema as z.core.$ZodLazy)._zod.innerType : def.innerType;
  const parts = (def.parts ?? []).filter((part): part is Schema => Object(part)._zod !== undefined);
  const all = [inner, def.in, def.out, def.left, def.right, def.keyType, ...(def.options ?? []), ...parts];
  return all.filter((part) => part !== undefined);
}

/** The schemas, and all that they wrap at any depth. */
export function unwrapped(schemas: readonly Schema[], partsOf: (schema: Schema) => Schema[] = wrappedBy): Schema[] {
  const all = new Set(schemas);
  for (const schema of all) for (const part of partsOf(schema)) all.add(part);
  return [...all];
}

/** The schemas that some unwrapped ones have for a key or an index. */
export function schemasAt(schemas: readonly Schema[], key: string | number): Schema[] {
  return schemas.flatMap((schema) => {
    const { shape = {}, items, catchall, valueType, element, rest } = defOf(schema);
    const own = typeof key === 'number' ? (items?.[key] ?? element ?? rest) : (ownValue(shape, key) ?? catchall);
    return own ?? valueType ?? [];
  });
}

/** Whether the schema names a key. Any other key is the user's data. */
export function declaresKey(schemas: readonly Schema[], key: string): boolean {
  return schemas.some((schema) => {
    const { shape = {}, keyType } = defOf(schema);
    return Object.hasOwn(shape, key) || keyType?._zod.values?.has(key) === true;
  });
}

/** What a schema makes of a value, or nothing if it refuses the value or throws. */
export function tryParse(schema: Schema, value: unknown): { readonly value: unknown } | undefined {
  try {
    const result = schema._zod.run({ value, issues: [] }, { async: false });
    return result instanceof Promise || result.issues.length > 0 ? undefined : { value: result.value };
  } catch {
    return undefined;
  }
}
