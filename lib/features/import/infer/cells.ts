import { canonicalJson } from '../../../core/canonical-json';
import { append, isMap } from '../../../core/data';

/** What the instances hold in one place, by their index. One that lacks the place has no cell. */
export type Cells<T = unknown> = ReadonlyMap<number, T>;

/** With fewer instances than this, no difference counts as an exception. */
export const MANY = 5;

/** Leaves out the cells that give undefined. */
export function mapCells<T, U>(cells: Cells<T>, change: (value: T, index: number) => U | undefined): Map<number, U> {
  const changed = new Map<number, U>();
  for (const [index, value] of cells) {
    const result = change(value, index);
    if (result !== undefined) changed.set(index, result);
  }
  return changed;
}

export function everyCell<T>(cells: Cells<T>, test: (value: T, index: number) => boolean): boolean {
  for (const [index, value] of cells) if (!test(value, index)) return false;
  return true;
}

export function firstCell<T>(cells: Cells<T>): T {
  return cells.values().next().value as T;
}

export function isSame(a: unknown, b: unknown): boolean {
  return a === b || (typeof a === 'object' && typeof b === 'object' && canonicalJson(a) === canonicalJson(b));
}

export function isConstant(cells: Cells): boolean {
  const first = firstCell(cells);
  return everyCell(cells, (value) => isSame(value, first));
}

export function isText(cells: Cells): cells is Cells<string> {
  return everyCell(cells, (value) => typeof value === 'string');
}

/** The commonest value (the earliest of equals), how often it occurs, and how many different values there are. */
export function tally<T>(values: Iterable<T>): { value: T; count: number; distinct: number } {
  const groups = new Map<string | undefined, T[]>();
  for (const value of values) append(groups, canonicalJson(value), value);
  let best: T[] = [];
  for (const group of groups.values()) if (group.length > best.length) best = group;
  return { value: best[0] as T, count: best.length, distinct: groups.size };
}

/** Layering takes `null` for a removal, and schemas drop `__proto__`, so data with either cannot be a value. */
export function survivesLayering(value: unknown): boolean {
  if (Array.isArray(value)) return value.every(survivesLayering);
  if (isMap(value)) return !Object.hasOwn(value, '__proto__') && Object.values(value).every(survivesLayering);
  return value !== null;
}
