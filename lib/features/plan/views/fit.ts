import { count } from '../../../core/text';
import type { Block } from './wording';

export interface Fitted {
  readonly blocks: readonly Block[];
  /** What was left out, if anything. */
  readonly note: string | undefined;
}

const FEWEST_LINES = 3;

/** Cuts blocks until their sizes add up to no more than `room`: first the longest ones' ends, then whole blocks. */
export function fitBlocks(blocks: readonly Block[], room: number, sizeOf: (block: Block) => number): Fitted {
  const fits = (some: readonly Block[]): boolean => some.reduce((sum, block) => sum + sizeOf(block), 0) <= room;
  if (fits(blocks)) return { blocks, note: undefined };
  const capped = (cap: number): Block[] => blocks.map((block) => shorten(block, cap));
  const longest = blocks.reduce((most, block) => Math.max(most, block.lines.length), 0);
  const short = capped(largest(FEWEST_LINES, longest, (cap) => fits(capped(cap))));
  if (fits(short)) return { blocks: short, note: 'Some lines are left out' };
  // The largest groups say what the change is, and the smallest are the odd ones.
  const ends = (kept: number): Block[] => [
    ...short.slice(0, Math.ceil(kept / 2)),
    ...short.slice(short.length - Math.floor(kept / 2)),
  ];
  const kept = largest(0, short.length, (amount) => fits(ends(amount)));
  return { blocks: ends(kept), note: `${count(short.length - kept, 'more group is', 'more groups are')} left out` };
}

function shorten(block: Block, cap: number): Block {
  if (block.lines.length <= cap) return block;
  const more = count(block.lines.length - cap + 1, 'more line');
  return { ...block, lines: [...block.lines.slice(0, cap - 1), `  … and ${more}`] };
}

/** The largest number up to `most` that passes, or else `least`. */
function largest(least: number, most: number, passes: (amount: number) => boolean): number {
  let [low, high] = [least, most];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (passes(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}
