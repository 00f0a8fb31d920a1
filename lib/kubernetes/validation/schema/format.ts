// The format of data/kubernetes/, which scripts/schemas/ writes.

export const OLDEST_MINOR = 29;
export const NEWEST_MINOR = 34;

const SCALARS = [
  'string',
  'boolean',
  'int32',
  'int64',
  'number',
  'intOrString',
  'quantity',
  'bytes',
  'time',
  'microTime',
  'any',
] as const;
export type Scalar = (typeof SCALARS)[number];

/** A string is a scalar, the name of a struct, or `self` for the struct that holds the field. */
export type StoredType =
  | string
  | { readonly map: StoredType }
  | { readonly list: StoredType; readonly unique?: UniqueBy }
  | { readonly enum: readonly string[]; readonly enforced: boolean };

/** The fields that identify a list's items, each with its default. With no field, the items themselves must differ. */
export type UniqueBy = Readonly<Record<string, unknown>>;

export interface StoredStruct {
  readonly fields: Readonly<Record<string, StoredType>>;
  /** Only the fields that the server was seen to demand. */
  readonly required?: readonly string[];
}

/** `<group>.json`. Versions of Kubernetes share every struct that is equal in them. */
export interface GroupFile {
  /** The struct's name, by `apiVersion Kind` and then by minor version. */
  readonly kinds: Readonly<Record<string, Readonly<Record<number, string>>>>;
  readonly structs: Readonly<Record<string, StoredStruct>>;
}

/** `index.json`: by `apiVersion Kind`, the minor versions that have it, and those in which it is off by default. */
export type IndexFile = Readonly<Record<string, { readonly in: readonly number[]; readonly off?: readonly number[] }>>;
