import { type DataMap, isMap } from '../../../core/data';
import { type Cells, everyCell, firstCell, mapCells } from './cells';
import type { Variable } from './draft';
import { hintAt, type Place } from './place';

/** Parts that this many instances have, while this many others lack them, do not come together by chance. */
const BEYOND_CHANCE = 4;

const subjects = new WeakMap<Variable, string>();

/** The switch for a part that only some owners have: one of `known` if the parts belong together, or else a new one. */
export function switchFor(cells: Cells, owners: Cells, place: Place, known: Variable[]): Variable {
  const states = mapCells(owners, (_owner, index) => cells.has(index));
  const subject = subjectOf(firstCell(cells), place);
  const isTelling = Math.min(cells.size, owners.size - cells.size) >= BEYOND_CHANCE;
  let variable = known.find(
    (other) =>
      (isTelling || subjects.get(other) === subject) &&
      everyCell(states, (state, index) => other.cells.get(index) === state),
  );
  if (variable === undefined) {
    variable = { kind: 'switch', cells: states, uses: [] };
    subjects.set(variable, subject);
    known.push(variable);
  }
  variable.uses.push({ place, hint: hintAt(place) });
  return variable;
}

/** The same for a volume and its mount, a label and its selector, or a Deployment and its Service. */
function subjectOf(value: unknown, { path, role, object }: Place): string {
  if (path.length === 0) return role === '' ? object.kind : role;
  const item = Array.isArray(value) ? value[0] : value;
  const name = isMap(item) ? (item as DataMap).name : undefined;
  if (typeof name === 'string') return name;
  const key = path.at(-1);
  return typeof key === 'string' && typeof value === 'string' ? key : `${object.kind}/${role}/${path.join('/')}`;
}
