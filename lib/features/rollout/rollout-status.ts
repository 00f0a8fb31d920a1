import { append, ownValue } from '../../core/data';
import type { Project } from '../../project/project';
import type { PlacedInstance, ResolvedFleet } from '../../resolve/model';
import type { Pause, Pin, ResolvedWave, RolloutState } from '../../resolve/rollout/model';
import { releaseOfWorkingCopy } from './freeze';
import { findRollout, NO_STATE, readFleetPause } from './rollout-file';

export interface WaveStatus extends ResolvedWave {
  /** Absent while it renders the working copy. */
  readonly pin: Pin | undefined;
  /** The pinned release, or else the release that equals the working copy, if there is one. */
  readonly release: string | undefined;
  /** The instances that are not held. */
  readonly instances: readonly PlacedInstance[];
  readonly held: readonly PlacedInstance[];
}

/** Which release each of a template's waves runs. Promotions and rollbacks are decided from this alone. */
export interface RolloutStatus {
  readonly template: string;
  /** If false, `waves` holds a single wave with all instances. */
  readonly hasWaves: boolean;
  readonly state: RolloutState;
  /** Oldest first. */
  readonly releases: readonly string[];
  /** The newest release that equals the working copy. Looked for only if a wave follows the head. */
  readonly workingCopy: string | undefined;
  readonly waves: readonly WaveStatus[];
  /** Its own pause, or else the whole fleet's. */
  readonly paused: Pause | undefined;
}

export async function readRolloutStatus(
  project: Project,
  fleet: ResolvedFleet,
  template: string,
): Promise<RolloutStatus> {
  const rollout = findRollout(fleet, template);
  const { state = NO_STATE, available: releases, hasWaves } = rollout;
  const workingCopy = rollout.waves.some((wave) => wave.followsHead)
    ? await releaseOfWorkingCopy(project, template, fleet)
    : undefined;
  const byWave = new Map<string | undefined, PlacedInstance[]>();
  for (const { instances } of fleet.clusters) {
    for (const placed of instances)
      if (placed.declared.template === template) append(byWave, placed.stage.wave, placed);
  }
  const waves = rollout.waves.map((wave): WaveStatus => {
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
  return {
    template,
    hasWaves,
    state,
    releases,
    workingCopy,
    waves,
    // Read on demand: a rollback ignores a pause, so a damaged pause file must not stop it.
    get paused(): Pause | undefined {
      return state.paused ?? readFleetPause(project);
    },
  };
}
