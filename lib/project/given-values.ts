import * as path from 'node:path';
import { type DataMap, type FieldPath, formatPath, isMap, ownValue, type StringMap, setOwn } from '../core/data';
import { codeOf, fail, failOnErrors } from '../core/errors';
import { error, type Problem } from '../core/problem';
import { withKeysOfAll } from '../core/schema-node';
import { quote } from '../core/text';
import { readAtMost } from '../formats/bounded-files';
import { readText } from '../formats/text';
import { MAX_NESTING, Written } from '../formats/written';
import { fieldOfHeader } from '../resolve/files/csv-entries';
import type { Rollout } from '../resolve/rollout/model';
import { readValues } from '../resolve/values/read-values';

/** An instance's values, in three forms that add up. */
export interface GivenValues {
  /** Values that have their types already. */
  readonly values?: Readonly<Record<string, unknown>>;
  /** Text by dotted key, which the template's schema reads. */
  readonly set?: StringMap;
  /** Paths by dotted key. The text of each file is read like one of `set`. */
  readonly setFile?: StringMap;
  /** What the paths of `setFile` are relative to. @default `cwd` */
  readonly callerFolder?: string;
}

const MAX_FILE_MEGABYTES = 4;

export function readGivenValues({ schemas }: Rollout, given: GivenValues & { readonly cwd?: string }): DataMap {
  const { values = {}, set = {}, setFile = {}, callerFolder = given.cwd ?? '.' } = given;
  if (!isMap(values)) fail('`values` is not a map', { hint: 'Give an object such as { replicas: 2 }.' });
  const schema = withKeysOfAll(schemas);
  const texts = [
    ...Object.entries(set),
    ...Object.entries(setFile).map(([key, file]) => [key, readValueFile(callerFolder, file)] as const),
  ];
  let merged: unknown = values;
  for (const [key, text] of texts) {
    if (key.split(/[.[]/).length > MAX_NESTING || key.split('.').includes('')) {
      fail(`${quote(key)} is not a key`, { hint: `Write up to ${MAX_NESTING} names with a dot between them.` });
    }
    merged = withValue(merged, fieldOfHeader(`values.${key}`, schema), 1, new Written(String(text), true));
  }
  const problems: Problem[] = [];
  const read = readValues(merged, schema, (at, message, hint) => {
    problems.push(error(message, { field: formatPath(['values', ...at]), hint }));
  });
  failOnErrors(problems);
  return read as DataMap;
}

/** A copy of `parent` with one more value. Nothing that was given is overwritten. */
function withValue(parent: unknown, field: FieldPath, depth: number, value: Written): unknown {
  const key = field[depth];
  if (key === undefined && parent === undefined) return value;
  const where = { field: formatPath(field.slice(0, depth)) };
  if (typeof key === 'number' && (parent === undefined || Array.isArray(parent))) {
    const items: unknown[] = [...(parent ?? [])];
    if (key > items.length) fail(`item ${items.length} is missing`, { ...where, hint: 'Give items in order, from 0.' });
    items[key] = withValue(items[key], field, depth + 1, value);
    return items;
  }
  if (typeof key !== 'string' || !(parent === undefined || isMap(parent))) {
    fail('this value is given twice', { ...where, hint: 'Give it whole or by its parts, once.' });
  }
  const map: DataMap = { ...parent };
  setOwn(map, key, withValue(ownValue(map, key), field, depth + 1, value));
  return map;
}

function readValueFile(folder: string, file: string): string {
  const absolute = path.resolve(folder, file);
  let bytes: Buffer | undefined;
  try {
    bytes = readAtMost(absolute, MAX_FILE_MEGABYTES);
  } catch (thrown) {
    fail(`${file} cannot be read (${codeOf(thrown)})`, { hint: `It was looked for at ${absolute}.` });
  }
  if (bytes === undefined) {
    fail(`${file} is larger than ${MAX_FILE_MEGABYTES} MiB`, { hint: 'No Kubernetes object can hold that much.' });
  }
  return readText(bytes, file, 'Save it as UTF-8, or encode it as base64.');
}
