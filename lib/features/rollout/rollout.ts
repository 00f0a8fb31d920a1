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
import { nextStep, pinnedSince, soakEnd } from './next-step';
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
  /** A release's name, or `head` for the working copy. */
  readonly release: string;
  readonly since?: string;
  readonly previous?: string;
  readonly forced: boolean;
  readonly reason?: string;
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
      ...lookAhead(status),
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
    release: pin?.release ?? HEAD,
    since: pinnedSince(status, wave),
    previous: pin?.previous,
    forced: pin?.forced ?? false,
    reason: pin?.reason,
    instances: instances.length + held.length,
  };
}

function lookAhead(status: RolloutStatus): Pick<TemplateRollout, 'next' | 'outlook'> {
  const step = nextStep(status);
  if (typeof step === 'string') return { outlook: `Nothing to promote: ${step}.` };
  const { release, wave, previousWave, blocker } = step;
  const since = previousWave?.soakMs && !blocker ? pinnedSince(status, previousWave) : undefined;
  const soakEnds = previousWave && since ? soakEnd(previousWave, since) : undefined;
  const next = { release, wave: wave.name, after: previousWave?.name, soakEnds, obstacle: blocker?.reason };
  const goal = `Next: ${release} to "${wave.name}"`;
  if (blocker) return { next, outlook: `${goal}, but ${blocker.reason}. ${blocker.hint}` };
  if (previousWave === undefined) return { next, outlook: `${goal}, with no wave to wait for.` };
  const health = previousWave.soakMs > 0 ? `has been healthy for ${formatDuration(previousWave.soakMs)}` : 'is healthy';
  const end = soakEnds ? ` (by rollout.yaml, at ${soakEnds})` : '';
  return { next, outlook: `${goal}, once "${previousWave.name}" ${health}${end}.` };
}

function formatRequirement({ key, operator, values = [] }: LabelRequirement): string {
  if (operator === 'Exists' || operator === 'DoesNotExist') return operator === 'Exists' ? key : `!${key}`;
  if (values.length === 1) return `${key}${operator === 'In' ? '=' : '!='}${values[0]}`;
  return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
}
