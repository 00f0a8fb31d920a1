import type { Filters } from './address';
import { instanceLink } from './badges';
import { card, h, some, type Tone, textButton } from './dom';
import { byNumber } from './format';
import type { Line, Outline, Part, Section } from './model';

const SECTIONS_SHOWN = 10;
const LINES_SHOWN = 20;
const IDS_SHOWN = 6;
/** A longer line, such as a whole new object, is folded. */
const LINE_WIDTH = 400;
const SECTION_TONES = { good: 'green', warning: 'amber', danger: 'red' } as const;
const LINE_TONES: Readonly<Record<string, Tone>> = { '+': 'green', '-': 'red', '~': 'amber', '!': 'red' };

export const toneOf = ({ tone }: Section): Tone => (tone ? SECTION_TONES[tone] : 'grey');

/** Draws every section of the outline that the text and the Markdown are made from. */
export function planCard({ baseline, totals, parts }: Outline, show: (filters: Filters) => void): HTMLElement {
  function partItems({ subject, sections, mayBeCut }: Part): HTMLElement[] {
    const draw = (section: Section): HTMLElement => {
      const { title, aside, ids, lines } = section;
      const hasFilter = subject === 'restarts' && ids.length > 0;
      const filter = hasFilter && textButton('Show in the table', () => show({ state: 'restarts' }));
      return h(
        `article.item.section.${toneOf(section)}`,
        { 'data-subject': subject },
        h('div.badges', {}, h('h3', {}, title), aside && h('small', {}, aside), filter),
        ids.length > 0 && h('div.badges', {}, some(ids.toSorted(byNumber), instanceLink, IDS_SHOWN)),
        lines.length > 0 && lineList(lines),
      );
    };
    return some(sections, draw, mayBeCut ? SECTIONS_SHOWN : sections.length);
  }
  return card('plan', `Plan against ${baseline}`, h('small', {}, totals), parts.map(partItems));
}

export function lineList(lines: readonly Line[]): HTMLElement {
  function draw(line: Line): HTMLElement {
    const tone = LINE_TONES[line.charAt(0)];
    const selector = tone ? (`div.line.${tone}` as const) : 'div.line.quiet';
    if (line.length <= LINE_WIDTH) return h(selector, {}, line);
    const start = h('summary', {}, line.slice(0, LINE_WIDTH));
    return h(selector, {}, h('details', {}, start, line.slice(LINE_WIDTH)));
  }
  return h('div.lines', {}, some(lines, draw, LINES_SHOWN));
}
