import { callSiteOf } from '../core/call-site';
import type { Located } from '../core/field';
import type { KubeObject } from '../kubernetes/objects';
import type { Where } from '../kubernetes/selector';
import type { ClusterView, InstanceView } from './context';

/** A rendered object, as a policy sees it. A Secret's data is hidden. */
export interface PolicyObject {
  readonly object: Readonly<KubeObject>;
  /** Undefined for what is in `_fleet/`, such as a Namespace. */
  readonly instance: InstanceView | undefined;
  readonly cluster: ClusterView;
}

export interface PolicyCluster {
  readonly cluster: ClusterView;
  readonly objects: readonly PolicyObject[];
}

export interface PolicyFleet {
  readonly clusters: readonly PolicyCluster[];
}

/** One way in which a policy is broken. */
export interface Violation {
  readonly message: string;
  /** How to fix it. */
  readonly hint?: string;
  readonly field?: string;
  /** For a cluster or fleet policy, the object that breaks it. */
  readonly subject?: PolicyObject;
}

/** Nothing when all is well. A string is a violation's message. */
export type Violations = undefined | string | Violation | Iterable<string | Violation>;

/** Instances or clusters that a policy does not see. */
export interface Exemption {
  /** An id glob, such as `prod-eu/worker/legacy`, or `prod-eu` for a whole cluster. */
  readonly id: string;
  readonly reason: string;
}

/** Give at least one of `object`, `cluster` and `fleet`. They must not change what they are given. */
export interface PolicyProps {
  /** A DNS label, which messages show. */
  readonly name: string;
  /** An error stops the run. @default 'error' */
  readonly severity?: 'error' | 'warning';
  /** Only the objects whose cluster and instance have these labels. */
  readonly where?: Where;
  /** Only the objects of these kinds, such as `Deployment`. */
  readonly kinds?: readonly string[];
  /** What the policy does not see. */
  readonly exemptions?: readonly Exemption[];
  /** Called for each object. */
  readonly object?: (subject: PolicyObject) => Violations;
  /** Called for each cluster. */
  readonly cluster?: (subject: PolicyCluster) => Violations;
  /** It has every cluster rendered and kept in memory, even in a run for one. Narrow it with `kinds`. */
  readonly fleet?: (subject: PolicyFleet) => Violations;
}

export interface Policy extends PolicyProps, Located {}

/** Defines a rule of your own over the rendered objects, for the fleet's `policies`. */
export function definePolicy(props: PolicyProps): Policy {
  return { ...props, locate: callSiteOf(definePolicy) };
}
