import { isMap, ownValue, type StringMap } from '../core/data';
import { fail } from '../core/errors';
import { quote, suggest } from '../core/text';
import { isLabelKey, isLabelValue, LABEL_KEY_RULE, LABEL_VALUE_RULE } from './names';

/** One of a label selector's `matchExpressions`. */
export interface LabelRequirement {
  readonly key: string;
  readonly operator: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist';
  readonly values?: readonly string[];
}

/** Kubernetes' label selector object. */
export interface LabelSelector {
  readonly matchLabels?: StringMap;
  readonly matchExpressions?: readonly LabelRequirement[];
}

/** A label selector: `'env=prod,region in (eu,us),!legacy'`, a map of labels, or Kubernetes' selector object. */
export type Where = string | StringMap | LabelSelector;

/** Requirements that must all hold. An empty list picks everything. */
export type Selector = readonly LabelRequirement[];

export const OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist'];
/** A comma, and all up to the next one that is outside brackets. */
const TERM = /,((?:[^,(]+|\([^)]*\)?)*)/g;
const SYNTAX = 'Write requirements such as env=prod, env!=dev, region in (eu,us), region notin (ap), gpu or !legacy.';

/** Reads a selector, and throws a `FleetError` that says what is wrong with a bad one. */
export function parseSelector(where: Where | undefined): Selector {
  if (where === undefined) return [];
  const selector = typeof where === 'string' ? fromText(where) : fromObject(where);
  const refuse = (part: string, found: unknown, hint: string): never =>
    fail(`the selector ${quote(where)} has the bad ${part} ${quote(found)}`, { hint });
  for (const { key, values = [] } of selector) {
    if (typeof key !== 'string' || !isLabelKey(key)) refuse('key', key, LABEL_KEY_RULE);
    for (const value of values) {
      if (!isLabelValue(value)) refuse('value', value, LABEL_VALUE_RULE);
    }
  }
  return selector;
}

/** Whether the labels, laid over any `inherited` ones, meet every requirement. */
export function matches(selector: Selector, labels: StringMap, inherited?: StringMap): boolean {
  return selector.every(({ key, operator, values }) => {
    const value = ownValue(labels, key) ?? (inherited && ownValue(inherited, key));
    const isFound = value !== undefined && (values === undefined || values.length === 0 || values.includes(value));
    return isFound === (operator === 'In' || operator === 'Exists');
  });
}

function fromText(text: string): Selector {
  if (text.trim() === '') return [];
  return [...`,${text}`.matchAll(TERM)].map(([, part = '']): LabelRequirement => {
    const term = part.trim();
    const set = /^([^\s=!()]+)\s+(in|notin)\s*\(([^()]*)\)$/.exec(term);
    if (set?.[3]?.trim()) {
      const values = set[3].split(',').map((value) => value.trim());
      return { key: set[1] as string, operator: set[2] === 'in' ? 'In' : 'NotIn', values };
    }
    const [, key, sign, value = ''] = /^([^\s=!()]+)\s*(==?|!=)\s*([^\s=!()]*)$/.exec(term) ?? [];
    if (key) return { key, operator: sign === '!=' ? 'NotIn' : 'In', values: [value] };
    const presence = /^(!\s*)?([^\s=!()]+)$/.exec(term);
    if (presence) return { key: presence[2] as string, operator: presence[1] ? 'DoesNotExist' : 'Exists' };
    const found = term === '' ? 'an empty requirement' : `the unreadable requirement ${quote(term)}`;
    return fail(`the selector ${quote(text)} has ${found}`, { hint: SYNTAX });
  });
}

function fromObject(where: unknown): Selector {
  if (!isMap(where)) fail(`a selector must be a string or a map, found ${quote(where)}`, { hint: SYNTAX });
  const isStructured = 'matchLabels' in where || 'matchExpressions' in where;
  const { matchLabels = {}, matchExpressions = [], ...others } = isStructured ? where : { matchLabels: where };
  if (!isMap(matchLabels) || !Array.isArray(matchExpressions) || Object.keys(others).length > 0) {
    fail(`the selector ${quote(where)} is not a label selector`, {
      hint: 'Give a map of labels, or only "matchLabels" (a map) and "matchExpressions" (a list).',
    });
  }
  const equalities = Object.entries(matchLabels).map(
    ([key, value]): LabelRequirement => ({ key, operator: 'In', values: [value as string] }),
  );
  return [...equalities, ...matchExpressions.map(toRequirement)];
}

function toRequirement(expression: unknown): LabelRequirement {
  const { key, operator, values = [] } = isMap(expression) ? expression : ({} as Record<string, unknown>);
  if (typeof operator !== 'string' || !OPERATORS.includes(operator)) {
    fail(`the selector has the unknown operator ${quote(operator)}`, { hint: suggest(String(operator), OPERATORS) });
  }
  if (!Array.isArray(values) || values.length > 0 !== operator.endsWith('In')) {
    fail(`the selector's requirement ${quote(expression)} has the wrong values`, {
      hint: 'In and NotIn take a list of values; Exists and DoesNotExist take none.',
    });
  }
  return { key, operator, values } as LabelRequirement;
}
