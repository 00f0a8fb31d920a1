import { escapeControls } from '../../../cli/printer';
import type { PlanResult } from '../model';
import type { Detail, Section } from '../outline/model';
import { outlineOf } from '../outline/outline';
import { truncate } from '../outline/wording';
import { closingNote, fitParts, remarkOf } from './fit';

/** GitHub allows 65,536 characters. The rest is for a line that a workflow adds. */
const MAX_COMMENT_LENGTH = 65_000;
const MIN_PART_LENGTH = 4000;
const NOTE_LENGTH = 700;
const ABOUT_LENGTH = 500;
const LINE_WIDTH = 4000;
const DETAIL: Detail = { isFull: false, mergesVariants: true, valueWidth: 500, diffLines: 40 };

/** The plan as a pull request comment. The user's text is put in code, where it cannot format or mention anyone. */
export function planMarkdown(plan: PlanResult): string {
  const { baseline, totals, parts } = outlineOf(plan, DETAIL);
  const heading = `### Plan against ${code(baseline)}: ${totals}`;
  const fitted = fitParts(parts, {
    room: MAX_COMMENT_LENGTH - heading.length,
    least: MIN_PART_LENGTH,
    noteSize: NOTE_LENGTH,
    sizeOf: (section) => sectionMarkdown(section).length + 2,
  });
  const blocks = [...fitted, ...closingNote(fitted)].flatMap(({ sections, note, about }) => [
    ...sections.map(sectionMarkdown),
    ...(note
      ? [
          `_${note}${about ? ` (${code(truncate(escapeControls(about), ABOUT_LENGTH))})` : ''}; \`cdk8s-fleet plan --full\` shows everything._`,
        ]
      : []),
  ]);
  return [heading, ...blocks].join('\n\n');
}

function sectionMarkdown(section: Section): string {
  const remark = remarkOf(section);
  const heading = `**${section.title}**${remark && ` (${code(remark)})`}`;
  if (section.lines.length === 0) return heading;
  const text = section.lines.map(oneLine).join('\n');
  const fence = backticks(text, 3);
  return `${heading}\n\n${fence}diff\n${text}\n${fence}`;
}

function code(text: string): string {
  const fence = backticks(text, 1);
  const padding = fence.length > 1 ? ' ' : '';
  return fence + padding + oneLine(text) + padding + fence;
}

/** Escapes control characters here instead of in the printer, so that they count towards the length. */
function oneLine(text: string): string {
  return truncate(escapeControls(text).replaceAll('\n', '\\n'), LINE_WIDTH);
}

/** More backticks than any run of them in the text. */
function backticks(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}
