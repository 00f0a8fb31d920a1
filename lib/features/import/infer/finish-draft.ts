import { isDeepStrictEqual } from 'node:util';
import { type DataMap, isMap, ownValue } from '../../../core/data';
import { type Expression, literal, type Parameter, type Part, type Reference } from '../inferred-template';
import {
  type Draft,
  type DraftPart,
  identifiesObject,
  isVariable,
  type Leaf,
  type Piece,
  type Variable,
} from './draft';
import { allStrings, everyInstance, firstOf, MANY_INSTANCES, mostCommon, type PerInstance } from './per-instance';

/** The variables that become parameters, in the order of first use, each with whether it must always have a value. */
export function variablesIn(parts: readonly DraftPart[], found = new Map<Variable, boolean>()): Map<Variable, boolean> {
  for (const { value, when } of parts) {
    if (when !== undefined) found.set(when, false);
    if (value.type === 'map') variablesIn(value.fields, found);
    else if (value.type === 'list') variablesIn(value.items, found);
    else if (value.type === 'leaf' && value.content !== undefined) {
      const pieces = [value.content].flat();
      for (const variable of pieces.filter(isVariable)) {
        const isInText = Array.isArray(value.content) && (pieces.length > 1 || !allStrings(variable.values));
        if (!isOneOff(variable))
          found.set(variable, found.get(variable) || isInText || identifiesObject(value.location));
      }
    }
  }
  return found;
}

/** Whether only one instance of many differs, in one field. A patch says that better than a parameter. */
function isOneOff({ kind, values, uses }: Variable): boolean {
  if (kind !== 'value' || values.size < MANY_INSTANCES || uses.length > 1) return false;
  if (uses.some(({ location }) => identifiesObject(location))) return false;
  return mostCommon(values.values()).count === values.size - 1;
}

/** Turns a draft into an expression. A variable that has no key is replaced by its most common value. */
export function finishPart({ value, when }: DraftPart): Part {
  return { value: finish(value), ...(when && { when: when.key }) };
}

function finish(draft: Draft): Expression {
  if (draft.type === 'literal') return draft;
  if (draft.type === 'leaf') return finishLeaf(draft);
  if (draft.type === 'list') {
    const items = draft.items.map(finishPart);
    return items.every(isFixed) ? literal(items.map(({ value }) => value.value)) : { type: 'list', items };
  }
  const fields = draft.fields.map((field) => ({ key: field.key, ...finishPart(field) }));
  if (!fields.every(isFixed)) return { type: 'map', fields };
  return literal(Object.fromEntries(fields.map(({ key, value }) => [key, value.value])));
}

function finishLeaf({ content, values }: Leaf): Expression {
  if (content === undefined) return literal(firstOf(values));
  if (!Array.isArray(content)) {
    return content.key ? { type: 'value', key: content.key } : literal(mostCommon(content.values.values()).value);
  }
  const parts: (string | Reference)[] = [];
  for (const part of content.map(finishPiece)) {
    if (typeof part === 'string' && typeof parts.at(-1) === 'string') parts.push(`${parts.pop()}${part}`);
    else if (part !== '') parts.push(part);
  }
  const [only = ''] = parts;
  if (parts.length > 1) return { type: 'text', parts };
  if (typeof only === 'string') return literal(only);
  return content.filter(isVariable).every((variable) => allStrings(variable.values)) ? only : { type: 'text', parts };
}

function finishPiece(piece: Piece): string | Reference {
  if (!isVariable(piece)) return piece;
  return piece.key ? { type: 'value', key: piece.key } : String(mostCommon(piece.values.values()).value);
}

function isFixed<T extends Part>(part: T): part is T & { readonly value: { readonly type: 'literal' } } {
  return part.when === undefined && part.value.type === 'literal';
}

/** Chooses a variable's type and default. `mustBeSet` rules out an optional parameter. */
export function toParameter(variable: Variable, mustBeSet: boolean, instances: number): Parameter {
  const { kind, values, key } = variable as Required<Variable>;
  if (kind === 'text map') return { key, type: 'text map', default: sharedEntries(values as PerInstance<DataMap>) };
  const type = typeOf(values);
  const common = mostCommon(values.values());
  // A map would be merged with its default instead of replacing it.
  const hasDefault = kind === 'switch' || (common.count > 1 && !isMap(common.value));
  const isOptional = kind === 'optional' || (!hasDefault && !mustBeSet && values.size < instances);
  if (isOptional) return { key, type, isOptional };
  if (!hasDefault && values.size === instances) return { key, type };
  return { key, type, default: kind === 'switch' && common.count * 2 === values.size ? false : common.value };
}

/** What an entry must set for the parameter to have this value. Undefined if the default gives it. */
export function entryValue({ type, default: fallback }: Parameter, value: unknown): unknown {
  if (type !== 'text map') return isDeepStrictEqual(value, fallback) ? undefined : value;
  const own = Object.entries(value ?? {}).filter(([key]) => !Object.hasOwn(fallback as DataMap, key));
  return own.length === 0 ? undefined : Object.fromEntries(own);
}

function sharedEntries(maps: PerInstance<DataMap>): DataMap {
  const isShared = ([key, text]: [string, unknown]): boolean =>
    everyInstance(maps, (map) => ownValue(map, key) === text);
  return Object.fromEntries(Object.entries(firstOf(maps)).filter(isShared));
}

export function typeOf(values: PerInstance): Parameter['type'] {
  if (allStrings(values)) return 'string';
  if (everyInstance(values, Number.isSafeInteger)) return 'integer';
  if (everyInstance(values, Number.isFinite)) return 'number';
  if (everyInstance(values, (value) => typeof value === 'boolean')) return 'boolean';
  const isTextList = (value: unknown): boolean =>
    Array.isArray(value) && value.every((item) => typeof item === 'string');
  return everyInstance(values, isTextList) ? 'text list' : 'data';
}
