import { isDeepStrictEqual } from 'node:util';
import { isMap } from '../../../core/data';
import type { Original } from '../model';
import { distance, sizeOf } from './align';
import type { ExistingTemplate, Objects } from './model';
import type { Survey } from './probe';
import { type Readings, readValues } from './read';
import { entryOf, idOf, type Settings, withSetting } from './settings';
import type { Slot } from './slots';

/** Settings, what they render, and how far that is from the original. */
export interface Attempt {
  readonly settings: Settings;
  readonly objects: Objects | undefined;
  readonly cost: number;
}

/** Finds the fewest settings that come closest to an original. A reading is a guess until a rendering bears it out. */
export class Search {
  /** Settings that earlier originals could do without, which are most likely the defaults. */
  private readonly needless = new Set<string>();
  /** Settings that earlier originals of the same size needed. Keeping one in vain does no harm. */
  private readonly needed = new Set<string>();

  constructor(
    private readonly template: ExistingTemplate,
    private readonly survey: Survey,
  ) {}

  closest(original: Original): Attempt {
    const readings = readValues(this.survey, original);
    let guess = this.survey.base;
    // Backwards, so that a group that is off takes its fields with it.
    for (const slot of this.survey.slots.toReversed()) {
      const [value] = readings.get(slot) ?? [];
      if (slot.type === 'group' && value !== undefined) guess = new Map(guess).set(slot.id, value);
      else if (value !== undefined || slot.type === 'group') guess = withValue(guess, slot, value);
    }
    const lean = new Map([...guess].filter((setting) => !this.needless.has(JSON.stringify(setting))));
    let best = this.attempt(original, lean);
    if (best.cost > 0) {
      best = this.attempt(original, guess);
      if (best.objects === undefined) best = this.attempt(original, this.survey.base);
      best = this.improve(original, best, readings);
    }
    return this.prune(original, best);
  }

  /** Changes one value at a time, the most useful first, for as long as that helps. */
  private improve(original: Original, start: Attempt, readings: Readings): Attempt {
    let best = start;
    for (let before: Attempt | undefined; best !== before && best.cost > 0; ) {
      before = best;
      const shown = readValues(this.survey, { name: original.name, objects: best.objects ?? [] });
      const from = best;
      const moves = this.survey.slots.flatMap((slot) =>
        alternatives(slot, readings.get(slot) ?? [], shown.get(slot)?.[0])
          .filter((value) => !isDeepStrictEqual(value, from.settings.get(slot.id)))
          .map((value) => ({ slot, value, alone: this.attempt(original, withValue(from.settings, slot, value)) })),
      );
      for (const { slot, value, alone } of moves
        .filter((move) => move.alone.cost < from.cost)
        .sort((a, b) => a.alone.cost - b.alone.cost)) {
        const next = best === from ? alone : this.attempt(original, withValue(best.settings, slot, value));
        if (next.cost < best.cost) best = next;
      }
    }
    return best;
  }

  /** Drops what the instance gets anyway, from the schema, the cluster or the template's own code. */
  private prune(original: Original, start: Attempt): Attempt {
    let best = start;
    const size = sizeOf(start.objects);
    for (const [id, value] of start.settings) {
      const key = JSON.stringify([id, value, size]);
      if (this.needed.has(key)) continue;
      const next = this.attempt(original, new Map([...best.settings].filter(([other]) => other !== id)));
      if (next.cost <= best.cost) {
        best = next;
        this.needless.add(JSON.stringify([id, value]));
      } else if (!isMap(value)) this.needed.add(key);
    }
    const order = (id: string): number =>
      this.survey.slots.findLastIndex((slot) => idOf(id, '').startsWith(idOf(slot.id, '')));
    return { ...best, settings: new Map([...best.settings].sort(([a], [b]) => order(a) - order(b))) };
  }

  private attempt({ name, objects: wanted }: Original, settings: Settings): Attempt {
    const objects = this.template.render(entryOf(name, settings));
    return { settings, objects, cost: objects === undefined ? Number.POSITIVE_INFINITY : distance(objects, wanted) };
  }
}

/** `shown` is what the instance has now. Where the original has less, `null` takes an inherited value away. */
function alternatives(slot: Slot, read: readonly unknown[], shown: unknown): readonly unknown[] {
  const [likeliest] = read;
  if (slot.type === 'group') return [...read, null];
  if (slot.type === 'choice') return read;
  if (isMap(shown) && slot.type === 'map') {
    const removals = Object.fromEntries(Object.keys(shown).map((key) => [key, null]));
    return [...read, { ...removals, ...(likeliest as object) }];
  }
  if (likeliest !== undefined) return read;
  if (shown === undefined || slot.node === undefined) return [];
  return [null, Array.isArray(shown) ? [] : typeof shown === 'number' ? 0 : ''];
}

/** A map merges with the one that it inherits, so each of its keys is a setting that may be needless. */
function withValue(settings: Settings, slot: Slot, value: unknown): Settings {
  if (slot.type !== 'map' || !isMap(value)) return withSetting(settings, slot.id, value);
  const keys = Object.entries(value).map(([key, item]) => [idOf(slot.id, key), item] as const);
  return new Map([...withSetting(settings, slot.id, {}), ...keys]);
}
