import * as path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DURATION_RULE, parseDuration } from '../../core/duration';
import { fail, failOnErrors } from '../../core/errors';
import type { Problem } from '../../core/problem';
import { nodeOf } from '../../core/schema-node';
import { quote } from '../../core/text';
import type { ResolvedDelivery } from '../../delivery/settings';
import type { Revisions } from '../../delivery/status';
import type { KubeObject } from '../../kubernetes/objects';
import { RegistryClient } from '../../oci/registry';
import { OutputFolder } from '../../output/output-folder';
import type { ClusterFolder } from '../../output/scan-folder';
import { loadProject } from '../../project/load-project';
import { type ClusterSelection, type CommandOptions, clockOf } from '../../project/options';
import { distOf, type Project } from '../../project/project';
import { resolveProject } from '../../project/resolve-project';
import { selectClusters } from '../../project/select';
import type { ResolvedCluster, ResolvedFleet } from '../../resolve/model';
import { hideSecrets, secretTexts } from '../../secrets/values';
import { type ClusterStatus, clusterStatus, unknownCluster } from './cluster-status';
import { gitRevisions } from './git-revisions';
import { observe } from './observe';
import { ociRevisions } from './oci-revisions';
import { record } from './record';
import { sharedObjects, wantedInstances, wantedSyncs } from './wanted';

export interface StatusOptions extends CommandOptions, ClusterSelection {
  /** Asks each cluster again until it is healthy, or the time is up. @default false */
  readonly wait?: boolean;
  /** How long to wait for each answer, or with `wait` for the whole fleet. @default '30s', or with `wait` '10m' */
  readonly timeout?: string;
  /** Appends the answers to the record that `history` reads with `applied`, and pushes that to `origin`. */
  readonly record?: boolean;
  /** A PEM file with a registry's private CA. */
  readonly caFile?: string;
}

export interface StatusResult {
  /** Whether every cluster is healthy on what `dist/` holds. */
  readonly healthy: boolean;
  readonly clusters: readonly ClusterStatus[];
  /** With `wait`: how long it went on. */
  readonly waitedSeconds?: number;
  /** With `record`: the record's new commit. Absent if the same answers were recorded in the last five minutes. */
  readonly recorded?: string;
  /** Warnings. Errors are thrown as a `FleetError`. */
  readonly problems: readonly Problem[];
}

const CLUSTERS_AT_ONCE = 8;
const [SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS] = [1000, 10_000];
/** The bounds of one call's timeout while waiting: the last call needs some time, and one that hangs must not take all. */
const [SHORTEST_CALL_MS, LONGEST_CALL_MS] = [10_000, 120_000];
const LONGEST_TIMEOUT_MS = 86_400_000;

export async function status(options: StatusOptions = {}): Promise<StatusResult> {
  const project = await loadProject(options.cwd);
  const fleet = resolveProject(project, options);
  failOnErrors(fleet.problems);
  const picked = selectClusters(fleet, options);
  if (picked.length === 0) fail('the fleet has no cluster', { hint: 'Add one to its "clusters".' });
  const start = performance.now();
  const clusters = await statusOf(project, fleet, picked, options);
  const waited = performance.now() - start;
  const { caFile } = options;
  const recorded = options.record
    ? await record(project, fleet, clusters, { now: clockOf(options), caFile })
    : undefined;
  return {
    healthy: clusters.every(({ state }) => state === 'healthy'),
    clusters,
    waitedSeconds: options.wait ? Math.round(waited / 100) / 10 : undefined,
    recorded,
    problems: fleet.problems,
  };
}

export async function statusOf(
  project: Project,
  fleet: ResolvedFleet,
  clusters: readonly ResolvedCluster[],
  options: Pick<StatusOptions, 'wait' | 'timeout' | 'caFile' | 'onProgress'> = {},
): Promise<ClusterStatus[]> {
  const { wait = false, timeout = wait ? '10m' : '30s', caFile, onProgress } = options;
  const timeoutMs = parseDuration(timeout) ?? fail(`the timeout is ${quote(timeout)}`, { hint: DURATION_RULE });
  if (timeoutMs === 0 || timeoutMs > LONGEST_TIMEOUT_MS) {
    fail(`the timeout is ${quote(timeout)}`, { hint: 'Give at least 1s, and at most 1d.' });
  }
  const probe = new StatusProbe(fleet, new OutputFolder(distOf(project), project.root), caFile);
  const start = performance.now();
  const left = (): number => start + timeoutMs - performance.now();
  const results: ClusterStatus[] = [];
  // A cluster that is not healthy yet goes to the back of the queue, so that it holds up no other.
  // The queue grows while it is worked on, which p-map does not allow.
  const queue = clusters.map((cluster, index) => ({ cluster, index, due: start }));
  let done = 0;
  let isOver = false;

  async function work(): Promise<void> {
    for (let next = queue.shift(); next && !isOver; next = queue.shift()) {
      const { cluster, index, due } = next;
      if (results[index] && left() <= 0) continue;
      if (results[index]) await sleep(Math.max(0, Math.min(due - performance.now(), left())));
      const callMs = wait ? clamp(left(), Math.min(SHORTEST_CALL_MS, timeoutMs), LONGEST_CALL_MS) : timeoutMs;
      const result = await probe.ask(cluster, callMs);
      results[index] = withStages(result, cluster);
      // Waiting cannot help a cluster that has no sync object in dist/.
      if (!wait || result.state === 'healthy') done++;
      else if (result.syncs.length > 0) {
        const now = performance.now();
        queue.push({ cluster, index, due: now + clamp((now - start) / 10, SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS) });
      }
      onProgress?.({ task: wait ? 'Waiting: healthy clusters' : 'Asking clusters', done, total: clusters.length });
    }
  }

  try {
    await Promise.all(Array.from({ length: CLUSTERS_AT_ONCE }, work));
    return results;
  } finally {
    isOver = true;
    probe.close();
  }
}

function withStages(status: ClusterStatus, cluster: ResolvedCluster): ClusterStatus {
  const stages = new Map(cluster.instances.map(({ id, stage }) => [id, stage]));
  const instances = status.instances.map((instance) => {
    const stage = stages.get(instance.id);
    return { ...instance, wave: stage?.wave, held: stage?.isHeld || undefined };
  });
  return { ...status, instances };
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

/** Asks clusters, and compares their answers with `dist/`. Close it when done. */
class StatusProbe {
  private readonly ofHosts = new Map<string, KubeObject[]>();
  private registry: RegistryClient | undefined;

  constructor(
    private readonly fleet: ResolvedFleet,
    private readonly dist: OutputFolder,
    private readonly caFile: string | undefined,
  ) {}

  async ask(cluster: ResolvedCluster, timeoutMs: number): Promise<ClusterStatus> {
    const { name, delivery } = cluster;
    const disk = this.dist.scan(name);
    const fleet = this.fleet.definition.name;
    const instances = wantedInstances(this.dist, name, disk.files).map((instance) => {
      // That of the working copy, since a mistake in a release's could never be corrected.
      const { health } = this.fleet.templates.get(instance.id.split('/')[1] as string)?.props ?? {};
      return { ...instance, health };
    });
    const syncs = delivery ? wantedSyncs(this.sharedBy(delivery.host), fleet, name, delivery) : [];
    const wanted = { name, instances, syncs };
    if (!delivery) return unknownCluster(wanted, 'it has no "delivery" setting, so there is no sync object to ask');
    if (syncs.length === 0) {
      return unknownCluster(wanted, `dist/${delivery.host} holds no sync object for it. Run "cdk8s-fleet synth"`);
    }

    const access = { fleet, context: this.contextOf(name), hostContext: this.contextOf(delivery.host), timeoutMs };
    const [revisions, seen] = await Promise.all([
      this.revisionsOf(name, delivery, disk, timeoutMs),
      observe(wanted, access),
    ]);
    if (typeof seen === 'string') return { ...unknownCluster(wanted, seen), wanted: revisions.wanted };
    return clusterStatus(wanted, seen, revisions, this.hiderOf(cluster));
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

  /** Hides the secret values of every instance: an API server quotes what it refuses, and may not say whose it is. */
  private hiderOf({ instances }: ResolvedCluster): (text: string) => string {
    const shown = new Map<string, string>();
    let secrets: string[] | undefined;
    return (text) => {
      secrets ??= instances.flatMap((placed) => {
        const instance = this.fleet.resolveInstance(placed, []);
        return instance ? secretTexts(nodeOf(instance.template.values), instance.values) : [];
      });
      if (!shown.has(text)) shown.set(text, hideSecrets(text, secrets));
      return shown.get(text) as string;
    };
  }
}
