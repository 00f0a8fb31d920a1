import { isMap } from '../../../core/data';
import { mergeKeysOf } from '../../../kubernetes/merge-keys';
import { type Cells, everyCell, firstCell, isConstant, mapCells } from './cells';
import { anonymous, type Identity } from './identities';
import { keysOf, type Place } from './place';

/** The items that stand for each other in the instances' lists. */
export interface Column {
  readonly key: string;
  readonly cells: Map<number, unknown>;
}

/** Lines lists up so that each keeps its order. Undefined where they are better given whole. */
export function alignLists(
  lists: Cells<unknown[]>,
  place: Place,
  identities: readonly Identity[],
): Column[] | undefined {
  const [mergeKey = 'name'] = mergeKeysOf(place.object, place.path) ?? [];
  const field = keysOf(place).at(-1);
  const keys = mapCells(lists, (list, index) =>
    list.map((item) => {
      const key = isMap(item) ? item[mergeKey] : String(item).replace(/=.*/s, '');
      if (key === undefined || typeof key === 'object') return '';
      return field === 'env' ? String(key) : anonymous(String(key), identities[index] as Identity);
    }),
  );
  const columns = (field === 'env' ? undefined : byPosition(lists, keys)) ?? byKey(lists, keys);
  const longest = [...lists.values()].reduce((most, list) => Math.max(most, list.length), 0);
  const partial = columns.filter(({ cells }) => cells.size < lists.size);
  if (everyCell(lists, (list) => list.some(isMap) || list.length === 0)) {
    const unshared = partial.length === columns.length;
    return unshared && columns.length > 2 * longest + 4 ? undefined : columns;
  }
  const isFlags = partial.length <= 4 && partial.length < columns.length && partial.every(({ key }) => key[0] === '-');
  const varying = columns.filter(({ cells }) => !isConstant(cells));
  return partial.length === 0 ? (varying.length > 4 ? undefined : columns) : isFlags ? columns : undefined;
}

/** Lists of one length match by position, as where each has another port, unless an item is seen to have moved. */
function byPosition(lists: Cells<unknown[]>, keys: Cells<string[]>): Column[] | undefined {
  const first = firstCell(keys);
  const fits = (own: string[]): boolean =>
    own.length === first.length && own.every((key, at) => key === first[at] || !first.includes(key));
  if (!everyCell(keys, fits)) return undefined;
  return first.map((key, at) => ({
    key: everyCell(keys, (own) => own[at] === key) ? key : '',
    cells: mapCells(lists, (list) => list[at]),
  }));
}

function byKey(lists: Cells<unknown[]>, keys: Cells<string[]>): Column[] {
  const columns: Column[] = [];
  // The commonest order goes first, so that it is the exceptions that get columns of their own.
  const counts = new Map<string, number>();
  const orders = mapCells(keys, (own) => own.join('\n'));
  for (const order of orders.values()) counts.set(order, (counts.get(order) ?? 0) + 1);
  const countOf = (index: number): number => counts.get(orders.get(index) as string) as number;
  for (const [index, own] of [...keys].sort(([a], [b]) => countOf(b) - countOf(a))) {
    let next = 0;
    own.forEach((key, at) => {
      const found = columns.findIndex((column, position) => position >= next && column.key === key);
      if (found < 0) columns.splice(next, 0, { key, cells: new Map() });
      else next = found;
      columns[next++]?.cells.set(index, lists.get(index)?.[at]);
    });
  }
  return columns;
}
