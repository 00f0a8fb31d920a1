import { isMap } from '../../../core/data';
import type { Expression, Part } from '../model';

export type Field = Part & { readonly key: string };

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

/** The string that every instance has there, if there is one. */
export function textAt(root: Expression | undefined, ...path: string[]): string | undefined {
  const found = expressionAt(root, ...path);
  return found?.type === 'literal' && typeof found.value === 'string' ? found.value : undefined;
}

/** Whether the test holds for the expression or any in it. It is also given the keys that lead there. */
export function holds(
  expression: Expression,
  test: (expression: Expression, keys: readonly string[]) => boolean,
  keys: readonly string[] = [],
): boolean {
  if (test(expression, keys)) return true;
  const fields = fieldsOf(expression);
  if (fields) return fields.some(({ key, value }) => holds(value, test, [...keys, key]));
  return itemsOf(expression)?.some(({ value }) => holds(value, test, keys)) ?? false;
}
