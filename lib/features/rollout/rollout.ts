import { formatDuration } from '../../core/duration';
import { failOnErrors } from '../../core/errors';
import type { LabelRequirement } from '../../kubernetes/selector';
import { loadProject } from '../../project/load-project';
import type { Project } from '../../project/project';
import { resolveProject } from '../../project/resolve-project';
import type { ResolvedFleet } from '../../resolve/model';
import { HEAD } from '../../resolve/releases/names';
import type { RolloutOptions, RolloutResult, TemplateRollout, WaveSummary } from './rollout-model';
import { readStanding } from './rollout-standing';
import { nextStep, pinnedSince, soakEnd } from './staging/next-step';
import type { Standing, WaveStanding } from './staging/standing';

/** Each wave with its release, and what comes next. It asks no cluster. */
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
    const standing = await readStanding(project, fleet, template);
    const { releases, state, workingCopy, waves } = standing;
    const waveOf = new Map(waves.flatMap(({ name, held }) => held.map(({ id }) => [id, name] as const)));
    templates.push({
      template,
      releases,
      rolledBack: state.rolledBack,
      workingCopy,
      waves: waves.map((wave) => summarize(standing, wave)),
      holds: Object.entries(state.holds).map(([id, { release, since, reason }]) => ({
        id,
        wave: waveOf.get(id),
        release,
        since,
        reason,
      })),
      ...lookAhead(standing),
    });
  }
  return templates;
}

function summarize(standing: Standing, wave: WaveStanding): WaveSummary {
  const { name, selector, percent, followsHead, soakMs, pin, instances, held } = wave;
  return {
    name,
    where: selector.map(spell).join(',') || undefined,
    percent,
    followsHead,
    soak: formatDuration(soakMs),
    release: pin?.release ?? HEAD,
    since: pinnedSince(standing, wave),
    previous: pin?.previous,
    forced: pin?.forced ?? false,
    reason: pin?.reason,
    instances: instances.length + held.length,
  };
}

function lookAhead(standing: Standing): Pick<TemplateRollout, 'next' | 'outlook'> {
  const step = nextStep(standing);
  if (typeof step === 'string') return { outlook: `Nothing to promote: ${step}.` };
  const { release, wave, witness, obstacle } = step;
  const since = witness?.soakMs && !obstacle ? pinnedSince(standing, witness) : undefined;
  const soakEnds = witness && since ? soakEnd(witness, since) : undefined;
  const next = { release, wave: wave.name, after: witness?.name, soakEnds, obstacle: obstacle?.reason };
  const goal = `Next: ${release} to "${wave.name}"`;
  if (obstacle) return { next, outlook: `${goal}, but ${obstacle.reason}. ${obstacle.hint}` };
  if (witness === undefined) return { next, outlook: `${goal}, with no wave to wait for.` };
  const health = witness.soakMs > 0 ? `has been healthy for ${formatDuration(witness.soakMs)}` : 'is healthy';
  const end = soakEnds ? ` (by rollout.yaml, at ${soakEnds})` : '';
  return { next, outlook: `${goal}, once "${witness.name}" ${health}${end}.` };
}

function spell({ key, operator, values = [] }: LabelRequirement): string {
  if (operator === 'Exists' || operator === 'DoesNotExist') return operator === 'Exists' ? key : `!${key}`;
  if (values.length === 1) return `${key}${operator === 'In' ? '=' : '!='}${values[0]}`;
  return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
}
