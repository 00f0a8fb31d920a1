import { type DataMap, isMap, ownValue } from '../../core/data';
import type { ImportedEntry } from './model';

/** A new template as data, with the entry of each original. `infer/` makes it, and `codegen/` writes its code. */
export interface InferredTemplate {
  /** A literal, the instance's name, or text made of those. An entry with another namespace sets its own. */
  readonly namespace: Expression;
  readonly parameters: readonly Parameter[];
  /** Each is a `map` or a `literal`. An object in the instance's namespace has no `metadata.namespace`. */
  readonly objects: readonly Part[];
  /** Folders of YAML beside the template's code. */
  readonly manifests?: readonly Part[];
  readonly entries: readonly ImportedEntry[];
}

/** A key of the template's values. It is required unless it has a default or is optional. */
export interface Parameter {
  /** A valid identifier in camel case. */
  readonly key: string;
  /** `text map` is a map of strings, and `data` any JSON value. */
  readonly type: 'string' | 'integer' | 'number' | 'boolean' | 'text list' | 'text map' | 'data';
  readonly default?: unknown;
  /** If an optional parameter is unset, a field or item that holds only its value is left out. */
  readonly isOptional?: boolean;
}

/** The instance's name or namespace, or one of its values. */
export type Reference = { readonly type: 'name' | 'namespace' } | { readonly type: 'value'; readonly key: string };

export type Expression =
  | Reference
  /** Any JSON value that all instances share. */
  | { readonly type: 'literal'; readonly value: unknown }
  /** Always gives a string, even if its only part is a number. */
  | { readonly type: 'text'; readonly parts: readonly (string | Reference)[] }
  | { readonly type: 'map'; readonly fields: readonly Field[] }
  | { readonly type: 'list'; readonly items: readonly Part[] };

/** An object, a map's field or a list's item. */
export interface Part {
  readonly value: Expression;
  /** The key of a parameter. The part exists only if that is true or, for an optional parameter, is set. */
  readonly when?: string;
}

export type Field = Part & { readonly key: string };

/** Computes what the template's code would give for one entry, before its patches. */
export class Evaluator {
  readonly namespace: string;
  private readonly parameters: ReadonlyMap<string, Parameter>;

  constructor(
    template: Pick<InferredTemplate, 'namespace' | 'parameters'>,
    readonly entry: Omit<ImportedEntry, 'patches'>,
  ) {
    this.parameters = new Map(template.parameters.map((parameter) => [parameter.key, parameter]));
    this.namespace = entry.namespace ?? (this.evaluate(template.namespace) as string);
  }

  /** Returns undefined if the part is left out. */
  part({ value, when }: Part): unknown {
    if (when === undefined) return this.evaluate(value);
    const condition = this.parameter(when);
    const isPresent = this.parameters.get(when)?.isOptional ? condition !== undefined : condition;
    return isPresent ? this.evaluate(value) : undefined;
  }

  private evaluate(expression: Expression): unknown {
    switch (expression.type) {
      case 'name':
        return this.entry.name;
      case 'namespace':
        return this.namespace;
      case 'value':
        return this.parameter(expression.key);
      case 'literal':
        return expression.value;
      case 'text':
        return expression.parts.map((part) => (typeof part === 'string' ? part : String(this.evaluate(part)))).join('');
      case 'list':
        return expression.items.map((item) => this.part(item)).filter((item) => item !== undefined);
      case 'map': {
        const entries = expression.fields.map((field) => [field.key, this.part(field)]);
        return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
      }
    }
  }

  private parameter(key: string): unknown {
    const own = ownValue(this.entry.values, key);
    const { type, default: fallback } = this.parameters.get(key) ?? {};
    if (own === undefined) return fallback;
    // As in a synth, an entry's map is merged into the default.
    return type === 'text map' ? { ...(fallback as DataMap), ...(own as DataMap) } : own;
  }
}

export function literal(value: unknown): Expression {
  return { type: 'literal', value };
}

/** The fields of a map, whether or not it is a literal. */
export function fieldsOf(expression: Expression | undefined): readonly Field[] | undefined {
  if (expression?.type === 'map') return expression.fields;
  if (expression?.type !== 'literal' || !isMap(expression.value)) return undefined;
  return Object.entries(expression.value).map(([key, value]) => ({ key, value: literal(value) }));
}

/** The items of a list, whether or not it is a literal. */
export function itemsOf(expression: Expression | undefined): readonly Part[] | undefined {
  if (expression?.type === 'list') return expression.items;
  if (expression?.type !== 'literal' || !Array.isArray(expression.value)) return undefined;
  return expression.value.map((value) => ({ value: literal(value) }));
}

export function expressionAt(root: Expression | undefined, ...path: string[]): Expression | undefined {
  return path.reduce((parent, key) => fieldsOf(parent)?.find((field) => field.key === key)?.value, root);
}

/** The string at a path, if it is the same for every instance. */
export function textAt(root: Expression | undefined, ...path: string[]): string | undefined {
  const found = expressionAt(root, ...path);
  return found?.type === 'literal' && typeof found.value === 'string' ? found.value : undefined;
}

/** Whether the test passes for the expression or any inside it. The test also gets the map keys that lead there. */
export function someExpression(
  expression: Expression,
  test: (expression: Expression, keys: readonly string[]) => boolean,
  keys: readonly string[] = [],
): boolean {
  if (test(expression, keys)) return true;
  const fields = fieldsOf(expression);
  if (fields) return fields.some(({ key, value }) => someExpression(value, test, [...keys, key]));
  return itemsOf(expression)?.some(({ value }) => someExpression(value, test, keys)) ?? false;
}
