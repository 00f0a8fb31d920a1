import { isDeepStrictEqual } from 'node:util';
import type { Original } from '../model';
import type { Survey } from './probe';
import { readValues } from './read';
import { pathOf, type Settings } from './settings';
import type { Slot } from './slots';

/** The paths of the values that an entry has only because the template needs some: the original does not show them. */
export function guessesIn(settings: Settings, survey: Survey, original: Original): string[][] {
  const unchanged = survey.slots.filter(
    ({ id }) => settings.has(id) && isDeepStrictEqual(settings.get(id), survey.base.get(id)),
  );
  if (unchanged.length === 0) return [];
  const readings = readValues(survey, original);
  const isShown = (slot: Slot): boolean => {
    const variants = survey.choices.get(slot);
    if (variants === undefined)
      return (readings.get(slot) ?? []).some((value) => isDeepStrictEqual(value, settings.get(slot.id)));
    return variants.length === 1 || variants.some(([, objects]) => !isDeepStrictEqual(objects, variants[0]?.[1]));
  };
  return unchanged.filter((slot) => !isShown(slot)).map(({ id }) => pathOf(id));
}
