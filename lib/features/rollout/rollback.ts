import { fail } from '../../core/errors';
import { listSome, quote, suggest } from '../../core/text';
import { formatTimestamp } from '../../core/time';
import { type Change, changeSources, type Draft, type EditOptions, type EditResult } from '../../fleet/change-sources';
import { resolveProject } from '../../project/resolve-project';
import { HEAD, releaseNumber, rolloutFileOf } from '../../resolve/releases/names';
import { saveRollout } from './rollout-file';
import { type RolloutStatus, readRolloutStatus, type WaveStatus } from './rollout-status';

export interface RollbackOptions extends EditOptions {
  readonly template: string;
  /** Only these, and the later waves that would be left ahead of them. @default all */
  readonly waves?: readonly string[];
  /** A release, such as `v3`. @default what the later waves still run, or else what the last wave ran before */
  readonly to?: string;
  /** Recorded in the pins. */
  readonly reason?: string;
}

export interface RollbackResult extends EditResult {
  readonly template: string;
  readonly to: string;
  /** Those that went back, each from a release or from `head`. Empty if they were back already. */
  readonly waves: readonly { readonly name: string; readonly from: string }[];
  /** The releases that they left, which are never promoted again. */
  readonly rolledBack: readonly string[];
  /** The held instances that stay on a release newer than `to`. */
  readonly held: readonly { readonly id: string; readonly release: string }[];
}

export async function rollback(options: RollbackOptions): Promise<RollbackResult> {
  const { template, reason } = options;
  const decide = async (draft: Draft): Promise<Change<RollbackDetails>> => {
    const status = await readRolloutStatus(draft.project, resolveProject(draft.project, draft), template);
    return pinBack(draft, status, planRollback(status, options.waves, options.to), reason);
  };
  return changeSources(options, decide, { leavesBroken: true, except: [template] });
}

export type RollbackDetails = Omit<RollbackResult, keyof EditResult>;

/** Writes a rollback to `rollout.yaml`. */
export function pinBack(
  draft: Draft,
  status: RolloutStatus,
  { to, waves }: RollbackPlan,
  reason: string | undefined,
): Change<RollbackDetails> {
  const { template, state } = status;
  const rolledBack = oldestFirst(waves.flatMap(({ release }) => release ?? []));
  // The pin has no `previous`, so a second rollback goes further back only with --to.
  const pin = { release: to, since: formatTimestamp(draft.now), reason };
  if (waves.length > 0) {
    saveRollout(draft, status, {
      ...state,
      waves: { ...state.waves, ...Object.fromEntries(waves.map(({ name }) => [name, pin])) },
      rolledBack: oldestFirst([...state.rolledBack, ...rolledBack]),
    });
  }
  const held = Object.entries(state.holds)
    .filter(([, { release }]) => releaseNumber(release) > releaseNumber(to))
    .map(([id, { release }]) => ({ id, release }));
  const moved = waves.map((wave) => ({ name: wave.name, from: wave.pin?.release ?? HEAD }));
  return {
    details: { template, to, waves: moved, rolledBack, held },
    named: waves.flatMap(({ instances }) => instances.map(({ id }) => id)),
    isNothingToDo: waves.length === 0,
  };
}

function oldestFirst(releases: readonly string[]): string[] {
  return [...new Set(releases)].sort((a, b) => releaseNumber(a) - releaseNumber(b));
}

/** What a rollback does. `waves` is empty if they are already rolled back. */
interface RollbackPlan {
  readonly to: string;
  readonly waves: readonly WaveStatus[];
}

/** Takes the named waves back, or all, and with them each later wave that would be left ahead. */
export function planRollback(
  status: RolloutStatus,
  names: readonly string[] | undefined,
  wanted?: string,
): RollbackPlan {
  const { template, waves, releases } = status;
  if (releases.length === 0) {
    fail(`the template "${template}" has no release to go back to`, { hint: 'Undo the change with git, and synth.' });
  }
  const known = waves.map(({ name }) => name);
  for (const name of names ?? []) {
    if (!known.includes(name)) fail(`there is no wave ${quote(name)}`, { hint: suggest(name, known) });
  }
  const named = names?.length ? waves.filter(({ name }) => names.includes(name)) : undefined;
  const to = wanted === undefined ? defaultTarget(status, named) : checkedTarget(status, named ?? waves, wanted);
  const first = named ? waves.indexOf(named[0] as WaveStatus) : 0;
  return { to, waves: waves.slice(first).filter((wave) => releaseNumberOf(wave) > releaseNumber(to)) };
}

/** A working copy that is no release is ahead of them all. */
function releaseNumberOf({ release }: WaveStatus): number {
  return release === undefined ? Number.POSITIVE_INFINITY : releaseNumber(release);
}

function checkedTarget({ template, releases, state }: RolloutStatus, waves: readonly WaveStatus[], to: string): string {
  if (!releases.includes(to)) fail(`there is no release ${quote(to)}`, { hint: `There are: ${listSome(releases)}.` });
  if (state.rolledBack.includes(to)) {
    const hint = 'Name another. If it was fine after all, take it off "rolledBack" in this file.';
    fail(`${to} was rolled back itself`, { file: rolloutFileOf(template), hint });
  }
  if (waves.every((wave) => releaseNumberOf(wave) < releaseNumber(to))) {
    fail(`${to} is newer than what these waves run`, { hint: 'A rollback moves no wave forwards: use "promote".' });
  }
  return to;
}

function defaultTarget(status: RolloutStatus, named: readonly WaveStatus[] | undefined): string {
  const { waves, releases, state } = status;
  const isUsable = (release: string | undefined): release is string =>
    release !== undefined && releases.includes(release) && !state.rolledBack.includes(release);
  // A wave with no instances cannot have caused the failure, so it does not choose the target.
  const inUse = waves.filter((wave) => wave.pin || wave.instances.length > 0 || wave === waves.at(-1));
  const chosen = named ?? inUse;
  const last = chosen.at(-1) as WaveStatus;
  const isAllAtLast = chosen.every((wave) => releaseNumberOf(wave) <= releaseNumberOf(last));
  if (isAllAtLast && isUsable(last.release) && chosen.some((wave) => wasJustRolledBack(status, wave)))
    return last.release;

  const later = waves.slice(waves.indexOf(last) + 1);
  const behind = later.find((wave) => releaseNumberOf(wave) < releaseNumberOf(last) && isUsable(wave.release));
  if (behind) return behind.release as string;
  if (!isAllAtLast && isUsable(last.release)) return last.release;

  const older = releases.filter((release) => releaseNumber(release) < releaseNumberOf(last) && isUsable(release));
  const hint = older.length > 0 ? `Name a release with --to: ${listSome(older.toReversed())}.` : 'Release a fixed one.';
  const newest = releases.at(-1) as string;
  if (!named && releaseNumber(newest) > releaseNumberOf(last)) {
    fail(`no wave runs ${newest}, the newest release, so it is not clear what to take back`, { hint });
  }
  const pin = last.pin ?? waves.at(-1)?.pin;
  const previous = pin ? pin.previous : older.at(-1);
  if (previous !== undefined && older.includes(previous)) return previous;
  return fail(`no earlier release is on record for the wave "${last.name}"`, { hint });
}

/** Whether a rollback was the last thing to happen to it, so that running one again must not go further. */
function wasJustRolledBack({ state, waves }: RolloutStatus, wave: WaveStatus): boolean {
  const { pin, followsHead } = wave;
  if (pin === undefined || pin.previous !== undefined) return false;
  if (state.rolledBack.some((release) => releaseNumber(release) > releaseNumberOf(wave))) return true;
  return followsHead && waves.every((other) => (other.pin?.since ?? '') <= (pin.since ?? ''));
}
