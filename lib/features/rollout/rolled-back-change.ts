import { canonicalJson } from '../../core/canonical-json';
import { type FieldPath, formatPath, isMap, valueAt } from '../../core/data';
import { fail } from '../../core/errors';
import { listSome } from '../../core/text';
import type { Project } from '../../project/project';
import { valuesFileOf } from '../../resolve/releases/names';
import { type StoredDefaults, writeStoredDefaults } from '../../resolve/releases/stored-defaults';
import type { Rollout } from '../../resolve/rollout/model';
import { savedRelease } from './freeze';

interface Contents {
  readonly record: { readonly sources: string };
  readonly defaults?: StoredDefaults | undefined;
}

/**
 * A rollback leaves the sources as they are. So an app's CI that sets an unrelated value would ship the whole change
 * again, under a number that is not banned.
 */
export function refuseRolledBackChange(project: Project, rollout: Rollout, next: Contents): void {
  const { available, state, template } = rollout;
  const newest = available.at(-1);
  const lastGood = available.findLast((release) => !state?.rolledBack.includes(release));
  if (newest === undefined || lastGood === undefined || lastGood === newest) return;
  const bad = savedRelease(project, template.name, newest);
  const brought = differences(savedRelease(project, template.name, lastGood), bad);
  const changed = differences(bad, next);
  if (brought.length === 0 || brought.some((part) => changed.includes(part))) return;
  const file = valuesFileOf(template.name);
  fail(`${newest} was rolled back, and this release would ship its change again: ${listSome(brought)}`, {
    hint: `Undo or fix that change first. If the new value is the fix, write it in ${file}, and run "cdk8s-fleet release ${template.name}".`,
  });
}

function differences(a: Contents, b: Contents): string[] {
  const [first, second] = [a.defaults?.template ?? {}, b.defaults?.template ?? {}];
  const values = [...leavesOf(first, []), ...leavesOf(second, [])]
    .filter((path) => canonicalJson(valueAt(first, path)) !== canonicalJson(valueAt(second, path)))
    .map((path) => formatPath(['values', ...path]));
  return [
    ...(a.record.sources === b.record.sources ? [] : ["the template's code or files"]),
    // A release of the first format holds none to compare.
    ...(a.defaults && b.defaults && textOf(a.defaults) !== textOf(b.defaults) ? ['the `defaults`'] : []),
    ...new Set(values),
  ];
}

function leavesOf(value: unknown, path: FieldPath): FieldPath[] {
  return isMap(value) ? Object.entries(value).flatMap(([key, item]) => leavesOf(item, [...path, key])) : [path];
}

/** A cluster that comes or goes with no defaults of its own changes nothing. */
function textOf(defaults: StoredDefaults): string {
  const clusters = Object.entries(defaults.clusters).filter(([, entries]) => entries.length > 0);
  return writeStoredDefaults({ fleet: defaults.fleet, template: {}, clusters: Object.fromEntries(clusters) });
}
