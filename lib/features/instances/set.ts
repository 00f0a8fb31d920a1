import { formatPath, groupBy, valueAt } from '../../core/data';
import { fail, failOnErrors } from '../../core/errors';
import { listSome, quote } from '../../core/text';
import { changeSources, type EditOptions, type EditResult } from '../../fleet/change-sources';
import {
  type FieldEdit,
  readValueChanges,
  requireKnownValue,
  type ValueChanges,
  withEdit,
} from '../../project/edit/field-edits';
import { placeOf, requireRoot } from '../../project/entries';
import { resolveProject } from '../../project/resolve-project';
import { refuseSecretValues, type SecretOptions } from '../../project/secret-values';
import { failOnMissing, selectInstances } from '../../project/select';
import type { PlacedInstance, ResolvedCluster, ResolvedFleet } from '../../resolve/model';
import { requireFreeNumbers } from './allocate';
import { deadlineOf } from './deadline';
import { editEntries, entryOf } from './edit-entries';

export interface SetOptions extends EditOptions, ValueChanges, SecretOptions {
  /** An id, or a glob such as `prod-eu/worker/*`. */
  readonly id: string;
  /** How long the instances live from now on, such as `2h` or `7d`. */
  readonly ttl?: string;
}

export interface SetResult extends EditResult {
  /** The instances whose entries changed. */
  readonly ids: readonly string[];
  /** Their new deadline. */
  readonly expiresAt?: string;
}

export async function set(options: SetOptions): Promise<SetResult> {
  return changeSources(options, (draft) => {
    const fleet = resolveProject(draft.project, draft);
    requireRoot(fleet);
    const expiresAt = deadlineOf(options, draft.now);
    const edits = new Map<PlacedInstance, readonly FieldEdit[]>();
    for (const instances of groupBy(select(fleet, options.id), ({ template }) => template.name)) {
      const { rollout } = (instances[0] as PlacedInstance).stage;
      const changes = readValueChanges(rollout, options);
      if (changes.length === 0 && expiresAt === undefined) {
        fail('nothing was given to change', { hint: 'Give key=value, --unset <key> or --ttl <duration>.' });
      }
      if (changes.length > 0 && expiresAt !== undefined) requireDeadlines(instances);
      for (const { path, value } of changes) if (value === undefined) requireRemovable(fleet, instances, path);
      const ofEntry = [
        ...changes.map(({ path, value }) => ({ path: ['values', ...path], value })),
        ...(expiresAt === undefined ? [] : [{ path: ['expiresAt'], value: expiresAt }]),
      ];
      const given = changes.reduce(withEdit, {});
      refuseSecretValues(rollout, given, options);
      for (const placed of instances) {
        const { name, stage } = placed;
        const cluster = fleet.clusters.find((one) => one.name === placed.cluster.name) as ResolvedCluster;
        requireFreeNumbers({ fleet, cluster, template: stage.rollout.template, name }, given, 'Give a free one.');
        edits.set(placed, ofEntry);
      }
    }
    return { details: { ids: editEntries(draft, fleet, edits), ...(expiresAt && { expiresAt }) }, before: fleet };
  });
}

/** A glob leaves out what has expired, so that a new deadline brings back only an instance that is named. */
function select(fleet: ResolvedFleet, glob: string): PlacedInstance[] {
  const found = selectInstances(fleet, { ids: [glob] })
    .filter(({ placed, isExpired }) => !isExpired || placed.id === glob)
    .map(({ placed }) => placed);
  if (found.length > 0) return found;
  if (!/[*?]/.test(glob)) failOnMissing(fleet, glob);
  failOnErrors(fleet.problems);
  return fail(`no instance matches ${quote(glob)}`, { hint: '"cdk8s-fleet list" shows their ids.' });
}

/** `set <id> replicas=9 --ttl 2h` reads like a passing change, and would delete the instance. */
function requireDeadlines(instances: readonly PlacedInstance[]): void {
  const lasting = instances.filter(({ expiresAt }) => expiresAt === undefined).map(({ id }) => id);
  if (lasting.length === 0) return;
  fail(`the ttl would end ${listSome(lasting)}, and not only these values`, {
    hint: 'To give an instance its first deadline, run "set" with --ttl alone.',
  });
}

function requireRemovable(fleet: ResolvedFleet, instances: readonly PlacedInstance[], path: FieldEdit['path']): void {
  const isInFile = (placed: PlacedInstance): boolean => valueAt(entryOf(placed)?.props.values, path) !== undefined;
  // A key that the template has lost can still be taken out.
  if (!instances.some(isInFile)) requireKnownValue((instances[0] as PlacedInstance).stage.rollout, path);
  const inCode = instances.find((one) => !isInFile(one) && valueAt(one.declared.props.values, path) !== undefined);
  if (inCode === undefined) return;
  fail('it is set in TypeScript, which commands do not edit', {
    ...placeOf(fleet, inCode),
    instance: inCode.id,
    field: formatPath(['values', ...path]),
    hint: 'Remove it at this line, or set another value.',
  });
}
