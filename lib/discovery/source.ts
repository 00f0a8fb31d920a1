import { z } from 'zod';
import { type StringMap, valueAt } from '../core/data';
import { callback, listOf, settingsOf, textThat } from '../core/settings';
import { parseTimestamp } from '../core/time';
import { type Listing, listObjects } from '../exec/kubectl';
import { isLabelKey } from '../kubernetes/names';
import { isKubernetesVersion, type KubeObject } from '../kubernetes/objects';
import { matches, parseSelector, type Selector, type Where } from '../kubernetes/selector';
import { contextSchema, labelsSchema, nameSchema, selectorSchema } from '../kubernetes/settings';
import type { Asked, ListedInstance } from './instance-source';

export const LISTING_TIMEOUT_MS = 60_000;

/** One place where `discover` can look. It only lists: `discover` checks what it finds, and writes and prunes the files. */
export interface DiscoverySource<Settings extends { readonly from: unknown }> {
  readonly from: string;
  readonly schema: z.ZodType<Settings>;
  /** What it lists, for messages. */
  readonly noun?: string;
  /** The objects that it lists, which lets it be watched. A source of instances with this asks each cluster apart. */
  objectsOf?(settings: Settings): ObjectQuery;
  /** Lists clusters. It must throw rather than give part of a list, since what is missing may be pruned. */
  listClusters?(settings: Settings): Promise<Listed[]>;
  /** In place of `listClusters`: lists instances, under the same rule. */
  listInstances?(settings: Settings, asked: Asked): Promise<ListedInstance[]>;
  /** The default of the setting `ephemeral`. @default false */
  isEphemeral?(settings: Settings): boolean;
}

export interface ObjectQuery {
  /** As kubectl names it. */
  readonly resource: string;
  /** For a source of clusters. */
  readonly context?: string;
  readonly namespace?: string;
  readonly selector?: Where;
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

/** All that is kept of a listed cluster. */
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

export function toListing(context: string, { resource, namespace, selector }: ObjectQuery): Listing {
  const text = formatSelector(parseSelector(selector));
  return { context, resources: [resource], namespace, selector: text, timeoutMs: LISTING_TIMEOUT_MS };
}

export async function listMatching(context: string, query: ObjectQuery): Promise<KubeObject[]> {
  const selector = parseSelector(query.selector);
  const objects = await listObjects(toListing(context, query));
  return objects.filter(({ metadata }) => matches(selector, metadata.labels ?? {}));
}

function formatSelector(selector: Selector): string {
  const terms = selector.map(({ key, operator, values = [] }) => {
    if (values.length === 0) return operator === 'In' || operator === 'Exists' ? key : `!${key}`;
    if (values.length === 1) return `${key}${operator === 'In' ? '=' : '!='}${values}`;
    return `${key} ${operator.toLowerCase()} (${values})`;
  });
  return terms.join(',');
}

export function isDeleting({ metadata }: KubeObject): boolean {
  return Boolean(valueAt(metadata, ['deletionTimestamp']));
}

export function createdAt({ metadata }: KubeObject): Date | undefined {
  return parseTimestamp(String(valueAt(metadata, ['creationTimestamp'])));
}

export function toListed(object: KubeObject, isReady: boolean, version?: unknown): Listed {
  const { name, namespace, labels = {} } = object.metadata;
  // The patch level changes often, and no check depends on it.
  const kubernetesVersion = isKubernetesVersion(version) ? /1\.\d+/.exec(version)?.[0] : undefined;
  const listed = { name, namespace, object: `${namespace}/${name}`, labels };
  return { ...listed, isReady, isDeleting: isDeleting(object), kubernetesVersion };
}
