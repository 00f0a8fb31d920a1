import * as fs from 'node:fs';
import * as path from 'node:path';
import type { DataMap } from '../../core/data';
import { fail } from '../../core/errors';
import type { Problem } from '../../core/problem';
import { formatTimestamp } from '../../core/time';
import { type Change, changeSources, type Draft, type EditOptions, type EditResult } from '../../fleet/change-sources';
import { readValueChanges, type ValueChanges } from '../../project/edit/field-edits';
import { resolveProject } from '../../project/resolve-project';
import type { ResolvedFleet } from '../../resolve/model';
import { DEFAULTS } from '../../resolve/releases/format';
import { oldDefaultsFileOf, releaseNumber, releasesFolderOf } from '../../resolve/releases/names';
import { packageDrift } from '../../resolve/releases/package-versions';
import { writeStoredDefaults } from '../../resolve/releases/stored-defaults';
import type { Rollout, RolloutState } from '../../resolve/rollout/model';
import { freeze, savedRelease, withDefaults } from './freeze';
import { defaultsOfOldReleases, defaultsToFreeze, hasTodaysDefaults } from './freeze/defaults';
import { ReleaseStore, stage } from './freeze/store';
import { testRelease } from './freeze/trial';
import { overridesOf, storeValues } from './release-values';
import { refuseRolledBackChange } from './rolled-back-change';
import { findRollout, saveRollout } from './rollout-file';

export interface ReleaseOptions extends EditOptions, ValueChanges {
  readonly template: string;
  /** Removes the releases that nothing needs, and makes no new one. */
  readonly prune?: boolean;
}

export interface ReleaseResult extends EditResult {
  readonly template: string;
  /** The newest release. It is absent only when `prune` finds none. */
  readonly release?: string;
  /** Whether this run made it. */
  readonly created: boolean;
  /** The waves that a first release pinned. */
  readonly pinned: readonly string[];
  /** The waves that a rollback had pinned, and that follow the head again. */
  readonly unpinned: readonly string[];
  /** The releases that were removed. */
  readonly pruned: readonly string[];
}

type Details = Omit<ReleaseResult, keyof EditResult>;

export async function release(options: ReleaseOptions): Promise<ReleaseResult> {
  const { template } = options;
  const taskOf = (name: string): DataMap => ({ [`release/${template}`]: name });
  let staged: string | undefined;
  let warnings: Problem[] = [];

  async function decide(draft: Draft): Promise<Change<Details>> {
    const { project } = draft;
    let fleet = resolveProject(project, draft);
    const rollout = findRollout(fleet, template);
    const changes = readValueChanges(rollout, options);
    const { available, state } = rollout;
    const store = new ReleaseStore(project.root, template);
    const newest = available.at(-1);
    const nothing = {
      template,
      ...(newest && { release: newest }),
      created: false,
      pinned: [],
      unpinned: [],
      pruned: [],
    };
    if (options.prune) {
      if (changes.length > 0) fail('--prune makes no release, so it takes no values', { hint: 'Run the two apart.' });
      const pruned = available.filter((name) => name !== newest && !neededReleases(state).includes(name));
      if (!options.dryRun) for (const name of pruned) store.remove(name);
      if (!available.some((name) => !pruned.includes(name) && isOld(draft, template, name))) {
        draft.edits.write(oldDefaultsFileOf(template), null);
      }
      return { details: { ...nothing, pruned }, isSourcesOnly: true };
    }

    fleet = storeValues(draft, keepOldDefaults(draft, fleet, rollout), rollout, changes);
    warnings = overridesOf(fleet, template, changes);
    const toFreeze = defaultsToFreeze(fleet, template);
    const frozen = withDefaults(await freeze(project, template), toFreeze);
    if (newest !== undefined) {
      const { record, defaults } = savedRelease(project, template, newest);
      const isSame =
        record.sources === frozen.record.sources && hasTodaysDefaults(defaults, fleet, template, { isComplete: true });
      const home = path.join(fs.realpathSync(project.root), 'apps', template);
      // Other package versions make a new release, so that they go through the waves too.
      if (isSame && packageDrift(record.packages, home).length === 0) {
        const created = draft.journal.task('release', template) === newest;
        const hasWork = created || pinnedHeadWaves(rollout).length > 0;
        const isRolledBack = state?.rolledBack.includes(newest);
        // An app's CI must not take this for a success.
        if (isRolledBack && changes.length > 0) {
          fail(`${newest} has these values, and was rolled back`, { hint: 'Give other values, or fix the template.' });
        }
        if (!hasWork || isRolledBack) return { details: nothing, isNothingToDo: draft.edits.changes.length === 0 };
        return { details: { ...nothing, created, ...movePins(draft, rollout, newest) }, tasks: taskOf(newest) };
      }
    }

    const known = [...available, ...neededReleases(state), ...(state?.rolledBack ?? [])];
    if (state?.head) known.push(state.head.release);
    const name = `v${Math.max(0, ...known.map(releaseNumber)) + 1}`;
    const withValues = draft.edited();
    const moved = movePins(draft, rollout, name);
    staged = stage(frozen);
    const stagedReleases = new Map([[`${template}/${name}`, staged]]);
    // Waves that follow the head again are tested too.
    const before = moved.unpinned.length === 0 ? fleet : resolveProject({ ...draft.edited(), stagedReleases }, draft);
    testRelease(before, { ...withValues, stagedReleases }, template, name);
    if (changes.length > 0) refuseRolledBackChange(project, rollout, { record: frozen.record, defaults: toFreeze });
    const aroundSave = (save: () => void): void => store.add(name, frozen, save);
    return {
      details: { ...nothing, release: name, created: true, ...moved },
      stagedReleases,
      aroundSave,
      tasks: taskOf(name),
    };
  }

  try {
    const result = await changeSources(options, decide);
    return { ...result, problems: [...result.problems, ...warnings] };
  } finally {
    if (staged !== undefined) fs.rmSync(staged, { recursive: true, force: true });
  }
}

function isOld({ project }: Draft, template: string, release: string): boolean {
  return !fs.existsSync(path.join(project.root, releasesFolderOf(template), release, DEFAULTS));
}

/** Releases of the first format read today's defaults until these are kept for them. */
function keepOldDefaults(
  draft: Draft,
  fleet: ResolvedFleet,
  { template: { name }, available }: Rollout,
): ResolvedFleet {
  const file = oldDefaultsFileOf(name);
  if (!available.some((release) => isOld(draft, name, release)) || draft.edits.read(file) !== null) return fleet;
  draft.edits.write(file, writeStoredDefaults(defaultsOfOldReleases(fleet, name)));
  return resolveProject(draft.edited(), draft);
}

function neededReleases(state: RolloutState | undefined): string[] {
  const pins = [...Object.values(state?.waves ?? {}), ...Object.values(state?.holds ?? {})];
  return pins.flatMap(({ release, previous }) => (previous === undefined ? [release] : [release, previous]));
}

/** The waves that follow the head, but that a rollback has pinned. */
function pinnedHeadWaves({ waves, state }: Rollout): string[] {
  return waves
    .filter((wave) => wave.followsHead && Object.hasOwn(state?.waves ?? {}, wave.name))
    .map(({ name }) => name);
}

function movePins(draft: Draft, rollout: Rollout, release: string): Pick<Details, 'pinned' | 'unpinned'> {
  const { waves, state } = rollout;
  const pin = { release, since: formatTimestamp(draft.now) };
  const pinned = state === undefined ? waves.filter((wave) => !wave.followsHead).map(({ name }) => name) : [];
  const unpinned = pinnedHeadWaves(rollout);
  const kept = Object.entries(state?.waves ?? {}).filter(([name]) => !unpinned.includes(name));
  const pins = Object.fromEntries([...kept, ...pinned.map((name) => [name, pin] as const)]);
  saveRollout(
    draft,
    { template: rollout.template.name, state },
    { holds: {}, rolledBack: [], ...state, waves: pins, head: pin },
  );
  return { pinned, unpinned };
}
