import { isDeepStrictEqual } from 'node:util';
import { type DataMap, isMap, ownValue } from '../../../core/data';
import type { Expression, Parameter, Part, Reference } from '../inferred-template';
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
  if (
    kind !== 'value' ||
    values.size < MANY_INSTANCES ||
    uses.length > 1 ||
    uses.some(({ location }) => identifiesObject(location))
  )
    return false;
  return mostCommon(values.values()).count === values.size - 1;
}

/** Turns a draft into an expression. A variable that has no key is replaced by its most common value. */
export function finishPart({ value, when }: DraftPart, keys: ReadonlyMap<Variable, string>): Part {
  return { value: finish(value, keys), ...(when && { when: keys.get(when) }) };
}

function finish(draft: Draft, keys: ReadonlyMap<Variable, string>): Expression {
  if (draft.type === 'literal') return draft;
  if (draft.type === 'leaf') return finishLeaf(draft, keys);
  if (draft.type === 'list') {
    const items = draft.items.map((item) => finishPart(item, keys));
    return items.every(isFixed) ? { type: 'literal', value: items.map(fixedValue) } : { type: 'list', items };
  }
  const fields = draft.fields.map((field) => ({ key: field.key, ...finishPart(field, keys) }));
  if (!fields.every(isFixed)) return { type: 'map', fields };
  return { type: 'literal', value: Object.fromEntries(fields.map((field) => [field.key, fixedValue(field)])) };
}

function finishLeaf({ content, values }: Leaf, keys: ReadonlyMap<Variable, string>): Expression {
  if (content === undefined) return { type: 'literal', value: firstOf(values) };
  if (!Array.isArray(content)) {
    const key = keys.get(content);
    return key === undefined
      ? { type: 'literal', value: mostCommon(content.values.values()).value }
      : { type: 'value', key };
  }
  const parts: (string | Reference)[] = [];
  for (const part of content.map((piece) => finishPiece(piece, keys))) {
    if (typeof part === 'string' && typeof parts.at(-1) === 'string') parts.push(`${parts.pop()}${part}`);
    else if (part !== '') parts.push(part);
  }
  const [only = ''] = parts;
  if (parts.length > 1) return { type: 'text', parts };
  if (typeof only === 'string') return { type: 'literal', value: only };
  return content.filter(isVariable).every((variable) => allStrings(variable.values)) ? only : { type: 'text', parts };
}

function finishPiece(piece: Piece, keys: ReadonlyMap<Variable, string>): string | Reference {
  if (!isVariable(piece)) return piece;
  const key = keys.get(piece);
  return key === undefined ? String(mostCommon(piece.values.values()).value) : { type: 'value', key };
}

function isFixed({ value, when }: Part): boolean {
  return when === undefined && value.type === 'literal';
}

function fixedValue({ value }: Part): unknown {
  return value.type === 'literal' ? value.value : undefined;
}

/** Chooses a variable's type and default. `mustBeSet` rules out an optional parameter. */
export function toParameter({ kind, values }: Variable, key: string, mustBeSet: boolean, instances: number): Parameter {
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

function typeOf(values: PerInstance): Parameter['type'] {
  if (allStrings(values)) return 'string';
  if (everyInstance(values, Number.isSafeInteger)) return 'integer';
  if (everyInstance(values, Number.isFinite)) return 'number';
  if (everyInstance(values, (value) => typeof value === 'boolean')) return 'boolean';
  const isTextList = (value: unknown): boolean =>
    Array.isArray(value) && value.every((item) => typeof item === 'string');
  return everyInstance(values, isTextList) ? 'text list' : 'data';
}
