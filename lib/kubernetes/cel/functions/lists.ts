import type { CelList, CelMap, CelValue } from '@bufbuild/cel';
import { spend } from '../cost';
import { areEqual, cel, contains, containsAll, type Functions, standard } from '../values';

/** Kubernetes' functions of lists and sets. Equality is here too, since a CRD's sets have no order. */
export const LISTS: Functions = {
  '_==_(dyn, dyn)': areEqual,
  '_!=_(dyn, dyn)': (a: CelValue, b: CelValue) => !areEqual(a, b),
  'list.isSorted()': ([...items]: CelList) => items.slice(1).every((it, at) => !isLess(it, items[at] as CelValue)),
  'list.sum()': ([...items]: CelList) => (items.length > 0 ? items.reduce((a, b) => standard('a + b', a, b)) : 0n),
  'list.min()': (list: CelList) => itemsOf(list, 'min').reduce((a, b) => (isLess(b, a) ? b : a)),
  'list.max()': (list: CelList) => itemsOf(list, 'max').reduce((a, b) => (isLess(a, b) ? b : a)),
  'list.indexOf(dyn)': ([...items]: CelList, item: CelValue) => BigInt(items.findIndex((it) => areEqual(it, item))),
  'list.lastIndexOf(dyn)': ([...items]: CelList, item: CelValue) =>
    BigInt(items.findLastIndex((it) => areEqual(it, item))),
  'list.distinct()': ([...items]: CelList) => {
    spend(items.length ** 2);
    return items.filter((item, index) => !contains(items.slice(0, index), item));
  },
  'list.reverse()': ([...items]: CelList) => items.reverse(),
  'list.flatten()': (list: CelList) => flatten(list, 1n),
  'list.flatten(int)': flatten,
  'list.sort()': (list: CelList) => sortBy(list, list),
  'list.slice(int, int)': ([...items]: CelList, start: bigint, end: bigint) => {
    if (start < 0 || start > end || end > items.length) throw new Error(`cannot slice(${start}, ${end})`);
    return items.slice(Number(start), Number(end));
  },
  'lists.range(int)': (length: bigint) => {
    spend(Math.max(Number(length), 0));
    return Array.from({ length: Number(length) }, (_, index) => BigInt(index));
  },
  'sets.contains(list, list)': pairwise(containsAll),
  'sets.equivalent(list, list)': pairwise((a, b) => containsAll(a, b) && containsAll(b, a)),
  'sets.intersects(list, list)': pairwise((a, b) => [...a].some((item) => contains(b, item))),
  'step__(dyn)': (goesOn: CelValue) => {
    spend(1);
    return goesOn;
  },
  'sortBy__(list, list)': sortBy,
  'pairs__(list)': ([...items]: CelList) => items.map((item, index) => [BigInt(index), item]),
  'pairs__(map)': (map: CelMap) => [...map],
  'merge__(list)': (maps: CelList) => {
    const entries = [...maps].flatMap((map) => [...(map as CelMap)]);
    const merged = new Map(entries);
    if (merged.size < entries.length) throw new Error('insert failed: a key already exists');
    return merged;
  },
};

/** The server charges for every pair of items, even if it finds the answer sooner. */
function pairwise(test: (a: CelList, b: CelList) => boolean): typeof test {
  return (a, b) => {
    spend(a.size * b.size);
    return test(a, b);
  };
}

function isLess(a: CelValue, b: CelValue): boolean {
  return standard('a < b', a, b) === true;
}

function itemsOf(list: CelList, caller: string): CelValue[] {
  if (list.size === 0) throw new Error(`${caller} called on empty list`);
  return [...list];
}

function flatten(list: CelList, depth: bigint): CelValue[] {
  if (depth < 0) throw new Error('level must be non-negative');
  return [...list].flatMap((item) => (depth > 0 && cel().isCelList(item) ? flatten(item, depth - 1n) : [item]));
}

function sortBy(list: CelList, keys: CelList): CelValue[] {
  return [...list]
    .map((item, index) => ({ item, key: keys.get(index) as CelValue }))
    .sort((a, b) => (isLess(a.key, b.key) ? -1 : Number(isLess(b.key, a.key))))
    .map(({ item }) => item);
}
