import type { Fleet } from '../config/fleet';
import { compareText } from '../core/data';
import { toProject } from '../project/project';
import { Build } from './build';
import type { ClusterFleet } from './cluster-fleet';
import { instanceFile } from './instance-file';

export interface SnapshotOptions {
  /** Fix it where instances expire, so that the snapshot holds on any day. @default `FLEET_NOW`, or else the present */
  readonly now?: Date;
}

export function snapshotInstance(fleet: Fleet | ClusterFleet, id: string, options: SnapshotOptions = {}): string {
  return instanceFile(toProject(fleet, process.cwd()), id, { now: options.now }).file.text;
}

export function snapshotCluster(fleet: Fleet | ClusterFleet, cluster: string, options: SnapshotOptions = {}): string {
  const build = new Build(toProject(fleet, process.cwd()), { clusters: [cluster], now: options.now });
  return [...build.clusters()]
    .flatMap(({ files }) => files)
    .sort((a, b) => compareText(a.path, b.path))
    .map((file) => file.text)
    .join('');
}
