import type { StringMap } from '../core/data';
import type { Where } from '../kubernetes/selector';
import type { ClusterView } from './context';
import type { AnyTemplate } from './template';

/** What every source of `discover` sets. */
export interface DiscoverySettings {
  /** Recorded in each file that the source writes. */
  readonly name: string;
  /** Added to everything that it finds, over the labels that are copied. */
  readonly labels?: StringMap;
}

/** A cluster as its inventory lists it. */
export interface FoundCluster {
  readonly name: string;
  /** Absent for a kubeconfig context. */
  readonly namespace?: string;
  readonly labels: StringMap;
}

export interface ClusterDiscoverySettings extends DiscoverySettings {
  /** With `false`, selectors in templates see its clusters, but nothing is rendered for them. @default true */
  readonly managed?: boolean;
  /** Gives a cluster its name in the fleet. @default its own name, or a legal one made from it */
  readonly clusterName?: (cluster: FoundCluster) => string;
}

/** Clusters from the objects of a management cluster. */
export interface InventoryDiscovery extends ClusterDiscoverySettings {
  /** SveltosClusters, Cluster API's Clusters, or Argo CD's cluster Secrets. */
  readonly from: 'sveltos' | 'cluster-api' | 'argo';
  /** The management cluster's context in the kubeconfig. */
  readonly context: string;
  /** @default all, or `argocd` for Argo CD */
  readonly namespace?: string;
  /** Picks objects by their labels. @default all */
  readonly selector?: Where;
  /** The keys of the labels to copy. @default all but those that tools keep for themselves */
  readonly copyLabels?: readonly string[];
}

/** A cluster for each context of the kubeconfig. */
export interface KubeconfigDiscovery extends ClusterDiscoverySettings {
  readonly from: 'kubeconfig';
  /** Picks contexts by their names. */
  readonly contexts: RegExp;
}

export interface FoundNamespace {
  readonly name: string;
  readonly labels: StringMap;
  readonly cluster: ClusterView;
}

/** An instance of a template in each namespace that a selector picks, named after it. */
export interface NamespaceDiscovery extends DiscoverySettings {
  readonly from: 'namespaces';
  readonly template: AnyTemplate;
  /** The clusters to ask. @default every managed one */
  readonly where?: Where;
  /** Picks namespaces by their labels. */
  readonly selector: Where;
  /** The keys of the labels to copy to the instance. @default none */
  readonly copyLabels?: readonly string[];
  /** The instance's values. Text is read as in a data file, so a label's `'3'` can serve as a number. */
  readonly values?: (namespace: FoundNamespace) => Readonly<Record<string, unknown>>;
}

/** Where `discover` looks. */
export type Discovery = InventoryDiscovery | KubeconfigDiscovery | NamespaceDiscovery;
