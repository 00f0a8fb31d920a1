import type { JSONSchemaProps } from 'kubernetes-types/apiextensions/v1';
import type { RE2JS, RE2JSSyntaxException } from 're2js';
import { type DataMap, isMap, memoize, ownValue, setOwn } from '../../../core/data';
import { quote } from '../../../core/text';
import type { Field } from '../rule';

type Nested =
  'properties' | 'additionalProperties' | 'items' | 'allOf' | 'anyOf' | 'oneOf' | 'not' | 'x-kubernetes-validations';

/** The part of OpenAPI that a CRD may use, with the extensions that the `kubernetes-types` package lacks. */
export interface CrdSchema extends Omit<JSONSchemaProps, Nested> {
  readonly properties?: Readonly<Record<string, CrdSchema>>;
  readonly additionalProperties?: CrdSchema | boolean;
  readonly items?: CrdSchema;
  readonly allOf?: readonly CrdSchema[];
  readonly anyOf?: readonly CrdSchema[];
  readonly oneOf?: readonly CrdSchema[];
  readonly not?: CrdSchema;
  readonly 'x-kubernetes-preserve-unknown-fields'?: boolean;
  readonly 'x-kubernetes-embedded-resource'?: boolean;
  readonly 'x-kubernetes-int-or-string'?: boolean;
  readonly 'x-kubernetes-list-type'?: string;
  readonly 'x-kubernetes-list-map-keys'?: readonly string[];
  readonly 'x-kubernetes-validations'?: readonly CrdRule[];
}

/** A rule in CEL. */
export interface CrdRule {
  readonly rule: string;
  readonly message?: string;
  readonly messageExpression?: string;
  readonly fieldPath?: string;
  readonly optionalOldSelf?: boolean;
}

export function schemaAt({ properties, additionalProperties }: CrdSchema, key: string): CrdSchema | undefined {
  return (properties && ownValue(properties, key)) ?? (isMap(additionalProperties) ? additionalProperties : undefined);
}

/** A copy as the server validates it: with defaults, which also replace the nulls that a field does not allow. */
export function withDefaults(given: unknown, schema: CrdSchema | undefined): unknown {
  if (schema === undefined) return given;
  const value = given === undefined || (given === null && !schema.nullable) ? (schema.default ?? given) : given;
  if (Array.isArray(value)) return value.map((item) => withDefaults(item, schema.items));
  if (!isMap(value)) return value;
  const copy: DataMap = {};
  const fill = (key: string, child: unknown, field: CrdSchema | undefined): void => {
    const filled = withDefaults(child, field);
    if (filled !== undefined) setOwn(copy, key, filled);
  };
  for (const key in value) fill(key, value[key], schemaAt(schema, key));
  for (const key in schema.properties) {
    if (!Object.hasOwn(value, key)) fill(key, undefined, schemaAt(schema, key));
  }
  return copy;
}

export const PATTERN_HINT =
  "Write the CRD's pattern in Go's syntax (RE2), with no look-around, back-references or repeated group names, and with classes named like \\p{L} or \\p{Greek}.";

/** Compiles a `pattern` as the server does, or reports why it cannot. */
export function compilePattern(pattern: string, field: Field): RE2JS | undefined {
  const compiled = tryCompile(pattern);
  if ('test' in compiled) return compiled;
  const reason = compiled.getDescription();
  // Go accepts repeated group names, and its newer versions know more names of Unicode classes than re2js does.
  if (reason.startsWith('duplicate') || /^\\p\{.*\}$/i.test(compiled.getPattern() ?? '')) {
    field.warn(`the CRD's pattern ${quote(pattern)} cannot be checked here: ${reason}`, PATTERN_HINT);
  } else field.error(`the CRD's pattern ${quote(pattern)} is not valid: ${reason}`, PATTERN_HINT);
  return undefined;
}

const tryCompile = memoize((pattern: string): RE2JS | RE2JSSyntaxException => {
  const re2js = require('re2js') as typeof import('re2js');
  try {
    return re2js.RE2JS.compile(pattern);
  } catch (thrown) {
    if (thrown instanceof re2js.RE2JSSyntaxException) return thrown;
    throw thrown;
  }
});
