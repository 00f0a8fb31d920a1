import { setTimeout as sleep } from 'node:timers/promises';
import { DURATION_RULE, parseDuration } from '../../core/duration';
import { fail, failOnErrors } from '../../core/errors';
import type { Problem } from '../../core/problem';
import { quote } from '../../core/text';
import type { ClusterStatus } from '../../delivery/status';
import { OutputFolder } from '../../output/output-folder';
import { loadProject } from '../../project/load-project';
import type { ClusterSelection, CommandOptions } from '../../project/options';
import { distOf, type Project } from '../../project/project';
import { resolveProject } from '../../project/resolve-project';
import { selectClusters } from '../../project/select';
import type { ResolvedCluster, ResolvedFleet } from '../../resolve/model';
import { StatusProbe } from './probe';

export interface StatusOptions extends CommandOptions, ClusterSelection {
  /** Asks each cluster again until it is healthy, or the time is up. @default false */
  readonly wait?: boolean;
  /** How long to wait for each answer, or with `wait` for the whole fleet. @default '30s', or with `wait` '10m' */
  readonly timeout?: string;
  /** A PEM file with a registry's private CA. */
  readonly caFile?: string;
}

export interface StatusResult {
  /** Whether every cluster is healthy on what `dist/` holds. */
  readonly healthy: boolean;
  readonly clusters: readonly ClusterStatus[];
  /** With `wait`: how long it went on. */
  readonly waitedSeconds?: number;
  /** Warnings. Errors are thrown as a `FleetError`. */
  readonly problems: readonly Problem[];
}

const CLUSTERS_AT_ONCE = 8;
const [SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS] = [1000, 10_000];
/** While waiting, for each answer. The last look needs some time, and one lost answer must not use up the wait. */
const [SHORTEST_CALL_MS, LONGEST_CALL_MS] = [10_000, 120_000];
const LONGEST_TIMEOUT_MS = 86_400_000;

/** Asks each cluster whether it runs what `dist/` holds, and how that is doing. It renders and changes nothing. */
export async function status(options: StatusOptions = {}): Promise<StatusResult> {
  const project = await loadProject(options.cwd);
  const fleet = resolveProject(project, options);
  failOnErrors(fleet.problems);
  const picked = selectClusters(fleet, options);
  if (picked.length === 0) fail('the fleet has no cluster', { hint: 'Add one to its "clusters".' });
  const start = performance.now();
  const clusters = await statusOf(project, fleet, picked, options);
  return {
    healthy: clusters.every(({ state }) => state === 'healthy'),
    clusters,
    waitedSeconds: options.wait ? Math.round((performance.now() - start) / 100) / 10 : undefined,
    problems: fleet.problems,
  };
}

/** `status`, for some clusters of a project that is already loaded. The results are in their order. */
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
  // A cluster that is not there yet goes to the back, so a slow one holds up no other.
  const queue = clusters.map((cluster, index) => ({ cluster, index, due: start }));
  let done = 0;
  let isOver = false;

  async function work(): Promise<void> {
    for (let next = queue.shift(); next && !isOver; next = queue.shift()) {
      const { cluster, index, due } = next;
      if (results[index] && left() <= 0) continue;
      if (results[index]) await sleep(Math.max(0, Math.min(due - performance.now(), left())));
      const callMs = wait ? clamp(left(), Math.min(SHORTEST_CALL_MS, timeoutMs), LONGEST_CALL_MS) : timeoutMs;
      const result = await probe.look(cluster, callMs);
      results[index] = withStages(result, cluster);
      if (!wait || result.state === 'healthy') done++;
      else if (probe.obstacleFor(cluster) === undefined) {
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
