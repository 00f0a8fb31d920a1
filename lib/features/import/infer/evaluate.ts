import type { Expression, Part } from '../model';
import type { Identity } from './identities';

/** What an expression may refer to. */
export interface Bindings extends Identity {
  value(key: string): unknown;
}

/** Undefined for a part that is left out. */
export function evaluatePart({ value, when }: Part, bindings: Bindings): unknown {
  return when !== undefined && (bindings.value(when) ?? false) === false ? undefined : evaluate(value, bindings);
}

export function evaluate(expression: Expression, bindings: Bindings): unknown {
  switch (expression.type) {
    case 'name':
    case 'namespace':
      return bindings[expression.type];
    case 'value':
      return bindings.value(expression.key);
    case 'literal':
      return expression.value;
    case 'text':
      return expression.parts.map((part) => (typeof part === 'string' ? part : evaluate(part, bindings))).join('');
    case 'list':
      return expression.items.map((item) => evaluatePart(item, bindings)).filter((item) => item !== undefined);
    case 'map': {
      const fields = expression.fields.map((field) => [field.key, evaluatePart(field, bindings)]);
      return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
    }
  }
}
