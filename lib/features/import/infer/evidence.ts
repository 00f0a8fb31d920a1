import { type Cells, everyCell, tally } from './cells';
import type { Variable } from './draft';
import type { Hint } from './place';

/** Counts, quantities, durations, yes and no: unrelated settings often hold the same. */
const COMMONPLACE = /^(?:.?|-?\d{1,3}|\d*\.?\d+[A-Za-z]{1,2}|\d+\.\d+|true|false|yes|no|on|off|enabled|disabled)$/i;
const FAMILIES = [/port$/i, /(?:tag|version)$/i];

/** Whether a variable that matches a place in the instances of `owners` is the same setting, and no coincidence. */
export function isSameSetting(variable: Variable, owners: Cells, hint: Hint): boolean {
  const values = [...owners.keys()].map((index) => variable.cells.get(index));
  const { count, distinct } = tally(values);
  if (distinct < 2 || typeof values[0] === 'boolean') return false;
  if (distinct >= 3 && values.length - count >= 4) return true;
  if (values.some((value) => typeof value === 'object' || !COMMONPLACE.test(String(value)))) return true;
  const isKin = (other: Hint): boolean =>
    (other.word === hint.word && hint.rank >= 3) ||
    FAMILIES.some((family) => family.test(other.word) && family.test(hint.word));
  return variable.uses.some((use) => isKin(use.hint));
}

export function covers(variable: Variable, cells: Cells): boolean {
  return everyCell(cells, (_value, index) => variable.cells.has(index));
}
