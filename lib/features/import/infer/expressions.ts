import type { Expression, Part, Reference } from '../model';
import { firstCell, isText, MANY, tally } from './cells';
import { type Draft, type DraftPart, isVariable, type Piece, type Slot, type Variable } from './draft';
import { isIdentity } from './place';

/** The variables that become parameters, in the order of their first use, each with whether it must always be set. */
export function variablesIn(parts: readonly DraftPart[], found = new Map<Variable, boolean>()): Map<Variable, boolean> {
  for (const { value, when } of parts) {
    if (when !== undefined) found.set(when, false);
    if (value.type === 'map') variablesIn(value.fields, found);
    else if (value.type === 'list') variablesIn(value.items, found);
    else if (value.type === 'slot' && value.content !== undefined) {
      const pieces = [value.content].flat();
      for (const variable of pieces.filter(isVariable)) {
        const isInText = Array.isArray(value.content) && (pieces.length > 1 || !isText(variable.cells));
        if (!isOneOff(variable)) found.set(variable, found.get(variable) || isInText || isIdentity(value.place));
      }
    }
  }
  return found;
}

/** One place in one instance among many: a patch says that better than a parameter. */
function isOneOff({ kind, cells, uses }: Variable): boolean {
  if (kind !== 'value' || cells.size < MANY || uses.length > 1 || uses.some(({ place }) => isIdentity(place)))
    return false;
  return tally(cells.values()).count === cells.size - 1;
}

/** A variable with no key gives way to its commonest value. */
export function finishPart({ value, when }: DraftPart, keys: ReadonlyMap<Variable, string>): Part {
  return { value: finish(value, keys), ...(when && { when: keys.get(when) }) };
}

function finish(draft: Draft, keys: ReadonlyMap<Variable, string>): Expression {
  if (draft.type === 'literal') return draft;
  if (draft.type === 'slot') return finishSlot(draft, keys);
  if (draft.type === 'list') {
    const items = draft.items.map((item) => finishPart(item, keys));
    return items.every(isFixed) ? { type: 'literal', value: items.map(fixedValue) } : { type: 'list', items };
  }
  const fields = draft.fields.map((field) => ({ key: field.key, ...finishPart(field, keys) }));
  if (!fields.every(isFixed)) return { type: 'map', fields };
  return { type: 'literal', value: Object.fromEntries(fields.map((field) => [field.key, fixedValue(field)])) };
}

function finishSlot({ content, cells }: Slot, keys: ReadonlyMap<Variable, string>): Expression {
  if (content === undefined) return { type: 'literal', value: firstCell(cells) };
  if (!Array.isArray(content)) {
    const key = keys.get(content);
    return key === undefined ? { type: 'literal', value: tally(content.cells.values()).value } : { type: 'value', key };
  }
  const parts: (string | Reference)[] = [];
  for (const part of content.map((piece) => finishPiece(piece, keys))) {
    if (typeof part === 'string' && typeof parts.at(-1) === 'string') parts.push(`${parts.pop()}${part}`);
    else if (part !== '') parts.push(part);
  }
  const [only = ''] = parts;
  if (parts.length > 1) return { type: 'text', parts };
  if (typeof only === 'string') return { type: 'literal', value: only };
  return content.filter(isVariable).every((variable) => isText(variable.cells)) ? only : { type: 'text', parts };
}

function finishPiece(piece: Piece, keys: ReadonlyMap<Variable, string>): string | Reference {
  if (!isVariable(piece)) return piece;
  const key = keys.get(piece);
  return key === undefined ? String(tally(piece.cells.values()).value) : { type: 'value', key };
}

function isFixed({ value, when }: Part): boolean {
  return when === undefined && value.type === 'literal';
}

function fixedValue({ value }: Part): unknown {
  return value.type === 'literal' ? value.value : undefined;
}
