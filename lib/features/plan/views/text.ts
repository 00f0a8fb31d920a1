import type { Span, Style } from '../../../cli/printer';
import type { PlanResult } from '../model';
import { alertBlocks } from './alerts';
import { changeBlocks } from './blocks';
import { fitBlocks } from './fit';
import { type Block, describeTotals } from './wording';

const MAX_LINES = 30;
/** Many hazards make the plan longer rather than push every change out of it. */
const LEAST_ROOM = 8;
const STYLES: Readonly<Record<string, Style>> = { '+': 'green', '-': 'red', '~': 'yellow', '!': 'red' };

/** The plan for a terminal, on one screen unless `isFull`. What needs a decision comes last, next to the prompt. */
export function planLines(plan: PlanResult, isFull: boolean): Span[][] {
  const heading: Span[] = [['bold', `Plan against ${plan.base ?? 'dist/'}: ${describeTotals(plan)}.`]];
  const alerts = alertBlocks(plan, isFull).flatMap(blockLines);
  if (alerts.length === 0) return [heading];
  const room = isFull ? Number.POSITIVE_INFINITY : Math.max(LEAST_ROOM, MAX_LINES - alerts.length - 3);
  const { blocks, note } = fitBlocks(changeBlocks(plan, isFull), room, (block) => block.lines.length + 2);
  const notes: Span[][] = note ? [[['dim', `${note}; --full shows everything.`]]] : [];
  return [heading, ...blocks.flatMap((block) => [[], ...blockLines(block)]), ...notes, [], ...alerts];
}

function blockLines({ title, names, lines }: Block): Span[][] {
  return [
    [['bold', title], ...(names ? [` (${names})`] : [])],
    ...lines.map((line): Span[] => ['  ', [STYLES[line[0] as string] ?? 'dim', line.replaceAll('\n', '\\n')]]),
  ];
}
