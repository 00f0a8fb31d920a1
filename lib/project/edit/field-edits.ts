import { type DataMap, type FieldPath, formatPath, isMap, ownValue, setOwn, valueAt } from '../../core/data';
import { fail } from '../../core/errors';
import { knowsPath, withKeysOfAll } from '../../core/schema-node';
import { quote, suggest } from '../../core/text';
import { fieldOfHeader } from '../../resolve/files/csv-entries';
import type { Rollout } from '../../resolve/rollout/model';
import { type GivenValues, readGivenValues } from '../given-values';

/** One field's new value. Without one, the field is removed. */
export interface FieldEdit {
  readonly path: FieldPath;
  readonly value?: unknown;
}

/** Changes to some values, which leave the others as they are. */
export interface ValueChanges extends Omit<GivenValues, 'values'> {
  /** The dotted keys to remove. */
  readonly unset?: readonly string[];
}

/** The edits that `--set`, `--set-file` and `--unset` ask for, with paths from the top of the values. */
export function readValueChanges(rollout: Rollout, changes: ValueChanges & { readonly cwd?: string }): FieldEdit[] {
  const { set = {}, setFile = {}, unset = [], callerFolder, cwd } = changes;
  const schema = withKeysOfAll(rollout.schemas);
  function pathOf(key: string): FieldPath {
    const path = fieldOfHeader(`values.${key}`, schema).slice(1);
    if (path.some((part) => typeof part === 'number')) {
      fail(`${quote(key)} is an item of a list`, {
        hint: 'A list replaces the one below it, so give it whole: [a, b].',
      });
    }
    return path;
  }
  const keys = Object.keys({ ...set, ...setFile });
  const paths = keys.map(pathOf);
  const given = readGivenValues(rollout, { set, setFile, callerFolder, cwd });
  const removals = unset.map((key) => ({ path: pathOf(key) }));
  for (const { path } of removals) {
    if (!paths.some((other) => startsWith(path, other) || startsWith(other, path))) continue;
    fail('this value is both set and unset', { field: formatPath(['values', ...path]), hint: 'Do one of the two.' });
  }
  for (const path of paths) requireKnownValue(rollout, path);
  return [...paths.map((path) => ({ path, value: valueAt(given, path) })), ...removals];
}

export function requireKnownValue({ schemas, template }: Rollout, path: FieldPath): void {
  if (schemas.some((schema) => knowsPath(schema, path))) return;
  const known = [...(withKeysOfAll(schemas).fields?.keys() ?? [])];
  fail(`the template "${template.name}" has no such value`, {
    field: formatPath(['values', ...path]),
    hint: path.length === 1 ? suggest(String(path[0]), known) : "Compare it with the template's schema.",
  });
}

export function startsWith(path: FieldPath, start: FieldPath): boolean {
  return start.every((key, depth) => key === path[depth]);
}

/** A copy of a map with an edit. A map that a removal leaves empty goes too. */
export function withEdit(parent: unknown, { path: [first, ...rest], value }: FieldEdit): DataMap {
  const [map, key] = [isMap(parent) ? { ...parent } : {}, String(first)];
  const before = ownValue(map, key);
  if (value === undefined && valueAt(before, rest) === undefined) return map;
  const after = rest.length === 0 ? value : withEdit(before, { path: rest, value });
  const isEmptied = value === undefined && isMap(after) && Object.keys(after).length === 0;
  if (after === undefined || isEmptied) delete map[key];
  else setOwn(map, key, after);
  return map;
}
