import { append, ownValue } from '../../core/data';
import type { Project } from '../../project/project';
import type { PlacedInstance, ResolvedFleet } from '../../resolve/model';
import type { Pin, ResolvedWave, Rollout, RolloutState } from '../../resolve/rollout/model';
import { freeze, savedRecord } from './freeze';
import { findRollout } from './rollout-file';

export interface WaveStanding extends ResolvedWave {
  /** Absent while it renders the working copy. */
  readonly pin: Pin | undefined;
  /** Its pin's, or else the one that equals the working copy, if any does. */
  readonly release: string | undefined;
  /** Those that follow the wave. */
  readonly instances: readonly PlacedInstance[];
  readonly held: readonly PlacedInstance[];
}

/** Where a template's waves stand. The decisions in this folder need nothing else. */
export interface Standing {
  readonly template: string;
  /** Without, `waves` holds one that stands for all instances. */
  readonly hasWaves: boolean;
  readonly state: RolloutState;
  /** Oldest first. */
  readonly releases: readonly string[];
  /** The newest release that equals the working copy. Looked for only if a wave follows the head. */
  readonly workingCopy: string | undefined;
  readonly waves: readonly WaveStanding[];
}

const UNRELEASED: RolloutState = { waves: {}, holds: {}, rolledBack: [] };

export function standingOf(fleet: ResolvedFleet, rollout: Rollout, workingCopy: string | undefined): Standing {
  const { state = UNRELEASED, available: releases, hasWaves } = rollout;
  const template = rollout.template.name;
  const byWave = new Map<string | undefined, PlacedInstance[]>();
  for (const { instances } of fleet.clusters) {
    for (const placed of instances)
      if (placed.declared.template === template) append(byWave, placed.stage.wave, placed);
  }
  const waves = rollout.waves.map((wave): WaveStanding => {
    const pin = ownValue(state.waves, wave.name);
    const all = byWave.get(hasWaves ? wave.name : undefined) ?? [];
    return {
      ...wave,
      pin,
      release: pin?.release ?? workingCopy,
      instances: all.filter(({ stage }) => !stage.isHeld),
      held: all.filter(({ stage }) => stage.isHeld),
    };
  });
  return { template, hasWaves, state, releases, workingCopy, waves };
}

export async function readStanding(project: Project, fleet: ResolvedFleet, template: string): Promise<Standing> {
  const rollout = findRollout(fleet, template);
  const { available, waves } = rollout;
  if (available.length === 0 || !waves.some((wave) => wave.followsHead)) return standingOf(fleet, rollout, undefined);
  const { sources } = (await freeze(project, template)).record;
  const workingCopy = available.findLast((release) => savedRecord(project, template, release).sources === sources);
  return standingOf(fleet, rollout, workingCopy);
}
