import { append, type FieldPath, groupBy, isMap, valueAt } from '../../../core/data';
import { accepts } from '../../../core/schema-node';
import { escapeRegExp } from '../../../core/text';
import type { Original } from '../model';
import { Counterparts, distance } from './compare';
import { type Input, type Objects, PROBE_NAME } from './inputs';
import { nodesOf, type Probe, type ValueLocations } from './probe';

/** For each input, the values that the objects suggest, the most likely first. */
export type Candidates = ReadonlyMap<Input, readonly unknown[]>;

/** Reads an original at the fields where the probe saw each value land. */
export function readValues(probe: Probe, original: Original): Candidates {
  const votes = new Map<Input, unknown[]>();
  for (const locations of probe.locations) {
    for (const [input, found] of readLocations(locations, original)) {
      const value = toSchemaType(input, found);
      if (value !== undefined) append(votes, input, value);
    }
  }
  // The folder of an instance's own YAML shows in no field.
  for (const input of probe.inputs)
    if (input.known.some((one) => String(one).startsWith('instances/')))
      append(votes, input, `instances/${original.name}`);
  const candidates = new Map([...votes].map(([input, values]) => [input, mostCommonFirst(values)]));
  const distances = new Map<Objects, number>();
  for (const [input, variants] of probe.choices) {
    for (const [, objects] of variants)
      if (!distances.has(objects)) distances.set(objects, distance(objects, original.objects));
    const ranked = variants.toSorted(([, a], [, b]) => Number(distances.get(a)) - Number(distances.get(b)));
    const values = ranked.map(([value]) => value);
    candidates.set(input, [...new Set([...(candidates.get(input) ?? []), ...values])]);
  }
  return candidates;
}

function* readLocations(locations: ValueLocations, { name, objects }: Original): Generator<[Input, unknown]> {
  const repeated = new Set(locations.repeats.map(({ path }) => path.join()));
  const counterparts = new Counterparts(locations.objects, objects, repeated);
  for (const { path, input } of locations.exact) yield [input, counterparts.at(path)];
  for (const { path, inputs } of locations.texts) {
    const marks = inputs.map((input) => String(locations.settings.get(input.id)));
    // Text such as `a:b:c` can be split at either colon, so try a greedy and a lazy match.
    for (const wildcard of inputs.length > 1 ? ['(.*)', '(.*?)'] : ['(.*)']) {
      const found = readText(valueAt(locations.objects, path) as string, counterparts.at(path), marks, name, wildcard);
      for (const [index, input] of inputs.entries()) yield [input, found?.get(marks[index] as string)];
    }
  }
  for (const { path, input } of locations.repeats) {
    const sample = locations.settings.get(input.id);
    const pattern = [path.at(-1), valueAt(locations.objects, path)];
    const [item] = Array.isArray(sample) ? sample : Object.entries(sample as object);
    const items = counterparts.extras(path.slice(0, -1)).map((extra) => readItem(item, pattern, extra, name));
    const read = items.filter((found) => found !== undefined);
    if (Array.isArray(sample)) yield [input, read];
    else yield [input, Object.fromEntries(read.filter((pair) => valueAt(pair, [1]) !== undefined) as [])];
  }
}

/** The item that would render as `actual`, given that `sample` rendered as `pattern`. */
function readItem(sample: unknown, pattern: unknown, actual: unknown, name: string): unknown {
  const marks = scalarsOf(sample).map(([, text]) => text);
  const found = new Map<string, unknown>();
  for (const [path, text] of scalarsOf(pattern)) {
    const there = valueAt(actual, path);
    const read = marks.includes(text) ? new Map([[text, there]]) : readText(text, there, marks, name, '(.*?)');
    for (const [mark, value] of read ?? []) found.set(mark, found.get(mark) ?? value);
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

function scalarsOf(value: unknown): [FieldPath, string][] {
  return nodesOf(value).flatMap(([path, node]) => (typeof node === 'object' ? [] : [[path, String(node)]]));
}

/** Matches `actual` against `pattern`, and returns the text that it has in place of each mark. */
function readText(
  pattern: string,
  actual: unknown,
  marks: readonly string[],
  name: string,
  wildcard: string,
): Map<string, string> | undefined {
  if (typeof actual !== 'string') return undefined;
  const anyMark = marks
    .toSorted((a, b) => b.length - a.length)
    .map(escapeRegExp)
    .join('|');
  const parts = pattern.split(new RegExp(`(${anyMark})`));
  const used = [...new Set(parts.filter((_, index) => index % 2 === 1))];
  const source = parts.map((part, index) => {
    if (index % 2 === 0) return escapeRegExp(part.replaceAll(PROBE_NAME, () => name));
    return parts.indexOf(part) === index ? wildcard : `(?:\\${used.indexOf(part) + 1})`;
  });
  // With many wildcards that span lines, a long text that does not match could take minutes.
  const match = new RegExp(`^${source.join('')}$`, used.length > 2 ? '' : 's').exec(actual);
  return match ? new Map(used.map((mark, index) => [mark, match[index + 1] as string])) : undefined;
}

/** Converts text to a number or a boolean if the schema needs one. Undefined if the schema refuses the value. */
function toSchemaType({ node }: Input, value: unknown): unknown {
  if (value === undefined || node === undefined || accepts(node, value)) return value;
  if (typeof value !== 'string') return undefined;
  const parsed = value === 'true' || value === 'false' ? value === 'true' : Number(value);
  return String(parsed) === value && accepts(node, parsed) ? parsed : undefined;
}

function mostCommonFirst(values: readonly unknown[]): unknown[] {
  const groups = groupBy(values, (value) => JSON.stringify(value));
  return groups.sort((a, b) => b.length - a.length).map((same) => same.at(-1));
}
