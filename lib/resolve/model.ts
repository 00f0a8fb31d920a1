import type { Cluster } from '../config/cluster';
import type { ClusterView, FleetView } from '../config/context';
import type { Fleet } from '../config/fleet';
import type { Instance } from '../config/instance';
import type { Policy } from '../config/policy';
import type { AnyTemplate } from '../config/template';
import type { DataMap, StringMap } from '../core/data';
import type { Located } from '../core/field';
import type { Problem } from '../core/problem';
import type { ResolvedDelivery } from '../delivery/settings';
import type { KubeObject } from '../kubernetes/objects';
import type { Patch } from '../kubernetes/patches/patch';
import type { Selector } from '../kubernetes/selector';
import type { Rollout, Stage } from './rollout/model';
import type { ValueLens } from './value-lens';
import type { SharedValues } from './values/shared-values';

/** One source of an instance's values. `locate` takes paths that start with `values`. */
export interface ValueLayer extends Located {
  readonly layer: 'fleet' | 'template' | 'cluster' | 'instance';
  readonly values: Readonly<DataMap>;
  /** Whether it comes from a release, and not from the sources. */
  readonly isFrozen?: boolean;
  /** Whether it is the secret and hidden values of an entry whose other values wait for a release. */
  readonly isMarkedPart?: boolean;
}

/** A `defaults` entry whose selector has been read. */
export interface DefaultsLayer extends ValueLayer {
  readonly template: string;
  readonly selector: Selector;
}

/** A policy whose settings are valid. */
export interface ResolvedPolicy {
  readonly definition: Policy;
  readonly selector: Selector;
}

/** An instance on its cluster, before its values are worked out. */
export interface PlacedInstance {
  readonly id: string;
  readonly name: string;
  /** The version that it renders from: a release, or the working copy. */
  readonly template: AnyTemplate;
  readonly stage: Stage;
  readonly cluster: ClusterView;
  readonly labels: StringMap;
  /** In UTC to the second. */
  readonly expiresAt: string | undefined;
  readonly declared: Instance;
  /** False when its entry has errors. Its values are still checked, so that one report holds every problem. */
  readonly isValid: boolean;
  /** Set if its template is left alone. It is then neither rendered nor checked. */
  readonly stored?: StoredOutput;
}

/** An instance's file as `dist/` holds it. */
export interface StoredOutput {
  readonly text: string;
  readonly objects: readonly KubeObject[];
  /** Those that it uses, and that have a file in `_fleet/`. */
  readonly namespaces: ReadonlySet<string>;
}

/** An instance that is ready to render. */
export interface ResolvedInstance extends PlacedInstance {
  readonly namespace: string;
  readonly annotations: StringMap;
  readonly patches: readonly Patch[];
  /** Checked by the schema, and frozen. They may hold secrets: show `maskedValues()` instead. */
  readonly values: Readonly<DataMap>;
  /** The keys that are set for it, and that only other versions of its template know. */
  readonly ignoredValues: readonly string[];
  /** Lowest first, without the schema's defaults. */
  readonly layers: readonly ValueLayer[];
}

export interface ResolvedCluster {
  readonly name: string;
  readonly definition: Cluster;
  readonly view: ClusterView;
  readonly delivery: ResolvedDelivery | undefined;
  /** Those that have not expired, sorted by id. */
  readonly instances: readonly PlacedInstance[];
  readonly expired: readonly PlacedInstance[];
}

export interface ResolvedFleet {
  readonly definition: Fleet;
  /** What the paths in problems are relative to: the fleet's `root`, or else the project's folder. */
  readonly folder: string;
  readonly now: Date;
  /** The working copies. */
  readonly templates: ReadonlyMap<string, AnyTemplate>;
  /** By template. */
  readonly rollouts: ReadonlyMap<string, Rollout>;
  /** By template. */
  readonly sharedValues: ReadonlyMap<string, SharedValues>;
  /** The managed ones, sorted by name. */
  readonly clusters: readonly ResolvedCluster[];
  /** Those with `managed: false`, which only the fleet view shows. */
  readonly unmanaged: readonly ResolvedCluster[];
  readonly view: FleetView;
  /** What `view` reads values through. */
  readonly lens: ValueLens;
  readonly policies: readonly ResolvedPolicy[];
  /** What is wrong with the definitions. */
  readonly problems: readonly Problem[];
  /** An instance's cluster, with the facts that its template declares. With errors, it adds them to `problems`. */
  withFacts(instance: PlacedInstance, problems: Problem[]): ClusterView | undefined;
  /** Works out one instance's values and namespace. With errors, it adds them to `problems` and gives nothing. */
  resolveInstance(instance: PlacedInstance, problems: Problem[]): ResolvedInstance | undefined;
}
