import { count } from '../../../core/text';
import { listGists } from '../outline/gists';
import type { Part, Section } from '../outline/model';
import { nameIds } from '../outline/wording';

/** How much a view can hold, in its own unit. */
interface Space {
  readonly room: number;
  /** What a part gets even if those before it have used up the room. */
  readonly least: number;
  readonly noteSize: number;
  sizeOf(section: Section): number;
}

/** The sections that fit, and a note on what was left out. */
interface Fitted {
  readonly sections: readonly Section[];
  readonly note?: string;
  /** What the sections that were left out are about. It is the user's text. */
  readonly about?: string;
}

const MIN_SECTION_LINES = 3;

/** What follows a title where there is no room for every id. */
export function remarkOf({ aside, ids }: Section): string {
  return aside ?? nameIds(ids);
}

/** Cuts the parts that may be cut. The earlier one takes the room first, but leaves a little for each later one. */
export function fitParts(parts: readonly Part[], { room, least, noteSize, sizeOf }: Space): Fitted[] {
  const sizeOfAll = (sections: readonly Section[]): number => sections.reduce((sum, it) => sum + sizeOf(it), 0);
  const sizes = parts.map(({ sections }) => sizeOfAll(sections));
  const reserved = parts.map(({ mayBeCut }, at) => Math.min(sizes[at] as number, mayBeCut ? least : Infinity));
  let spare = Math.max(0, room - reserved.reduce((sum, size) => sum + size, 0));
  return parts.map(({ subject, sections }, at): Fitted => {
    const own = spare + (reserved[at] as number);
    const fitted: Fitted =
      (sizes[at] as number) <= own ? { sections } : cut(subject, sections, (some) => sizeOfAll(some) + noteSize <= own);
    spare = Math.max(0, own - sizeOfAll(fitted.sections) - (fitted.note ? noteSize : 0));
    return fitted;
  });
}

/** A plan must not look whole when a value or a list in it is cut short. */
export function closingNote(fitted: readonly Fitted[]): Fitted[] {
  const isShortened = ({ sections }: Fitted): boolean =>
    sections.some(({ lines }) => lines.some((line) => line.includes('…')));
  const isNeeded = fitted.some(isShortened) && !fitted.some(({ note }) => note);
  return isNeeded ? [{ sections: [], note: 'Some text is cut short' }] : [];
}

/** It first shortens the longest sections, and then leaves out whole ones. */
function cut(subject: string, sections: readonly Section[], fits: (some: readonly Section[]) => boolean): Fitted {
  const capped = (cap: number): Section[] => sections.map((section) => shorten(section, cap));
  const longest = sections.reduce((most, { lines }) => Math.max(most, lines.length), 0);
  const short = capped(largestPassing(MIN_SECTION_LINES, longest, (cap) => fits(capped(cap))));
  if (fits(short)) return { sections: short, note: 'Some lines are left out' };
  // Keep both ends: the largest groups show the main change, and the smallest show the exceptions.
  const ends = (kept: number): Section[] => [
    ...short.slice(0, Math.ceil(kept / 2)),
    ...short.slice(short.length - Math.floor(kept / 2)),
  ];
  const kept = largestPassing(0, short.length, (amount) => fits(ends(amount)));
  const omitted = count(short.length - kept, `more group of ${subject} is`, `more groups of ${subject} are`);
  const others = sections.slice(Math.ceil(kept / 2), sections.length - Math.floor(kept / 2));
  return {
    sections: ends(kept),
    note: `${omitted} left out`,
    about: listGists(others.flatMap(({ gists = [] }) => gists)),
  };
}

function shorten(section: Section, cap: number): Section {
  if (section.lines.length <= cap) return section;
  const more = count(section.lines.length - cap + 1, 'more line');
  const about = listGists(section.gists?.slice(cap - 1) ?? []);
  return { ...section, lines: [...section.lines.slice(0, cap - 1), `  … and ${more}${about && `: ${about}`}`] };
}

/** Binary search for the largest number up to `most` that passes. It returns `least` if none does. */
function largestPassing(least: number, most: number, passes: (amount: number) => boolean): number {
  let [low, high] = [least, most];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (passes(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}
