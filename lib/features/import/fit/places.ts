import { isDeepStrictEqual } from 'node:util';
import { append, type FieldPath, isMap, valueAt } from '../../../core/data';
import { Counterparts } from './align';
import type { Objects } from './model';
import { type Settings, withSetting } from './settings';
import { MARKER, type Slot } from './slots';

/** Where the values landed in one rendering. */
export interface Places {
  readonly objects: Objects;
  readonly settings: Settings;
  /** Fields that hold one value as it is. */
  readonly wholes: readonly { readonly path: FieldPath; readonly slot: Slot }[];
  /** Strings that hold values among other text. */
  readonly texts: readonly { readonly path: FieldPath; readonly slots: readonly Slot[] }[];
  /** Items and keys that are there once for each item of a list, or key of a map. */
  readonly repeats: readonly { readonly path: FieldPath; readonly slot: Slot }[];
  readonly seen: ReadonlySet<Slot>;
}

type Render = (settings: Settings) => Objects | undefined;

export function findPlaces(slots: readonly Slot[], settings: Settings, objects: Objects, render: Render): Places {
  const nodes = nodesOf(objects);
  const wholes: { path: FieldPath; slot: Slot }[] = [];
  const repeats: { path: FieldPath; slot: Slot }[] = [];
  const inTexts = new Map<FieldPath, Slot[]>();
  for (const slot of slots) {
    const value = settings.get(slot.id);
    if (value === undefined || slot.type === 'group') continue;
    const renderWith = (other: unknown): Objects | undefined => render(withSetting(settings, slot.id, other));
    const follows = MARKER.test(JSON.stringify(value))
      ? (): boolean => true
      : changesWith(slot, value, objects, renderWith);
    for (const [path, found] of nodes) {
      const isInText = typeof value !== 'object' && typeof found === 'string' && found.includes(String(value));
      if (isDeepStrictEqual(found, value) && follows(path)) wholes.push({ path, slot });
      else if (isInText && follows(path)) append(inTexts, path, slot);
    }
    if (typeof value !== 'object' || wholes.some((whole) => whole.slot === slot)) continue;
    for (const path of repeatsOf(value, objects, nodes, renderWith)) repeats.push({ path, slot });
  }
  const texts = [...inTexts].map(([path, inText]) => ({ path, slots: inText }));
  const seen = new Set([...[...wholes, ...repeats].map(({ slot }) => slot), ...texts.flatMap((text) => text.slots)]);
  return { objects, settings, wholes, texts, repeats, seen };
}

/** Every value inside another, with its path. */
export function nodesOf(value: unknown, path: FieldPath = []): [FieldPath, unknown][] {
  const children = Array.isArray(value) ? [...value.entries()] : isMap(value) ? Object.entries(value) : [];
  return [[path, value], ...children.flatMap(([key, child]) => nodesOf(child, [...path, key]))];
}

/** A value such as 2 may be there by chance, so a second rendering tells which fields follow it. */
function changesWith(
  slot: Slot,
  value: unknown,
  objects: Objects,
  renderWith: (value: unknown) => Objects | undefined,
): (path: FieldPath) => boolean {
  for (const other of [...slot.samples.filter((sample) => !isDeepStrictEqual(sample, value)), undefined]) {
    const rendered = renderWith(other);
    if (rendered === undefined) continue;
    const counterparts = new Counterparts(objects, rendered);
    return (path) => !isDeepStrictEqual(counterparts.at(path), valueAt(objects, path));
  }
  return () => true;
}

/** The outermost items and keys that hold a list's or map's one sample, and get a sibling when it gets a second. */
function repeatsOf(
  value: unknown,
  objects: Objects,
  nodes: readonly [FieldPath, unknown][],
  renderWith: (value: unknown) => Objects | undefined,
): FieldPath[] {
  const json = JSON.stringify(value);
  const mark = (MARKER.exec(json) ?? /\d{4,}/.exec(json))?.[0];
  if (mark === undefined) return [];
  const second = JSON.parse(json.replace(/zq(?=\d+qz)/g, 'zq999').replace(/\b31(?=\d{3}\b)/g, '32')) as object;
  const doubled = renderWith(Array.isArray(value) ? value.concat(second) : { ...(value as object), ...second });
  if (doubled === undefined) return [];
  const counterparts = new Counterparts(objects, doubled);
  return nodes.flatMap(([path, found]) => {
    if (path.length === 0 || !JSON.stringify([path.at(-1), found]).includes(mark)) return [];
    const parent = path.slice(0, -1);
    const lengthOf = (container: unknown): number => Object.keys(container ?? {}).length;
    return lengthOf(counterparts.at(parent)) > lengthOf(valueAt(objects, parent)) ? [path] : [];
  });
}
