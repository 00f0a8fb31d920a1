import type { z } from 'zod';
import type { DataMap, FieldPath, StringMap } from '../core/data';
import type { Field } from '../core/field';
import type { Problem } from '../core/problem';
import type { settingsOf, textThat } from '../core/settings';
import type { KubeObject } from '../kubernetes/objects';
import type { SyncTarget } from './layout';
import type { Ordering } from './ordering';
import type { Delivery, DeliverySource, ResolvedDelivery } from './settings';
import type { Revisions, SyncReading } from './status';

/** All that is particular to one GitOps engine. `Settings` are those of `delivery` that only this engine reads. */
export interface Engine<Settings = object> {
  /** Its name in messages. */
  readonly title: string;
  /** Where its sync objects go, unless `delivery.namespace` is set. */
  readonly defaultNamespace: string;

  /** The schema of each of its own settings. */
  settings(tools: SchemaTools): Schemas<Settings>;
  /** Those that fit one kind of source. A cluster with the other kind does not inherit them from the fleet. */
  readonly sourceSettings?: readonly string[];
  /** What a new fleet needs besides its source, for the engine to read that. */
  settingsForSource?(source: DeliverySource): Partial<Delivery>;
  /** Added to the hint for a setting that belongs to another engine. */
  readonly otherSettingsHint?: string;
  /** Checks that settings which are each valid fit together. `clusters` are the fleet's managed ones. */
  checkSettings?(settings: Delivery, field: Field, clusters: readonly string[]): void;

  /** The cluster on which the engine runs, if that may be another than the one that it delivers to. */
  hubOf?(settings: Partial<Delivery>): string | undefined;
  /** The settings that a discovered cluster needs if its hub has it under another name. */
  settingsForAlias?(alias: string): Partial<Delivery>;
  /** Checks the clusters that use this engine against each other. */
  checkClusters?(clusters: readonly DeliveredCluster[]): void;

  /** The objects that make the engine apply the root and then each other unit. */
  syncObjects(target: SyncTarget): KubeObject[];
  /** What no patch may change in them, since it decides what the engine applies where, and what it deletes. */
  readonly fixedFields: readonly FieldPath[];
  /** The keys of `spec` for each of their kinds, to find a patch's misspelt ones. */
  readonly specFields: Readonly<Record<string, readonly string[]>>;
  readonly ignoring: Ignoring;
  readonly ordering: Ordering;
  /** A copy of an object that says how to apply it, if the sync objects cannot. */
  withApplyOptions?(object: KubeObject, origin: KindOrigin): KubeObject;
  /** The cosign signature without which one of them takes no artifact. */
  signatureAskedBy?(object: KubeObject): SignatureKind | undefined;
  readonly limits: readonly Limit[];
  /** If a split cluster has more Namespaces than this, they get units of their own. */
  readonly mostRootNamespaces?: number;
  /** Reports what the engine would drop, change or fail on, though an API server would take it. */
  checkObject(object: KubeObject, field: Field, settings: Delivery): void;
  readonly fileRules: readonly FileRule[];

  /** The annotations that stop it from deleting an object. */
  readonly keepAnnotations: StringMap;
  /** Whether it would leave an object on the cluster after the object leaves `dist/`. */
  keeps(object: KubeObject): boolean;
  /** Whether it would apply an update by deleting the object and making it again. */
  recreates(update: Update): boolean;
  /** The name under which it applies objects. */
  readonly fieldManager: string;
  /** Marks an object that it runs during a sync, and may delete afterwards. */
  readonly hookAnnotation?: string;
  /** Holds the number of the step in which it applies an object, if it has steps. The default step is 0. */
  readonly stepAnnotation?: string;
  /** Make it replace a Job whose pod template has changed, and at no other time, if it can be told so. */
  readonly rerunAnnotations?: StringMap;
  /** Those of its annotations that hold a list of options, with commas between them. */
  readonly optionAnnotations?: readonly string[];

  /** The kind of the object that applies one unit. `status` lists it, and the kind of its source. */
  readonly syncKind: string;
  /** The path in the source that a sync object applies. */
  pathOf(object: KubeObject): unknown;
  /** The repository that a sync object follows, and the branch or tag in it. */
  addressOf(sync: Sync): { readonly url: string; readonly revision: string };
  /** Finds the source that a sync object refers to, where that is an object of its own. */
  sourceOf?(object: KubeObject, candidates: readonly KubeObject[]): KubeObject | undefined;
  /** Whether a live sync object has the source, path and destination of the one in `dist/`. */
  matches(live: Sync, wanted: Sync): boolean;
  readStatus(live: Sync, revisions: Revisions): SyncReading;
}

/** Where a cluster gets a kind from: Kubernetes or the engine, a CRD in the cluster's output, or something else. */
export type KindOrigin = 'built-in' | 'output' | 'elsewhere';

export type SignatureKind = 'key' | 'keyless';

/** How an engine leaves a field to the controller that owns it. */
export interface Ignoring {
  /** The rules for a unit with these objects, some of which have such fields. */
  rulesFor(objects: readonly KubeObject[]): DataMap[];
  /** A copy of a sync object with the rules, after any that a patch gave it. */
  add(sync: KubeObject, rules: readonly DataMap[]): KubeObject;
  /** Reports a field that it cannot leave alone. `field` is that field of the object. */
  check(object: KubeObject, field: Field, settings: Delivery): void;
}

/** They are passed in, since `--help` loads the engines and must not load zod. */
export interface SchemaTools {
  readonly z: typeof z;
  readonly settingsOf: typeof settingsOf;
  readonly textThat: typeof textThat;
}

export type Schemas<Settings> = { [Key in keyof Required<Settings>]: z.ZodType<Settings[Key]> };

export interface DeliveredCluster {
  readonly name: string;
  readonly delivery: ResolvedDelivery;
  /** The cluster's `delivery` setting, for reporting problems. */
  readonly field: Field;
}

/** One file of a cluster's folder. */
export interface DeliveredFile {
  /** `<cluster>/<template>/<name>`, or `<cluster>/_fleet/<name>`. */
  readonly id: string;
  /** Relative to the cluster's folder. */
  readonly path: string;
  readonly text: string;
  readonly objects: readonly KubeObject[];
}

/** How much of something one sync object can hold. */
export interface Limit {
  readonly severity: Problem['severity'];
  readonly most: number;
  readonly unit: string;
  /** The start of a sentence that ends with `most`. */
  readonly reason: string;
  /** Whether the engine still works beyond it. */
  readonly onlySlows?: boolean;
  readonly measure: (file: DeliveredFile) => number;
}

/** Paths in a cluster's folder that the engine does not read as plain manifests. */
export interface FileRule {
  readonly pattern: RegExp;
  /** Completes "Flux would …". */
  readonly effect: string;
  readonly hint?: string;
}

export interface Update {
  /** As it is after the change. */
  readonly object: KubeObject;
  /** Whether the API server would refuse the change. */
  readonly isRefused: boolean;
  readonly syncObject: KubeObject | undefined;
}

/** A sync object with its source. */
export interface Sync {
  readonly object: KubeObject;
  readonly source?: KubeObject;
}
