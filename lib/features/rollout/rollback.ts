import { formatTimestamp } from '../../core/time';
import { changeSources, type EditOptions, type EditResult } from '../../fleet/change-sources';
import { resolveProject } from '../../project/resolve-project';
import { HEAD, releaseNumber } from '../../resolve/releases/names';
import { planRetreat } from './rollback-plan';
import { findRollout, saveRollout } from './rollout-file';
import { readStanding } from './rollout-status';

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

/** Pins waves back to an earlier release, at once. Running it again goes no further back. */
export async function rollback(options: RollbackOptions): Promise<RollbackResult> {
  const { template, reason } = options;
  return changeSources(options, async (draft) => {
    const fleet = resolveProject(draft.project, draft);
    const standing = await readStanding(draft.project, fleet, template);
    const { state } = standing;
    const { to, waves } = planRetreat(standing, options.waves, options.to);
    const rolledBack = oldestFirst(waves.flatMap(({ release }) => release ?? []));
    // With no `previous`, a second rollback has nowhere to go unless it is told.
    const pin = { release: to, since: formatTimestamp(draft.now), reason };
    if (waves.length > 0) {
      saveRollout(draft, findRollout(fleet, template), {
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
      reverted: waves.flatMap(({ instances }) => instances.map(({ id }) => id)),
      isNothingToDo: waves.length === 0,
    };
  });
}

function oldestFirst(releases: readonly string[]): string[] {
  return [...new Set(releases)].sort((a, b) => releaseNumber(a) - releaseNumber(b));
}
