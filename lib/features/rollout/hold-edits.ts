import { ownValue } from '../../core/data';
import type { Draft } from '../../fleet/change-sources';
import { splitId } from '../../project/entries';
import type { ResolvedFleet } from '../../resolve/model';
import type { Pin } from '../../resolve/rollout/model';
import { saveRollout } from './edit-rollout';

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
