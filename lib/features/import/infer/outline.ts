import { type DataMap, isMap } from '../../../core/data';
import { type Cells, everyCell, firstCell, isConstant, isText, MANY, mapCells, survivesLayering } from './cells';
import type { Draft, DraftPart, Slot, Variable } from './draft';
import { anonymous, type Identity } from './identities';
import { alignLists } from './lists';
import { hintAt, isIdentity, type Place } from './place';
import { switchFor } from './switches';

/** A map of strings in which this many keys come and go is one value. */
const MANY_KEYS = 5;

/** Lays the instances' objects over each other. What it leaves out, patches put right afterwards. */
export class Outline {
  readonly slots: Slot[] = [];
  private readonly switches: Variable[] = [];

  constructor(private readonly identities: readonly Identity[]) {}

  /** Something that some or all of `owners` have. Undefined if it is left to a patch. */
  part(cells: Cells, owners: Cells, place: Place): DraftPart | undefined {
    if (cells.size === owners.size) return { value: this.draft(cells, place) };
    if (owners.size >= MANY && place.path.length > 0 && !isIdentity(place)) {
      if (cells.size === 1) return undefined;
      if (cells.size === owners.size - 1 && isConstant(this.anonymised(cells)))
        return { value: this.draft(cells, place) };
    }
    return (
      this.optional(cells, owners, place) ?? {
        when: switchFor(cells, owners, place, this.switches),
        value: this.draft(cells, place),
      }
    );
  }

  /** A scalar, or a variable with a plain value, is there where its value is given. */
  private optional(cells: Cells, owners: Cells, place: Place): DraftPart | undefined {
    const name = (firstCell(cells) as DataMap | null)?.name;
    const isPair = everyCell(
      cells,
      (item) => isMap(item) && Object.keys(item).length === 2 && item.name === name && typeof item.value === 'string',
    );
    const isNamed = isPair && name !== undefined && typeof place.path.at(-1) === 'number';
    if (!isNamed && typeof place.path.at(-1) === 'number') return undefined;
    const values = isNamed ? mapCells(cells, (item) => (item as DataMap).value) : cells;
    if (!everyCell(values, (value) => typeof value !== 'object')) return undefined;
    // An optional value has no default, so each instance would have to repeat what is the same for them all.
    if (cells.size > 1 && cells.size > owners.size / 2 && isConstant(this.anonymised(values))) return undefined;
    const variable: Variable = { kind: 'optional', cells: values, uses: [] };
    const at = isNamed ? { ...place, path: [...place.path, 'value'] } : place;
    const slot = this.slot(values, at, variable);
    if (!isNamed) return { value: slot };
    const fields = [
      { key: 'name', value: { type: 'literal', value: name } as const },
      { key: 'value', value: slot },
    ];
    return { when: variable, value: { type: 'map', fields } };
  }

  private draft(all: Cells, place: Place): Draft {
    const cells: Cells = mapCells(all, (value) => value ?? undefined);
    if (cells.size === 0) return { type: 'literal', value: null };
    if (everyCell(cells, isMap)) return this.map(cells as Cells<DataMap>, place);
    const columns = everyCell(cells, Array.isArray) && alignLists(cells as Cells<unknown[]>, place, this.identities);
    if (columns) {
      const items = columns.flatMap(({ key, cells: own }, at) => {
        const inner = { ...place, path: [...place.path, at], items: [...place.items, key] };
        return this.part(own, cells, inner) ?? [];
      });
      return { type: 'list', items };
    }
    const safe = mapCells(cells, (value) => (survivesLayering(value) ? value : undefined));
    return safe.size === 0 ? { type: 'literal', value: firstCell(cells) } : this.slot(safe, place);
  }

  private map(cells: Cells<DataMap>, place: Place): Draft {
    const byKey = new Map<string, Map<number, unknown>>();
    for (const [index, map] of cells) {
      for (const [key, value] of Object.entries(map)) {
        if (value !== undefined) byKey.set(key, (byKey.get(key) ?? new Map()).set(index, value));
      }
    }
    const columns = [...byKey.values()];
    const isLoose = columns.filter(({ size }) => size < cells.size).length >= MANY_KEYS;
    if (isLoose && !isIdentity(place) && !byKey.has('__proto__') && columns.every(isText)) {
      return this.slot(cells, place, { kind: 'text map', cells, uses: [] });
    }
    const fields = [...byKey].flatMap(([key, own]) => {
      const part = this.part(own, cells, { ...place, path: [...place.path, key] });
      return part === undefined ? [] : { key, ...part };
    });
    return { type: 'map', fields };
  }

  private slot(cells: Cells, place: Place, content?: Variable): Slot {
    content?.uses.push({ place, hint: hintAt(place) });
    const slot: Slot = { type: 'slot', place, cells, content };
    this.slots.push(slot);
    return slot;
  }

  private anonymised(cells: Cells): Cells {
    return mapCells(cells, (value, index) => anonymous(JSON.stringify(value), this.identities[index] as Identity));
  }
}
