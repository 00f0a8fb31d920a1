import type { StringMap } from '../core/data';
import type { Located } from '../core/field';
import type { Patch } from '../kubernetes/patches/patch';
import type { Where } from '../kubernetes/selector';
import type { AnyTemplate } from './template';

/** Some of a template's values, at any depth, since another layer can supply the rest. `null` removes a map's key. */
export type PartialValues<T> = T extends readonly (infer Item)[]
  ? T extends readonly [unknown, ...unknown[]]
    ? Readonly<T>
    : readonly Item[]
  : T extends Date
    ? T
    : T extends object
      ? { readonly [Key in keyof T]?: PartialValues<T[Key]> | (string extends Key ? null : never) }
      : T;

/** What one instance sets. */
export interface InstanceProps<Values = Record<string, unknown>> {
  /** Where its objects go. @default the template's namespace */
  readonly namespace?: string;
  /** Put on each object's own metadata, never on pods. Selectors see them. */
  readonly labels?: StringMap;
  /** Put on each object's own metadata, never on pods. */
  readonly annotations?: StringMap;
  /** Overrides the schema's, the fleet's and the cluster's defaults. */
  readonly values?: PartialValues<Values>;
  /** From this time on the instance is not rendered. A time needs its zone; a bare date starts at 00:00 UTC. */
  readonly expiresAt?: string | Date;
  /** One-off changes to its rendered objects. */
  readonly patches?: readonly Patch[];
}

/** The data file that declares an instance. */
export interface Origin {
  /** From the fleet's root, with `/` between folders. */
  readonly file: string;
  readonly format: 'yaml' | 'json' | 'csv';
  /** Whether the file is this instance's own, and no list. */
  readonly isWholeFile: boolean;
  /** Whether the entry has `adjusts: true`, and so declares no instance. */
  readonly isAdjustment?: boolean;
  /** The source in the fleet's `discovery` that wrote the file. */
  readonly discoveredBy?: string;
  /** Its source lets it go with no approval. */
  readonly isEphemeral?: boolean;
  /** The file must outlast its deadline, since only it says when its source first listed it. */
  readonly isKeptExpired?: boolean;
}

/** What a template has declared. */
export interface OfTemplate extends Located {
  /** @internal Not for use outside the library. Two templates can have one name. Absent for a data file's entry. */
  readonly madeBy?: () => AnyTemplate;
}

/** An instance as declared, before it is placed on a cluster. Made by `template.instance()`. */
export interface Instance extends OfTemplate {
  readonly template: string;
  readonly name: string;
  readonly props: InstanceProps;
  /** @internal Not for use outside the library. Absent for an instance in TypeScript. */
  readonly origin?: Origin;
  /** @internal Not for use outside the library. The entry that adjusts an instance in TypeScript on one cluster. */
  readonly adjustment?: Instance;
}

/** Values for many instances of one template. Made by `template.defaults()`. */
export interface Defaults extends OfTemplate {
  readonly template: string;
  readonly values: Readonly<Record<string, unknown>>;
  readonly where?: Where;
}
