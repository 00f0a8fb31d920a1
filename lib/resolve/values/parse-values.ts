import type { z } from 'zod';
import { type DataMap, deepFreeze, type FieldPath, formatPath, isMap, valueAt } from '../../core/data';
import type { FieldProblem, Problems } from '../../core/field';
import type { Source } from '../../core/problem';
import { accepts, childOf, knowsPath, nodeOf, optionsOf, type SchemaNode } from '../../core/schema-node';
import { quote, suggest } from '../../core/text';
import { parseDiscreetly } from '../../secrets/parse';
import { HIDDEN, maskedAt, maskedPath, recordMarked } from '../../secrets/values';
import type { PlacedInstance, ResolvedInstance, ValueLayer } from '../model';
import { layerValues, originOf } from './layering';
import { numberProblem } from './read-values';

type ValueProblem = Omit<FieldProblem, 'severity'>;

const UNKNOWN_KEY = 'the template has no such value';

/** Layers an instance's values and checks them with its template's schema. Gives nothing if it reports a problem. */
export function parseValues(
  instance: PlacedInstance,
  layers: readonly ValueLayer[],
  problems: Problems,
  formerSchemas: () => readonly SchemaNode[] = () => [],
): Pick<ResolvedInstance, 'values' | 'ignoredValues'> | undefined {
  const root = nodeOf(instance.template.values);
  const { release, frozenFolder, rollout } = instance.stage;
  const { merged, unknown, ignoredValues } = sortKeys(root, layerValues(root, layers), rollout.schemas, formerSchemas);
  const result = parseDiscreetly(instance.template.values, merged);
  if (result.data !== undefined && unknown.length === 0) {
    recordMarked(root.schema, merged, result.data, rollout.template.values);
    return { values: deepFreeze(result.data), ignoredValues };
  }

  const reported = new Set(unknown.map(({ path }) => formatPath(path)));
  const refusals = result.issues.flatMap((issue) => describeIssue(issue, root, merged));
  const releaseHint =
    frozenFolder === undefined
      ? ''
      : ` The instance is on the release ${release}, whose schema counts until it is promoted.`;
  for (const { path, message, hint } of [
    ...unknown,
    ...refusals.filter(({ path }) => !reported.has(formatPath(path))),
  ]) {
    const layer = originOf(layers, path);
    const isColumn = layer?.layer === 'instance' && instance.declared.origin?.format === 'csv';
    const noteHint =
      isColumn && message === UNKNOWN_KEY ? ' A column whose header starts with "#" is a note, and is ignored.' : '';
    const locate = (): Source | undefined => (layer ?? instance.declared).locate(['values', ...path]);
    const field = problems.about({ locate }, instance.id).atPath(['values', ...maskedPath(root, path)]);
    field.error(message, hint + noteHint + releaseHint);
  }
  return undefined;
}

/** What is wrong with one layer on its own. What it lacks, or what a refinement says of the whole, is not. */
export function problemsOfPart(
  root: SchemaNode,
  values: DataMap,
  schemas: readonly SchemaNode[],
  formerSchemas: () => readonly SchemaNode[],
): { readonly problems: ValueProblem[]; readonly hasIgnored: boolean } {
  const whole = layerValues(root, [{ layer: 'fleet', values, locate: () => undefined }]);
  const { merged, unknown, ignoredValues } = sortKeys(root, whole, schemas, formerSchemas);
  let issues: readonly z.core.$ZodIssue[] = [];
  try {
    issues = parseDiscreetly(root.schema as z.ZodType<DataMap>, merged).issues;
  } catch {
    // A transform may count on the values that other layers give.
  }
  const refusals = issues
    .filter(({ code, path }) => {
      const value = valueAt(values, path as FieldPath);
      return code !== 'custom' && value != null && !isMap(value);
    })
    .flatMap((issue) => describeIssue(issue, root, merged));
  const problems = [...unknown, ...refusals].map((one) => ({ ...one, path: maskedPath(root, one.path) }));
  return { problems, hasIgnored: ignoredValues.length > 0 };
}

/** Takes out the keys that only other versions know, and reports those that none does. */
function sortKeys(
  root: SchemaNode,
  values: DataMap,
  schemas: readonly SchemaNode[],
  formerSchemas: () => readonly SchemaNode[],
): { merged: DataMap; unknown: ValueProblem[]; ignoredValues: string[] } {
  let merged = values;
  const unknown: ValueProblem[] = [];
  const ignoredValues: string[] = [];
  for (const { path, known } of findUnknownKeys(root, values)) {
    const knows = (other: SchemaNode): boolean => other !== root && knowsPath(other, path);
    if (schemas.some(knows) || formerSchemas().some(knows)) {
      merged = withoutPath(merged, path);
      ignoredValues.push(formatPath(path));
    } else unknown.push({ path, message: UNKNOWN_KEY, hint: suggest(String(path.at(-1)), known) });
  }
  return { merged, unknown, ignoredValues };
}

function describeIssue(issue: z.core.$ZodIssue, root: SchemaNode, merged: DataMap): ValueProblem[] {
  const path = issue.path as FieldPath;
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => ({
      path: [...path, key],
      message: UNKNOWN_KEY,
      hint: 'Remove it, or add it to the schema.',
    }));
  }
  const value = valueAt(merged, path);
  if (value === undefined && issue.code !== 'custom') {
    return [{ path, message: 'a value is required, found nothing', hint: 'Set it on the instance, or in `defaults`.' }];
  }
  const reason = issue.message
    .replace(/^Invalid (input|option): /, '')
    .replace(/, received \w+$/, '')
    .replace(/^[A-Z](?=[a-z])/, (letter) => letter.toLowerCase());
  const shown = maskedAt(root, path, value);
  // Quoted text in `defaults` or for a union gets here unread.
  const wantsNumber = typeof value === 'string' && expectsNumber(issue);
  const [cause, fix] = (wantsNumber && numberProblem(value.trim())) || [];
  if (cause && fix) return [{ path, message: `${cause}, found ${quote(shown)}`, hint: fix }];
  const isChoice = issue.code === 'invalid_value' && typeof shown === 'string' && shown !== HIDDEN;
  const hint = isChoice ? suggest(shown, issue.values.map(String)) : "Give a value that the template's schema takes.";
  return [{ path, message: `${reason}, found ${quote(shown)}`, hint }];
}

function expectsNumber(issue: z.core.$ZodIssue): boolean {
  if (issue.code === 'invalid_union') return issue.errors.flat().some(expectsNumber);
  return issue.code === 'invalid_type' && issue.expected === 'number';
}

interface UnknownKey {
  readonly path: FieldPath;
  /** The keys that the schema has at that place. */
  readonly known: readonly string[];
}

/** Finds the keys that zod would silently drop, at any depth. */
function findUnknownKeys(node: SchemaNode, value: unknown, path: FieldPath = []): UnknownKey[] {
  if (typeof value !== 'object' || value === null) return [];
  if (node.def.options !== undefined) {
    // zod takes the first option that fits, and drops the keys that only a later one knows.
    const option = optionsOf(node).find((candidate) => accepts(candidate, value));
    return option ? findUnknownKeys(option, value, path) : [];
  }
  const found: UnknownKey[] = [];
  const keys = Array.isArray(value) ? value.keys() : isMap(value) ? Object.keys(value) : [];
  for (const key of keys) {
    const item = (value as Record<string | number, unknown>)[key];
    const child = childOf(node, key);
    if (child !== undefined) {
      if (typeof item === 'object') found.push(...findUnknownKeys(child, item, [...path, key]));
    } else if (node.fields !== undefined && typeof key === 'string' && item !== undefined) {
      found.push({ path: [...path, key], known: [...node.fields.keys()] });
    }
  }
  return found;
}

/** A copy without the key at a path. */
function withoutPath<Value>(value: Value, [key, ...rest]: FieldPath): Value {
  if (Array.isArray(value))
    return value.map((item, index) => (index === key ? withoutPath(item, rest) : item)) as Value;
  if (!isMap(value) || key === undefined) return value;
  const { [key]: child, ...others } = value as DataMap;
  return (rest.length === 0 ? others : { ...others, [key]: withoutPath(child, rest) }) as Value;
}
