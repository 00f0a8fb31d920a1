import { isDeepStrictEqual } from 'node:util';
import type { Instance, Origin } from '../../config/instance';
import { canonicalJson } from '../../core/canonical-json';
import { append, type DataMap, type FieldPath, valueAt } from '../../core/data';
import { FleetError, fail } from '../../core/errors';
import { error } from '../../core/problem';
import { withKeysOfAll } from '../../core/schema-node';
import type { Draft } from '../../fleet/change-sources';
import { editCsvFields } from '../../project/edit/csv-fields';
import { type FieldEdit, withEdit } from '../../project/edit/field-edits';
import { writeInstanceFile } from '../../project/edit/instance-file';
import { editYamlFields } from '../../project/edit/yaml-fields';
import { createFile, entriesOf, ownFileOf, schemaComments, splitId } from '../../project/entries';
import { resolveProject } from '../../project/resolve-project';
import type { PlacedInstance, ResolvedFleet } from '../../resolve/model';
import { readValues } from '../../resolve/values/read-values';

/** An instance's entry in a data file: its own, or the one that adjusts it. */
export function entryOf({ declared }: PlacedInstance): Instance | undefined {
  return declared.origin ? declared : declared.adjustment;
}

/** Edits entries in their data files, and reads the files again to prove it. It gives the ids of those that changed. */
export function editEntries(
  draft: Draft,
  fleet: ResolvedFleet,
  edits: ReadonlyMap<PlacedInstance, readonly FieldEdit[]>,
): string[] {
  const wanted = new Map<string, DataMap>();
  const byFile = new Map<string, PlacedInstance[]>();
  for (const [placed, ofEntry] of edits) {
    const before = contentOf(placed);
    const after = ofEntry.reduce(withEdit, before);
    if (canonicalJson(before) === canonicalJson(after)) continue;
    wanted.set(placed.id, after);
    const origin = entryOf(placed)?.origin;
    if (origin?.discoveredBy) {
      fail(`the source "${origin.discoveredBy}" writes its file, so the next "discover" would undo this`, {
        file: origin.file,
        instance: placed.id,
        hint: 'Change the source\'s `values`, or delete the mark of "discover" to make the file your own.',
      });
    }
    if (origin) append(byFile, origin.file, placed);
    else {
      const text = writeInstanceFile({ adjusts: true, ...after }, schemaComments(draft.project, placed.template.name));
      createFile(draft, ownFileOf(splitId(placed.id)), text);
    }
  }
  for (const [file, entries] of byFile) {
    const ofEntries = edits.get(entries[0] as PlacedInstance) ?? [];
    draft.edits.write(file, editedText(draft.edits.read(file) ?? '', entries, ofEntries, wanted));
  }

  const edited = resolveProject(draft.edited(), draft);
  const after = entriesOf(edited);
  for (const placed of entriesOf(fleet).values()) {
    const file = entryOf(placed)?.origin?.file;
    if (!wanted.has(placed.id) && !byFile.has(file ?? '')) continue;
    const now = after.get(placed.id);
    const isRight = wanted.has(placed.id)
      ? now && canonicalJson(contentOf(now)) === canonicalJson(wanted.get(placed.id))
      : now && isDeepStrictEqual(entryOf(now)?.props, entryOf(placed)?.props);
    if (isRight) continue;
    const message = wanted.has(placed.id)
      ? 'the entry cannot be changed in this file'
      : 'the edit would change this entry too';
    const hint =
      'Nothing was written. An alias may share the value, or a cell cannot hold it. Make the change in an editor.';
    const causes = edited.problems.filter((problem) => problem.file === file);
    throw new FleetError([...causes, error(message, { ...entryOf(placed)?.locate(), instance: placed.id, hint })]);
  }
  return [...wanted.keys()];
}

/** What an entry sets, with its values' types. */
function contentOf(placed: PlacedInstance): DataMap {
  const { values = {}, ...others } = entryOf(placed)?.props ?? {};
  const typed = readValues(values, withKeysOfAll(placed.stage.rollout.schemas)) as DataMap;
  return Object.keys(typed).length === 0 ? others : { ...others, values: typed };
}

/** Null for the file of an adjustment that no longer changes anything. */
function editedText(
  text: string,
  entries: readonly PlacedInstance[],
  edits: readonly FieldEdit[],
  wanted: ReadonlyMap<string, DataMap>,
): string | null {
  const first = entries[0] as PlacedInstance;
  const { file, format, isWholeFile, isAdjustment } = (entryOf(first) as Instance).origin as Origin;
  if (isWholeFile && isAdjustment && Object.keys(wanted.get(first.id) ?? {}).length === 0) return null;
  if (format !== 'csv') {
    return editYamlFields(text, file, edits, isWholeFile ? undefined : new Set(entries.map(({ name }) => name)));
  }
  const rows = entries.map(
    ({ id, declared }) => [declared.locate()?.line, (path: FieldPath) => valueAt(wanted.get(id), path)] as const,
  );
  return editCsvFields(text, file, edits, new Map(rows), withKeysOfAll(first.stage.rollout.schemas));
}
