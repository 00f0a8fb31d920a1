import { changeSources, type EditOptions, type EditResult } from '../../fleet/change-sources';
import { entriesOf, isInOutput, ownFileOf, splitId } from '../../project/entries';
import { resolveProject } from '../../project/resolve-project';
import { failOnMissing } from '../../project/select';
import type { PlacedInstance } from '../../resolve/model';
import { removeHolds } from '../rollout';
import { removeEntries, warnIfDiscovered } from './remove-entries';

export interface RemoveOptions extends EditOptions {
  /** `<cluster>/<template>/<name>`. */
  readonly id: string;
}

export interface RemoveResult extends EditResult {
  readonly id: string;
}

export async function remove(options: RemoveOptions): Promise<RemoveResult> {
  const { id } = options;
  const parts = splitId(id);
  let leaving: PlacedInstance | undefined;
  const result = await changeSources(options, (draft) => {
    const { project, now, edits } = draft;
    const before = resolveProject(project, { now });
    let fleet = before;
    let placed = entriesOf(fleet).get(id);
    removeHolds(draft, fleet, [id]);
    if (placed === undefined) {
      // The instance may be in a file that is too broken to read, or an interrupted run may have removed its entry.
      const files = ['yaml', 'yml', 'json'].map((extension) => ownFileOf(parts).replace(/yaml$/, extension));
      const broken = files.filter((file) => fleet.problems.some((problem) => problem.file === file));
      for (const file of broken) edits.write(file, null);
      const isUnfinished = isInOutput(project, parts) || draft.journal.edit.named.includes(id);
      if (broken.length === 0 && !isUnfinished) failOnMissing(fleet, id);
    }
    // An instance that is declared twice shows its second entry once the first is gone.
    while (placed !== undefined) {
      if (placed.declared.origin?.discoveredBy) leaving = placed;
      removeEntries(draft, fleet, [placed]);
      if (!fleet.problems.some((problem) => problem.instance === id)) break;
      fleet = resolveProject(draft.edited(), { now });
      placed = entriesOf(fleet).get(id);
    }
    return { details: { id }, named: [id], before };
  });
  return warnIfDiscovered(result, leaving);
}
