import { isDeepStrictEqual } from 'node:util';
import { append, type FieldPath, isMap, valueAt } from '../../../core/data';
import { fail } from '../../../core/errors';
import { childOf } from '../../../core/schema-node';
import { Counterparts, sizeOf } from './compare';
import {
  type ExistingTemplate,
  entryOf,
  type Input,
  idOf,
  inputsOf,
  MARKER,
  type Objects,
  PROBE_NAME,
  type Settings,
  withSetting,
} from './inputs';

/** What was learnt about a template by rendering it with made-up values. */
export interface Probe {
  readonly inputs: readonly Input[];
  /** The fewest settings with which the template renders. */
  readonly base: Settings;
  /** For each choice, a rendering with each of its values. */
  readonly choices: ReadonlyMap<Input, readonly (readonly [value: unknown, objects: Objects])[]>;
  /** Where the values land: first in the largest rendering, then in those that show a further value. */
  readonly locations: readonly ValueLocations[];
}

/** Where the values landed in one rendering. */
export interface ValueLocations {
  readonly objects: Objects;
  readonly settings: Settings;
  /** Fields that equal one value. */
  readonly exact: readonly Match[];
  /** Strings that contain values among other text. */
  readonly texts: readonly { readonly path: FieldPath; readonly inputs: readonly Input[] }[];
  /** Items and keys that the template repeats for each item of a list, or each key of a map. */
  readonly repeats: readonly Match[];
  readonly seen: ReadonlySet<Input>;
}

type Match = { readonly path: FieldPath; readonly input: Input };
type Render = (settings: Settings) => Objects | undefined;
/** Renders again with another value for one input, and pairs the result with the first rendering. */
type RenderWith = (value: unknown) => Counterparts | undefined;

export function probeTemplate(template: ExistingTemplate): Probe {
  const inputs = inputsOf(template.schema, template.examples);
  const render = (settings: Settings): Objects | undefined => {
    const isolated = withoutInherited(settings, inputs);
    const objects = template.render(entryOf(PROBE_NAME, isolated));
    return objects ?? (isolated.size > settings.size ? template.render(entryOf(PROBE_NAME, settings)) : undefined);
  };
  const base =
    findMinimalSettings(inputs, render) ??
    fail(`the template "${template.name}" does not render on this cluster with any values that import could find`, {
      hint: 'Add one instance of it by hand, for import to learn from, or import into a new template.',
    });

  // Set every input, choosing the values that give the most output.
  let full = base;
  let objects = render(base) as Objects;
  for (const input of inputs) {
    let size = -1;
    for (const sample of input.samples) {
      const settings = withSetting(full, input.id, sample);
      const rendered = render(settings);
      if (rendered !== undefined && sizeOf(rendered) > size)
        [full, objects, size] = [settings, rendered, sizeOf(rendered)];
      if (rendered !== undefined && input.type !== 'choice') break;
    }
  }

  const locations: ValueLocations[] = [];
  let unlocated = inputs.filter(({ type }) => type === 'map' || type === 'other');
  const addLocations = (settings: Settings, rendered: Objects): void => {
    if (unlocated.length === 0) return;
    const found = locateValues(inputs, settings, rendered, render);
    if (unlocated.some((input) => found.seen.has(input))) locations.push(found);
    unlocated = unlocated.filter((input) => !found.seen.has(input));
  };
  addLocations(full, objects);
  // Try each choice's other values too, since some inputs show only with those.
  const choices = new Map<Input, [unknown, Objects][]>();
  for (const input of inputs) {
    if (input.type !== 'choice' && input.type !== 'group') continue;
    const variants: [unknown, Objects][] = input.type === 'group' ? [[{}, objects]] : [];
    for (const value of [...(input.type === 'group' ? [] : input.samples), undefined]) {
      const settings = withSetting(full, input.id, value);
      const rendered = value === full.get(input.id) ? objects : render(settings);
      if (rendered === undefined) continue;
      variants.push([value, rendered]);
      if (rendered !== objects) addLocations(settings, rendered);
    }
    choices.set(input, variants);
  }
  return { inputs, base, choices, locations };
}

/** Unsets the keys that a map inherits. They would look like the template's own, and their values would not be read. */
function withoutInherited(settings: Settings, inputs: readonly Input[]): Settings {
  const isolated = new Map(settings);
  for (const { id, type, node, known } of inputs) {
    const sample = settings.get(id);
    if (type !== 'map' || !isMap(sample) || childOf(node, '')?.isNullable) continue;
    const inherited = known.flatMap((map) => Object.keys(map ?? {})).filter((key) => !Object.hasOwn(sample, key));
    for (const key of inherited) isolated.set(idOf(id, key), null);
  }
  return isolated;
}

function findMinimalSettings(inputs: readonly Input[], render: Render): Settings | undefined {
  const required = inputs.filter((input) => input.isRequired);
  const withRequired = (n: number): Settings =>
    new Map(required.map(({ id, known, samples }) => [id, known[n] ?? samples[n] ?? samples[0]]));
  // A rule across fields may require optional values too.
  const withKnown = new Map(inputs.filter(({ known }) => known.length > 0).map(({ id, known }) => [id, known[0]]));
  const attempts: Settings[] = [new Map(), ...[0, 1, 2].map(withRequired), withKnown];
  return attempts.find((settings) => render(settings) !== undefined);
}

function locateValues(inputs: readonly Input[], settings: Settings, objects: Objects, render: Render): ValueLocations {
  const nodes = nodesOf(objects);
  const exact: Match[] = [];
  const repeats: Match[] = [];
  const inTexts = new Map<FieldPath, Input[]>();
  for (const input of inputs) {
    const value = settings.get(input.id);
    if (value === undefined || input.type === 'group') continue;
    const renderWith: RenderWith = (other) => {
      const rendered = render(withSetting(settings, input.id, other));
      return rendered && new Counterparts(objects, rendered);
    };
    const follows = changesWith(input, value, renderWith);
    for (const [path, found] of nodes) {
      const isInText = typeof value !== 'object' && typeof found === 'string' && found.includes(String(value));
      if (isDeepStrictEqual(found, value) && follows(path)) exact.push({ path, input });
      else if (isInText && follows(path)) append(inTexts, path, input);
    }
    if (typeof value !== 'object' || exact.some((match) => match.input === input)) continue;
    for (const path of repeatsOf(value, nodes, renderWith)) repeats.push({ path, input });
  }
  const texts = [...inTexts].map(([path, inText]) => ({ path, inputs: inText }));
  const seen = new Set([...[...exact, ...repeats].map(({ input }) => input), ...texts.flatMap((text) => text.inputs)]);
  return { objects, settings, exact, texts, repeats, seen };
}

/** Every value inside another, with its path. */
export function nodesOf(value: unknown, path: FieldPath = []): [FieldPath, unknown][] {
  const children = Array.isArray(value) ? [...value.entries()] : isMap(value) ? Object.entries(value) : [];
  return [[path, value], ...children.flatMap(([key, child]) => nodesOf(child, [...path, key]))];
}

/** A value such as 2 may be in a field by chance. Rendering another value shows which fields follow it. */
function changesWith(input: Input, value: unknown, renderWith: RenderWith): (path: FieldPath) => boolean {
  if (MARKER.test(JSON.stringify(value))) return () => true;
  for (const other of [...input.samples.filter((sample) => !isDeepStrictEqual(sample, value)), undefined]) {
    const changed = renderWith(other);
    if (changed) return (path) => !isDeepStrictEqual(changed.at(path), valueAt(changed.ours, path));
  }
  return () => true;
}

/** Finds the items and keys that are repeated for a list or map, by rendering it with a second sample. */
function repeatsOf(value: unknown, nodes: readonly [FieldPath, unknown][], renderWith: RenderWith): FieldPath[] {
  const json = JSON.stringify(value);
  const mark = (MARKER.exec(json) ?? /\d{4,}/.exec(json))?.[0];
  if (mark === undefined) return [];
  const second = JSON.parse(json.replace(/zq(?=\d+qz)/g, 'zq999').replace(/\b31(?=\d{3}\b)/g, '32')) as object;
  const doubled = renderWith(Array.isArray(value) ? value.concat(second) : { ...(value as object), ...second });
  if (doubled === undefined) return [];
  return nodes.flatMap(([path, found]) => {
    if (path.length === 0 || !JSON.stringify([path.at(-1), found]).includes(mark)) return [];
    const parent = path.slice(0, -1);
    const lengthOf = (container: unknown): number => Object.keys(container ?? {}).length;
    return lengthOf(doubled.at(parent)) > lengthOf(valueAt(doubled.ours, parent)) ? [path] : [];
  });
}
