import type { DataMap } from '../../core/data';
import type { Problem } from '../../core/problem';
import type { Draft, EditOptions, EditResult } from '../../fleet/change-sources';
import type { KubeObject } from '../../kubernetes/objects';
import type { Patch } from '../../kubernetes/patches/patch';
import type { ResolvedFleet } from '../../resolve/model';

export interface ImportOptions extends EditOptions {
  /** Overlays, folders or files, one for each instance. */
  readonly paths: readonly string[];
  /** A new template's name, or one that the fleet has. */
  readonly template: string;
  /** A new cluster's name, or one that the fleet has. `{name}` is replaced by each instance's name. */
  readonly cluster: string;
  /** For objects that have none. `{name}` is replaced by each instance's name. @default 'default' */
  readonly namespace?: string;
  /** Writes the proven sources even if a check refuses their objects, and leaves `dist/` alone. */
  readonly sourcesOnly?: boolean;
  /** What the paths are relative to. @default `cwd` */
  readonly callerFolder?: string;
}

export interface ImportedInstance {
  readonly id: string;
  /** Where it came from, relative to the caller's folder. */
  readonly path: string;
  /** How many objects were proven equal to the originals. */
  readonly objects: number;
  readonly patches: number;
}

export interface ImportResult extends EditResult {
  readonly template: string;
  readonly imported: readonly ImportedInstance[];
}

/** The objects that one overlay, folder or file builds. It becomes one instance. */
export interface Original {
  /** The instance's name. */
  readonly name: string;
  /** As messages show it. */
  readonly path: string;
  readonly objects: readonly KubeObject[];
}

/** An original with its cluster, and the objects that its instance must render. */
export interface PlacedOriginal extends Original {
  readonly cluster: string;
  readonly id: string;
}

/** What the steps of one import share. `fleet` is as it was before any edit. */
export interface ImportRun {
  readonly draft: Draft;
  readonly fleet: ResolvedFleet;
  readonly template: string;
  readonly originals: readonly PlacedOriginal[];
  readonly warnings: Problem[];
}

/** An instance as its data file will hold it. */
export interface ImportedEntry {
  readonly name: string;
  readonly namespace?: string;
  /** Only the values that differ from the defaults. */
  readonly values: DataMap;
  readonly patches: readonly Patch[];
}
