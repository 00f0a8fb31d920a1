import type { Reference } from '../model';
import type { Cells } from './cells';
import type { Hint, Place } from './place';

/** A parameter before it has a name and a default. */
export interface Variable {
  readonly kind: 'value' | 'optional' | 'switch' | 'text map';
  readonly cells: Cells;
  readonly uses: Use[];
}

export interface Use {
  readonly place: Place;
  readonly hint: Hint;
}

export type Piece = string | Variable | Exclude<Reference, { type: 'value' }>;

/** A place whose value may differ. It gets its content once all places are known. */
export interface Slot {
  readonly type: 'slot';
  readonly place: Place;
  readonly cells: Cells;
  /** One variable of any type, or the pieces of a text. */
  content?: Variable | Piece[];
}

/** An expression that still has slots and variables. */
export type Draft =
  | Slot
  | { readonly type: 'literal'; readonly value: unknown }
  | { readonly type: 'map'; readonly fields: readonly (DraftPart & { readonly key: string })[] }
  | { readonly type: 'list'; readonly items: readonly DraftPart[] };

export interface DraftPart {
  readonly value: Draft;
  readonly when?: Variable;
}

export function isVariable(piece: Piece): piece is Variable {
  return typeof piece !== 'string' && 'cells' in piece;
}
