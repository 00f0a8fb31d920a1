import { createHash } from 'node:crypto';
import { formatDuration } from '../../core/duration';
import { failOnErrors } from '../../core/errors';
import { listSome } from '../../core/text';
import { checkProject } from '../../fleet/check';
import { idsIn } from '../../fleet/summary';
import { OutputFolder } from '../../output/output-folder';
import { distOf, type Project } from '../../project/project';
import { resolveProject } from '../../project/resolve-project';
import type { ResolvedFleet } from '../../resolve/model';
import { HEAD } from '../../resolve/releases/names';
import type { ClusterStatus, InstanceStatus } from '../status';
import { statusOf } from '../status';
import { nextStep, pinnedSince, type Step, soakEnd, type Wait } from './next-step';
import type { PromoteOptions } from './promote';
import { type RolloutStatus, readRolloutStatus, type WaveStatus } from './rollout-status';

/** A template's next step, or why it has none, and what that waits for. */
interface Candidate {
  readonly status: RolloutStatus;
  readonly step: Step | string;
  readonly waits: readonly Wait[];
}

/** What a cluster answered, and to which contents of `dist/`. */
type Answers = ReadonlyMap<string, { readonly status: ClusterStatus; readonly digest: string }>;

/** Asks the clusters whose health decides. It is slow, and needs no lock: `checkSteps` notices what has changed since. */
export async function askClusters(project: Project, options: PromoteOptions, now: Date): Promise<Answers> {
  const fleet = resolveProject(project, { now });
  const candidates = await findSteps(project, fleet, options);
  const names = new Set(candidates.flatMap((candidate) => clustersOf(previousWaveOf(candidate))));
  const clusters = fleet.clusters.filter(({ name }) => names.has(name));
  const digests = clusters.map(({ name }) => outputDigest(project, name));
  const statuses = await statusOf(project, fleet, clusters, options);
  return new Map(statuses.map((status, index) => [status.name, { status, digest: digests[index] as string }]));
}

/** Each template's next step, and what it waits for. With no `answers`, only the soak time counts. */
export async function checkSteps(
  project: Project,
  fleet: ResolvedFleet,
  options: PromoteOptions,
  answers: Answers | undefined,
): Promise<Candidate[]> {
  const candidates = await findSteps(project, fleet, options);
  if (options.force) return candidates.map((candidate) => ({ ...candidate, waits: [] }));
  const clusters = [...new Set(candidates.flatMap((candidate) => clustersOf(previousWaveOf(candidate))))];
  const stale = clusters.length > 0 ? idsIn(checkProject(project, { clusters, now: fleet.now })) : [];

  function waitsOf(status: RolloutStatus, previousWave: WaveStatus): Wait[] {
    const names = clustersOf(previousWave);
    const ids = stale.filter((id) => names.some((name) => id.startsWith(`${name}/`)));
    if (ids.length > 0) {
      const hint = 'Run "cdk8s-fleet synth", and deliver the result.';
      return [{ reason: `dist/ is out of date where "${previousWave.name}" runs: ${listSome(ids, 5)}`, hint }];
    }
    if (answers === undefined) return offlineWaits(status, previousWave, fleet.now);
    if (names.some((name) => answers.get(name)?.digest !== outputDigest(project, name))) {
      return [{ reason: 'the project changed while the clusters were asked', hint: 'Run it again.' }];
    }
    const statuses = names.map((name) => answers.get(name)?.status as ClusterStatus);
    return liveWaits(previousWave, statuses, fleet.now);
  }
  return candidates.map((candidate) => {
    const previousWave = previousWaveOf(candidate);
    return previousWave ? { ...candidate, waits: waitsOf(candidate.status, previousWave) } : candidate;
  });
}

async function findSteps(project: Project, fleet: ResolvedFleet, { template }: PromoteOptions): Promise<Candidate[]> {
  failOnErrors(fleet.problems);
  const candidates: Candidate[] = [];
  for (const name of template === undefined ? [...fleet.rollouts.keys()].sort() : [template]) {
    const status = await readRolloutStatus(project, fleet, name);
    const step = nextStep(status);
    candidates.push({ status, step, waits: typeof step !== 'string' && step.blocker ? [step.blocker] : [] });
  }
  return candidates;
}

function previousWaveOf({ step }: Candidate): WaveStatus | undefined {
  return typeof step === 'string' || step.blocker ? undefined : step.previousWave;
}

function clustersOf(wave: WaveStatus | undefined): string[] {
  return [...new Set(wave?.instances.map(({ cluster }) => cluster.name))];
}

function outputDigest(project: Project, cluster: string): string {
  const hash = createHash('sha256');
  for (const file of new OutputFolder(distOf(project), project.root).read(cluster)) hash.update(JSON.stringify(file));
  return hash.digest('hex');
}

const SHOWN = 5;

/** The gate under `--offline`, where only the soak time counts. */
export function offlineWaits(status: RolloutStatus, previousWave: WaveStatus, now: Date): Wait[] {
  if (previousWave.soakMs === 0) return [];
  const since = pinnedSince(status, previousWave);
  if (since !== undefined) return soakWaits(previousWave, `has had ${previousWave.release}`, since, now);
  const reason = `rollout.yaml does not say since when "${previousWave.name}" has had ${previousWave.release}`;
  return [{ reason, hint: 'Leave out --offline, or pass --force with a --reason.' }];
}

/** The gate on what the previous wave's clusters answered. It is open if there is nothing to wait for. */
export function liveWaits(previousWave: WaveStatus, clusters: readonly ClusterStatus[], now: Date): Wait[] {
  const problems = new Map(clusters.map((cluster) => [cluster.name, clusterProblem(cluster)]));
  const seen = new Map(clusters.flatMap(({ instances }) => instances.map((one) => [one.id, one] as const)));
  const reasons = new Set<string>();
  for (const { id, cluster } of previousWave.instances) {
    const reason = problems.get(cluster.name) ?? instanceProblem(id, seen.get(id), previousWave.pin?.release ?? HEAD);
    if (reason !== undefined) reasons.add(reason);
  }
  if (reasons.size > 0) {
    const more = reasons.size > SHOWN ? [`${reasons.size - SHOWN} more, which "cdk8s-fleet status" shows`] : [];
    return [...[...reasons].slice(0, SHOWN), ...more].map((reason) => ({ reason }));
  }
  if (previousWave.soakMs === 0) return [];

  const undated = previousWave.instances.map(({ id }) => id).filter((id) => seen.get(id)?.healthySince === undefined);
  if (undated.length > 0) {
    const reason = `the cluster does not record since when these have been healthy: ${listSome(undated, SHOWN)}`;
    return [{ reason, hint: 'Pass --offline to count the soak from rollout.yaml.' }];
  }
  const times = previousWave.instances.map(({ id }) => seen.get(id)?.healthySince as string);
  const since = times.sort().at(-1) as string;
  return soakWaits(previousWave, `has been healthy on ${previousWave.release}`, since, now);
}

/** What is wrong with a whole cluster. A failed sync counts, and another template's unhealthy instance does not. */
function clusterProblem({ name, state, reason, syncs, errors, instances }: ClusterStatus): string | undefined {
  const failed = syncs.find((sync) => sync.state === 'failed');
  if (failed) {
    const error = errors.find(({ sync }) => sync === failed.name);
    const subject = error?.instance ? ` on ${error.instance}` : '';
    return `the sync of ${name} failed${subject}: ${error?.message.replace(/\s+/g, ' ') ?? failed.reason}`;
  }
  const isSilent = state === 'unknown' && instances.every((instance) => instance.state === 'unknown');
  return isSilent ? `the state of ${name} is unknown: ${reason}` : undefined;
}

function instanceProblem(id: string, seen: InstanceStatus | undefined, wanted: string): string | undefined {
  if (seen === undefined) return `${id} is not in dist/`;
  if (seen.state !== 'healthy') return `${id} is ${seen.state}: ${seen.reason}`;
  // An instance with no objects carries no release.
  const release = seen.release ?? seen.wantedRelease;
  return release === wanted ? undefined : `${id} runs ${release ?? 'no release'}, not ${wanted}`;
}

function soakWaits(previousWave: WaveStatus, what: string, since: string, now: Date): Wait[] {
  const until = soakEnd(previousWave, since);
  const left = Date.parse(until) - now.getTime();
  if (left <= 0) return [];
  const soak = `its soak of ${formatDuration(previousWave.soakMs)} lasts until ${until}, ${formatDuration(left)} from now`;
  return [{ reason: `"${previousWave.name}" ${what} since ${since}, and ${soak}`, until }];
}
