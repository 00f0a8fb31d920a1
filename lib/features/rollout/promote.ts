import { ownValue } from '../../core/data';
import { FleetError, fail } from '../../core/errors';
import { error, type Problem, warning } from '../../core/problem';
import { formatTimestamp } from '../../core/time';
import { changeSources, type EditOptions, type EditResult } from '../../fleet/change-sources';
import { Note } from '../../project/journal';
import { loadProject } from '../../project/load-project';
import { clockOf } from '../../project/options';
import { resolveProject } from '../../project/resolve-project';
import type { Pin, RolloutState } from '../../resolve/rollout/model';
import type { Step, Wait } from './next-step';
import { askClusters, judgeSteps } from './promotion-gate';
import { findRollout, saveRollout } from './rollout-file';
import type { Standing } from './rollout-status';

/** Moves a template's newest release on by one wave, if the wave before has proved it. Safe to run on a schedule. */
export async function promote(options: PromoteOptions = {}): Promise<PromoteResult> {
  const { offline = false, force = false, reason } = options;
  const isNamed = options.template !== undefined;
  if (force && !isNamed) fail('--force needs a template', { hint: 'Name the one to promote.' });
  if (force && !reason?.trim()) fail('--force needs a --reason', { hint: 'Say why: it is recorded in rollout.yaml.' });
  // Read before any cluster answers, so that no soak counts time that nobody saw.
  const now = clockOf(options);
  const answers = offline || force ? undefined : await askClusters(await loadProject(options.cwd), options, now);

  const warnings: Problem[] = [];
  const result = await changeSources({ ...options, now }, async (draft) => {
    const note = new Note<Promotion[]>(draft.project.root, 'unfinished-promotions');
    const unfinished = note.read() ?? [];
    const fleet = resolveProject(draft.project, draft);
    const promoted: Promotion[] = [];
    const waiting: WaitingPromotion[] = [];
    const idle: { template: string; reason: string }[] = [];
    for (const { standing, step, waits } of await judgeSteps(draft.project, fleet, options, answers)) {
      const { template, state, releases } = standing;
      const killed = unfinished.find((promotion) => wasSaved(promotion, standing));
      if (killed) {
        // The saved time is from before dist/ had the release, so it must not count as soak.
        saveRollout(draft, findRollout(fleet, template), withNewTime(state, killed, formatTimestamp(now)));
        promoted.push(killed);
        warnings.push(warning(`an interrupted promotion of ${template} is finished, and its soak starts now`));
        continue;
      }
      if (typeof step === 'string') {
        if (force && state.rolledBack.includes(releases.at(-1) as string)) {
          throw new FleetError([error(`${template} cannot be promoted: ${step}`)], { refused: true });
        }
        idle.push({ template, reason: step });
        continue;
      }
      const { release, wave, witness } = step;
      const subject = { template, wave: wave.name, release };
      if (waits.length > 0) {
        if (isNamed) throw refusal(template, step, waits);
        waiting.push({ ...subject, reasons: waits.map((wait) => wait.reason), until: waits[0]?.until });
        continue;
      }
      const previous = wave.release as string;
      const pin = { release, since: formatTimestamp(now), previous, forced: force || undefined, reason };
      saveRollout(draft, findRollout(fleet, template), stateAfter(standing, step, pin));
      const members = { instances: wave.instances.length, held: wave.held.map(({ id }) => id) };
      promoted.push({ ...subject, previous, ...members, after: force ? undefined : witness?.name, forced: force });
    }
    const others = unfinished.filter(({ template }) => isNamed && template !== options.template);
    const aroundSave = (save: () => void): void =>
      note.during([...others, ...promoted], save, others.length > 0 ? others : undefined);
    return { details: { promoted, waiting, idle }, isNothingToDo: promoted.length === 0, aroundSave };
  });
  return { ...result, problems: [...result.problems, ...warnings] };
}

function wasSaved({ template, wave, release }: Promotion, standing: Standing): boolean {
  return template === standing.template && standing.waves.some((one) => one.name === wave && one.release === release);
}

function withNewTime(state: RolloutState, { wave, release }: Promotion, since: string): RolloutState {
  const pin = ownValue(state.waves, wave);
  return pin
    ? { ...state, waves: { ...state.waves, [wave]: { ...pin, since } } }
    : { ...state, head: { release, since } };
}

function stateAfter({ state, workingCopy }: Standing, { wave, release }: Step, pin: Pin): RolloutState {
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

export interface PromoteOptions extends EditOptions {
  /** @default every template that can move, and waiting is then no refusal */
  readonly template?: string;
  /** Asks no cluster, and counts the soak from `rollout.yaml`. */
  readonly offline?: boolean;
  /** Passes over the gate. It needs a `template` and a `reason`. */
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
