import { groupBy } from '../../core/data';
import { fail } from '../../core/errors';
import { findGitFolder } from '../../exec/git';
import { readManifest } from '../../oci/artifact';
import { RegistryClient } from '../../oci/registry';
import { distOf, type Project } from '../../project/project';
import type { ResolvedFleet } from '../../resolve/model';
import { type AppliedObservation, type AppliedRevision, recordObservations } from '../history';
import type { ClusterStatus } from './cluster-status';

/** Appends what the clusters answered to the record. It holds no reasons, since a server's message may quote anything. */
export async function record(
  project: Project,
  fleet: ResolvedFleet,
  statuses: readonly ClusterStatus[],
  { now, caFile }: { readonly now: Date; readonly caFile: string | undefined },
): Promise<string | undefined> {
  const folder =
    findGitFolder(distOf(project)) ??
    fail('the project is not in a git repository, so there is nowhere to record', { hint: 'Run this in a clone.' });
  const registry = new RegistryClient({ caFile });

  async function commitOf({ name }: ClusterStatus, revision: string): Promise<string | undefined> {
    const source = fleet.clusters.find((cluster) => cluster.name === name)?.delivery?.source;
    if (source?.type !== 'oci') return revision.replace(/^sha256:/, '');
    // The digest is worth recording even while the registry gives no answer.
    const manifest = await registry
      .repository(source)
      .getManifest(revision)
      .catch(() => undefined);
    const artifact = manifest && readManifest(manifest.bytes);
    return artifact?.isUncommitted ? undefined : artifact?.commit;
  }

  const seen = new Map<string, AppliedObservation>();
  try {
    for (const status of statuses) {
      const revisions: AppliedRevision[] = [];
      for (const syncs of groupBy(status.syncs, ({ applied = '' }) => applied)) {
        const revision = syncs[0]?.applied;
        if (revision)
          revisions.push({ revision, commit: await commitOf(status, revision), folders: syncs.map((it) => it.folder) });
      }
      const unhealthy = status.instances.filter(({ health }) => health !== 'healthy' && health !== 'unknown');
      seen.set(status.name, { state: status.state, revisions, unhealthy: unhealthy.map(({ id }) => id) });
    }
  } finally {
    registry.close();
  }
  return recordObservations(folder, seen, statuses.length === fleet.clusters.length, now);
}
