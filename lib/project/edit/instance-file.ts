import { type DataMap, type FieldPath, formatPath, isMap } from '../../core/data';
import { fail } from '../../core/errors';
import { inlineNumber, inlineString, suitsLiteralBlock } from '../../formats/yaml-scalars';

const KEY_ORDER = ['adjusts', 'namespace', 'expiresAt', 'labels', 'annotations', 'values', 'patches'];
const MAX_DEPTH = 50;

/** The text of a one-instance file. Keys keep their order, because that of `env` has a meaning. */
export function writeInstanceFile(props: object, comments: readonly string[] = []): string {
  const entries = Object.entries(props)
    .filter(([, value]) => value !== undefined && !(isMap(value) && Object.keys(value).length === 0))
    .sort(([a], [b]) => KEY_ORDER.indexOf(a) - KEY_ORDER.indexOf(b));
  // An empty file would look like one that was cut off.
  const settings: DataMap = entries.length > 0 ? Object.fromEntries(entries) : { values: {} };
  return comments.map((comment) => `${comment}\n`).join('') + writeYamlMap(settings);
}

/** Any map as a YAML file, with its keys in their order. */
export function writeYamlMap(map: object): string {
  return writeValue(map, [], true).slice(1);
}

/** What follows a key's colon or an item's dash, up to and with the last line break. */
function writeValue(value: unknown, path: FieldPath, isItem: boolean): string {
  const indent = '  '.repeat(path.length);
  if (typeof value === 'string') {
    if (!suitsLiteralBlock(value)) return ` ${inlineString(value)}\n`;
    const lines = value.replace(/\n(?=[^\n])/g, `\n${indent}`);
    return value.endsWith('\n') ? ` |\n${indent}${lines}` : ` |-\n${indent}${lines}\n`;
  }
  if (typeof value === 'number' && Number.isFinite(value)) return ` ${inlineNumber(value)}\n`;
  if (value === null || typeof value === 'boolean' || typeof value === 'bigint') return ` ${value}\n`;
  if (Object.prototype.toString.call(value) === '[object Date]') return ` ${JSON.stringify(value)}\n`;
  if (path.length > MAX_DEPTH || !(Array.isArray(value) || isMap(value))) {
    fail('this value cannot be saved in a data file', {
      field: formatPath(path.slice(0, 10)),
      hint: `Use strings, finite numbers, booleans, null, lists and plain maps, at most ${MAX_DEPTH} levels deep.`,
    });
  }
  const lines = Array.isArray(value)
    ? value.map((item, index) => `-${writeValue(item, [...path, index], true)}`)
    : Object.entries(value)
        .filter(([, item]) => item !== undefined)
        .map(([key, item]) => `${inlineString(key)}:${writeValue(item, [...path, key], false)}`);
  if (lines.length === 0) return Array.isArray(value) ? ' []\n' : ' {}\n';
  return (isItem ? ' ' : `\n${indent}`) + lines.join(indent);
}
