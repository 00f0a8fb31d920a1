import type { Expression, Parameter, Part, Reference } from '../model';
import { fieldsOf, itemsOf } from './expressions';
import type { Code, Member } from './layout';
import { keyLiteral, memberOf, scalarLiteral, textLiteral } from './literals';

const CONTEXT_NAMES = ['name', 'namespace', 'values'] as const;

/** Turns the expressions of one function into code, and notes what they need from its context. */
export class Coder {
  private readonly used = new Set<(typeof CONTEXT_NAMES)[number]>();

  constructor(private readonly parameters: readonly Parameter[]) {}

  /** The pattern that takes what was used from the context, or nothing. */
  get context(): string {
    const names = CONTEXT_NAMES.filter((name) => this.used.has(name));
    return names.length === 0 ? '' : `{ ${names.join(', ')} }`;
  }

  /** `known` are the parameters that an enclosing condition has tested. */
  code(expression: Expression, known: readonly (string | undefined)[] = []): Code {
    const fields = fieldsOf(expression);
    if (fields) {
      const members = fields.map((field) => ({ key: keyLiteral(field.key), ...this.member(field, known) }));
      return { brackets: '{}', members };
    }
    const items = itemsOf(expression);
    if (items) return { brackets: '[]', members: items.map((item) => this.member(item, known)) };
    if (expression.type === 'literal') return scalarLiteral(expression.value);
    if (expression.type !== 'text') return this.reference(expression as Reference);
    return textLiteral(
      expression.parts.map((part) => (typeof part === 'string' ? part : { code: this.reference(part) })),
    );
  }

  condition(key: string): string {
    const value = this.reference({ type: 'value', key });
    return this.isOptional(key) ? `${value} !== undefined` : value;
  }

  private member({ value, when }: Part, known: readonly (string | undefined)[]): Member {
    const unset = value.type === 'value' && this.isOptional(value.key) ? value.key : undefined;
    const keys = [...new Set([when, unset])].filter((key): key is string => key !== undefined && !known.includes(key));
    const condition = keys.map((key) => this.condition(key)).join(' && ') || undefined;
    return { value: this.code(value, [...known, ...keys]), condition };
  }

  private isOptional(key: string): boolean {
    return this.parameters.some((parameter) => parameter.key === key && parameter.isOptional);
  }

  private reference(reference: Reference): string {
    this.used.add(reference.type === 'value' ? 'values' : reference.type);
    return reference.type === 'value' ? memberOf('values', reference.key) : reference.type;
  }
}
