import type { FieldPath } from '../../../core/data';
import type { KubeObject } from '../../../kubernetes/objects';
import type { Reference } from '../inferred-template';
import type { PerInstance } from './per-instance';

/** A parameter in the making. */
export interface Variable {
  /** A `switch` is a boolean that says whether an object, field or item exists. */
  readonly kind: 'value' | 'optional' | 'switch' | 'text map';
  readonly values: PerInstance;
  readonly uses: { readonly location: FieldLocation; readonly hint: NameHint }[];
  /** Set by `nameVariables` if it becomes a parameter. */
  key?: string;
}

/** A piece of a string: fixed text, a variable, or the instance's name or namespace. */
export type Piece = string | Variable | Exclude<Reference, { type: 'value' }>;

/** A field or item that is not split any further. It gets its content once all leaves are known. */
export interface Leaf {
  readonly type: 'leaf';
  readonly location: FieldLocation;
  readonly values: PerInstance;
  /** One variable of any type, or the pieces of a text. */
  content?: Variable | Piece[];
}

/** An `Expression` in the making, which still has leaves and unnamed variables. */
export type Draft =
  | Leaf
  | { readonly type: 'literal'; readonly value: unknown }
  | { readonly type: 'map'; readonly fields: readonly (DraftPart & { readonly key: string })[] }
  | { readonly type: 'list'; readonly items: readonly DraftPart[] };

export interface DraftPart {
  readonly value: Draft;
  readonly when?: Variable;
}

/** A field or list item in an object. */
export interface FieldLocation {
  readonly object: Pick<KubeObject, 'apiVersion' | 'kind'>;
  /** The words of the object's name without the instance's and the template's, such as `cache`. May be empty. */
  readonly purpose: string;
  readonly path: FieldPath;
  /** The names of the list items on the way, such as a container's and a variable's. */
  readonly items: readonly string[];
}

/** What a parameter could be called. */
export interface NameHint {
  readonly word: string;
  /** If a parameter is used in several fields, the hint with the highest rank names it. */
  readonly rank: number;
  /** Words that may go in front, to tell it from another. */
  readonly qualifiers: readonly string[];
}

export function isVariable(piece: Piece): piece is Variable {
  return typeof piece !== 'string' && 'values' in piece;
}

export function keysOf({ path }: FieldLocation): string[] {
  return path.filter((key) => typeof key === 'string');
}

/** Whether the field identifies its object. Patches find objects by these fields, so they must be right without one. */
export function identifiesObject({ path }: FieldLocation): boolean {
  return path.length <= 2 && /^(?:apiVersion|kind|metadata(?:\/name|\/namespace)?)$/.test(path.join('/'));
}
