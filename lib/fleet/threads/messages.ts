import { toJson } from '../../core/data';
import { sha256Hex } from '../../core/digest';
import type { Reads } from '../../exec/read-log';
import type { Conditions } from '../../project/conditions';
import type { Project } from '../../project/project';
import type { OutputFile } from '../../render/model';
import type { ResolvedCluster } from '../../resolve/model';
import type { BuiltCluster, ClusterSummary } from '../cluster-builder';

export interface RenderWork {
  /** Where the project is loaded from. */
  readonly folder: string;
  readonly conditions: Conditions & Pick<Project, 'leftAlone'>;
  readonly clusters: readonly string[];
  /** One for each of `clusters`. */
  readonly claims: Int32Array;
}

/** A built cluster, without the objects, which cost more to copy than the few that are needed cost to parse. */
export interface SentCluster {
  readonly name: string;
  readonly entries: string;
  readonly summary: ClusterSummary;
  readonly files: readonly Omit<OutputFile, 'objects'>[];
}

/** A cluster, and what was read for it. */
export interface Delivery extends SentCluster {
  readonly reads: Reads;
}

export function toSent(cluster: ResolvedCluster, { summary, files }: BuiltCluster): SentCluster {
  const texts = files.map(({ path, id, text }) => ({ path, id, text }));
  return { name: cluster.name, entries: entriesDigest(cluster), summary, files: texts };
}

export function entriesDigest({ instances, view, definition }: ResolvedCluster): string {
  const entries = instances.map(({ id, stage, declared }) => [id, stage.release, declared.props]);
  return sha256Hex(toJson([view.labels, definition.facts, definition.defaults, entries]));
}
