import { FleetError, fail } from '../../core/errors';
import { error, warning } from '../../core/problem';
import { formatTimestamp } from '../../core/time';
import { type Change, changeSources, type Draft, type EditOptions, type EditResult } from '../../fleet/change-sources';
import { loadProject } from '../../project/load-project';
import { clockOf } from '../../project/options';
import { resolveProject, withoutBrokenTemplates } from '../../project/resolve-project';
import type { Pin, RolloutState } from '../../resolve/rollout/model';
import { pauseWaits, type Step, type Wait, windowWaits } from './next-step';
import { type Answers, askWaves, type Candidate, confirmAnswers, findCandidates } from './promotion-checks';
import { saveRollout } from './rollout-file';
import type { RolloutStatus, WaveStatus } from './rollout-status';
import { type FailedRelease, undoFailedReleases } from './undo-failures';

export interface PromoteOptions extends EditOptions {
  /** @default every template that can move, and waiting is then no refusal */
  readonly template?: string;
  /** Asks no cluster, and counts the soak from `rollout.yaml`. */
  readonly offline?: boolean;
  /** Skips the promotion checks and the window, but not a pause. It needs a `template` and a `reason`. */
  readonly force?: boolean;
  /** Recorded in the pin. */
  readonly reason?: string;
  /** How long to wait for each cluster's answer, and for each `verify`. @default '30s' */
  readonly timeout?: string;
  /** A PEM file with the private CA of a registry or of Prometheus. */
  readonly caFile?: string;
}

export interface Promotion {
  readonly template: string;
  readonly wave: string;
  readonly release: string;
  readonly previous: string;
  /** How many instances get the release. */
  readonly instances: number;
  /** The ids of the wave's instances that a hold keeps where they are. */
  readonly held: readonly string[];
  /** The wave that was checked. Absent when forced, or when no earlier wave has an instance. */
  readonly after?: string;
  readonly forced: boolean;
  /** What that wave's `verify` found, and what it tolerated. */
  readonly verified: readonly string[];
}

/** A release that has passed the last wave's own checks. */
export interface CompletedRollout {
  readonly template: string;
  readonly wave: string;
  readonly release: string;
  readonly verified: readonly string[];
}

export interface WaitingPromotion {
  readonly template: string;
  readonly wave: string;
  readonly release: string;
  readonly reasons: readonly string[];
  /** When the soak is over and the window is open, if only those are left. */
  readonly until?: string;
}

export interface PromoteResult extends EditResult {
  readonly promoted: readonly Promotion[];
  /** Empty when a template is named: its refusal is thrown. */
  readonly waiting: readonly WaitingPromotion[];
  /** The templates with nothing to promote. */
  readonly idle: readonly { readonly template: string; readonly reason: string }[];
  readonly completed: readonly CompletedRollout[];
  /** What `onFailure` took back. A run that rolls back does nothing else. */
  readonly rolledBack: readonly FailedRelease[];
}

type Details = Omit<PromoteResult, keyof EditResult>;

export async function promote(options: PromoteOptions = {}): Promise<PromoteResult> {
  const { template, force = false, reason } = options;
  if (force && template === undefined) fail('--force needs a template', { hint: 'Name the one to promote.' });
  if (force && !reason?.trim()) fail('--force needs a --reason', { hint: 'Say why: it is recorded in rollout.yaml.' });
  // The clock is read before the clusters are asked, so that a soak counts only time that their answers cover.
  const now = clockOf(options);
  const project = withoutBrokenTemplates(await loadProject(options.cwd), now, template ? [template] : []);
  const answers = await askWaves(project, options, now);

  // A rollback goes alone, so that nothing which is wrong with another template can hold it up.
  const undone = await undoFailedReleases({ ...options, now }, answers);
  if (undone !== undefined) return { promoted: [], waiting: [], idle: [], completed: [], ...undone };

  const finished: string[] = [];
  const result = await changeSources({ ...options, now }, (draft) => decide(draft, options, answers, finished));
  const notes = finished.map((name) =>
    warning(`an interrupted promotion of ${name} is finished, and its soak starts now`),
  );
  return { ...result, problems: [...result.problems, ...notes] };
}

async function decide(
  draft: Draft,
  options: PromoteOptions,
  answers: Answers,
  finished: string[],
): Promise<Change<Details>> {
  const fleet = resolveProject(draft.project, draft);
  const candidates = await findCandidates(draft.project, fleet, options);
  const findings = confirmAnswers(draft.project, fleet, candidates, answers);
  const promoted: Promotion[] = [];
  const waiting: WaitingPromotion[] = [];
  const idle: Details['idle'][number][] = [];
  const completed: CompletedRollout[] = [];
  for (const candidate of candidates) {
    const { status, step, checked } = candidate;
    const { template, state, releases } = status;
    const { waits: ofChecks = [], verified = [] } = findings.get(template) ?? {};
    const waits = [...waitsBefore(candidate, options, draft.now), ...ofChecks];
    const interrupted = finishInterrupted(draft, status);
    if (interrupted) {
      promoted.push(interrupted);
      finished.push(template);
    } else if (typeof step !== 'string') {
      if (waits.length === 0) promoted.push(pinRelease(draft, status, step, verified, options));
      else if (options.template !== undefined) throw refusal(template, step, waits);
      else waiting.push(waitingFor(template, step, waits));
    } else if (checked === undefined) {
      if (options.force && state.rolledBack.includes(releases.at(-1) as string)) {
        throw new FleetError([error(`${template} cannot be promoted: ${step}`)], { refused: true });
      }
      idle.push({ template, reason: step });
    } else if (waits.length === 0) completed.push(endTrial(draft, status, checked, verified));
    else {
      const reasons = waits.map((wait) => wait.reason).join('; ');
      idle.push({ template, reason: `${checked.release} is on trial in "${checked.name}": ${reasons}` });
    }
  }
  const tasks = Object.fromEntries(promoted.map((promotion) => [`promote/${promotion.template}`, promotion]));
  // A rollback that was killed has saved its pins, and left `dist/` to the next run.
  const isUnfinished = Object.keys(draft.journal.edit.files).some((file) => file.endsWith('/rollout.yaml'));
  const details = { promoted, waiting, idle, completed, rolledBack: [] };
  return { details, tasks, isSourcesOnly: promoted.length === 0 && !isUnfinished };
}

/** What holds a step up, whatever the clusters say. Not even `--force` overrides a pause. */
function waitsBefore({ status, step }: Candidate, { force }: PromoteOptions, now: Date): Wait[] {
  if (typeof step === 'string') return [];
  if (force || status.paused) return pauseWaits(status);
  return step.blocker ? [step.blocker] : windowWaits(step.wave, now);
}

function waitingFor(template: string, { wave, release }: Step, waits: readonly Wait[]): WaitingPromotion {
  const ends = waits.map(({ until }) => until);
  const last = ends.includes(undefined) ? undefined : ends.sort().at(-1);
  const until = last && (windowWaits(wave, new Date(last))[0]?.until ?? last);
  return { template, wave: wave.name, release, reasons: waits.map(({ reason }) => reason), until };
}

function pinRelease(
  draft: Draft,
  status: RolloutStatus,
  step: Step,
  verified: readonly string[],
  { force = false, reason }: PromoteOptions,
): Promotion {
  const { release, wave, previousWave } = step;
  const previous = wave.release as string;
  // No promotion comes after the last wave's, so only this mark makes `promote` look at it again.
  const onTrial = (wave === status.waves.at(-1) && (wave.rollsBack || wave.verify.length > 0)) || undefined;
  const pin = { release, since: formatTimestamp(draft.now), previous, forced: force || undefined, reason };
  saveRollout(draft, status, stateAfter(status, step, { ...pin, onTrial, verified }));
  return {
    template: status.template,
    wave: wave.name,
    release,
    previous,
    instances: wave.instances.length,
    held: wave.held.map(({ id }) => id),
    after: force ? undefined : previousWave?.name,
    forced: force,
    verified,
  };
}

function endTrial(
  draft: Draft,
  status: RolloutStatus,
  wave: WaveStatus,
  verified: readonly string[],
): CompletedRollout {
  const { template, state } = status;
  const { onTrial: _onTrial, ...pin } = wave.pin as Pin;
  const waves = { ...state.waves, [wave.name]: { ...pin, verified: [...(pin.verified ?? []), ...verified] } };
  saveRollout(draft, status, { ...state, waves });
  return { template, wave: wave.name, release: pin.release, verified };
}

/** A killed promotion may have saved its pin before `dist/` had the release. That time is no soak, so it starts again. */
function finishInterrupted(draft: Draft, status: RolloutStatus): Promotion | undefined {
  const promotion = draft.journal.task<Promotion>('promote', status.template);
  const wave = status.waves.find(({ name, release }) => name === promotion?.wave && release === promotion.release);
  if (promotion === undefined || wave === undefined) return undefined;
  const { state } = status;
  const since = formatTimestamp(draft.now);
  const restarted = wave.pin
    ? { waves: { ...state.waves, [wave.name]: { ...wave.pin, since } } }
    : { head: { release: promotion.release, since } };
  saveRollout(draft, status, { ...state, ...restarted });
  return promotion;
}

function stateAfter({ state, workingCopy }: RolloutStatus, { wave, release }: Step, pin: Pin): RolloutState {
  if (!wave.followsHead || workingCopy !== release || pin.forced) {
    return { ...state, waves: { ...state.waves, [wave.name]: pin } };
  }
  // It was pinned back, and can follow the head again.
  const { [wave.name]: _dropped, ...waves } = state.waves;
  return { ...state, waves, head: { release, since: pin.since } };
}

function refusal(template: string, { release, wave }: Step, waits: readonly Wait[]): FleetError {
  const problems = waits.map(({ reason, hint }) =>
    error(`${template} ${release} cannot go to "${wave.name}" yet: ${reason}`, { hint }),
  );
  return new FleetError(problems, { refused: true });
}
