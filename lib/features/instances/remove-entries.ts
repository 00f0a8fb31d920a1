import { isDeepStrictEqual } from 'node:util';
import type { Origin } from '../../config/instance';
import { append } from '../../core/data';
import { fail } from '../../core/errors';
import { warning } from '../../core/problem';
import type { Draft, EditResult } from '../../fleet/change-sources';
import { removeFromCsvList } from '../../project/edit/csv-list';
import { removeFromYamlList } from '../../project/edit/yaml-list';
import { entriesOf, placeOf } from '../../project/entries';
import { resolveProject } from '../../project/resolve-project';
import type { PlacedInstance, ResolvedFleet } from '../../resolve/model';

export function requireDataFile(fleet: ResolvedFleet, placed: PlacedInstance): void {
  if (placed.declared.origin !== undefined) return;
  fail('it is declared in TypeScript, which commands do not edit', {
    ...placeOf(fleet, placed),
    instance: placed.id,
    hint: 'Change it at this line, or change the `where` of the placement that holds it, and run "cdk8s-fleet synth".',
  });
}

/** Adds a warning to a command's result if the instance that it took away was discovered. */
export function warnIfDiscovered<Result extends EditResult>(
  result: Result,
  placed: PlacedInstance | undefined,
): Result {
  const source = placed?.declared.origin?.discoveredBy;
  if (placed === undefined || source === undefined) return result;
  const note = warning(`the source "${source}" discovered it, so the next "discover" brings it back`, {
    instance: placed.id,
    hint: 'Remove or relabel what it was made from, so that the source no longer lists it.',
  });
  return { ...result, problems: [...result.problems, note] };
}

/** Takes entries out of their data files, and reads the files again to prove that no other entry has changed. */
export function removeEntries(draft: Draft, fleet: ResolvedFleet, leaving: readonly PlacedInstance[]): void {
  const byFile = new Map<string, PlacedInstance[]>();
  for (const placed of leaving) {
    requireDataFile(fleet, placed);
    append(byFile, (placed.declared.origin as Origin).file, placed);
  }
  for (const [file, entries] of byFile) draft.edits.write(file, withoutEntries(draft.edits.read(file), file, entries));

  const after = entriesOf(resolveProject(draft.edited(), draft));
  const isLeaving = new Set(leaving);
  for (const placed of entriesOf(fleet).values()) {
    const file = placed.declared.origin?.file;
    if (file === undefined || !byFile.has(file)) continue;
    const now = after.get(placed.id)?.declared;
    if (isLeaving.has(placed) ? now?.origin?.file !== file : isDeepStrictEqual(now?.props, placed.declared.props))
      continue;
    fail(isLeaving.has(placed) ? 'the entry cannot be cut out of this file' : 'the edit would change this entry too', {
      ...placeOf(fleet, placed),
      instance: placed.id,
      hint: 'Nothing was written. Make the change in an editor, and run "cdk8s-fleet synth".',
    });
  }
}

function withoutEntries(text: string | null, file: string, entries: readonly PlacedInstance[]): string | null {
  const origin = entries[0]?.declared.origin;
  if (text === null || origin?.isWholeFile) return null;
  const names = new Set(entries.map(({ name }) => name));
  const lines = new Set(entries.map(({ declared }) => declared.locate()?.line));
  return origin?.format === 'csv' ? removeFromCsvList(text, file, lines) : removeFromYamlList(text, file, names);
}
