import * as path from 'node:path';
import { error } from '../../core/problem';
import type { ResolvedDelivery } from '../../delivery/settings';
import type { ClusterStatus, Revisions, SyncError } from '../../delivery/status';
import type { KubeObject } from '../../kubernetes/objects';
import { RegistryClient } from '../../oci/registry';
import type { ClusterFolder, OutputFolder } from '../../output/output-folder';
import type { ResolvedCluster, ResolvedFleet } from '../../resolve/model';
import { withoutSecrets } from '../../secrets/values';
import { gitRevisions } from './git-revisions';
import { judgeCluster, unknownCluster } from './judge-cluster';
import { observe } from './observe';
import { ociRevisions } from './oci-revisions';
import { sharedObjects, wantedInstances, wantedSyncs } from './wanted';

/** Compares clusters with `dist/`, one look at a time. Close it when done. */
export class StatusProbe {
  private readonly ofHosts = new Map<string, KubeObject[]>();
  private registry: RegistryClient | undefined;

  constructor(
    private readonly fleet: ResolvedFleet,
    private readonly dist: OutputFolder,
    private readonly caFile: string | undefined,
  ) {}

  /** Why asking a cluster is of no use, if it is not. */
  obstacleFor(cluster: ResolvedCluster): string | undefined {
    const { name, delivery } = cluster;
    if (delivery === undefined) return 'it has no "delivery" setting, so there is no sync object to ask';
    const found = wantedSyncs(this.sharedBy(delivery.host), this.fleet.definition.name, name, delivery);
    return found.length > 0 ? undefined : `dist/${delivery.host} holds no sync object for it. Run "cdk8s-fleet synth"`;
  }

  async look(cluster: ResolvedCluster, timeoutMs: number): Promise<ClusterStatus> {
    const { name, delivery } = cluster;
    const disk = this.dist.scan(name);
    const instances = wantedInstances(this.dist, name, disk.files);
    const obstacle = this.obstacleFor(cluster);
    if (delivery === undefined || obstacle) return unknownCluster({ name, syncs: [], instances }, obstacle as string);

    const fleet = this.fleet.definition.name;
    const wanted = { name, instances, syncs: wantedSyncs(this.sharedBy(delivery.host), fleet, name, delivery) };
    const access = { fleet, context: this.contextOf(name), hostContext: this.contextOf(delivery.host), timeoutMs };
    const [revisions, seen] = await Promise.all([
      this.revisionsOf(name, delivery, disk, timeoutMs),
      observe(wanted, access),
    ]);
    if (typeof seen === 'string') return { ...unknownCluster(wanted, seen), wanted: revisions.wanted };
    const status = judgeCluster(wanted, seen, revisions);
    return { ...status, errors: this.masked(status.errors, cluster) };
  }

  close(): void {
    this.registry?.close();
  }

  private async revisionsOf(
    cluster: string,
    { source }: ResolvedDelivery,
    disk: ClusterFolder,
    timeoutMs: number,
  ): Promise<Revisions> {
    const folder = path.join(this.dist.folder, cluster);
    if (source.type === 'git') return gitRevisions(folder, disk, source);
    this.registry ??= new RegistryClient({ caFile: this.caFile });
    return ociRevisions(this.registry, source, folder, timeoutMs);
  }

  private sharedBy(host: string): KubeObject[] {
    const objects = this.ofHosts.get(host) ?? sharedObjects(this.dist, host, this.dist.read(host));
    this.ofHosts.set(host, objects);
    return objects;
  }

  private contextOf(name: string): string {
    return this.fleet.clusters.find((cluster) => cluster.name === name)?.definition.context ?? name;
  }

  /** An API server quotes what it refuses, and a message may be about more instances than it names. */
  private masked(errors: readonly SyncError[], { instances }: ResolvedCluster): SyncError[] {
    if (errors.length === 0) return [];
    const messages = [...new Set(errors.map(({ message }) => message))];
    let problems = messages.map((message) => error(message));
    for (const placed of instances) {
      const instance = this.fleet.resolveInstance(placed, []);
      if (instance) problems = withoutSecrets(problems, instance);
    }
    const shown = new Map(messages.map((message, index) => [message, problems[index]?.message as string]));
    return errors.map((found) => ({ ...found, message: shown.get(found.message) as string }));
  }
}
