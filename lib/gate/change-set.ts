import type { EngineName } from '../delivery/settings';
import { readHeader } from '../formats/header';
import type { KubeObject } from '../kubernetes/objects';
import type { ClusterComparison, FormerFile } from '../output/compare';
import type { OutputFile } from '../render/model';
import type { PlacedInstance, ResolvedCluster } from '../resolve/model';
import { type Pairing, pairObjects } from './pair-objects';

/** What the rules know of a cluster besides its files. */
export interface ClusterContext {
  readonly now: Date;
  readonly hasLeftFleet: boolean;
  readonly kubernetesVersion?: string | undefined;
  readonly engine?: EngineName | undefined;
  /** What it has besides its files: the fleet's CRDs, and the objects that were saved from it. */
  readonly installed?: readonly KubeObject[] | undefined;
  /** Those that it has after the change, with their waves. */
  readonly instances: readonly PlacedInstance[];
}

/** `cluster` is absent for one that has left the fleet. */
export function contextOf(
  cluster: ResolvedCluster | undefined,
  now: Date,
  installed?: readonly KubeObject[],
): ClusterContext {
  const { view, delivery, instances = [] } = cluster ?? {};
  return {
    now,
    hasLeftFleet: !cluster,
    kubernetesVersion: view?.kubernetesVersion,
    engine: delivery?.engine,
    installed,
    instances,
  };
}

/** All that a cluster's engine reads, before and after a change. */
export interface ChangeSet extends ClusterComparison, ClusterContext, Pairing {
  /** The files after the change. */
  readonly files: readonly OutputFile[];
  /** The ids that have no file any more. */
  readonly gone: ReadonlySet<string>;
  /** Those of them that the baseline records as ephemeral, or as past a deadline. New sources cannot add one. */
  readonly expired: ReadonlySet<string>;
}

/** An engine stops at a folder that is gone, so a cluster that leaves the fleet with all of its files keeps running. */
export function isAbandoned({ hasLeftFleet, files }: ChangeSet): boolean {
  return hasLeftFleet && files.length === 0;
}

export function toChangeSet(
  comparison: ClusterComparison,
  context: ClusterContext,
  pairing: Pairing = pairObjects(comparison),
): ChangeSet {
  const { cluster, unchanged, fresh, former } = comparison;
  const files = [...unchanged, ...fresh];
  const staying = new Set(former.some((file) => file.isGone) ? files.map((file) => file.id) : []);
  const gone = former.filter((file) => file.isGone && !staying.has(file.id));
  const hasExpired = ({ text, source }: FormerFile): boolean => {
    const { expiresAt = '', ephemeral = false } = readHeader(text, source) ?? {};
    // A cluster that runs only previews must not leave the fleet unasked.
    return (ephemeral && !context.hasLeftFleet) || Date.parse(expiresAt) <= context.now.getTime();
  };
  return {
    ...context,
    ...pairing,
    cluster,
    unchanged,
    fresh,
    former,
    files,
    gone: new Set(gone.map((file) => file.id)),
    expired: new Set(gone.filter(hasExpired).map((file) => file.id)),
  };
}
