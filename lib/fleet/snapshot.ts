import type { Fleet } from '../config/fleet';
import { compareText } from '../core/data';
import { fail } from '../core/errors';
import { suggest } from '../core/text';
import { toProject } from '../project/project';
import type { OutputFile } from '../render/model';
import { Build } from './build';
import type { ClusterFleet } from './cluster-fleet';

export interface SnapshotOptions {
  /** Fix it where instances expire, so that the snapshot holds on any day. @default `FLEET_NOW`, or else the present */
  readonly now?: Date;
}

export function snapshotInstance(fleet: Fleet | ClusterFleet, id: string, options: SnapshotOptions = {}): string {
  const files = filesOf(fleet, id.split('/')[0] as string, options);
  const ids = files.map((file) => file.id);
  return (
    files[ids.indexOf(id)]?.text ?? fail(`"${id}" is not in the fleet, or has expired`, { hint: suggest(id, ids) })
  );
}

export function snapshotCluster(fleet: Fleet | ClusterFleet, cluster: string, options: SnapshotOptions = {}): string {
  return filesOf(fleet, cluster, options)
    .sort((a, b) => compareText(a.path, b.path))
    .map((file) => file.text)
    .join('');
}

function filesOf(fleet: Fleet | ClusterFleet, cluster: string, { now }: SnapshotOptions): OutputFile[] {
  const build = new Build(toProject(fleet, process.cwd()), { clusters: [cluster], now });
  return [...build.clusters()].flatMap(({ files }) => files);
}
