import type { NamespacePolicy } from '../../config/template';
import type { DataMap } from '../../core/data';
import type { KubeObject } from '../../kubernetes/objects';
import type { Patch } from '../../kubernetes/patches/patch';

/** What one overlay, folder or file builds. */
export interface Original {
  /** The instance's name. */
  readonly name: string;
  readonly objects: readonly KubeObject[];
}

/** An instance as its data file will hold it. */
export interface ImportedEntry {
  readonly name: string;
  readonly namespace?: string;
  /** Only those that differ from the defaults. */
  readonly values: DataMap;
  readonly patches: readonly Patch[];
}

/** A key of the template's values. One with no default is required, unless it is optional. */
export interface Parameter {
  /** A legal identifier in camel case. */
  readonly key: string;
  /** `text map` is a map of strings, and `data` any JSON value. */
  readonly type: 'string' | 'integer' | 'number' | 'boolean' | 'text list' | 'text map' | 'data';
  readonly default?: unknown;
  /** Where it is unset, a field or item that holds just this value is left out. */
  readonly isOptional?: boolean;
}

/** The instance's name or namespace, or one of its values. */
export type Reference = { readonly type: 'name' | 'namespace' } | { readonly type: 'value'; readonly key: string };

export type Expression =
  | Reference
  /** Any JSON value that all instances share. */
  | { readonly type: 'literal'; readonly value: unknown }
  /** Always a string, even of one number. */
  | { readonly type: 'text'; readonly parts: readonly (string | Reference)[] }
  | { readonly type: 'map'; readonly fields: readonly (Part & { readonly key: string })[] }
  | { readonly type: 'list'; readonly items: readonly Part[] };

/** An object, a map's field or a list's item. */
export interface Part {
  readonly value: Expression;
  /** The key of a parameter. The part is there only if that is a true boolean, or an optional one that is set. */
  readonly when?: string;
}

/** What the originals share, and how each differs. */
export interface Inference {
  /** A literal, the name, or text of those. An entry that differs has its own. */
  readonly namespace: Expression;
  readonly namespacePolicy: NamespacePolicy;
  readonly parameters: readonly Parameter[];
  /** Each is a `map` or a `literal`. One in the instance's namespace has no `metadata.namespace`. */
  readonly objects: readonly Part[];
  readonly entries: readonly ImportedEntry[];
}
