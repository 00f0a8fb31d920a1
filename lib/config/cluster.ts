import { callSiteOf } from '../core/call-site';
import type { StringMap } from '../core/data';
import type { Located } from '../core/field';
import type { Delivery } from '../delivery/settings';
import type { Acknowledgement } from './acknowledgement';
import type { Defaults, Instance } from './instance';

export interface ClusterProps {
  /** Also the name of its folders in `clusters/` and `dist/`. */
  readonly name: string;
  /** What `where` selectors see. They are not put on objects. */
  readonly labels?: StringMap;
  /** What templates may know of it, such as its domain. Each template's `facts` schema checks those that it reads. */
  readonly facts?: Readonly<Record<string, unknown>>;
  /** Its context in the kubeconfig. @default the cluster's name */
  readonly context?: string;
  /** Such as `'1.33'` or `'v1.33.4'`. */
  readonly kubernetesVersion?: string;
  /** Overrides the fleet's `delivery`. With `false`, the cluster gets no sync objects. */
  readonly delivery?: Partial<Delivery> | false;
  /** With `false`, selectors in templates see the cluster, but it gets no instances and no folder in `dist/`. @default true */
  readonly managed?: boolean;
  /** Overrides the fleet's `defaults`. */
  readonly defaults?: readonly Defaults[];
  /** The warnings about it and its instances that are expected. */
  readonly acknowledge?: readonly Acknowledgement[];
  /** The results of `template.instance()`. Data files add to them. */
  readonly instances?: readonly Instance[];
}

export interface Cluster extends ClusterProps, Located {}

/** Defines a cluster and the instances that run on it. */
export function defineCluster(props: ClusterProps): Cluster {
  return { ...props, locate: callSiteOf(defineCluster) };
}
