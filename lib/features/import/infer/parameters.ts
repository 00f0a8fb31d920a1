import { type DataMap, isMap, ownValue } from '../../../core/data';
import type { Parameter } from '../model';
import { type Cells, everyCell, firstCell, isSame, isText, tally } from './cells';
import type { Variable } from './draft';

/** A parameter, with what each instance has for it. */
export interface Setting {
  readonly parameter: Parameter;
  /** What the instance's entry says. Undefined where it says nothing. */
  written(index: number): unknown;
  /** What the template then gets. */
  resolved(index: number): unknown;
}

export function settingOf(variable: Variable, key: string, mustBeSet: boolean, instances: number): Setting {
  const { kind, cells } = variable;
  if (kind === 'text map') return mapSetting(cells as Cells<DataMap>, key);
  const type = typeOf(cells);
  const common = tally(cells.values());
  const own = (index: number): unknown => cells.get(index);
  // A map would be merged with its default instead of replacing it.
  const hasDefault = kind === 'switch' || (common.count > 1 && !isMap(common.value));
  if (kind === 'optional' || (!hasDefault && !mustBeSet && cells.size < instances)) {
    return { parameter: { key, type, isOptional: true }, written: own, resolved: own };
  }
  if (!hasDefault && cells.size === instances) return { parameter: { key, type }, written: own, resolved: own };
  const fallback = kind === 'switch' && common.count * 2 === cells.size ? false : common.value;
  return {
    parameter: { key, type, default: fallback },
    written: (index) => (isSame(own(index), fallback) ? undefined : own(index)),
    resolved: (index) => own(index) ?? fallback,
  };
}

/** The default holds what all share, since an entry's keys are merged into it. */
function mapSetting(cells: Cells<DataMap>, key: string): Setting {
  const isShared = ([name, text]: [string, unknown]): boolean =>
    everyCell(cells, (map) => ownValue(map, name) === text);
  const shared = Object.fromEntries(Object.entries(firstCell(cells)).filter(isShared));
  return {
    parameter: { key, type: 'text map', default: shared },
    written(index: number): unknown {
      const own = Object.entries(cells.get(index) ?? {}).filter(([name]) => !Object.hasOwn(shared, name));
      return own.length === 0 ? undefined : Object.fromEntries(own);
    },
    resolved: (index) => cells.get(index) ?? shared,
  };
}

function typeOf(cells: Cells): Parameter['type'] {
  if (isText(cells)) return 'string';
  if (everyCell(cells, Number.isSafeInteger)) return 'integer';
  if (everyCell(cells, Number.isFinite)) return 'number';
  if (everyCell(cells, (value) => typeof value === 'boolean')) return 'boolean';
  const isTextList = (value: unknown): boolean =>
    Array.isArray(value) && value.every((item) => typeof item === 'string');
  return everyCell(cells, isTextList) ? 'text list' : 'data';
}
