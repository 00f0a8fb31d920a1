import type { Pin } from './model';

/** What the pins of some waves record of why they moved, a line each. Waves that moved together share theirs. */
export function pinNotes(pins: readonly (readonly [wave: string, pin: Pin])[]): string[] {
  const notes = pins.flatMap(([, { release, previous, forced, reason, verified = [] }]) => {
    // Only a rollback gives a reason to a pin that has no `previous`.
    const how = previous === undefined ? `back to ${release}` : `${release} was ${forced ? 'forced' : 'promoted'}`;
    return [...(reason ? [`${how}: ${reason}`] : []), ...verified.map((line) => `${release} was verified in ${line}`)];
  });
  return [...new Set(notes.map((note) => note.replace(/\s+/g, ' ')))];
}
