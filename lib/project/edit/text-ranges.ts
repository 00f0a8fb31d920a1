import { bomOf } from '../../formats/text';

/** Offsets in a text: the first character, and the one after the last. */
export type Range = readonly [start: number, end: number];

/** The text without the ranges, which may overlap. */
export function cutRanges(text: string, ranges: readonly Range[]): string {
  let kept = '';
  let at = 0;
  for (const [start, end] of ranges.toSorted((a, b) => a[0] - b[0])) {
    if (start > at) kept += text.slice(at, start);
    at = Math.max(at, end);
  }
  return kept + text.slice(at);
}

/** Where the line of an offset starts. A byte-order mark belongs to the file, not to its first line. */
export function lineStart(text: string, offset: number): number {
  const start = offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
  return start || bomOf(text).length;
}

/** Where the next line starts, or the text ends. */
export function lineEnd(text: string, offset: number): number {
  return text.indexOf('\n', offset) + 1 || text.length;
}

export function lineNumber(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}
