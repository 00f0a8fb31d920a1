import { append, type FieldPath, isMap, valueAt } from '../../../core/data';
import { accepts } from '../../../core/schema-node';
import type { Original } from '../model';
import { Counterparts, distance } from './align';
import type { Objects } from './model';
import { nodesOf, type Places } from './places';
import type { Survey } from './probe';
import { distinct, PROBE_NAME, type Slot } from './slots';

/** For each slot, the values that the objects suggest, the likeliest first. */
export type Readings = ReadonlyMap<Slot, readonly unknown[]>;

export function readValues(survey: Survey, original: Original): Readings {
  const votes = new Map<Slot, unknown[]>();
  for (const places of survey.places) {
    for (const [slot, found] of readPlaces(places, original)) {
      const value = typed(slot, found);
      if (value !== undefined) append(votes, slot, value);
    }
  }
  const readings = new Map([...votes].map(([slot, values]) => [slot, commonestFirst(values)]));
  const distances = new Map<Objects, number>();
  for (const [slot, variants] of survey.choices) {
    for (const [, objects] of variants)
      if (!distances.has(objects)) distances.set(objects, distance(objects, original.objects));
    const ranked = variants.toSorted(([, a], [, b]) => Number(distances.get(a)) - Number(distances.get(b)));
    const values = ranked.map(([value]) => value);
    readings.set(slot, slot.type === 'group' ? values : [...new Set([...(readings.get(slot) ?? []), ...values])]);
  }
  return readings;
}

function* readPlaces(places: Places, { name, objects }: Original): Generator<[Slot, unknown]> {
  const counterparts = new Counterparts(
    places.objects,
    objects,
    new Set(places.repeats.map(({ path }) => path.join())),
  );
  for (const { path, slot } of places.wholes) yield [slot, counterparts.at(path)];
  for (const { path, slots } of places.texts) {
    const marks = slots.map((slot) => String(places.settings.get(slot.id)));
    // Text such as `a:b:c` splits in two ways around one colon.
    for (const hole of slots.length > 1 ? ['(.*)', '(.*?)'] : ['(.*)']) {
      const found = readText(valueAt(places.objects, path) as string, counterparts.at(path), marks, name, hole);
      for (const [index, slot] of slots.entries()) yield [slot, found?.get(marks[index] as string)];
    }
  }
  for (const { path, slot } of places.repeats) {
    const sample = places.settings.get(slot.id);
    const pattern = [path.at(-1), valueAt(places.objects, path)];
    const [item] = Array.isArray(sample) ? sample : Object.entries(sample as object);
    const items = counterparts.extras(path.slice(0, -1)).map((extra) => readItem(item, pattern, extra, name));
    const read = items.filter((found) => found !== undefined);
    yield [
      slot,
      Array.isArray(sample) ? read : Object.fromEntries(read.filter((pair) => valueAt(pair, [1]) !== undefined) as []),
    ];
  }
}

/** The item that would render as `actual`, given that `sample` rendered as `pattern`. */
function readItem(sample: unknown, pattern: unknown, actual: unknown, name: string): unknown {
  const isScalar = ([, value]: [FieldPath, unknown]): boolean => typeof value !== 'object';
  const marks = nodesOf(sample)
    .filter(isScalar)
    .map(([, value]) => String(value));
  const found = new Map<string, unknown>();
  for (const [path, value] of nodesOf(pattern).filter(isScalar)) {
    const there = valueAt(actual, path);
    if (marks.includes(String(value))) found.set(String(value), found.get(String(value)) ?? there);
    else
      for (const [mark, text] of readText(String(value), there, marks, name, '(.*?)') ?? [])
        found.set(mark, found.get(mark) ?? text);
  }
  const fill = (part: unknown): unknown => {
    if (typeof part !== 'object' || part === null) {
      const value = found.get(String(part));
      return typeof value === 'string' && typeof part === 'number' ? Number(value) : value;
    }
    const fields = Object.entries(part).map(([key, child]) => [key, fill(child)] as const);
    const filled = fields.filter(([, child]) => child !== undefined);
    if (filled.length === 0) return undefined;
    return isMap(part) ? Object.fromEntries(filled) : filled.map(([, child]) => child);
  };
  return fill(sample);
}

/** What stands in `actual` where `pattern` has each mark. */
function readText(
  pattern: string,
  actual: unknown,
  marks: readonly string[],
  name: string,
  hole: string,
): Map<string, string> | undefined {
  if (typeof actual !== 'string') return undefined;
  const anyMark = marks
    .toSorted((a, b) => b.length - a.length)
    .map(literal)
    .join('|');
  const parts = pattern.split(new RegExp(`(${anyMark})`));
  const used = [...new Set(parts.filter((_, index) => index % 2 === 1))];
  const source = parts.map((part, index) => {
    if (index % 2 === 0) return literal(part.replaceAll(PROBE_NAME, () => name));
    return parts.indexOf(part) === index ? hole : `(?:\\${used.indexOf(part) + 1})`;
  });
  // Holes that span lines could make a long file that does not match take minutes to say so.
  const match = new RegExp(`^${source.join('')}$`, used.length > 2 ? '' : 's').exec(actual);
  return match ? new Map(used.map((mark, index) => [mark, match[index + 1] as string])) : undefined;
}

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** A number or a boolean that was read from text is one again. */
function typed({ node }: Slot, value: unknown): unknown {
  if (value === undefined || node === undefined || accepts(node, value)) return value;
  if (typeof value !== 'string') return undefined;
  const parsed = value === 'true' || value === 'false' ? value === 'true' : Number(value);
  return String(parsed) === value && accepts(node, parsed) ? parsed : undefined;
}

function commonestFirst(values: readonly unknown[]): unknown[] {
  const texts = values.map((value) => JSON.stringify(value));
  const votesFor = (value: unknown): number => texts.filter((text) => text === JSON.stringify(value)).length;
  return distinct(values).sort((a, b) => votesFor(b) - votesFor(a));
}
