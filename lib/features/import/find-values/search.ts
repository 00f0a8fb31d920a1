import { isDeepStrictEqual } from 'node:util';
import { helmValues } from '../../../constructs/helm/values';
import { isMap, valueAt } from '../../../core/data';
import type { Original, Release } from '../model';
import { distance, sizeOf } from './compare';
import {
  type ExistingTemplate,
  entryOf,
  type Input,
  idOf,
  type Objects,
  pathOf,
  type Settings,
  withSetting,
} from './inputs';
import type { Probe } from './probe';
import { type Candidates, readValues } from './read-values';

/** Settings, what they render, and how far that is from the original. */
interface Attempt {
  readonly settings: Settings;
  readonly objects: Objects | undefined;
  readonly cost: number;
}

/** Finds the fewest settings that come closest to an original. Each candidate value is tested by rendering it. */
export class ValueSearch {
  /** Settings that earlier originals did not need. They are probably the defaults. */
  private readonly unneeded = new Set<string>();
  /** Settings that earlier originals of the same size needed. They are kept untested, as an extra one is harmless. */
  private readonly needed = new Set<string>();

  constructor(
    private readonly template: ExistingTemplate,
    private readonly probe: Probe,
  ) {}

  closest(original: Original): Attempt {
    const candidates = readValues(this.probe, original);
    let guess = this.probe.base;
    // Go backwards, so that unsetting a group also removes its fields.
    for (const input of this.probe.inputs.toReversed()) {
      const [value] = candidates.get(input) ?? [];
      if (input.type === 'group' && value !== undefined) guess = new Map(guess).set(input.id, value);
      else if (value !== undefined || input.type === 'group') guess = withValue(guess, input, value);
    }
    const minimal = new Map([...guess].filter((setting) => !this.unneeded.has(JSON.stringify(setting))));
    let best = this.attempt(original, minimal);
    if (best.cost > 0) {
      best = this.attempt(original, guess);
      const given = original.release && this.attempt(original, this.settingsOf(original.release, original.namespace));
      if (given && given.cost <= best.cost) best = given;
      if (best.objects === undefined) best = this.attempt(original, this.probe.base);
      best = this.improve(original, best, candidates);
    }
    return this.prune(original, best);
  }

  /** Those of a release's own values that the schema has. A chart can hide a value from the probe, as an HPA does replicas. */
  private settingsOf({ name, layers }: Release, namespace: string | undefined): Settings {
    const entry = { namespace, values: { helmRelease: name, ...JSON.parse(helmValues(layers).values) } };
    const given = this.probe.inputs.map(
      ({ id, type }) => [id, type === 'group' ? undefined : valueAt(entry, pathOf(id))] as const,
    );
    return new Map([...this.probe.base, ...given.filter(([, value]) => value !== undefined)]);
  }

  /** Changes one value at a time, the most useful first, for as long as that helps. */
  private improve(original: Original, start: Attempt, candidates: Candidates): Attempt {
    let best = start;
    for (let from: Attempt | undefined; best !== from && best.cost > 0; ) {
      from = best;
      const { settings, objects = [], cost } = from;
      const shown = readValues(this.probe, { ...original, objects });
      const changes = this.probe.inputs.flatMap((input) =>
        alternatives(input, candidates.get(input) ?? [], shown.get(input)?.[0])
          .filter((value) => !isDeepStrictEqual(value, settings.get(input.id)))
          .map((value) => ({ input, value, alone: this.attempt(original, withValue(settings, input, value)) })),
      );
      const helpful = changes.filter(({ alone }) => alone.cost < cost).sort((a, b) => a.alone.cost - b.alone.cost);
      for (const { input, value, alone } of helpful) {
        const next = best === from ? alone : this.attempt(original, withValue(best.settings, input, value));
        if (next.cost < best.cost) best = next;
      }
    }
    return best;
  }

  /** Drops the settings that the instance would get anyway from the schema, the cluster or the template's code. */
  private prune(original: Original, start: Attempt): Attempt {
    let best = start;
    const size = sizeOf(start.objects);
    for (const [id, value] of start.settings) {
      const key = JSON.stringify([id, value, size]);
      if (this.needed.has(key)) continue;
      const next = this.attempt(original, new Map([...best.settings].filter(([other]) => other !== id)));
      if (next.cost <= best.cost) {
        best = next;
        this.unneeded.add(JSON.stringify([id, value]));
      } else if (!isMap(value)) this.needed.add(key);
    }
    const order = (id: string): number =>
      this.probe.inputs.findLastIndex((input) => idOf(id, '').startsWith(idOf(input.id, '')));
    return { ...best, settings: new Map([...best.settings].sort(([a], [b]) => order(a) - order(b))) };
  }

  private attempt({ name, objects: wanted }: Original, settings: Settings): Attempt {
    const objects = this.template.render(entryOf(name, settings));
    return { settings, objects, cost: objects === undefined ? Number.POSITIVE_INFINITY : distance(objects, wanted) };
  }
}

/** The values to try for an input. `shown` is its current value. If the original has less, `null` unsets it. */
function alternatives(input: Input, read: readonly unknown[], shown: unknown): readonly unknown[] {
  const [mostLikely] = read;
  if (input.type === 'group') return [...read, null];
  if (input.type === 'choice') return read;
  if (isMap(shown) && input.type === 'map') {
    const removals = Object.fromEntries(Object.keys(shown).map((key) => [key, null]));
    return [...read, { ...removals, ...(mostLikely as object) }];
  }
  if (mostLikely !== undefined) return read;
  if (shown === undefined || input.node === undefined) return [];
  return [null, Array.isArray(shown) ? [] : typeof shown === 'number' ? 0 : ''];
}

/** A map is merged with the inherited one, so each key becomes its own setting, which `prune` may drop. */
function withValue(settings: Settings, input: Input, value: unknown): Settings {
  if (input.type !== 'map' || !isMap(value)) return withSetting(settings, input.id, value);
  const keys = Object.entries(value).map(([key, item]) => [idOf(input.id, key), item] as const);
  return new Map([...withSetting(settings, input.id, {}), ...keys]);
}
