import type { z } from 'zod';
import { type DataMap, type FieldPath, isMap, memoize } from '../core/data';
import type { Problem } from '../core/problem';
import { childOf, nodeOf, optionsOf, type SchemaNode } from '../core/schema-node';

/** Shown in place of a secret. */
export const HIDDEN = '<secret>';

/** An instance's values, and the schema that marks which of them are secret. */
interface InstanceValues {
  readonly template: { readonly values: z.core.$ZodType };
  readonly values: Readonly<DataMap>;
}

const hasSecrets = memoize((root: SchemaNode): boolean => reachesSecret(root, new Set()), new WeakMap());

/** An instance's values, with those whose schema has `.meta({ secret: true })` hidden. */
export function maskedValues({ template, values }: InstanceValues): Readonly<DataMap> {
  const root = nodeOf(template.values);
  if (!hasSecrets(root)) return values;
  const masked = mask([root], values, []);
  return isMap(masked) ? masked : {};
}

/** The texts of the secret values, longest first, for `hideSecrets`. */
export function secretTexts(root: SchemaNode, values: unknown): string[] {
  if (!hasSecrets(root)) return [];
  const secrets: string[] = [];
  mask([root], values, secrets);
  const encodings = secrets.flatMap((text) => [
    text,
    JSON.stringify(text).slice(1, -1),
    Buffer.from(text).toString('base64'),
  ]);
  return [...new Set(encodings)].filter((text) => text !== '').sort((a, b) => b.length - a.length);
}

/** Hides secrets in a text that the user's code or a check made from the values. */
export function hideSecrets(text: string, secrets: readonly string[]): string {
  return secrets.reduce((hidden, secret) => {
    const whole = hidden.replaceAll(secret, HIDDEN);
    // Messages cut long values, which leaves a secret's start before the ellipsis.
    const start = secret.length > 8 ? whole.indexOf(secret.slice(0, 8)) : -1;
    const end = start < 0 ? -1 : whole.indexOf('…', start);
    return end < 0 ? whole : whole.slice(0, start) + HIDDEN + whole.slice(end + 1);
  }, text);
}

/** Problems about an instance, with its secret values hidden. */
export function withoutSecrets(problems: readonly Problem[], { template, values }: InstanceValues): Problem[] {
  const secrets = secretTexts(nodeOf(template.values), values);
  if (secrets.length === 0) return [...problems];
  return problems.map((problem) => ({
    ...problem,
    message: hideSecrets(problem.message, secrets),
    ...(problem.hint !== undefined && { hint: hideSecrets(problem.hint, secrets) }),
  }));
}

/** A value at a path as a message may show it. */
export function maskedAt(root: SchemaNode, path: FieldPath, value: unknown): unknown {
  let candidates = [root];
  for (const key of path) {
    if (isAnySecret(candidates)) break;
    candidates = childrenAt(candidates, key);
  }
  return mask(candidates, value, []);
}

function mask(candidates: readonly SchemaNode[], value: unknown, secrets: string[]): unknown {
  if (value === undefined || !candidates.some(hasSecrets)) return value;
  if (isAnySecret(candidates)) {
    secrets.push(...leafTexts(value));
    return HIDDEN;
  }
  if (Array.isArray(value)) return value.map((item, index) => mask(childrenAt(candidates, index), item, secrets));
  if (!isMap(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => {
    const children = childrenAt(candidates, key);
    // A key that no schema describes was made by a transform, perhaps from a secret.
    return [key, children.length === 0 ? HIDDEN : mask(children, item, secrets)];
  });
  return Object.fromEntries(entries);
}

function isAnySecret(candidates: readonly SchemaNode[]): boolean {
  return candidates.some((node) => node.isSecret || optionsOf(node).some((option) => option.isSecret));
}

function childrenAt(candidates: readonly SchemaNode[], key: string | number): SchemaNode[] {
  return candidates.flatMap(optionsOf).flatMap((option) => childOf(option, key) ?? []);
}

function leafTexts(value: unknown): string[] {
  if (typeof value === 'object') return Object.values(value ?? {}).flatMap(leafTexts);
  return typeof value === 'boolean' || value === undefined ? [] : [String(value)];
}

function reachesSecret(node: SchemaNode, seen: Set<object>): boolean {
  if (node.isSecret) return true;
  if (seen.has(node.def)) return false;
  seen.add(node.def);
  const children = [
    ...(node.fields?.values() ?? []),
    ...(node.def.items ?? []),
    ...(node.def.options ?? []),
    node.rest,
  ];
  return children.some((schema) => schema !== undefined && reachesSecret(nodeOf(schema), seen));
}
