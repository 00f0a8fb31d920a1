import { neutralise } from '../../../cli/printer';
import type { PlanResult } from '../model';
import { alertBlocks } from './alerts';
import { changeBlocks } from './blocks';
import { fitBlocks } from './fit';
import { type Block, cut, describeTotals } from './wording';

/** GitHub takes 65,536 characters. The rest is for the note on what was cut, and for a line that a workflow adds. */
const MAX_LENGTH = 65_000;
const LINE_WIDTH = 4000;

/** The plan as a pull request comment. Whatever a user wrote stands in code, where it can neither format nor mention. */
export function planMarkdown(plan: PlanResult): string {
  const heading = `### Plan against ${code(plan.base ?? 'dist/')}: ${describeTotals(plan)}`;
  const top = [heading, ...alertBlocks(plan, false).map(blockMarkdown)].join('\n\n');
  const sizeOf = (block: Block): number => blockMarkdown(block).length + 2;
  const { blocks, note } = fitBlocks(changeBlocks(plan, false), MAX_LENGTH - top.length, sizeOf);
  const notes = note ? [`_${note}; \`cdk8s-fleet plan --full\` shows everything._`] : [];
  return [top, ...blocks.map(blockMarkdown), ...notes].join('\n\n');
}

function blockMarkdown({ title, names, lines }: Block): string {
  const heading = `**${title}**${names && ` (${code(names)})`}`;
  if (lines.length === 0) return heading;
  const text = lines.map(oneLine).join('\n');
  const fence = backticks(text, 3);
  return `${heading}\n\n${fence}diff\n${text}\n${fence}`;
}

function code(text: string): string {
  const fence = backticks(text, 1);
  const padding = fence.length > 1 ? ' ' : '';
  return fence + padding + oneLine(text) + padding + fence;
}

/** Control characters are spelt out here and not left to the printer, so that they count towards the length. */
function oneLine(text: string): string {
  return cut(neutralise(text).replaceAll('\n', '\\n'), LINE_WIDTH);
}

/** More backticks than any run of them in the text. */
function backticks(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}
