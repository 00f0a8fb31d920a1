import { createColors } from 'picocolors';
import { toJson } from '../core/data';
import type { Problem } from '../core/problem';
import { formatProblems } from '../core/problem-report';
import type { Progress } from '../project/options';

/** The part of `process.stdout` that the CLI uses. */
export interface Stream {
  write(text: string): unknown;
  readonly isTTY?: boolean;
  readonly columns?: number;
}

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

/** Plain text, or text with a style. Commands never make escape codes, so any in the text are the user's. */
export type Span = string | readonly [style: Style, text: string];

/** What could move the cursor, restyle the terminal or reorder a line. */
const CONTROL = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Escapes control characters as JSON does, so it is safe to use on JSON too. */
export function escapeControls(text: string): string {
  return text.replace(CONTROL, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Writes lines to a stream, in colour if it is a terminal. */
export class Printer {
  private readonly colors: ReturnType<typeof createColors>;

  constructor(private readonly stream: Stream) {
    const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
    const isWanted = FORCE_COLOR ? FORCE_COLOR !== '0' : stream.isTTY === true && TERM !== 'dumb';
    this.colors = createColors(isWanted && !NO_COLOR);
  }

  line(...spans: readonly Span[]): void {
    const texts = spans.map((span) =>
      typeof span === 'string' ? escapeControls(span) : this.colors[span[0]](escapeControls(span[1])),
    );
    this.stream.write(`${texts.join('')}\n`);
  }

  /** The text of a file, byte for byte, unless a terminal would read it. */
  file(text: string): void {
    this.stream.write(this.stream.isTTY ? escapeControls(text) : text);
  }

  json(value: unknown): void {
    this.line(toJson(value, 2));
  }

  problems(problems: readonly Problem[]): void {
    if (problems.length === 0) return;
    for (const line of formatProblems(problems).split('\n')) {
      const label = /^(?:error|warning):/.exec(line)?.[0] ?? '';
      this.line(label && [label === 'error:' ? 'red' : 'yellow', label], line.slice(label.length));
    }
  }
}

const GAP = 2;

/** Prints aligned columns under a bold heading. A column that is empty in every row is left out. */
export function printTable(out: Printer, heading: readonly string[], rows: readonly (readonly Span[])[]): void {
  const lengthOf = (cell: Span | undefined = ''): number => (typeof cell === 'string' ? cell : cell[1]).length;
  const columns = heading
    .map((title, index) => ({
      title,
      index,
      width: rows.reduce((most, row) => Math.max(most, lengthOf(row[index])), 0),
    }))
    .filter(({ width }) => width > 0);
  for (const row of [heading.map((title): Span => ['bold', title]), ...rows]) {
    const last = columns.findLastIndex(({ index }) => lengthOf(row[index]) > 0);
    const cells = columns.slice(0, last + 1).flatMap(({ title, index, width }, position): Span[] => {
      const padding = position === last ? 0 : Math.max(width, title.length) + GAP - lengthOf(row[index]);
      return [row[index] ?? '', ' '.repeat(padding)];
    });
    out.line(...cells);
  }
}

const QUIET_MS = 1000;
const REDRAW_MS = 100;
const ERASE_LINE = '\r\x1b[K';

/** One line on a terminal, once a run has taken a second. It uses no timer, since none fires while a stage works. */
export class ProgressLine {
  private nextDraw = Date.now() + QUIET_MS;
  private isShown = false;

  constructor(private readonly stream: Stream) {}

  update({ task, done, total }: Progress): void {
    if (!this.stream.isTTY || Date.now() < this.nextDraw || process.env.TERM === 'dumb') return;
    this.nextDraw = Date.now() + REDRAW_MS;
    this.isShown = true;
    // A line that wraps could not be erased.
    this.stream.write(
      ERASE_LINE + escapeControls(`${task} ${done}/${total}`).slice(0, (this.stream.columns || 80) - 1),
    );
  }

  clear(): void {
    if (this.isShown) this.stream.write(ERASE_LINE);
    this.isShown = false;
    this.nextDraw = Date.now() + QUIET_MS;
  }
}
