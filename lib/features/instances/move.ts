import { isDeepStrictEqual } from 'node:util';
import { formatPath } from '../../core/data';
import { fail } from '../../core/errors';
import { changeSources, type Draft, type EditOptions, type EditResult } from '../../fleet/change-sources';
import { csvNotesAsComments } from '../../project/edit/csv-list';
import { writeInstanceFile } from '../../project/edit/instance-file';
import { liftEntry } from '../../project/edit/yaml-list';
import * as entries from '../../project/entries';
import { createFile, schemaComments } from '../../project/entries';
import { resolveProject } from '../../project/resolve-project';
import { failOnMissing } from '../../project/select';
import { withoutMark } from '../../resolve/files/discovery-mark';
import type { PlacedInstance } from '../../resolve/model';
import { removeHolds } from '../rollout';
import { requireFreeNumbers } from './allocate';
import { removeEntries, requireDataFile, warnIfDiscovered } from './remove-entries';

export interface MoveOptions extends EditOptions {
  /** `<cluster>/<template>/<name>`. */
  readonly id: string;
  /** The cluster that it goes to. */
  readonly cluster: string;
}

export interface MoveResult extends EditResult {
  /** Its former id. */
  readonly from: string;
  readonly id: string;
}

export async function move(options: MoveOptions): Promise<MoveResult> {
  const from = options.id;
  const source = entries.splitId(from);
  const id = `${options.cluster}/${source.template}/${source.name}`;
  if (id === from) fail(`it is on "${source.cluster}" already`, { instance: from, hint: 'Name another cluster.' });
  let leaving: PlacedInstance | undefined;
  const result = await changeSources(options, (draft) => {
    const fleet = resolveProject(draft.project, draft);
    const change = { details: { from, id }, named: [from], before: fleet };
    const cluster = entries.targetCluster(fleet, options.cluster);
    const all = entries.entriesOf(fleet);
    const [placed, arrived] = [all.get(from), all.get(id)];
    const isInOutput = (at: string): boolean => entries.isInOutput(draft.project, entries.splitId(at));
    removeHolds(draft, fleet, [from], { [from]: id });

    // A killed move leaves the new file, with or without the old entry, and an output that has not caught up.
    if (placed === undefined) {
      const isUnfinished = isInOutput(from) || draft.journal.edit.named.includes(from);
      return arrived && isUnfinished ? change : failOnMissing(fleet, from);
    }
    requireDataFile(fleet, placed);
    if (arrived === undefined) {
      const destination = { fleet, cluster, template: placed.template, name: placed.name };
      const hint = 'Give the entry a number that is free on both clusters, and move it then.';
      requireFreeNumbers(destination, entries.ownValuesOf(placed), hint);
      copyEntry(draft, placed, id);
    } else if (!arrived.declared.origin?.isWholeFile || !isSameEntry(arrived, placed) || isInOutput(id)) {
      entries.failOnExisting(fleet, arrived);
    }
    removeEntries(draft, fleet, [placed]);
    leaving = placed;
    return change;
  });
  return warnIfDiscovered(result, leaving);
}

/** Copies the entry's text if it means the same in a file of its own, and otherwise writes it from its values. */
function copyEntry(draft: Draft, placed: PlacedInstance, id: string): void {
  const { origin, props } = placed.declared;
  const text = (origin && draft.edits.read(origin.file)) ?? '';
  const target = entries.splitId(id);
  const file = entries.ownFileOf(target);
  if (origin?.isWholeFile) {
    createFile(draft, file.replace(/\.yaml$/, origin.file.slice(origin.file.lastIndexOf('.'))), withoutMark(text));
    return;
  }
  const lifted = origin?.format === 'yaml' ? liftEntry(text, placed.name) : undefined;
  const line = placed.declared.locate()?.line;
  const comments = origin?.format === 'csv' ? csvNotesAsComments(text, origin.file, line) : (lifted?.comments ?? []);
  // A cell such as 2.000, which is ambiguous in its CSV file, would be read as 2 in YAML.
  const values = entries.ownValuesOf(placed, (path, message, hint) => {
    if (origin?.format !== 'csv') return;
    fail(message, { file: origin.file, line, instance: placed.id, field: formatPath(['values', ...path]), hint });
  });
  const heading = schemaComments(draft.project, target.template);
  const spellings = [
    ...(lifted ? [[...heading, lifted.text].join(lifted.text.includes('\r\n') ? '\r\n' : '\n')] : []),
    writeInstanceFile({ ...props, values }, [...heading, ...comments]),
  ];
  for (const spelling of spellings) {
    createFile(draft, file, spelling);
    const copy = entries.entriesOf(resolveProject(draft.edited(), draft)).get(id);
    if (copy !== undefined && isSameEntry(copy, placed)) return;
    draft.edits.write(file, null);
  }
  fail('the entry would not mean the same in a file of its own', {
    file: origin?.file,
    instance: placed.id,
    hint: 'Run "cdk8s-fleet check" and fix what it reports, or move the entry in an editor.',
  });
}

function isSameEntry(a: PlacedInstance, b: PlacedInstance): boolean {
  const contentOf = (placed: PlacedInstance): unknown => {
    const { namespace, labels = {}, annotations = {}, patches = [] } = placed.declared.props;
    return [namespace, labels, annotations, entries.ownValuesOf(placed), patches, placed.expiresAt];
  };
  return isDeepStrictEqual(contentOf(a), contentOf(b));
}
