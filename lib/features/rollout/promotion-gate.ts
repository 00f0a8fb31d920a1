import { createHash } from 'node:crypto';
import { failOnErrors } from '../../core/errors';
import { listSome } from '../../core/text';
import { checkProject } from '../../fleet/check';
import { OutputFolder } from '../../output/output-folder';
import { distOf, type Project } from '../../project/project';
import { resolveProject } from '../../project/resolve-project';
import type { ResolvedFleet } from '../../resolve/model';
import type { ClusterStatus } from '../status';
import { statusOf } from '../status/status';
import { nextStep, type Step, type Wait } from './next-step';
import type { PromoteOptions } from './promote';
import { readStanding, type Standing, type WaveStanding } from './rollout-status';
import { liveWaits, offlineWaits } from './wave-health';

/** A template's next step, or why it has none, and what that waits for. */
export interface Candidate {
  readonly standing: Standing;
  readonly step: Step | string;
  readonly waits: readonly Wait[];
}

/** What a cluster answered, and to which contents of `dist/`. */
export type Answers = ReadonlyMap<string, { readonly status: ClusterStatus; readonly digest: string }>;

/** Asks the clusters whose health decides. It is slow, and needs no lock: `judgeSteps` notices what has changed since. */
export async function askClusters(project: Project, options: PromoteOptions, now: Date): Promise<Answers> {
  const fleet = resolveProject(project, { now });
  const candidates = await findSteps(project, fleet, options);
  const names = new Set(candidates.flatMap((candidate) => clustersOf(witnessOf(candidate))));
  const clusters = fleet.clusters.filter(({ name }) => names.has(name));
  const digests = clusters.map(({ name }) => outputDigest(project, name));
  const statuses = await statusOf(project, fleet, clusters, options);
  return new Map(statuses.map((status, index) => [status.name, { status, digest: digests[index] as string }]));
}

/** With no `answers`, only time counts. */
export async function judgeSteps(
  project: Project,
  fleet: ResolvedFleet,
  options: PromoteOptions,
  answers: Answers | undefined,
): Promise<Candidate[]> {
  const candidates = await findSteps(project, fleet, options);
  if (options.force) return candidates.map((candidate) => ({ ...candidate, waits: [] }));
  const clusters = [...new Set(candidates.flatMap((candidate) => clustersOf(witnessOf(candidate))))];
  const stale = clusters.length > 0 ? staleIds(project, clusters, fleet.now) : [];

  function waitsOf(standing: Standing, witness: WaveStanding): Wait[] {
    const names = clustersOf(witness);
    const ids = stale.filter((id) => names.some((name) => id.startsWith(`${name}/`)));
    if (ids.length > 0) {
      const hint = 'Run "cdk8s-fleet synth", and deliver the result.';
      return [{ reason: `dist/ is out of date where "${witness.name}" runs: ${listSome(ids, 5)}`, hint }];
    }
    if (answers === undefined) return offlineWaits(standing, witness, fleet.now);
    if (names.some((name) => answers.get(name)?.digest !== outputDigest(project, name))) {
      return [{ reason: 'the project changed while the clusters were asked', hint: 'Run it again.' }];
    }
    const statuses = names.map((name) => answers.get(name)?.status as ClusterStatus);
    return liveWaits(witness, statuses, fleet.now);
  }
  return candidates.map((candidate) => {
    const witness = witnessOf(candidate);
    return witness ? { ...candidate, waits: waitsOf(candidate.standing, witness) } : candidate;
  });
}

async function findSteps(project: Project, fleet: ResolvedFleet, { template }: PromoteOptions): Promise<Candidate[]> {
  failOnErrors(fleet.problems);
  const candidates: Candidate[] = [];
  for (const name of template === undefined ? [...fleet.rollouts.keys()].sort() : [template]) {
    const standing = await readStanding(project, fleet, name);
    const step = nextStep(standing);
    candidates.push({ standing, step, waits: typeof step !== 'string' && step.obstacle ? [step.obstacle] : [] });
  }
  return candidates;
}

function witnessOf({ step }: Candidate): WaveStanding | undefined {
  return typeof step === 'string' || step.obstacle ? undefined : step.witness;
}

function clustersOf(wave: WaveStanding | undefined): string[] {
  return [...new Set(wave?.instances.map(({ cluster }) => cluster.name))];
}

function staleIds(project: Project, clusters: readonly string[], now: Date): string[] {
  const result = checkProject(project, { clusters, now });
  return [result, result.shared].flatMap(({ added, changed, removed }) => [...added, ...changed, ...removed]);
}

function outputDigest(project: Project, cluster: string): string {
  const hash = createHash('sha256');
  for (const file of new OutputFolder(distOf(project), project.root).read(cluster)) hash.update(JSON.stringify(file));
  return hash.digest('hex');
}
