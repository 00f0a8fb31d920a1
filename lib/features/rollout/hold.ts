import { ownValue } from '../../core/data';
import { fail } from '../../core/errors';
import { formatTimestamp } from '../../core/time';
import { changeSources } from '../../fleet/change-sources';
import type { EditOptions, EditResult } from '../../fleet/edit-model';
import { entriesOf, splitId } from '../../project/entries';
import { resolveProject } from '../../project/resolve-project';
import { failOnMissing } from '../../project/select-instances';
import { HEAD } from '../../resolve/releases/names';
import { saveRollout } from './edit-rollout';
import { readStanding } from './rollout-standing';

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
