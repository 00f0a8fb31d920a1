import type { Project } from '../../project/project';
import type { ResolvedCluster, ResolvedFleet } from '../../resolve/model';
import type { ClusterStatus } from './cluster-status';
import type { StatusOptions, StatusResult } from './status';

export type { ClusterStatus, SyncStatus } from './cluster-status';
export type { InstanceStatus } from './instance-status';
export type { StatusOptions, StatusResult } from './status';
export type { SyncError } from './sync-errors';

/** Asks each cluster whether it runs what `dist/` holds, and how that is doing. It renders and changes nothing. */
export async function status(options: StatusOptions = {}): Promise<StatusResult> {
  return (require('./status') as typeof import('./status')).status(options);
}

/** `status`, for some clusters of a project that is already loaded. The results are in their order. */
export async function statusOf(
  project: Project,
  fleet: ResolvedFleet,
  clusters: readonly ResolvedCluster[],
  options?: Pick<StatusOptions, 'wait' | 'timeout' | 'caFile' | 'onProgress'>,
): Promise<ClusterStatus[]> {
  return (require('./status') as typeof import('./status')).statusOf(project, fleet, clusters, options);
}
