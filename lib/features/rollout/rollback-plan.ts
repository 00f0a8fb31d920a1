import { fail } from '../../core/errors';
import { listSome, quote, suggest } from '../../core/text';
import { releaseNumber, rolloutFileOf } from '../../resolve/releases/names';
import type { Standing, WaveStanding } from './rollout-status';

/** What a rollback does. With no waves, they are back already. */
export interface Retreat {
  readonly to: string;
  readonly waves: readonly WaveStanding[];
}

/** Takes the named waves back, or all, and with them each later wave that would be left ahead. */
export function planRetreat(standing: Standing, names: readonly string[] | undefined, wanted?: string): Retreat {
  const { template, waves, releases } = standing;
  if (releases.length === 0) {
    fail(`the template "${template}" has no release to go back to`, { hint: 'Undo the change with git, and synth.' });
  }
  const known = waves.map(({ name }) => name);
  for (const name of names ?? []) {
    if (!known.includes(name)) fail(`there is no wave ${quote(name)}`, { hint: suggest(name, known) });
  }
  const named = names?.length ? waves.filter(({ name }) => names.includes(name)) : undefined;
  const to = wanted === undefined ? defaultTarget(standing, named) : checkedTarget(standing, named ?? waves, wanted);
  const first = named ? waves.indexOf(named[0] as WaveStanding) : 0;
  return { to, waves: waves.slice(first).filter((wave) => levelOf(wave) > releaseNumber(to)) };
}

/** A working copy that is no release is ahead of them all. */
function levelOf({ release }: WaveStanding): number {
  return release === undefined ? Number.POSITIVE_INFINITY : releaseNumber(release);
}

function checkedTarget({ template, releases, state }: Standing, waves: readonly WaveStanding[], to: string): string {
  if (!releases.includes(to)) fail(`there is no release ${quote(to)}`, { hint: `There are: ${listSome(releases)}.` });
  if (state.rolledBack.includes(to)) {
    const hint = 'Name another. If it was sound after all, take it off "rolledBack" in this file.';
    fail(`${to} was rolled back itself`, { file: rolloutFileOf(template), hint });
  }
  if (waves.every((wave) => levelOf(wave) < releaseNumber(to))) {
    fail(`${to} is newer than what these waves run`, { hint: 'A rollback moves no wave forwards: use "promote".' });
  }
  return to;
}

function defaultTarget(standing: Standing, named: readonly WaveStanding[] | undefined): string {
  const { waves, releases, state } = standing;
  const isValid = (release: string | undefined): release is string =>
    release !== undefined && releases.includes(release) && !state.rolledBack.includes(release);
  // A change that no instance renders is not what went wrong.
  const inUse = waves.filter((wave) => wave.pin || wave.instances.length > 0 || wave === waves.at(-1));
  const chosen = named ?? inUse;
  const last = chosen.at(-1) as WaveStanding;
  const isLevel = chosen.every((wave) => levelOf(wave) <= levelOf(last));
  if (isLevel && isValid(last.release) && chosen.some((wave) => isJustBack(standing, wave))) return last.release;

  const later = waves.slice(waves.indexOf(last) + 1);
  const behind = later.find((wave) => levelOf(wave) < levelOf(last) && isValid(wave.release));
  if (behind) return behind.release as string;
  if (!isLevel && isValid(last.release)) return last.release;

  const older = releases.filter((release) => releaseNumber(release) < levelOf(last) && isValid(release));
  const hint = older.length > 0 ? `Name a release with --to: ${listSome(older.toReversed())}.` : 'Release a fixed one.';
  const newest = releases.at(-1) as string;
  if (!named && releaseNumber(newest) > levelOf(last)) {
    fail(`no wave runs ${newest}, the newest release, so it is not clear what to take back`, { hint });
  }
  const pin = last.pin ?? waves.at(-1)?.pin;
  const previous = pin ? pin.previous : older.at(-1);
  if (previous !== undefined && older.includes(previous)) return previous;
  return fail(`no earlier release is on record for the wave "${last.name}"`, { hint });
}

/** Whether a rollback was the last thing to happen to it, so that running one again must not go further. */
function isJustBack({ state, waves }: Standing, wave: WaveStanding): boolean {
  const { pin, followsHead } = wave;
  if (pin === undefined || pin.previous !== undefined) return false;
  if (state.rolledBack.some((release) => releaseNumber(release) > levelOf(wave))) return true;
  return followsHead && waves.every((other) => (other.pin?.since ?? '') <= (pin.since ?? ''));
}
