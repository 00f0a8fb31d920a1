import type { DataMap, StringMap } from '../../core/data';
import type { Problem } from '../../core/problem';
import type { RemoteChart } from '../../exec/helm';
import type { Draft, EditOptions, EditResult } from '../../fleet/change-sources';
import type { KubeObject } from '../../kubernetes/objects';
import type { Patch } from '../../kubernetes/patches/patch';
import type { ResolvedFleet } from '../../resolve/model';

export interface ImportOptions extends EditOptions {
  /** Overlays, folders or files, one for each instance; with `chart`, values files; or files of ApplicationSets. */
  readonly paths: readonly string[];
  /** A new template's name, or one that the fleet has. */
  readonly template: string;
  /** A new cluster's name, or one that the fleet has. `{name}` is replaced by each instance's name. An ApplicationSet needs it only for Argo CD's own cluster. */
  readonly cluster?: string;
  /** A chart's folder or `.tgz`, a name in `repo`, or an `oci://` address. */
  readonly chart?: string;
  /** The address of the chart's repository. */
  readonly repo?: string;
  /** The exact version of a remote chart. */
  readonly chartVersion?: string;
  /** The name of each Helm release. `{name}` is replaced by each instance's name. @default '{name}' */
  readonly release?: string;
  /** Globs for the names of the Applications to take from an ApplicationSet. @default all */
  readonly only?: readonly string[];
  /** What Flux's `postBuild` gives each variable. `{name}` is replaced by each instance's name. */
  readonly variables?: StringMap;
  /** The names that only look like such variables, or `*` for all that are not given. */
  readonly text?: readonly string[];
  /** For objects that have none. `{name}` is replaced by each instance's name. @default 'default' */
  readonly namespace?: string;
  /** The names of the Secrets that a new template may hold in clear text. */
  readonly allowPlainSecrets?: readonly string[];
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

/** An overlay, a folder, a file, a Helm release or an Application. It becomes one instance. */
export interface Input {
  /** The instance's name. */
  readonly name: string;
  /** As messages show it. */
  readonly path: string;
  readonly cluster: string;
  /** That of a release or of an Application's destination. */
  readonly namespace?: string;
  /** The absolute paths to build or read. A release has none. */
  readonly targets: readonly string[];
  readonly release?: Release;
  readonly isFromArgo?: boolean;
}

export interface Release {
  readonly name: string;
  /** A local chart's absolute path, or a remote chart. */
  readonly chart: string | RemoteChart;
  /** All its values. A later layer wins. */
  readonly layers: readonly DataMap[];
  /** Those of them that helm got with `--set`. */
  readonly settings: readonly string[];
}

/** An input with the objects that it gives. */
export interface Original extends Input {
  readonly objects: readonly KubeObject[];
  /** The files that they were read from, by absolute path, with the objects as written there. */
  readonly files?: readonly { readonly file: string; readonly objects: readonly KubeObject[] }[];
}

/** An original with its cluster, and the objects that its instance must render. */
export interface PlacedOriginal extends Original {
  readonly id: string;
  /** The objects that it had too, and that another instance renders. */
  readonly ceded: readonly KubeObject[];
}

/** What the steps of one import share. `fleet` is as it was before any edit. */
export interface ImportRun {
  readonly draft: Draft;
  readonly fleet: ResolvedFleet;
  readonly template: string;
  readonly originals: readonly PlacedOriginal[];
  readonly warnings: Problem[];
}

export interface SourceOptions extends Pick<ImportOptions, 'allowPlainSecrets'> {
  /** Where `file()` leads, so that the template can run before its files are in their place. */
  readonly folder?: string;
}

/** A template to be written, with the entry of each original. */
export interface NewTemplate {
  readonly entries: readonly ImportedEntry[];
  /** What goes beside its code, by path in its folder. */
  readonly files: ReadonlyMap<string, string | Buffer>;
  /** Ways to write its code, of which the first exact one is kept. */
  readonly sources: readonly ((options: SourceOptions) => string)[];
  /** What to do if none is exact. */
  readonly hint: string;
}

/** An instance as its data file will hold it. */
export interface ImportedEntry {
  readonly name: string;
  readonly namespace?: string;
  /** Only the values that differ from the defaults. */
  readonly values: DataMap;
  readonly patches: readonly Patch[];
}
