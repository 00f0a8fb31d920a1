import { type Bindings, matcherOf, type Pattern, patternsOf } from './patterns';

/** One text of one change. Its `pattern` starts as the text itself. */
export interface Slot {
  readonly json: string;
  pattern: Pattern;
  /** The instance's placeholders, with or without the values that have themselves changed. */
  readonly bindings: (withEdited: boolean) => Bindings;
}

const ROUNDS = 24;
const SEEDS = 3;
/** Up to this many different edits of a value are each shown as they are. */
const EDITS_SHOWN = 5;

/**
 * Gives placeholders to the texts that instances have at one place, wherever that joins texts which differ. A value
 * that was edited is the news itself: it becomes a placeholder only among many edits that have little in common, so
 * that one odd tag stands out from 9,999 equal ones.
 */
export function generalise(slots: readonly Slot[]): void {
  const counts = countTexts(slots);
  if (counts.size === 1) return;
  assignPatterns(slots, counts, false, 2);
  const isRare = ({ json, pattern }: Slot): boolean =>
    pattern === json && (counts.get(json) as number) <= Math.max(1, slots.length / 10);
  assignPatterns(slots.filter(isRare), counts, true, EDITS_SHOWN + 1);
}

/** Takes patterns from a few slots at a time, and keeps the one that is exactly true of the most. */
function assignPatterns(slots: readonly Slot[], counts: Map<string, number>, withEdited: boolean, least: number): void {
  if (slots.length < least) return;
  let open = slots.map((slot) => ({ slot, bindings: slot.bindings(withEdited) }));
  let seeds = open.filter(({ slot, bindings }) => holdsAny(slot.json, bindings));
  open = seeds;
  for (let round = 0; round < ROUNDS && seeds.length > 0 && open.length >= least; round++) {
    const step = Math.ceil(seeds.length / SEEDS);
    const picked = seeds.filter((_, index) => index % step === 0);
    let best: { pattern: Pattern; taken: Slot[] } | undefined;
    for (const pattern of new Set(picked.flatMap(({ slot, bindings }) => patternsOf(slot.json, bindings)))) {
      const matches = matcherOf(pattern);
      const covered = open.filter(({ slot, bindings }) => matches(slot.json, bindings)).map(({ slot }) => slot);
      if (covered.length <= (best?.taken.length ?? 1)) continue;
      // Where most who have a text do not fit the pattern, the few that do fit it by chance.
      const texts = [...countTexts(covered)].filter(([json, fits]) => fits * 2 >= (counts.get(json) as number));
      const explained = new Set(texts.map(([json]) => json));
      const taken = covered.filter((slot) => explained.has(slot.json));
      if (explained.size >= least && taken.length > (best?.taken.length ?? 1)) best = { pattern, taken };
      if (taken.length === open.length) break;
    }
    if (best) for (const slot of best.taken) slot.pattern = best.pattern;
    const tried = new Set(best ? [] : picked.map(({ slot }) => slot.json));
    open = open.filter(({ slot }) => slot.pattern === slot.json);
    seeds = seeds.filter(({ slot }) => slot.pattern === slot.json && !tried.has(slot.json));
  }
}

function holdsAny(json: string, bindings: Bindings): boolean {
  for (const text of bindings.values()) if (json.includes(text)) return true;
  return false;
}

function countTexts(slots: readonly Slot[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { json } of slots) counts.set(json, (counts.get(json) ?? 0) + 1);
  return counts;
}
