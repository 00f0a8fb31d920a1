import type { Span, Style } from '../../../cli/printer';
import type { PlanResult } from '../model';
import { type Detail, FULL, type Section } from '../outline/model';
import { outlineOf } from '../outline/outline';
import { closingNote, fitParts, remarkOf } from './fit';

export type StyledLine = Span[];

const MAX_LINES = 30;
/** A part gets this many lines even if the alerts alone fill the screen. */
const MIN_PART_LINES = 8;
const SHORT: Detail = { isFull: false, mergesVariants: true, valueWidth: 100, diffLines: 6 };
const STYLES: Readonly<Record<string, Style>> = { '+': 'green', '-': 'red', '~': 'yellow', '!': 'red' };

/** The plan for a terminal. */
export function planLines(plan: PlanResult, isFull: boolean): StyledLine[] {
  const { baseline, totals, parts } = outlineOf(plan, isFull ? FULL : SHORT);
  const fitted = fitParts(parts, {
    // The rest is for the heading, and the gaps before the gate and the restarts.
    room: isFull ? Number.POSITIVE_INFINITY : MAX_LINES - 3,
    least: MIN_PART_LINES,
    noteSize: 1,
    sizeOf: ({ lines }) => (lines.length === 0 ? 1 : lines.length + 2),
  });
  const all: StyledLine[] = [[['bold', `Plan against ${baseline}: ${totals}.`]]];
  let followsTitle = false;
  for (const { sections, note, about } of isFull ? fitted : [...fitted, ...closingNote(fitted)]) {
    for (const section of sections) {
      // Titles that stand alone are kept together.
      if (!followsTitle || section.lines.length > 0) all.push([]);
      for (const line of sectionLines(section, isFull)) all.push(line);
      followsTitle = section.lines.length === 0;
    }
    if (note) all.push([['dim', `${note}${about ? ` (${oneLine(about)})` : ''}; --full shows everything.`]]);
  }
  return all;
}

function sectionLines(section: Section, isFull: boolean): StyledLine[] {
  const remark = isFull ? [section.aside, section.ids.join(', ')].filter(Boolean).join(': ') : remarkOf(section);
  return [
    [['bold', section.title], ...(remark ? [` (${remark})`] : [])],
    ...section.lines.map((line): Span[] => ['  ', [STYLES[line[0] as string] ?? 'dim', oneLine(line)]]),
  ];
}

function oneLine(text: string): string {
  return text.replaceAll('\n', '\\n');
}
