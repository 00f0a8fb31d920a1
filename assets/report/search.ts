import { FILTER_NAMES, type FilterName, type Filters } from './address';
import { effectiveRelease, statesOf, UNRELEASED } from './badges';
import type { Row } from './fleet';
import { pairs, plainValue } from './format';

/** What each filter finds a row by. An instance on head is also on the release that head equals. */
export const FILTERS: Readonly<Record<FilterName, (row: Row) => readonly string[]>> = {
  cluster: (row) => [row.cluster],
  template: (row) => [row.template],
  release: ({ absent, rollout, release = UNRELEASED }) =>
    absent === 'removed' ? [] : [release, effectiveRelease(rollout, release)],
  wave: (row) => (row.wave ? [row.wave] : []),
  state: statesOf,
};

/** A word ends at a space, unless that is in quotes. */
const WORD = /(?:[^\s"]|"[^"]*"?)+/g;

interface Entry {
  readonly row: Row;
  /** Each as `key=value`. */
  readonly terms: readonly string[];
  readonly text: string;
}

/** Finds the rows that match every filter and every word. `key=value` must match exactly, and other words in part. */
export function searcher(rows: readonly Row[]): (filters: Filters) => readonly Row[] {
  let index: { readonly entries: readonly Entry[]; readonly keys: ReadonlySet<string> } | undefined;

  function search(words: readonly string[]): Row[] {
    if (index === undefined) {
      const entries = rows.map(entryOf);
      index = { entries, keys: new Set(entries.flatMap(({ terms }) => terms.map(keyOf))) };
    }
    const { entries, keys } = index;
    const tests = words.map((word): ((entry: Entry) => boolean) => {
      const key = keyOf(word);
      // A state changes with the clock, so it is not in the index.
      if (key === 'state') {
        return ({ row, terms }) => terms.includes(word) || statesOf(row).some((state) => word === `state=${state}`);
      }
      // What only looks like a pair, such as `--port=80`, may be a part of a value.
      return keys.has(key) ? ({ terms }) => terms.includes(word) : ({ text }) => text.includes(word);
    });
    return entries.filter((entry) => tests.every((test) => test(entry))).map(({ row }) => row);
  }

  return (filters) => {
    const words = (filters.q?.match(WORD) ?? []).map(normalize);
    const chosen = FILTER_NAMES.filter((name) => filters[name]);
    return (words.length > 0 ? search(words) : rows).filter((row) =>
      chosen.every((name) => FILTERS[name](row).includes(filters[name] as string)),
    );
  };
}

function entryOf(row: Row): Entry {
  const { id, name, namespace = '', labels, clusterLabels, values, images } = row;
  const fields = {
    id: [id],
    name: [name],
    namespace: [namespace],
    image: images,
    ...Object.fromEntries(FILTER_NAMES.filter((key) => key !== 'state').map((key) => [key, FILTERS[key](row)])),
  };
  // A list is found whole, and by each of its items. A patched value is found by both of its texts.
  const own = [
    ...pairs({ ...clusterLabels, ...labels }),
    ...values.flatMap(([path, ...versions]) =>
      [...versions, ...versions.filter(Array.isArray).flat()].map((item) => `${path}=${plainValue(item)}`),
    ),
  ];
  const terms = Object.entries(fields).flatMap(([key, texts]) => texts.map((text) => `${key}=${text}`));
  const text = [...Object.values(fields).flat(), ...own].join('\n');
  return { row, terms: [...terms, ...own].map(normalize), text: normalize(text) };
}

function keyOf(word: string): string {
  return word.slice(0, Math.max(0, word.indexOf('=')));
}

function normalize(text: string): string {
  return text.toLowerCase().replaceAll('"', '');
}
