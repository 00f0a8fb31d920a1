import { type DataMap, deepFreeze, type FieldPath, isMap } from '../core/data';
import type { Problem } from '../core/problem';
import type { SchemaNode } from '../core/schema-node';
import { markedInInput, markedInOutput } from './find-marked';
import { ownMark } from './marks';
import { declaresKey, markWithin, type Schema, schemasAt, unwrapped } from './schema-parts';
import { type MarkedValue, type StandIns, withStandIns, withValueAt } from './stand-ins';
import { HIDDEN, hideParts, textsOf } from './texts';

export { HIDDEN, hideSecrets } from './texts';

/** An instance's values, and the schema that marks which of them are secret or hidden. */
interface InstanceValues {
  readonly template: { readonly values: Schema };
  readonly values: Readonly<DataMap>;
}

/** By parsed values, since only the schema's input tells which option of a union, or what a transform, had a secret. */
const recorded = new WeakMap<object, readonly MarkedValue[]>();

/**
 * Notes which of a schema's parsed values are marked. Nobody can edit a release, so for a pinned instance the
 * `workingCopy` has a say: what it marks is hidden too, and what it marks as hidden is no more than that.
 */
export function recordMarked(schema: Schema, input: unknown, values: object, workingCopy: Schema): void {
  if (!markWithin(schema) && !markWithin(workingCopy)) return;
  const today = workingCopy === schema ? [] : markedInInput(workingCopy, values);
  const isOnlyHidden = ({ path }: MarkedValue): boolean => {
    const around = today.filter((outer) => outer.path.every((key, depth) => key === path[depth]));
    return around.at(-1)?.mark === 'hidden';
  };
  const hidden = (one: MarkedValue): MarkedValue => ({ ...one, mark: 'hidden' });
  const own = markedInOutput(schema, input, values).map((one) => (isOnlyHidden(one) ? hidden(one) : one));
  recorded.set(values, [...own, ...today.map(hidden)]);
}

/** The marked values among those that `recordMarked` was given. */
export function recordedMarks(values: object): readonly MarkedValue[] {
  return recorded.get(values) ?? [];
}

/** Parsed values with stand-ins in place of some marked ones. Those stay marked. */
export function valuesWith(values: Readonly<DataMap>, standIns: StandIns): Readonly<DataMap> {
  const marked = recordedMarks(values);
  if (!marked.some((one) => standIns.has(one))) return values;
  const copy = deepFreeze(withStandIns(values, marked, standIns));
  recorded.set(copy, marked);
  return copy;
}

function markedValues({ template, values }: InstanceValues): readonly MarkedValue[] {
  return recorded.get(values) ?? markedInOutput(template.values, undefined, values);
}

/** An instance's values, with the secret and the hidden ones replaced. */
export function maskedValues(instance: InstanceValues): Readonly<DataMap> {
  const masked = markedValues(instance).reduce(
    (values, { path }) => withValueAt(values, path, HIDDEN),
    instance.values,
  );
  return isMap(masked) ? masked : {};
}

/** The texts of the secret and hidden values, longest first, for `hideSecrets`. */
export function secretTexts(root: SchemaNode, values: unknown): string[] {
  return textsOf(recorded.get(values as object) ?? markedInInput(root.schema, values));
}

/** Problems about an instance, with no part of its secret and hidden values. */
export function withoutSecrets(problems: readonly Problem[], instance: InstanceValues): Problem[] {
  const texts = textsOf(markedValues(instance));
  return texts.length === 0 ? [...problems] : problems.map((one) => rewritten(one, (text) => hideParts(text, texts)));
}

export type ProblemText = 'message' | 'hint' | 'object' | 'field';

/** A problem with each text changed that may have been made from a value. */
export function rewritten(problem: Problem, change: (text: string, key: ProblemText) => string): Problem {
  const copy = { ...problem };
  for (const key of ['message', 'hint', 'object', 'field'] as const) {
    const text = problem[key];
    if (text !== undefined) copy[key] = change(text, key);
  }
  return copy;
}

/** A value at a path as a message may show it. Where a marked value could be inside, a wrong one may hold it anywhere. */
export function maskedAt(root: SchemaNode, path: FieldPath, value: unknown): unknown {
  let schemas = unwrapped([root.schema]);
  for (const key of path) {
    if (schemas.some(ownMark)) break;
    schemas = unwrapped(schemasAt(schemas, key));
  }
  return value !== undefined && schemas.some(markWithin) ? HIDDEN : value;
}

/** A path as a message may show it: a key that the user made up inside a marked value is a part of that value. */
export function maskedPath(root: SchemaNode, path: FieldPath): FieldPath {
  let schemas = unwrapped([root.schema]);
  let isInside = false;
  return path.map((key) => {
    isInside ||= schemas.some(ownMark);
    const isData = isInside && typeof key === 'string' && !declaresKey(schemas, key);
    schemas = unwrapped(schemasAt(schemas, key));
    return isData ? HIDDEN : key;
  });
}
