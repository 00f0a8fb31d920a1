import * as fs from 'node:fs';
import * as path from 'node:path';
import { memoize } from '../../../core/data';
import { groupOf } from '../../objects';
import type { Form } from './scalars';

// The format of data/kubernetes/, which scripts/schemas/ writes.

export const OLDEST_MINOR = 29;
/** The newest version that was compared with a server, and the one of a cluster that names none. */
export const NEWEST_SERVER = 34;
/** Its schemas are derived from published ones. A version between the two has the fields of `NEWEST_SERVER`. */
export const NEWEST_MINOR = 36;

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
  /** Only the fields that the server was seen to require. */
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

const FOLDER = path.join(__dirname, '../../../../data/kubernetes');

/** The type of a built-in kind or of one of its fields. All forms share one class, which keeps the hot loop fast. */
export class Type {
  readonly form: Form;
  /** What `typeof` gives, where that is all there is to check. */
  readonly plain: string;
  /** Of a map or a list. */
  readonly item: Type | undefined;
  readonly unique: UniqueBy | undefined;
  readonly choices: readonly string[] = [];
  readonly enforced: boolean = false;
  readonly required: readonly string[] = [];
  private readonly struct: StoredStruct | undefined;
  private readonly fields = new Map<string, Type>();

  constructor(
    private readonly stored: StoredType,
    private readonly group: Group,
  ) {
    if (typeof stored === 'string') {
      this.struct = group.file.structs[stored];
      this.form = this.struct === undefined ? (stored as Form) : 'struct';
      this.required = this.struct?.required ?? [];
    } else if ('enum' in stored) {
      this.form = 'enum';
      this.choices = stored.enum;
      this.enforced = stored.enforced;
    } else if ('map' in stored) {
      this.form = 'map';
      this.item = group.type(stored.map);
    } else {
      this.form = 'list';
      this.item = group.type(stored.list);
      this.unique = stored.unique;
    }
    this.plain = ['string', 'boolean', 'number'].find((it) => it === stored) ?? '';
  }

  /** Of a struct, such as `Container`. */
  get name(): string {
    return this.struct === undefined ? '' : (this.stored as string).replace(/~\d+$/, '');
  }

  get fieldNames(): string[] {
    return Object.keys(this.struct?.fields ?? {});
  }

  /** The type of what a struct, map or list holds under a key. */
  at(key: string | number): Type | undefined {
    return this.item ?? this.field(key as string);
  }

  field(name: string): Type | undefined {
    let type = this.fields.get(name);
    if (type === undefined && this.struct !== undefined && Object.hasOwn(this.struct.fields, name)) {
      type = this.group.type(bindSelf(this.struct.fields[name] as StoredType, this.stored));
      this.fields.set(name, type);
    }
    return type;
  }
}

function bindSelf(type: StoredType, self: StoredType): StoredType {
  if (typeof type === 'string') return type === 'self' ? self : type;
  if ('map' in type) return { map: bindSelf(type.map, self) };
  return 'list' in type ? { ...type, list: bindSelf(type.list, self) } : type;
}

class Group {
  private readonly named = memoize((name: string): Type => new Type(name, this));

  constructor(readonly file: GroupFile) {}

  type(stored: StoredType): Type {
    return typeof stored === 'string' ? this.named(stored) : new Type(stored, this);
  }
}

const groupNamed = memoize((name: string): Group => new Group(read(name) as GroupFile));
let index: IndexFile | undefined;

function read(name: string): unknown {
  return JSON.parse(fs.readFileSync(path.join(FOLDER, `${name}.json`), 'utf8'));
}

export function builtInKinds(): IndexFile {
  index ??= read('index') as IndexFile;
  return index;
}

/** Nothing if that version of Kubernetes lacks the kind. A group's file is read when its first kind is asked for. */
export function builtInType(apiVersion: string, kind: string, minor: number): Type | undefined {
  const key = `${apiVersion} ${kind}`;
  if (!builtInKinds()[key]?.in.includes(minor)) return undefined;
  const group = groupNamed(groupOf(apiVersion) || 'core');
  return group.type(group.file.kinds[key]?.[minor] as string);
}

/** The `metadata` that every kind has. */
export function metadataType(minor: number): Type {
  return builtInType('v1', 'ConfigMap', minor)?.field('metadata') as Type;
}
