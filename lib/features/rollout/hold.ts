import { ownValue } from '../../core/data';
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
import { readStanding } from './rollout-status';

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

/** Keeps one instance on its present release, through promotions and rollbacks, until `unhold`. */
export async function hold(options: HoldOptions): Promise<HoldResult> {
  const { id } = options;
  const { template } = splitId(id);
  return changeSources(options, async (draft) => {
    const fleet = resolveProject(draft.project, draft);
    const { stage } = entriesOf(fleet).get(id) ?? failOnMissing(fleet, id);
    const { state } = stage.rollout;
    const release =
      stage.release === HEAD ? (await readStanding(draft.project, fleet, template)).workingCopy : stage.release;
    if (state === undefined || release === undefined) {
      const hint = `Run "cdk8s-fleet release ${template}" first, or undo the change to the template.`;
      fail('it renders the working copy, which equals no release', { instance: id, hint });
    }
    const details = { id, release };
    const existing = ownValue(state.holds, id);
    const { reason = existing?.reason } = options;
    if (existing && reason === existing.reason) return { details, isNothingToDo: true };
    const pin = { release, since: existing?.since ?? formatTimestamp(draft.now), reason };
    saveRollout(draft, stage.rollout, { ...state, holds: { ...state.holds, [id]: pin } });
    return { details };
  });
}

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

/** Lets a held instance follow its wave again. */
export async function unhold(options: UnholdOptions): Promise<UnholdResult> {
  const { id } = options;
  splitId(id);
  return changeSources(options, (draft) => {
    const fleet = resolveProject(draft.project, draft);
    const from = liftHold(draft, fleet, id)?.release;
    const placed = entriesOf(from ? resolveProject(draft.edited(), draft) : fleet).get(id);
    if (from === undefined && placed === undefined) failOnMissing(fleet, id);
    return { details: { id, from, release: placed?.stage.release }, isNothingToDo: from === undefined };
  });
}

/** Takes away an instance's hold, if it has one, and gives it to the `heir`, if there is one. */
export function liftHold(draft: Draft, fleet: ResolvedFleet, id: string, heir?: string): Pin | undefined {
  const rollout = fleet.rollouts.get(splitId(id).template);
  const pin = rollout?.state && ownValue(rollout.state.holds, id);
  if (rollout?.state === undefined || pin === undefined) return undefined;
  const { [id]: _lifted, ...holds } = rollout.state.holds;
  saveRollout(draft, rollout, { ...rollout.state, holds: heir === undefined ? holds : { ...holds, [heir]: pin } });
  return pin;
}

/** Takes away the holds of several instances, with one edit for each template. */
export function liftHolds(draft: Draft, fleet: ResolvedFleet, ids: readonly string[]): void {
  const leaving = new Set(ids);
  for (const rollout of fleet.rollouts.values()) {
    const holds = Object.entries(rollout.state?.holds ?? {});
    const kept = holds.filter(([id]) => !leaving.has(id));
    if (rollout.state && kept.length < holds.length) {
      saveRollout(draft, rollout, { ...rollout.state, holds: Object.fromEntries(kept) });
    }
  }
}
