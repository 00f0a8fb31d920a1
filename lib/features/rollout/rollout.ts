import { formatDuration } from '../../core/duration';
import { failOnErrors } from '../../core/errors';
import type { Problem } from '../../core/problem';
import type { LabelRequirement } from '../../kubernetes/selector';
import { loadProject } from '../../project/load-project';
import type { CommandOptions } from '../../project/options';
import type { Project } from '../../project/project';
import { resolveProject } from '../../project/resolve-project';
import type { ResolvedFleet } from '../../resolve/model';
import { HEAD } from '../../resolve/releases/names';
import { nextStep, pauseWaits, pinnedSince, soakEnd, waveOnTrial, windowWaits } from './next-step';
import { type RolloutStatus, readRolloutStatus, type WaveStatus } from './rollout-status';

export interface RolloutOptions extends CommandOptions {
  /** @default all */
  readonly template?: string;
}

export interface WaveSummary {
  readonly name: string;
  /** Its label selector. Absent if it takes every instance that is left. */
  readonly where?: string;
  readonly percent: number;
  readonly followsHead: boolean;
  readonly soak: string;
  /** When it may receive a release. Absent if any time will do. */
  readonly window?: readonly string[];
  /** A release's name, or `head` for the working copy. */
  readonly release: string;
  readonly since?: string;
  readonly previous?: string;
  readonly forced: boolean;
  readonly reason?: string;
  /** What the checks found that let its release through. */
  readonly verified?: readonly string[];
  /** How many it has, held ones included. */
  readonly instances: number;
}

export interface HoldSummary {
  readonly id: string;
  /** Absent if the instance is gone. */
  readonly wave?: string;
  readonly release: string;
  readonly since?: string;
  readonly reason?: string;
}

/** What `promote` would try. */
export interface NextPromotion {
  readonly release: string;
  readonly wave: string;
  /** The wave that must be healthy first. */
  readonly after?: string;
  /** When that wave's soak ends, counted from `rollout.yaml`. */
  readonly soakEnds?: string;
  /** When the wave's window opens, if it is closed now. */
  readonly windowOpens?: string;
  /** Why it would be refused, whatever the clusters say. */
  readonly obstacle?: string;
}

export interface TemplateRollout {
  readonly template: string;
  /** Oldest first. */
  readonly releases: readonly string[];
  readonly rolledBack: readonly string[];
  /** The release that equals the working copy, if one does and a wave follows the head. */
  readonly workingCopy?: string;
  readonly waves: readonly WaveSummary[];
  readonly holds: readonly HoldSummary[];
  /** Its own pause, or else the whole fleet's. */
  readonly paused?: { readonly since?: string; readonly reason: string };
  readonly next?: NextPromotion;
  /** What comes next, or why nothing does, in words. */
  readonly outlook: string;
}

export interface RolloutResult {
  readonly templates: readonly TemplateRollout[];
  /** Warnings. Errors are thrown as a `FleetError`. */
  readonly problems: readonly Problem[];
}

export async function rollout(options: RolloutOptions = {}): Promise<RolloutResult> {
  const project = await loadProject(options.cwd);
  const fleet = resolveProject(project, options);
  failOnErrors(fleet.problems);
  return { templates: await rolloutsOf(project, fleet, options.template), problems: fleet.problems };
}

/** `rollout`, for a project that is already loaded. */
export async function rolloutsOf(project: Project, fleet: ResolvedFleet, only?: string): Promise<TemplateRollout[]> {
  const templates: TemplateRollout[] = [];
  for (const template of only === undefined ? [...fleet.rollouts.keys()].sort() : [only]) {
    const status = await readRolloutStatus(project, fleet, template);
    const { releases, state, workingCopy, waves } = status;
    const waveOf = new Map(waves.flatMap(({ name, held }) => held.map(({ id }) => [id, name] as const)));
    templates.push({
      template,
      releases,
      rolledBack: state.rolledBack,
      workingCopy,
      waves: waves.map((wave) => summarize(status, wave)),
      holds: Object.entries(state.holds).map(([id, { release, since, reason }]) => ({
        id,
        wave: waveOf.get(id),
        release,
        since,
        reason,
      })),
      paused: status.paused,
      ...lookAhead(status, fleet.now),
    });
  }
  return templates;
}

function summarize(status: RolloutStatus, wave: WaveStatus): WaveSummary {
  const { name, selector, percent, followsHead, soakMs, pin, instances, held } = wave;
  return {
    name,
    where: selector.map(formatRequirement).join(',') || undefined,
    percent,
    followsHead,
    soak: formatDuration(soakMs),
    window: wave.windows.length > 0 ? wave.windows.map(({ text }) => text) : undefined,
    release: pin?.release ?? HEAD,
    since: pinnedSince(status, wave),
    previous: pin?.previous,
    forced: pin?.forced ?? false,
    reason: pin?.reason,
    verified: pin?.verified,
    instances: instances.length + held.length,
  };
}

export function lookAhead(status: RolloutStatus, now: Date): Pick<TemplateRollout, 'next' | 'outlook'> {
  const step = nextStep(status);
  const [pause] = pauseWaits(status);
  if (typeof step === 'string') {
    const last = waveOnTrial(status);
    const trial = last ? ` ${last.release} is on trial until "${last.name}" ${conditionsOf(last)}.` : '';
    return { outlook: `Nothing to promote: ${step}.${trial}${pause ? ` Also, ${pause.reason}. ${pause.hint}` : ''}` };
  }
  const { release, wave, previousWave } = step;
  const blocker = pause ?? step.blocker;
  const since = previousWave?.soakMs && !blocker ? pinnedSince(status, previousWave) : undefined;
  const soakEnds = previousWave && since ? soakEnd(previousWave, since) : undefined;
  const [window] = windowWaits(wave, now);
  const after = previousWave?.name;
  const next = { release, wave: wave.name, after, soakEnds, windowOpens: window?.until, obstacle: blocker?.reason };
  const goal = `Next: ${release} to "${wave.name}"`;
  if (blocker) return { next, outlook: `${goal}, but ${blocker.reason}. ${blocker.hint}` };
  const once = previousWave ? `once "${after}" ${conditionsOf(previousWave, soakEnds)}` : 'with no wave to wait for';
  return { next, outlook: `${goal}, ${once}${window ? `, and ${window.reason}` : ''}.` };
}

function conditionsOf({ soakMs, verify }: WaveStatus, soakEnds?: string): string {
  const health = soakMs > 0 ? `has been healthy for ${formatDuration(soakMs)}` : 'is healthy';
  const end = soakEnds ? ` (by rollout.yaml, at ${soakEnds})` : '';
  const names = verify.map(({ name }, index) => name || `verify[${index}]`);
  return health + end + (names.length > 0 ? ` and passes ${names.join(', ')}` : '');
}

function formatRequirement({ key, operator, values = [] }: LabelRequirement): string {
  if (operator === 'Exists' || operator === 'DoesNotExist') return operator === 'Exists' ? key : `!${key}`;
  if (values.length === 1) return `${key}${operator === 'In' ? '=' : '!='}${values[0]}`;
  return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
}
