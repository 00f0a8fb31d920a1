import type { FoundCluster } from '../../../config/discovery';
import { valueAt } from '../../../core/data';
import { type Listing, listObjects } from '../../../exec/kubectl';
import { isKubernetesVersion, type KubeObject } from '../../../kubernetes/objects';
import { matches, parseSelector, type Where } from '../../../kubernetes/selector';

const TIMEOUT_MS = 60_000;

/** All that is kept of an inventory's object. */
export interface ListedCluster extends FoundCluster {
  /** Tells it from every other object of its source. */
  readonly object: string;
  readonly isReady: boolean;
  readonly isDeleting?: boolean;
  readonly kubernetesVersion?: string;
  readonly context?: string;
  /** Its name in Argo CD. */
  readonly destination?: string;
}

export async function listPicked(listing: Omit<Listing, 'timeoutMs'>, where: Where | undefined): Promise<KubeObject[]> {
  const selector = parseSelector(where);
  const objects = await listObjects({ ...listing, timeoutMs: TIMEOUT_MS });
  return objects.filter(({ metadata }) => matches(selector, metadata.labels ?? {}));
}

export function isDeleting({ metadata }: KubeObject): boolean {
  return Boolean(valueAt(metadata, ['deletionTimestamp']));
}

export function listedCluster(object: KubeObject, isReady: boolean, version?: unknown): ListedCluster {
  const { name, namespace, labels = {} } = object.metadata;
  // The patch level changes often, and no check depends on it.
  const kubernetesVersion = isKubernetesVersion(version) ? /1\.\d+/.exec(version)?.[0] : undefined;
  const identity = { name, namespace, object: `${namespace}/${name}` };
  return { ...identity, labels, isReady, isDeleting: isDeleting(object), kubernetesVersion };
}
