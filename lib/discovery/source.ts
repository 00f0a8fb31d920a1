import { z } from 'zod';
import { type StringMap, valueAt } from '../core/data';
import { callback, listOf, settingsOf, textThat } from '../core/settings';
import { type Listing, listObjects } from '../exec/kubectl';
import { isLabelKey } from '../kubernetes/names';
import { isKubernetesVersion, type KubeObject } from '../kubernetes/objects';
import { matches, parseSelector, type Where } from '../kubernetes/selector';
import { contextSchema, labelsSchema, nameSchema, selectorSchema } from '../kubernetes/settings';

const TIMEOUT_MS = 60_000;

/** One place where `discover` can look. It only lists: `discover` names what it finds, and writes and prunes the files. */
export interface DiscoverySource<Settings extends { readonly from: string }> {
  readonly from: Settings['from'];
  readonly schema: z.ZodType<Settings>;
  /** Lists clusters. It must throw rather than give part of a list, since what is missing may be pruned. */
  listClusters?(settings: Settings): Promise<Listed[]>;
  /** In place of `listClusters`: lists the namespaces of one cluster that get an instance. */
  listNamespaces?(settings: Settings, context: string): Promise<Listed[]>;
}

/** What every source of `discover` sets. */
export interface DiscoverySettings {
  /** Recorded in each file that the source writes. */
  readonly name: string;
  /** Added to everything that it finds, over the labels that are copied. */
  readonly labels?: StringMap;
}

export interface ClusterDiscoverySettings extends DiscoverySettings {
  /** With `false`, selectors in templates see its clusters, but nothing is rendered for them. @default true */
  readonly managed?: boolean;
  /** Gives a cluster its name in the fleet. @default its own name, or a valid one made from it */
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

/** A cluster as its inventory lists it. */
export interface FoundCluster {
  readonly name: string;
  /** Absent for a kubeconfig context. */
  readonly namespace?: string;
  readonly labels: StringMap;
}

/** All that is kept of a listed cluster or namespace. */
export interface Listed extends FoundCluster {
  /** Tells it from every other object of its source. */
  readonly object: string;
  readonly isReady: boolean;
  readonly isDeleting?: boolean;
  readonly kubernetesVersion?: string;
  readonly context?: string;
  /** Its name in Argo CD. */
  readonly destination?: string;
}

export const commonSettings = { name: nameSchema, labels: labelsSchema.optional() };

export const clusterSettings = {
  ...commonSettings,
  managed: z.boolean().optional(),
  clusterName: callback<(cluster: FoundCluster) => string>().optional(),
};

export const labelKeysSchema = listOf(textThat(isLabelKey, 'a label key'), 'a list of label keys');

export const inventorySchema = settingsOf<InventoryDiscovery>()({
  ...clusterSettings,
  from: z.enum(['sveltos', 'cluster-api', 'argo']),
  context: contextSchema,
  namespace: nameSchema.optional(),
  selector: selectorSchema.optional(),
  copyLabels: labelKeysSchema.optional(),
});

export async function listMatching(listing: Omit<Listing, 'timeoutMs'>, where?: Where): Promise<KubeObject[]> {
  const selector = parseSelector(where);
  const objects = await listObjects({ ...listing, timeoutMs: TIMEOUT_MS });
  return objects.filter(({ metadata }) => matches(selector, metadata.labels ?? {}));
}

export function toListed({ metadata }: KubeObject, isReady: boolean, version?: unknown): Listed {
  const { name, namespace, labels = {} } = metadata;
  // The patch level changes often, and no check depends on it.
  const kubernetesVersion = isKubernetesVersion(version) ? /1\.\d+/.exec(version)?.[0] : undefined;
  const isDeleting = Boolean(valueAt(metadata, ['deletionTimestamp']));
  return { name, namespace, object: `${namespace}/${name}`, labels, isReady, isDeleting, kubernetesVersion };
}
