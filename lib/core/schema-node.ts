import type { z } from 'zod';
import type { FieldPath } from './data';

/** What layering and reading values need to know of a zod schema, with its wrappers taken off. */
export interface SchemaNode {
  /** zod's own name for the type, such as `object`, `record`, `array`, `union` or `string`. */
  readonly type: string;
  readonly schema: z.core.$ZodType;
  /** The innermost schema's definition. */
  readonly def: Definition;
  readonly isNullable: boolean;
  /** Whether it may be absent, with a default or without. */
  readonly isOptional: boolean;
  /** Its default, where that is of the type that the schema takes in. */
  readonly defaultValue: (() => unknown) | undefined;
  /** An object's known keys. */
  readonly fields: ReadonlyMap<string, z.core.$ZodType> | undefined;
  /** The schema of any other key, or of a list's items. */
  readonly rest: z.core.$ZodType | undefined;
}

type Schema = z.core.$ZodType;

/** Read through `_zod`, so that the user's copy of zod need not be ours. */
interface Definition {
  readonly type: string;
  readonly format?: string;
  readonly innerType?: Schema;
  readonly in?: Schema;
  readonly out?: Schema;
  readonly getter?: () => Schema;
  readonly defaultValue?: unknown;
  readonly shape?: Readonly<Record<string, Schema>>;
  readonly catchall?: Schema;
  readonly valueType?: Schema;
  readonly element?: Schema;
  readonly items?: readonly Schema[];
  readonly rest?: Schema | null;
  readonly options?: readonly Schema[];
  readonly discriminator?: string;
  readonly left?: Schema;
  readonly right?: Schema;
}

const nodes = new WeakMap<Schema, SchemaNode>();

export function nodeOf(schema: Schema): SchemaNode {
  let node = nodes.get(schema);
  if (node === undefined) {
    node = describe(schema);
    nodes.set(schema, node);
  }
  return node;
}

/** The schema of a map's key or a list's item, if the parent has one for it. */
export function childOf(node: SchemaNode | undefined, key: string | number): SchemaNode | undefined {
  const schema = (typeof key === 'number' ? node?.def.items?.[key] : node?.fields?.get(key)) ?? node?.rest;
  return schema && nodeOf(schema);
}

/** The options of a union that a value could be meant for, or the node itself when it is no union. */
export function optionsOf(node: SchemaNode): SchemaNode[] {
  return node.def.options === undefined ? [node] : node.def.options.flatMap((option) => optionsOf(nodeOf(option)));
}

/** Whether a schema takes a value. */
export function accepts(node: SchemaNode, value: unknown): boolean {
  const result = node.schema['~standard'].validate(value);
  return !(result instanceof Promise) && result.issues === undefined;
}

function describe(schema: Schema): SchemaNode {
  const def = schema._zod.def as Definition;
  const inner = wrapped(def);
  if (inner !== undefined) {
    const node = nodeOf(inner);
    const isInputDefault = def.type === 'prefault' || (def.type === 'default' && !isTransformed(inner));
    return {
      ...node,
      schema,
      isNullable: def.type === 'nullable' || node.isNullable,
      isOptional: schema._zod.optin !== undefined || def.type === 'default' || def.type === 'prefault',
      defaultValue: isInputDefault ? (): unknown => def.defaultValue : node.defaultValue,
    };
  }
  const options = def.options?.map(nodeOf) ?? [];
  return {
    type: def.type,
    schema,
    def,
    isNullable: ['null', 'any', 'unknown'].includes(def.type) || options.some((option) => option.isNullable),
    isOptional: schema._zod.optin !== undefined,
    defaultValue: undefined,
    ...childrenOf(def),
  };
}

function wrapped(def: Definition): Schema | undefined {
  if (def.type === 'pipe') return def.in?._zod.def.type === 'transform' ? def.out : def.in;
  return def.type === 'lazy' ? def.getter?.() : def.innerType;
}

function isTransformed(schema: Schema): boolean {
  const def = schema._zod.def as Definition;
  return def.type === 'pipe' || (def.innerType !== undefined && isTransformed(def.innerType));
}

function childrenOf(def: Definition): Pick<SchemaNode, 'fields' | 'rest'> {
  if (def.left && def.right) {
    const [left, right] = [nodeOf(def.left), nodeOf(def.right)];
    return {
      fields: left.fields && right.fields && new Map([...left.fields, ...right.fields]),
      rest: left.rest ?? right.rest,
    };
  }
  const rest = def.catchall ?? def.valueType ?? def.element ?? def.rest ?? undefined;
  return {
    fields: def.shape && new Map(Object.entries(def.shape)),
    rest: rest?._zod.def.type === 'never' ? undefined : rest,
  };
}

/** Whether a schema has a place for a key. */
export function knowsPath(root: SchemaNode, path: FieldPath): boolean {
  let nodes = [root];
  for (const key of path) {
    const options = nodes.flatMap(optionsOf);
    if (options.some(({ type }) => ['any', 'unknown', 'custom'].includes(type))) return true;
    nodes = options.flatMap((option) => childOf(option, key) ?? []);
  }
  return nodes.length > 0;
}

/** For reading text before it is known which version renders it: the first schema, with the keys that only others have. */
export function withKeysOfAll([first, ...others]: readonly SchemaNode[]): SchemaNode {
  const node = first as SchemaNode;
  if (others.length === 0 || node.fields === undefined) return node;
  return { ...node, fields: new Map([...others, node].flatMap(({ fields }) => [...(fields ?? [])])) };
}
