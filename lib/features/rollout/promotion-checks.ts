import { createHash } from 'node:crypto';
import type { Verification } from '../../config/verify';
import { DURATION_RULE, formatDuration, parseDuration } from '../../core/duration';
import { fail, failOnErrors } from '../../core/errors';
import { listSome, quote } from '../../core/text';
import { checkProject } from '../../fleet/check';
import { idsIn } from '../../fleet/summary';
import { OutputFolder } from '../../output/output-folder';
import { distOf, type Project } from '../../project/project';
import { resolveProject } from '../../project/resolve-project';
import type { ResolvedFleet } from '../../resolve/model';
import { type ClusterStatus, statusOf } from '../status';
import { nextStep, pinnedSince, type Step, type Wait, waveOnTrial } from './next-step';
import type { PromoteOptions } from './promote';
import { type RolloutStatus, readRolloutStatus, type WaveStatus } from './rollout-status';
import { runVerifiers } from './verify/run-verifiers';
import { liveHealth, offlineHealth, type WaveHealth } from './wave-health';

/** A template's next step, or why it has none. */
export interface Candidate {
  readonly status: RolloutStatus;
  readonly step: Step | string;
  /** The wave whose checks decide: the one before the step, or the last wave while it is on trial. */
  readonly checked: WaveStatus | undefined;
}

/** The outcome of one wave's promotion checks. */
export interface Findings {
  /** Empty if it has passed. */
  readonly waits: readonly Wait[];
  /** Why the release has failed there, if that is certain and the wave rolls back. */
  readonly failure?: string;
  /** What is worth recording of a wave that has passed. */
  readonly verified?: readonly string[];
}

/** By template, with the state of the project that they are about. */
export type Answers = ReadonlyMap<string, Findings & { readonly about: string }>;

/** Node's timers fire at once if they are set to more than 24 days. */
const LONGEST_TIMEOUT_MS = 86_400_000;

export async function findCandidates(
  project: Project,
  fleet: ResolvedFleet,
  { template, force }: PromoteOptions,
): Promise<Candidate[]> {
  failOnErrors(fleet.problems);
  const names = [...fleet.rollouts.keys()].filter((name) => !project.leftAlone?.has(name)).sort();
  const candidates: Candidate[] = [];
  for (const name of template === undefined ? names : [template]) {
    const status = await readRolloutStatus(project, fleet, name);
    const step = nextStep(status);
    const wave = typeof step === 'string' ? waveOnTrial(status) : step.blocker ? undefined : step.previousWave;
    candidates.push({ status, step, checked: force || status.paused ? undefined : wave });
  }
  return candidates;
}

/** Asks the clusters and runs `verify`. It is slow, and needs no lock: `confirmAnswers` notices what has changed since. */
export async function askWaves(project: Project, options: PromoteOptions, now: Date): Promise<Answers> {
  const { offline, timeout = '30s', caFile } = options;
  const timeoutMs = parseDuration(timeout) ?? fail(`the timeout is ${quote(timeout)}`, { hint: DURATION_RULE });
  if (timeoutMs === 0 || timeoutMs > LONGEST_TIMEOUT_MS) {
    fail(`the timeout is ${quote(timeout)}`, { hint: 'Give at least 1s, and at most 1d.' });
  }
  const fleet = resolveProject(project, { now });
  const candidates = await findCandidates(project, fleet, options);
  const describe = describer(project);
  const asked = candidates.flatMap(({ status, checked: wave }) =>
    wave ? [{ status, wave, about: describe(wave) }] : [],
  );
  const names = new Set(asked.flatMap(({ wave }) => clustersOf(wave)));
  const clusters = fleet.clusters.filter(({ name }) => names.has(name));
  const statuses: ClusterStatus[] = offline ? [] : await statusOf(project, fleet, clusters, options);

  const answers = asked.map(async ({ status, wave, about }) => {
    const health = offline ? offlineHealth(status, wave, now) : liveHealth(wave, statuses, now);
    const { template } = status;
    const { instances = [], since = pinnedSince(status, wave) } = health.running ?? {};
    const subject = { template, wave: wave.name, release: wave.release as string, instances };
    const question = { ...subject, since: new Date(since ?? now), now, caFile, timeoutMs };
    const findings = findingsOf(wave, health, health.running ? await runVerifiers(wave.verify, fleet, question) : []);
    // Offline, nothing says that the release has arrived, so it is not to blame.
    return [template, { ...findings, ...((offline || !wave.rollsBack) && { failure: undefined }), about }] as const;
  });
  return new Map(await Promise.all(answers));
}

function findingsOf(wave: WaveStatus, health: WaveHealth, results: readonly Required<Verification>[]): Findings {
  const waits = results
    .filter(({ passed }) => passed !== true)
    .map(({ passed, message }) => ({
      reason: `"${wave.name}" ${passed === false ? 'fails' : 'has no answer from'} ${message}`,
    }));
  const { tolerated = [] } = health;
  const notes = results.map(({ message }) => message);
  if (tolerated.length > 0) notes.push(`tolerated ${listSome(tolerated)}`);
  if (wave.pin?.onTrial && notes.length === 0) notes.push(`soaked for ${formatDuration(wave.soakMs)}`);
  return {
    waits: [...waits, ...health.waits],
    failure: health.failure ?? results.find(({ passed }) => passed === false)?.message,
    verified: notes.map((note) => `${wave.name}: ${note}`),
  };
}

/** The answers that still hold under the lock, by template. Any other is replaced with the reason why it does not. */
export function confirmAnswers(
  project: Project,
  fleet: ResolvedFleet,
  candidates: readonly Candidate[],
  answers: Answers,
): Map<string, Findings> {
  const clusters = [...new Set(candidates.flatMap(({ checked }) => clustersOf(checked)))];
  const stale = clusters.length > 0 ? idsIn(checkProject(project, { clusters, now: fleet.now })) : [];
  const describe = describer(project);

  function confirm(template: string, wave: WaveStatus): Findings {
    const answer = answers.get(template);
    const isCurrent = answer !== undefined && answer.about === describe(wave);
    const names = clustersOf(wave);
    const ids = stale.filter((id) => names.some((name) => id.startsWith(`${name}/`)));
    if (ids.length > 0) {
      const hint = 'Run "cdk8s-fleet synth", and deliver the result.';
      // Another template's stale files must not keep a broken release running.
      const failure = isCurrent && !ids.some((id) => id.split('/')[1] === template) ? answer.failure : undefined;
      return {
        waits: [{ reason: `dist/ is out of date where "${wave.name}" runs: ${listSome(ids, 5)}`, hint }],
        failure,
      };
    }
    if (isCurrent) return answer;
    return { waits: [{ reason: 'the project changed while the clusters were asked', hint: 'Run it again.' }] };
  }
  return new Map(
    candidates.flatMap(({ status: { template }, checked }) =>
      checked ? [[template, confirm(template, checked)]] : [],
    ),
  );
}

function clustersOf(wave: WaveStatus | undefined): string[] {
  return [...new Set(wave?.instances.map(({ cluster }) => cluster.name))];
}

/** Gives a text that changes with a wave's release, and with the contents of `dist/` where it runs. */
function describer(project: Project): (wave: WaveStatus) => string {
  const dist = new OutputFolder(distOf(project), project.root);
  const digests = new Map<string, string>();
  function digestOf(cluster: string): string | undefined {
    if (!digests.has(cluster)) {
      const hash = createHash('sha256');
      for (const file of dist.read(cluster)) hash.update(JSON.stringify(file));
      digests.set(cluster, hash.digest('hex'));
    }
    return digests.get(cluster);
  }
  return (wave) => [wave.name, wave.release, ...clustersOf(wave).map(digestOf)].join(' ');
}
