import { valueAt } from '../../core/data';
import { CLUSTER_LABEL, FLEET_LABEL } from '../../delivery/labels';
import type { ResolvedDelivery } from '../../delivery/model';
import { readHeader } from '../../formats/header';
import { readOutputObjects } from '../../formats/output-reader';
import type { KubeObject } from '../../kubernetes/objects';
import type { ClusterFiles } from '../../output/compare';
import type { OutputFolder } from '../../output/output-folder';

export interface WantedInstance {
  readonly id: string;
  /** In its cluster's folder. */
  readonly file: string;
  readonly release?: string;
  readonly objects: readonly KubeObject[];
}

/** A Kustomization or an Application. */
export interface WantedSync {
  readonly object: KubeObject;
  /** Flux: the source that it reads. */
  readonly source?: KubeObject;
  /** What it applies of the cluster's folder: empty, or ending with `/`. */
  readonly folder: string;
}

const SHARED_FOLDER = '_fleet/';

export function wantedInstances(dist: OutputFolder, cluster: string, files: ClusterFiles): WantedInstance[] {
  return [...files.keys()].sort().flatMap((file) => {
    if (file.startsWith(SHARED_FOLDER)) return [];
    const [text, source] = [files.get(file) as string, dist.describe(cluster, file)];
    const { id = '', release } = readHeader(text, source) ?? {};
    // No template or instance has a name that starts so.
    return id.includes('/_') ? [] : [{ id, file, release, objects: readOutputObjects(text, source) }];
  });
}

/** The objects in a cluster's `_fleet/`. */
export function sharedObjects(dist: OutputFolder, cluster: string, files: ClusterFiles): KubeObject[] {
  return [...files]
    .filter(([file]) => file.startsWith(SHARED_FOLDER))
    .flatMap(([file, text]) => readOutputObjects(text, dist.describe(cluster, file)));
}

/** Picks one cluster's sync objects from the shared objects of its host. */
export function wantedSyncs(
  ofHost: readonly KubeObject[],
  fleet: string,
  cluster: string,
  { source }: Pick<ResolvedDelivery, 'source'>,
): WantedSync[] {
  const own = ofHost.filter(({ metadata: { labels } }) => {
    return labels?.[FLEET_LABEL] === fleet && labels[CLUSTER_LABEL] === cluster;
  });
  const depth = source.type === 'git' ? source.path.split('/').length : 0;
  return own
    .filter(({ kind }) => kind === 'Kustomization' || kind === 'Application')
    .map((object) => {
      const path = valueAt(object, ['spec', 'path']) ?? valueAt(object, ['spec', 'source', 'path']) ?? '';
      const parts = String(path)
        .split('/')
        .filter((part) => part !== '' && part !== '.');
      const { kind, name } = Object(valueAt(object, ['spec', 'sourceRef'])) as { kind?: string; name?: string };
      return {
        object,
        source: own.find((other) => other.kind === kind && other.metadata.name === name),
        folder: [...parts.slice(depth), ''].join('/'),
      };
    });
}
