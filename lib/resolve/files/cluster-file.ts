import type { Cluster } from '../../config/cluster';
import type { Defaults } from '../../config/instance';
import { type DataMap, type FieldPath, isMap, ownValue, setOwn, valueAt } from '../../core/data';
import type { Problems } from '../../core/field';
import { quote } from '../../core/text';
import { asText } from '../../formats/written';
import { readValues } from '../values/read-values';
import { type Entry, soleEntry } from './entries';

/** Any other setting is typed as YAML 1.2 types it, and all are checked like those of `defineCluster`. */
const TEXT_SETTINGS = ['name', 'labels', 'context', 'kubernetesVersion', 'acknowledge'];

export function readClusterFile(text: string, file: string, name: string, problems: Problems): Cluster {
  const entry = soleEntry(text, file, name);
  const settings: DataMap = {};
  for (const [key, value] of Object.entries(entry.data)) {
    if (value === null) continue;
    if (key === 'instances') {
      const hint = `Put them in clusters/${name}/<template>.yaml.`;
      problems.about(entry).at(key).error('instances are not listed here', hint);
    } else if (key === 'defaults') settings[key] = defaultsOf(value, entry, problems);
    // Like values, they get their types from the schema that reads them.
    else if (key === 'facts') settings[key] = value;
    else setOwn(settings, key, TEXT_SETTINGS.includes(key) ? asText(value) : readValues(value, undefined, () => {}));
  }
  return { ...settings, name, locate: entry.locate };
}

function defaultsOf(value: unknown, entry: Entry, problems: Problems): Defaults[] {
  if (isMap(value)) {
    return Object.entries(value).map(([template, values]) => ({
      template,
      values: (values ?? {}) as DataMap,
      locate: (field = []) => entry.locate(['defaults', template, ...field.slice(1)]),
    }));
  }
  if (Array.isArray(value) && value.every((item) => isMap(item) && 'template' in item && 'values' in item)) {
    return value.map(({ values, ...rest }, index) => ({
      ...(asText(rest) as Pick<Defaults, 'template' | 'where'>),
      values,
      locate: (field = []) => entry.locate(['defaults', index, ...field]),
    }));
  }
  const hint = 'Give a map from template to values, or a list of entries with `template`, `values` and `where`.';
  problems.about(entry).at('defaults').error('these are not defaults', hint);
  return [];
}

/** Adds a file's settings to those that a cluster has already. The two must not contradict each other. */
export function joinClusters(first: Cluster, second: Cluster, problems: Problems): Cluster {
  const join = (a: unknown, b: unknown, path: FieldPath): unknown => {
    if (a === undefined || b === undefined) return a ?? b;
    if (isMap(a) && isMap(b)) {
      const keys = Object.keys({ ...a, ...b });
      return Object.fromEntries(keys.map((key) => [key, join(ownValue(a, key), ownValue(b, key), [...path, key])]));
    }
    if (path.length === 1 && path[0] === 'defaults' && Array.isArray(a)) return a.concat(b);
    if (JSON.stringify(a) !== JSON.stringify(b)) {
      const message = `${quote(b)} contradicts ${quote(a)} at ${problems.placeOf(first, path)}`;
      problems.about(second).atPath(path).error(message, 'Set it in one place only.');
    }
    return a;
  };
  return {
    ...(join(first, second, []) as Cluster),
    locate: (field = []) => (field.length > 0 && valueAt(first, field) === undefined ? second : first).locate(field),
  };
}

/** What a person declared wins over what was discovered, setting by setting and label by label. */
export function overDiscovered(declared: Cluster, discovered: Cluster): Cluster {
  const given = Object.entries(declared).filter(([, value]) => value !== undefined);
  const joined: DataMap = { ...discovered, ...Object.fromEntries(given) };
  for (const key of ['labels', 'facts', 'delivery'] as const) {
    const [own, found] = [declared[key], discovered[key]];
    if (isMap(own) && isMap(found)) joined[key] = { ...found, ...own };
  }
  const isDiscovered = (field: FieldPath): boolean => field.length > 0 && valueAt(declared, field) === undefined;
  return {
    ...joined,
    name: declared.name,
    locate: (field = []) => (isDiscovered(field) ? discovered : declared).locate(field),
  };
}
