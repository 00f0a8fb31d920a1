import { ownValue, type StringMap } from '../../core/data';
import { fail } from '../../core/errors';
import { formatTimestamp } from '../../core/time';
import { changeSources, type Draft, type EditOptions, type EditResult } from '../../fleet/change-sources';
import { entriesOf, splitId } from '../../project/entries';
import { resolveProject } from '../../project/resolve-project';
import { failOnMissing } from '../../project/select';
import type { ResolvedFleet } from '../../resolve/model';
import { HEAD } from '../../resolve/releases/names';
import type { Pin } from '../../resolve/rollout/model';
import { saveRollout } from './rollout-file';
import { readRolloutStatus } from './rollout-status';

export interface UnholdOptions extends EditOptions {
  /** `<cluster>/<template>/<name>`. The instance may be gone. */
  readonly id: string;
}

export interface UnholdResult extends EditResult {
  readonly id: string;
  /** The release that it was held on. Absent if it was not held. */
  readonly from?: string;
  /** Its wave's release, or `head`. Absent if the instance is gone. */
  readonly release?: string;
}

export interface HoldOptions extends EditOptions {
  /** `<cluster>/<template>/<name>`. */
  readonly id: string;
  /** Recorded in the hold. */
  readonly reason?: string;
}

export interface HoldResult extends EditResult {
  readonly id: string;
  /** The release that it stays on. */
  readonly release: string;
}

export async function hold(options: HoldOptions): Promise<HoldResult> {
  const { id } = options;
  const { template } = splitId(id);
  return changeSources(options, async (draft) => {
    const fleet = resolveProject(draft.project, draft);
    const { stage } = entriesOf(fleet).get(id) ?? failOnMissing(fleet, id);
    const { state } = stage.rollout;
    const release =
      stage.release === HEAD ? (await readRolloutStatus(draft.project, fleet, template)).workingCopy : stage.release;
    if (state === undefined || release === undefined) {
      const hint = `Run "cdk8s-fleet release ${template}" first, or undo the change to the template.`;
      fail('it renders the working copy, which equals no release', { instance: id, hint });
    }
    const details = { id, release };
    const existing = ownValue(state.holds, id);
    const { reason = existing?.reason } = options;
    if (existing && reason === existing.reason) return { details, isNothingToDo: true };
    const pin = { release, since: existing?.since ?? formatTimestamp(draft.now), reason };
    saveRollout(draft, { template, state }, { ...state, holds: { ...state.holds, [id]: pin } });
    return { details };
  });
}

export async function unhold(options: UnholdOptions): Promise<UnholdResult> {
  const { id } = options;
  splitId(id);
  return changeSources(options, (draft) => {
    const fleet = resolveProject(draft.project, draft);
    const from = removeHolds(draft, fleet, [id])[0]?.release;
    const placed = entriesOf(from ? resolveProject(draft.edited(), draft) : fleet).get(id);
    if (from === undefined && placed === undefined) failOnMissing(fleet, id);
    return { details: { id, from, release: placed?.stage.release }, isNothingToDo: from === undefined };
  });
}

/** Removes the holds of instances, with one edit for each template. `heirs` gives the id that takes a hold over. */
export function removeHolds(draft: Draft, fleet: ResolvedFleet, ids: readonly string[], heirs: StringMap = {}): Pin[] {
  const leaving = new Set(ids);
  return [...fleet.rollouts].flatMap(([template, { state }]) => {
    const holds = Object.entries(state?.holds ?? {});
    const removed = holds.filter(([id]) => leaving.has(id));
    if (state === undefined || removed.length === 0) return [];
    const inherited = removed.flatMap(([id, pin]) => (id in heirs ? [[heirs[id], pin]] : []));
    const kept = holds.filter(([id]) => !leaving.has(id));
    saveRollout(draft, { template, state }, { ...state, holds: Object.fromEntries([...kept, ...inherited]) });
    return removed.map(([, pin]) => pin);
  });
}
