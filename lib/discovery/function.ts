import { type DataMap, isMap, type StringMap } from '../core/data';
import { fail } from '../core/errors';
import { callback, settingsOf } from '../core/settings';
import { quote, suggest } from '../core/text';
import { parseTimestamp, TIMESTAMP_RULE } from '../core/time';
import type { ClusterView } from '../kubernetes/cluster-view';
import {
  type InstanceDiscoverySettings,
  instanceSettings,
  type ListedEntry,
  type ListedInstance,
} from './instance-source';
import type { DiscoverySource } from './source';

/** One instance, as a source's function gives it. The template chooses its namespace. */
export interface InstanceRow {
  readonly cluster: string;
  readonly name: string;
  readonly labels?: StringMap | null;
  /** Text is read as in a data file, so a column's `'3'` can serve as a number. */
  readonly values?: Readonly<Record<string, unknown>> | null;
  /** The source's `ttl` may end it sooner. */
  readonly expiresAt?: string | Date | null;
}

/** Instances from your own code, which may ask a database or an API. Only `discover` and `reconcile` call it. */
export interface FunctionDiscovery extends InstanceDiscoverySettings {
  /** Gives every row, or throws. An async generator can yield them page by page. */
  readonly from: (asked: {
    /** Those that `where` picks. */
    readonly clusters: readonly ClusterView[];
    /** Aborts when the listing has taken too long. */
    readonly signal: AbortSignal;
  }) => Promise<Iterable<InstanceRow>> | Iterable<InstanceRow> | AsyncIterable<InstanceRow>;
}

const KEYS = ['cluster', 'name', 'labels', 'values', 'expiresAt'];
/** With these a row could reach beyond its own instance. */
const NOT_FOR_ROWS = ['namespace', 'patches', 'annotations'];
const MAX_ROWS = 200_000;

export const fromFunction: DiscoverySource<FunctionDiscovery> = {
  from: 'a function',
  schema: settingsOf<FunctionDiscovery>()({ ...instanceSettings, from: callback<FunctionDiscovery['from']>() }),
  noun: 'row',
  async listInstances({ from }, { clusters, signal }) {
    const rows = await from({ clusters: clusters.map(({ view }) => view), signal });
    if (typeof rows !== 'object' || rows === null || !(Symbol.iterator in rows || Symbol.asyncIterator in rows)) {
      fail('its function gave no list of rows', { hint: 'Return the rows themselves, such as `result.rows`.' });
    }
    const listed: ListedInstance[] = [];
    for await (const row of rows) {
      signal.throwIfAborted();
      if (listed.push(toInstance(row)) <= MAX_ROWS) continue;
      fail(`its function gave more than ${MAX_ROWS} rows`, { hint: 'Check that its paging ends.' });
    }
    return listed;
  },
};

function toInstance(given: unknown): ListedInstance {
  // Database clients give rows of their own classes.
  const row: DataMap = typeof given === 'object' ? { ...given } : {};
  const [cluster, name] = [row.cluster, row.name].map((part) => (typeof part === 'string' && part) || undefined);
  return { cluster, name, read: () => entryOf(row) };
}

function entryOf(row: DataMap): ListedEntry {
  for (const [field, value] of Object.entries(row)) {
    if (value === undefined || value === null || KEYS.includes(field)) continue;
    if (!NOT_FOR_ROWS.includes(field)) fail('a row has no such key', { field, hint: suggest(field, KEYS) });
    fail('a row cannot set this', { field, hint: 'Pass a value, and let the template decide what follows from it.' });
  }
  const labels = row.labels ?? {};
  if (!isMap(labels)) fail('expected a map of labels', { field: 'labels', hint: 'Give a plain object.' });
  const expiresAt = row.expiresAt == null ? undefined : timeOf(row.expiresAt);
  return { values: row.values, labels: labels as StringMap, copyLabels: Object.keys(labels), expiresAt };
}

function timeOf(given: unknown): Date {
  const time = parseTimestamp(String((given as Partial<Date>).toJSON?.() ?? given));
  return time ?? fail(`${quote(given)} is not a timestamp`, { field: 'expiresAt', hint: TIMESTAMP_RULE });
}
