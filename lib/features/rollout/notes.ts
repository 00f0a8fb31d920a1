import { FleetError } from '../../core/errors';
import type { CommandOptions } from '../../project/options';
import type { Project } from '../../project/project';
import { resolveProject } from '../../project/resolve-project';
import type { ResolvedFleet } from '../../resolve/model';
import { pinNotes } from '../../resolve/rollout/pin-notes';
import { waveOnTrial } from './next-step';
import { lookAhead } from './rollout';
import { findRollout, NO_STATE, readFleetPause } from './rollout-file';
import { readRolloutStatus } from './rollout-status';

/** What a plan says of rollouts: what those wait for that are under way, and why the `changed` ones are where they are. */
export async function rolloutNotes(
  project: Project,
  options: CommandOptions,
  { released, changed }: { readonly released: readonly string[]; readonly changed: readonly string[] },
): Promise<{ template: string; notes: string[] }[]> {
  if (released.length === 0) return [];
  const fleet = resolveProject(project, options);
  const all: { template: string; notes: string[] }[] = [];
  for (const template of new Set(released)) {
    const { state = NO_STATE, available } = findRollout(fleet, template);
    const pins = Object.entries(state.waves);
    const newest = pins.filter(([, { since = '' }]) => pins.every(([, other]) => (other.since ?? '') <= since));
    const notes = changed.includes(template) ? pinNotes(newest) : [];
    // The status costs a bundle of the working copy, so it is read only where there may be something to say.
    const isUnderWay = pins.some(([, { release, onTrial }]) => onTrial || release !== available.at(-1));
    if (isUnderWay || state.paused || readFleetPause(project))
      notes.push(...(await outlookOf(project, fleet, template)));
    if (notes.length > 0) all.push({ template, notes });
  }
  return all;
}

async function outlookOf(project: Project, fleet: ResolvedFleet, template: string): Promise<string[]> {
  try {
    const status = await readRolloutStatus(project, fleet, template);
    const { next, outlook } = lookAhead(status, fleet.now);
    return next || status.paused || waveOnTrial(status) ? [outlook] : [];
  } catch (thrown) {
    // A working copy that cannot be frozen must not stop a plan. `release` says what is wrong with it.
    if (FleetError.isFleetError(thrown)) return [];
    throw thrown;
  }
}
