import { escapeControls, type Span, type Style } from '../../../cli/printer';
import { count } from '../../../core/text';
import type { PlanResult } from '../model';
import { alertBlocks } from './alerts';
import { changeBlocks } from './changes';
import { type Block, describeTotals, truncate } from './wording';

export type StyledLine = Span[];

/** The blocks that fit, and a note on what was left out. */
type Fitted = { readonly blocks: readonly Block[]; readonly note?: string };

const MAX_LINES = 30;
/** The changes get this many lines even if the alerts alone fill the screen. */
const MIN_CHANGE_LINES = 8;
const STYLES: Readonly<Record<string, Style>> = { '+': 'green', '-': 'red', '~': 'yellow', '!': 'red' };

/** GitHub allows 65,536 characters. The rest is for the note on what was left out, and a line that a workflow adds. */
const MAX_COMMENT_LENGTH = 65_000;
const LINE_WIDTH = 4000;

const MIN_BLOCK_LINES = 3;

/** The plan for a terminal. The alerts need a decision, so they come last, next to the prompt. */
export function planLines(plan: PlanResult, isFull: boolean): StyledLine[] {
  const heading: Span[] = [['bold', `Plan against ${plan.base ?? 'dist/'}: ${describeTotals(plan)}.`]];
  const alerts = alertBlocks(plan, isFull).flatMap(blockLines);
  if (alerts.length === 0) return [heading];
  const room = isFull ? Number.POSITIVE_INFINITY : Math.max(MIN_CHANGE_LINES, MAX_LINES - alerts.length - 3);
  const { blocks, note } = fitBlocks(changeBlocks(plan, isFull), room, (block) => block.lines.length + 2);
  const notes: StyledLine[] = note ? [[['dim', `${note}; --full shows everything.`]]] : [];
  return [heading, ...blocks.flatMap((block) => [[], ...blockLines(block)]), ...notes, [], ...alerts];
}

function blockLines({ title, names, lines }: Block): StyledLine[] {
  return [
    [['bold', title], ...(names ? [` (${names})`] : [])],
    ...lines.map((line): Span[] => ['  ', [STYLES[line[0] as string] ?? 'dim', line.replaceAll('\n', '\\n')]]),
  ];
}

/** The plan as a pull request comment. The user's text is put in code, where it cannot format or mention anyone. */
export function planMarkdown(plan: PlanResult): string {
  const heading = `### Plan against ${code(plan.base ?? 'dist/')}: ${describeTotals(plan)}`;
  const top = [heading, ...alertBlocks(plan, false).map(blockMarkdown)].join('\n\n');
  const sizeOf = (block: Block): number => blockMarkdown(block).length + 2;
  const { blocks, note } = fitBlocks(changeBlocks(plan, false), MAX_COMMENT_LENGTH - top.length, sizeOf);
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

/** Escapes control characters here instead of in the printer, so that they count towards the length. */
function oneLine(text: string): string {
  return truncate(escapeControls(text).replaceAll('\n', '\\n'), LINE_WIDTH);
}

/** More backticks than any run of them in the text. */
function backticks(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

/** Makes the blocks fit into `room`. It first shortens the longest ones, and then leaves out whole blocks. */
function fitBlocks(blocks: readonly Block[], room: number, sizeOf: (block: Block) => number): Fitted {
  const fits = (some: readonly Block[]): boolean => some.reduce((sum, block) => sum + sizeOf(block), 0) <= room;
  if (fits(blocks)) return { blocks };
  const capped = (cap: number): Block[] => blocks.map((block) => shorten(block, cap));
  const longest = blocks.reduce((most, block) => Math.max(most, block.lines.length), 0);
  const short = capped(largestPassing(MIN_BLOCK_LINES, longest, (cap) => fits(capped(cap))));
  if (fits(short)) return { blocks: short, note: 'Some lines are left out' };
  // Keep both ends: the largest groups show the main change, and the smallest show the exceptions.
  const ends = (kept: number): Block[] => [
    ...short.slice(0, Math.ceil(kept / 2)),
    ...short.slice(short.length - Math.floor(kept / 2)),
  ];
  const kept = largestPassing(0, short.length, (amount) => fits(ends(amount)));
  return { blocks: ends(kept), note: `${count(short.length - kept, 'more group is', 'more groups are')} left out` };
}

function shorten(block: Block, cap: number): Block {
  if (block.lines.length <= cap) return block;
  const more = count(block.lines.length - cap + 1, 'more line');
  return { ...block, lines: [...block.lines.slice(0, cap - 1), `  … and ${more}`] };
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
