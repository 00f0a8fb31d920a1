import type { Patch } from '../kubernetes/patches/patch';
import type { Engine } from './engine';
import type * as engines from './engines';

/** A registry that `push` publishes to. */
export interface OciSource {
  /** Such as `registry.example.com/acme/fleet`. */
  readonly repository: string;
  /** The tag that clusters follow. @default 'latest' */
  readonly tag?: string;
  /** Publishes at `<repository>:<cluster>-<tag>`, in place of `<repository>/<cluster>:<tag>`. @default false */
  readonly tagPerCluster?: boolean;
}

/** The git repository that holds `dist/`. */
export interface GitSource {
  /** Starts with `https://`, `http://` or `ssh://`. */
  readonly url: string;
  /** @default 'main' */
  readonly branch?: string;
  /** Where `dist/` is in the repository. @default 'dist' */
  readonly path?: string;
}

export type DeliverySource = { readonly oci: OciSource } | { readonly git: GitSource };

/** A sync object for each template, or `shards` for each template. */
export type Split = 'template' | { readonly shards: number };

export interface NameReference {
  readonly name: string;
}

export type EngineName = keyof typeof engines;

/** The settings that every engine reads. */
export interface CommonSettings {
  readonly engine: EngineName;
  readonly source: DeliverySource;
  /** How often Flux looks for a change. Argo CD has one setting of its own for all Applications. @default '1m' */
  readonly interval?: string;
  /** `false` undoes the fleet's setting for one cluster. @default one sync object for the whole cluster */
  readonly split?: Split | false;
  /** Where the sync objects go. @default 'flux-system' or 'argocd' */
  readonly namespace?: string;
  /** The registry speaks plain HTTP. @default false */
  readonly insecure?: boolean;
  /** Changes to the sync objects. A cluster's come after the fleet's, and do not replace them. */
  readonly patches?: readonly Patch[];
}

/** What a template adds to the delivery of the clusters that it is on. */
export interface TemplateDelivery {
  /** Changes to the sync objects of its own units, so its clusters need a `split`. */
  readonly patches?: readonly Patch[];
}

/** Every engine's own settings together. Inferring a parameter's type turns a union into an intersection. */
type EngineSettings = {
  [Name in EngineName]: (typeof engines)[Name] extends Engine<infer Own> ? (own: Own) => void : never;
}[EngineName] extends (all: infer All) => void
  ? All
  : never;

/** How `dist/` reaches the clusters. */
export interface Delivery extends CommonSettings, EngineSettings {}

/** Where one cluster's artifact is. */
export interface ArtifactAddress {
  readonly type: 'oci';
  /** With the host, and with the cluster's name unless the tag has it. */
  readonly repository: string;
  /** The tag that the cluster follows. */
  readonly tag: string;
  /** What the cluster's other tags start with. Empty when it has the repository to itself. */
  readonly tagPrefix: string;
  readonly insecure: boolean;
}

/** Where one cluster's folder is in git. */
export interface GitAddress {
  readonly type: 'git';
  readonly url: string;
  readonly branch: string;
  /** From the top of the repository, such as `dist/prod-eu`. */
  readonly path: string;
}

/** One cluster's delivery, with the fleet's settings and the defaults filled in. */
export interface ResolvedDelivery {
  readonly engine: EngineName;
  readonly source: ArtifactAddress | GitAddress;
  readonly intervalMs: number;
  readonly split: Split | undefined;
  readonly namespace: string;
  /** The cluster that holds the sync objects: its hub, or itself. */
  readonly host: string;
  readonly patches: { readonly fleet?: readonly Patch[]; readonly cluster?: readonly Patch[] };
  /** As the user gave them, for what only one engine reads. */
  readonly settings: Delivery;
}
