import { isMap } from '../../../core/data';
import { fail } from '../../../core/errors';
import { childOf } from '../../../core/schema-node';
import { sizeOf } from './align';
import type { ExistingTemplate, Objects } from './model';
import { findPlaces, type Places } from './places';
import { entryOf, idOf, type Settings, withSetting } from './settings';
import { PROBE_NAME, type Slot, slotsOf } from './slots';

/** What rendering made-up values has shown of a template. */
export interface Survey {
  readonly slots: readonly Slot[];
  /** The least that the template renders with. */
  readonly base: Settings;
  /** For each choice, a rendering with each of its values. */
  readonly choices: ReadonlyMap<Slot, readonly (readonly [value: unknown, objects: Objects])[]>;
  /** The fullest rendering first, and then those where a value shows that did not before. */
  readonly places: readonly Places[];
}

export function survey(template: ExistingTemplate): Survey {
  const slots = slotsOf(template.schema, template.examples);
  const render = (settings: Settings): Objects | undefined => {
    const alone = withoutInherited(settings, slots);
    const objects = template.render(entryOf(PROBE_NAME, alone));
    return objects ?? (alone.size > settings.size ? template.render(entryOf(PROBE_NAME, settings)) : undefined);
  };
  const base =
    baseOf(slots, render) ??
    fail(`the template "${template.name}" does not render on this cluster with any values that import could find`, {
      hint: 'Add one instance of it by hand, for import to learn from, or import into a new template.',
    });

  let full = base;
  let objects = render(base) as Objects;
  for (const slot of slots) {
    let size = -1;
    for (const sample of slot.samples) {
      const settings = withSetting(full, slot.id, sample);
      const rendered = render(settings);
      if (rendered !== undefined && sizeOf(rendered) > size)
        [full, objects, size] = [settings, rendered, sizeOf(rendered)];
      if (rendered !== undefined && slot.type !== 'choice') break;
    }
  }

  const places: Places[] = [];
  let unseen = slots.filter(({ type }) => type === 'map' || type === 'other');
  const look = (settings: Settings, rendered: Objects): void => {
    if (unseen.length === 0) return;
    const found = findPlaces(slots, settings, rendered, render);
    if (unseen.some((slot) => found.seen.has(slot))) places.push(found);
    unseen = unseen.filter((slot) => !found.seen.has(slot));
  };
  look(full, objects);
  const choices = new Map<Slot, [unknown, Objects][]>();
  for (const slot of slots) {
    if (slot.type !== 'choice' && slot.type !== 'group') continue;
    const variants: [unknown, Objects][] = slot.type === 'group' ? [[{}, objects]] : [];
    for (const value of [...(slot.type === 'group' ? [] : slot.samples), undefined]) {
      const settings = withSetting(full, slot.id, value);
      const rendered = value === full.get(slot.id) ? objects : render(settings);
      if (rendered === undefined) continue;
      variants.push([value, rendered]);
      if (rendered !== objects) look(settings, rendered);
    }
    choices.set(slot, variants);
  }
  return { slots, base, choices, places };
}

/** Keys that a map inherits would look like the template's own, and their values would not be read. */
function withoutInherited(settings: Settings, slots: readonly Slot[]): Settings {
  const alone = new Map(settings);
  for (const { id, type, node, known } of slots) {
    const sample = settings.get(id);
    if (type !== 'map' || !isMap(sample) || childOf(node, '')?.isNullable) continue;
    const inherited = known.flatMap((map) => Object.keys(map ?? {})).filter((key) => !Object.hasOwn(sample, key));
    for (const key of inherited) alone.set(idOf(id, key), null);
  }
  return alone;
}

function baseOf(slots: readonly Slot[], render: (settings: Settings) => Objects | undefined): Settings | undefined {
  const required = slots.filter((slot) => slot.isRequired);
  const attempts: Settings[] = [
    new Map(),
    ...[0, 1, 2].map(
      (n) => new Map(required.map(({ id, known, samples }) => [id, known[n] ?? samples[n] ?? samples[0]])),
    ),
    // A rule across fields may ask for optional ones too.
    new Map(slots.filter(({ known }) => known.length > 0).map(({ id, known }) => [id, known[0]])),
  ];
  return attempts.find((settings) => render(settings) !== undefined);
}
