import { FleetError } from '../../core/errors';
import type { CommandOptions } from '../../project/options';
import type { Project } from '../../project/project';
import { resolveProject } from '../../project/resolve-project';
import { pinNotes } from '../../resolve/rollout/pin-notes';
import { waveOnTrial } from './next-step';
import { lookAhead } from './rollout';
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
    const status = await readRolloutStatus(project, fleet, template).catch((thrown: unknown) => {
      // A working copy that cannot be frozen must not stop a plan. `release` says what is wrong with it.
      if (!FleetError.isFleetError(thrown)) throw thrown;
    });
    if (!status) continue;
    const { next, outlook } = lookAhead(status, fleet.now);
    const pins = Object.entries(status.state.waves);
    const newest = pins.filter(([, { since = '' }]) => pins.every(([, other]) => (other.since ?? '') <= since));
    const notes = changed.includes(template) ? pinNotes(newest) : [];
    if (next || status.paused || waveOnTrial(status)) notes.push(outlook);
    if (notes.length > 0) all.push({ template, notes });
  }
  return all;
}
