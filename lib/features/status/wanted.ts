import type { HealthChecks } from '../../config/health';
import { ENGINES } from '../../delivery';
import type { Engine, Sync } from '../../delivery/engine';
import { CLUSTER_LABEL, FLEET_LABEL, SHARED_FOLDER } from '../../delivery/layout';
import type { ResolvedDelivery } from '../../delivery/settings';
import { readHeader } from '../../formats/header';
import { readOutputObjects } from '../../formats/output-reader';
import type { KubeObject } from '../../kubernetes/objects';
import type { ClusterFiles } from '../../output/compare';
import type { OutputFolder } from '../../output/output-folder';

/** What `dist/` holds for one cluster. */
export interface WantedCluster {
  readonly name: string;
  readonly syncs: readonly WantedSync[];
  readonly instances: readonly WantedInstance[];
}

export interface WantedInstance {
  readonly id: string;
  /** In its cluster's folder. */
  readonly file: string;
  readonly release?: string;
  readonly objects: readonly KubeObject[];
  /** Its template's. */
  readonly health?: HealthChecks;
}

export interface WantedSync extends Sync {
  readonly engine: Engine;
  /** What it applies of the cluster's folder: empty, or ending with `/`. */
  readonly folder: string;
}

export function wantedInstances(dist: OutputFolder, cluster: string, files: ClusterFiles): WantedInstance[] {
  return [...files.keys()].sort().flatMap((file) => {
    if (file.startsWith(`${SHARED_FOLDER}/`)) return [];
    const [text, source] = [files.get(file) as string, dist.describe(cluster, file)];
    const { id = '', release } = readHeader(text, source) ?? {};
    // Markers are no instances. No template or instance has a name that starts with `_`.
    return id.includes('/_') ? [] : [{ id, file, release, objects: readOutputObjects(text, source) }];
  });
}

/** The objects in a cluster's `_fleet/`. */
export function sharedObjects(dist: OutputFolder, cluster: string, files: ClusterFiles): KubeObject[] {
  return [...files]
    .filter(([file]) => file.startsWith(`${SHARED_FOLDER}/`))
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
  return own.flatMap((object) => {
    // The settings may name another engine by now, and the cluster is compared with dist/.
    const engine = ENGINES.find(({ syncKind }) => syncKind === object.kind);
    if (engine === undefined) return [];
    const parts = String(engine.pathOf(object) ?? '')
      .split('/')
      .filter((part) => part !== '' && part !== '.');
    return [{ engine, object, source: engine.sourceOf?.(object, own), folder: [...parts.slice(depth), ''].join('/') }];
  });
}
