import type { Instance, InstanceProps, Origin } from '../../config/instance';
import { type DataMap, type FieldPath, isMap, setOwn } from '../../core/data';
import { fail } from '../../core/errors';
import type { Located, Problems } from '../../core/field';
import { normalizeTimestamp, TIMESTAMP_RULE } from '../../core/time';
import { readWrittenJson } from '../../formats/json-reader';
import { asText, failOnTooMany, mapWritten, readWrittenCell, readWrittenYaml, Written } from '../../formats/written';
import { FieldLines } from '../../formats/yaml-reader';
import { resolvePlainScalar } from '../../formats/yaml-scalars';

export const EMPTY_LIST_HINT = 'Restore it. To have no instances, delete the file, or write [] in a YAML or JSON list.';
/** Of a list file. Each entry takes far more memory than its text, and more again if it is wrong. */
export const MAX_ENTRIES = 200_000;

/** A part of a data file, with its scalars as written. */
export interface Entry extends Located {
  readonly data: unknown;
}

/** The documents of a YAML or JSON file that are not empty. Lines are found by a second reading, once one is asked for. */
export function documentsOf(text: string, file: string): Entry[] {
  const read = /\.json$/i.test(file) ? readWrittenJson : readWrittenYaml;
  let lines: FieldLines | undefined;
  const lineOf = (path: FieldPath): number => {
    if (lines === undefined) {
      lines = new FieldLines();
      read(text, file, lines);
    }
    return lines.get(path);
  };
  return read(text, file).flatMap((data, index): Entry[] =>
    data === null ? [] : [{ data, locate: (field = []) => ({ file, line: lineOf([index, ...field]) }) }],
  );
}

/** The entries of a list file: each document is a list of them, or is one. */
export function listEntries(text: string, file: string): Entry[] {
  const documents = documentsOf(text, file);
  if (documents.length === 0) fail('the file is empty', { file, line: 1, hint: EMPTY_LIST_HINT });
  const entries = documents.reduce((sum, { data }) => sum + (Array.isArray(data) ? data.length : 1), 0);
  if (entries > MAX_ENTRIES) failOnTooMany(MAX_ENTRIES, 'instance', file);
  return documents.flatMap(({ data, locate }) =>
    Array.isArray(data)
      ? data.map((item, index): Entry => ({ data: item, locate: (field = []) => locate([index, ...field]) }))
      : { data, locate },
  );
}

/** The one map of a file that is named after what it defines. */
export function soleEntry(text: string, file: string, name: string): Entry & { readonly data: DataMap } {
  const [entry, second] = documentsOf(text, file);
  if (entry === undefined)
    fail('the file is empty', { file, line: 1, hint: 'Restore it, or write {} to set nothing.' });
  if (second !== undefined || !isMap(entry.data)) {
    const hint = 'Write one map here. A list of instances goes in clusters/<cluster>/<template>.yaml.';
    fail('the file must hold one map of settings', { ...(second ?? entry).locate(), hint });
  }
  const { $schema: _forEditors, ...data } = entry.data;
  if ((asText(data.name) ?? name) !== name) {
    const hint = 'Remove `name`, or make the two agree.';
    fail(`the name differs from "${name}", which the file's path gives`, { ...entry.locate(['name']), hint });
  }
  return { data: { ...data, name }, locate: entry.locate };
}

/** Makes an instance of an entry. Its values stay as written, since the schema that reads them is chosen later. */
export function instanceOf(entry: Entry, template: string, origin: Origin, problems: Problems): Instance[] {
  const { data, locate } = entry;
  const name = isMap(data) ? asText(data.name) : undefined;
  if (!isMap(data) || typeof name !== 'string') {
    problems.about(entry).error('the entry has no name', 'Each entry is a map with a `name`, or a row with one.');
    return [];
  }
  const props: DataMap = {};
  for (const key of Object.keys(data)) {
    if (key === 'name' || key === 'adjusts' || data[key] === null) continue;
    const isStructured = key !== 'namespace' && key !== 'expiresAt';
    const value = isStructured ? unpacked(data[key], entry) : data[key];
    if (key === 'patches') props[key] = mapWritten(value, ({ text }) => resolvePlainScalar(text));
    else setOwn(props, key, key === 'values' && isMap(value) ? value : asText(value));
  }
  if (typeof props.expiresAt === 'string') {
    const { iso = props.expiresAt, ambiguity } = normalizeTimestamp(props.expiresAt);
    if (ambiguity) problems.about(entry).at('expiresAt').error(`"${iso}" is ambiguous: ${ambiguity}`, TIMESTAMP_RULE);
    props.expiresAt = ambiguity ? undefined : iso;
  }
  const instance = { template, name, props: props as InstanceProps, origin, locate };
  if (data.adjusts == null) return [instance];
  if (asText(data.adjusts) === 'true') return [{ ...instance, origin: { ...origin, isAdjustment: true } }];
  problems.about(entry).at('adjusts').error('this can only be true', 'Remove it to declare an instance.');
  return [];
}

/** Reads a cell such as `{a: 1}` as the list or map that it holds. */
function unpacked(value: unknown, entry: Entry): unknown {
  if (!(value instanceof Written && value.isCell && /^[[{]/.test(value.text))) return value;
  try {
    return readWrittenCell(value.text);
  } catch {
    return fail('a cell holds no valid list or map', { ...entry.locate(), hint: 'Write it as [a, b] or {a: 1}.' });
  }
}
