import type { RE2JS } from 're2js';
import { type DataMap, isMap, ownValue, setOwn } from '../../../core/data';

/** The part of OpenAPI that a CRD may use. */
export interface CrdSchema {
  readonly type?: string;
  readonly format?: string;
  readonly nullable?: boolean;
  readonly default?: unknown;
  readonly enum?: readonly unknown[];
  readonly properties?: Readonly<Record<string, CrdSchema>>;
  readonly additionalProperties?: CrdSchema | boolean;
  readonly required?: readonly string[];
  readonly items?: CrdSchema;
  readonly pattern?: string;
  readonly minimum?: number;
  readonly maximum?: number;
  readonly exclusiveMinimum?: boolean;
  readonly exclusiveMaximum?: boolean;
  readonly multipleOf?: number;
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly minProperties?: number;
  readonly maxProperties?: number;
  readonly allOf?: readonly CrdSchema[];
  readonly anyOf?: readonly CrdSchema[];
  readonly oneOf?: readonly CrdSchema[];
  readonly not?: CrdSchema;
  readonly 'x-kubernetes-preserve-unknown-fields'?: boolean;
  readonly 'x-kubernetes-embedded-resource'?: boolean;
  readonly 'x-kubernetes-int-or-string'?: boolean;
  readonly 'x-kubernetes-list-type'?: string;
  readonly 'x-kubernetes-list-map-keys'?: readonly string[];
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
  "Write the CRD's pattern in Go's syntax (RE2), which has no look-around or back-references.";

const patterns = new Map<string, RE2JS | Error>();

/** A `pattern` as the server compiles it, or the reason why it cannot. */
export function goPattern(pattern: string): RE2JS | Error {
  let compiled = patterns.get(pattern);
  if (compiled === undefined) {
    const { RE2JS, RE2JSSyntaxException } = require('re2js') as typeof import('re2js');
    try {
      compiled = RE2JS.compile(pattern);
    } catch (thrown) {
      if (!(thrown instanceof RE2JSSyntaxException)) throw thrown;
      compiled = new Error(thrown.getDescription());
    }
    patterns.set(pattern, compiled);
  }
  return compiled;
}
