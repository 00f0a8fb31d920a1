import type { CelValue } from '@bufbuild/cel';
import { canonicalJson } from '../../../core/canonical-json';
import { type DataMap, type FieldPath, isMap, memoize, ownValue, toJson } from '../../../core/data';
import type { Field } from '../../../core/field';
import { CannotRun, compile, type Variables } from '../../cel';
import { optionalOf } from '../../cel/functions/optionals';
import { messageFor, oneLine } from '../../cel/messages';
import { type CrdRule, type CrdSchema, schemaAt } from './crd-schema';
import { ruleValue } from './rule-values';

const RULES = 'x-kubernetes-validations';
const CACHE_SIZE = 256;

/** Takes a rule that could not be run, and why. */
export type Skip = (rule: string, reason: string) => void;

/** A part of a schema that has rules, in it or below it. */
interface RuleTree {
  readonly schema: CrdSchema;
  readonly rules: readonly CrdRule[];
}

const treeOf = memoize((schema: CrdSchema): RuleTree | null => {
  const rules = (schema[RULES] ?? []).filter((it) => typeof it.rule === 'string');
  const children = [...Object.values(schema.properties ?? {}), schema.additionalProperties, schema.items];
  const hasRules = rules.length > 0 || children.some((child) => isMap(child) && treeOf(child));
  return hasRules ? { schema, rules } : null;
}, new WeakMap());

/** Instances differ in few fields, so most values look to the rules like one that has passed. A look-up is far cheaper. */
const cacheOf = memoize(({ rules: all }: RuleTree) => {
  const rules = all.filter((it) => it.optionalOldSelf || !isTransition(it));
  const read = rules.map(({ rule }) => compile(rule).fields);
  const fields = read.includes(undefined) ? undefined : new Set(read.flatMap((names) => [...(names ?? [])]));
  return { rules, fields, passed: new Set<string>() };
}, new WeakMap());

/** Runs a CRD's CEL rules on a new object, which fits the schema and has its defaults. */
export function checkRules(value: unknown, schema: CrdSchema | undefined, field: Field, skip: Skip): void {
  const tree = schema && value !== null && value !== undefined ? treeOf(schema) : null;
  if (tree === null) return;
  const { rules, fields, passed } = cacheOf(tree);
  const key = rules.length > 0 ? fingerprint(value, schema, fields) : undefined;
  if (key !== undefined && !passed.has(key) && runRules(rules, tree.schema, value, undefined, field, skip)) {
    if (passed.size === CACHE_SIZE) passed.clear();
    passed.add(key);
  }
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) checkRules(item, tree.schema.items, field.at(index), skip);
  } else if (isMap(value)) {
    for (const name in value) checkRules(value[name], schemaAt(tree.schema, name), field.at(name), skip);
  }
}

/** A text that is equal for values which differ only in fields of structs that are not among `fields`. */
function fingerprint(value: unknown, schema: CrdSchema | undefined, fields: ReadonlySet<string> | undefined): string {
  if (fields && Array.isArray(value)) return `[${value.map((item) => fingerprint(item, schema?.items, fields))}]`;
  if (!fields || !schema?.properties || !isMap(value)) return toJson(value);
  let text = '{';
  for (const key in value) {
    if (fields.has(key)) text += `${key}:${fingerprint(value[key], schemaAt(schema, key), fields)},`;
  }
  return `${text}}`;
}

/** Runs the rules that read `oldSelf`, wherever the server can pair a value with the one before the update. */
export function checkTransitions(
  before: unknown,
  after: unknown,
  schema: CrdSchema | undefined,
  field: Field,
  skip: Skip,
): void {
  const tree = schema && (before ?? null) !== null && (after ?? null) !== null ? treeOf(schema) : null;
  if (tree === null) return;
  runRules(tree.rules.filter(isTransition), tree.schema, after, before, field, skip);
  if (isMap(before) && isMap(after)) {
    for (const name in after) {
      checkTransitions(ownValue(before, name), after[name], schemaAt(tree.schema, name), field.at(name), skip);
    }
  }
  const keys = tree.schema['x-kubernetes-list-map-keys'];
  if (keys === undefined || !Array.isArray(before) || !Array.isArray(after)) return;
  const keyOf = (item: DataMap | null): unknown => canonicalJson(keys.map((key) => item?.[key] ?? null));
  const earlier = new Map(before.map((item) => [keyOf(item), item]));
  for (const [index, item] of after.entries()) {
    checkTransitions(earlier.get(keyOf(item)), item, tree.schema.items, field.at(index), skip);
  }
}

/** One that cannot be compiled counts as an ordinary rule, so that every check reports it. */
function isTransition({ rule }: CrdRule): boolean {
  return rule.includes('oldSelf') && compile(rule).isCompiled && compile(rule).reads.has('oldSelf');
}

/** True if every rule ran and held. */
function runRules(
  rules: readonly CrdRule[],
  schema: CrdSchema,
  value: unknown,
  before: unknown,
  field: Field,
  skip: Skip,
): boolean {
  if (rules.length === 0) return true;
  let self: CelValue;
  let oldSelf: CelValue | undefined;
  try {
    self = ruleValue(value, schema);
    oldSelf = before === undefined ? undefined : ruleValue(before, schema);
  } catch {
    // In a larger value, the server minds only if a rule reads that time.
    if (schema.format === 'date-time')
      field.error("the CRD's rules cannot read this time", 'Write it like "2030-01-31T12:00:00Z".');
    else for (const { rule } of rules) skip(rule, 'it reads a time or a duration that is written in an unusual form');
    return false;
  }
  let passes = true;
  for (const rule of rules) {
    const variables: Variables = { self, oldSelf: rule.optionalOldSelf ? optionalOf(oldSelf) : oldSelf };
    const result = compile(rule.rule).run(variables);
    if (result === true) continue;
    passes = false;
    if (result instanceof CannotRun) skip(rule.rule, result.message);
    else {
      const place = result === false ? field.atPath(pathOf(rule.fieldPath ?? '')) : field;
      place.error(
        messageFor(rule, result, variables) ?? 'it breaks a rule of the CRD',
        `The CRD's rule is: ${oneLine(rule.rule)}`,
      );
    }
  }
  return passes;
}

/** Reads a rule's `fieldPath`, such as `.spec.ports['a.b']`. */
function pathOf(text: string): FieldPath {
  return [...text.matchAll(/\.([^.[]+)|\['((?:\\.|[^'])*)'\]/g)].map(([, plain, quoted]) => plain ?? quoted ?? '');
}
