import type { KubeObject } from '../../kubernetes/objects';
import type { SyncUnit } from '../layout';
import type { ResolvedDelivery } from '../model';
import type { Delivery } from '../settings';
import { type SyncTarget, sourcePath, syncMetadata } from '../sync-target';

export const OWN_SERVER = 'https://kubernetes.default.svc';

/** The root's Application, and then those of the other units. */
export function argoObjects(target: SyncTarget): KubeObject[] {
  return [target.root, ...target.units].map((unit) => applicationOf(target, unit));
}

export function destinationOf(
  cluster: string,
  { host, settings }: ResolvedDelivery,
): NonNullable<Delivery['destination']> {
  return { ...(settings.destination ?? (host === cluster ? { server: OWN_SERVER } : { name: cluster })) };
}

/** It has no finalizer, so deleting it deletes nothing else. */
function applicationOf(target: SyncTarget, unit: SyncUnit): KubeObject {
  const { cluster, delivery } = target;
  const { source, settings } = delivery;
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: syncMetadata(target, unit.name),
    spec: {
      project: settings.project ?? 'default',
      source: {
        repoURL: source.type === 'git' ? source.url : `oci://${source.repository}`,
        targetRevision: source.type === 'git' ? source.branch : source.tag,
        path: sourcePath(delivery, unit) || '.',
        directory: { recurse: true },
      },
      destination: destinationOf(cluster, delivery),
      syncPolicy: {
        automated: { prune: true, selfHeal: true },
        // In the background, an Application that prunes itself does not wait for its own deletion.
        syncOptions: ['ServerSideApply=true', 'ApplyOutOfSyncOnly=true', 'PrunePropagationPolicy=background'],
        // A revision is given up after the last retry, so a unit's must outlast the root's poll, which brings its
        // namespaces. With `refresh`, a retry takes the latest revision, so that a fix does not wait for the last one.
        retry: {
          limit: unit === target.root ? 5 : 10,
          refresh: true,
          backoff: { duration: '5s', factor: 2, maxDuration: '1m' },
        },
      },
    },
  };
}
