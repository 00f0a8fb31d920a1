import { changeSources } from '../../fleet/change-sources';
import type { EditOptions, EditResult } from '../../fleet/edit-model';
import { entriesOf, splitId } from '../../project/entries';
import { resolveProject } from '../../project/resolve-project';
import { failOnMissing } from '../../project/select-instances';
import { liftHold } from './hold-edits';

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
