import { callSiteOf } from '../core/call-site';
import type { Located } from '../core/field';
import type { Delivery } from '../delivery/settings';
import type { ClusterDiscovery, InstanceDiscovery } from '../discovery/sources';
import type { KubeObject } from '../kubernetes/objects';
import type { Where } from '../kubernetes/selector';
import type { Acknowledgement } from './acknowledgement';
import type { Aspect } from './aspect';
import type { Cluster } from './cluster';
import type { Defaults, Instance } from './instance';
import type { Policy } from './policy';
import type { AnyTemplate, Wave } from './template';

/** Instances that run on every cluster that a selector picks. */
export interface Placement {
  /** @default every cluster */
  readonly where?: Where;
  readonly instances: readonly Instance[];
}

/** How much one run may remove without approval, and where the fleet is published from. */
export interface GuardSettings {
  /** A run is refused when it takes objects from more instances of a cluster than this, and than `maxPercent`. @default 3 */
  readonly maxPerCluster?: number;
  /** The same for the instances of one template on all clusters together. @default maxPerCluster */
  readonly maxPerTemplate?: number;
  /** The share of a cluster's or a template's instances, from 0 to 100, that goes with those two. @default 10 */
  readonly maxPercent?: number;
  /** A run is refused when it takes objects from more instances than this in all. @default 50 */
  readonly maxTotal?: number;
  /** The only branch that `push` publishes without `--force`. @default the repository's default branch */
  readonly branch?: string;
}

/** Where `discover` looks. */
export type Discovery = ClusterDiscovery | (InstanceDiscovery & { readonly template: AnyTemplate });

export interface FleetProps {
  /** A DNS label. It starts the sync objects' names. */
  readonly name: string;
  /** The folder that holds `apps/`, `clusters/` and `dist/`. Without it no file is read. */
  readonly root?: string;
  /** The results of `defineTemplate()`. */
  readonly templates: readonly AnyTemplate[];
  /** The results of `defineCluster()`. Each `clusters/<cluster>/cluster.yaml` adds one. */
  readonly clusters?: readonly Cluster[];
  /** Overrides the schemas' defaults, in order. */
  readonly defaults?: readonly Defaults[];
  /** Instances for every cluster that a selector picks. */
  readonly placements?: readonly Placement[];
  /** The limits of the gate. */
  readonly guard?: GuardSettings;
  /** The CustomResourceDefinitions that the clusters have: objects, or YAML files and folders relative to the root. */
  readonly crds?: readonly (string | KubeObject)[];
  /** They visit every construct of every instance, in order, before the config hashes and the checks. */
  readonly aspects?: readonly Aspect[];
  /** What `node.tryGetContext()` gives in every template. It overrides the context of a `ClusterFleet`'s App. */
  readonly context?: Readonly<Record<string, unknown>>;
  /** Your own rules over the rendered objects. */
  readonly policies?: readonly Policy[];
  /** The warnings that are expected anywhere in the fleet. */
  readonly acknowledge?: readonly Acknowledgement[];
  /** The order in which instances get a template's new release. */
  readonly waves?: readonly Wave[];
  /** How `dist/` reaches the clusters. @default no sync objects are written */
  readonly delivery?: Delivery;
  /** Where `discover` looks for clusters and instances. Synth never does. */
  readonly discovery?: readonly Discovery[];
}

export interface Fleet extends FleetProps, Located {}

/** Defines the fleet. The CLI loads it from the default export of `clusters/index.ts`. */
export function defineFleet(props: FleetProps): Fleet {
  return { ...props, locate: callSiteOf(defineFleet) };
}
