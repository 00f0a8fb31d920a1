import { FleetError, fail } from '../../core/errors';
import { error, type Problem, warning } from '../../core/problem';
import { formatTimestamp } from '../../core/time';
import { changeSources, type Draft, type EditOptions, type EditResult } from '../../fleet/change-sources';
import { loadProject } from '../../project/load-project';
import { clockOf } from '../../project/options';
import { resolveProject } from '../../project/resolve-project';
import type { Pin, RolloutState } from '../../resolve/rollout/model';
import type { Step, Wait } from './next-step';
import { askClusters, checkSteps } from './promotion-gate';
import { saveRollout } from './rollout-file';
import type { RolloutStatus } from './rollout-status';

export interface PromoteOptions extends EditOptions {
  /** @default every template that can move, and waiting is then no refusal */
  readonly template?: string;
  /** Asks no cluster, and counts the soak from `rollout.yaml`. */
  readonly offline?: boolean;
  /** Skips the gate. It needs a `template` and a `reason`. */
  readonly force?: boolean;
  /** Recorded in the pin. */
  readonly reason?: string;
  /** How long to wait for each cluster's answer. @default '30s' */
  readonly timeout?: string;
  /** A PEM file with a registry's private CA. */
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
  /** The wave that the gate looked at. Absent when forced, or when no earlier wave has an instance. */
  readonly after?: string;
  readonly forced: boolean;
}

export interface WaitingPromotion {
  readonly template: string;
  readonly wave: string;
  readonly release: string;
  readonly reasons: readonly string[];
  /** When the soak ends, if only that is left. */
  readonly until?: string;
}

export interface PromoteResult extends EditResult {
  readonly promoted: readonly Promotion[];
  /** Empty when a template is named: its refusal is thrown. */
  readonly waiting: readonly WaitingPromotion[];
  /** The templates with nothing to promote. */
  readonly idle: readonly { readonly template: string; readonly reason: string }[];
}

export async function promote(options: PromoteOptions = {}): Promise<PromoteResult> {
  const { offline = false, force = false, reason } = options;
  const isNamed = options.template !== undefined;
  if (force && !isNamed) fail('--force needs a template', { hint: 'Name the one to promote.' });
  if (force && !reason?.trim()) fail('--force needs a --reason', { hint: 'Say why: it is recorded in rollout.yaml.' });
  // The clock is read before the clusters are asked, so that a soak counts only time that their answers cover.
  const now = clockOf(options);
  const answers = offline || force ? undefined : await askClusters(await loadProject(options.cwd), options, now);

  const warnings: Problem[] = [];
  const result = await changeSources({ ...options, now }, async (draft) => {
    const fleet = resolveProject(draft.project, draft);
    const promoted: Promotion[] = [];
    const waiting: WaitingPromotion[] = [];
    const idle: { template: string; reason: string }[] = [];
    for (const { status, step, waits } of await checkSteps(draft.project, fleet, options, answers)) {
      const { template, state, releases } = status;
      const interrupted = finishInterrupted(draft, status);
      if (interrupted) {
        promoted.push(interrupted);
        warnings.push(warning(`an interrupted promotion of ${template} is finished, and its soak starts now`));
      } else if (typeof step === 'string') {
        if (force && state.rolledBack.includes(releases.at(-1) as string)) {
          throw new FleetError([error(`${template} cannot be promoted: ${step}`)], { refused: true });
        }
        idle.push({ template, reason: step });
      } else if (waits.length > 0) {
        if (isNamed) throw refusal(template, step, waits);
        const reasons = waits.map((wait) => wait.reason);
        waiting.push({ template, wave: step.wave.name, release: step.release, reasons, until: waits[0]?.until });
      } else promoted.push(pinRelease(draft, status, step, options));
    }
    const tasks = Object.fromEntries(promoted.map((promotion) => [`promote/${promotion.template}`, promotion]));
    return { details: { promoted, waiting, idle }, isNothingToDo: promoted.length === 0, tasks };
  });
  return { ...result, problems: [...result.problems, ...warnings] };
}

function pinRelease(
  draft: Draft,
  status: RolloutStatus,
  step: Step,
  { force = false, reason }: PromoteOptions,
): Promotion {
  const { release, wave, previousWave } = step;
  const previous = wave.release as string;
  const pin = { release, since: formatTimestamp(draft.now), previous, forced: force || undefined, reason };
  saveRollout(draft, status, stateAfter(status, step, pin));
  return {
    template: status.template,
    wave: wave.name,
    release,
    previous,
    instances: wave.instances.length,
    held: wave.held.map(({ id }) => id),
    after: force ? undefined : previousWave?.name,
    forced: force,
  };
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
