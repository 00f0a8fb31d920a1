import type { Progress } from '../project/options';
import { neutralise, type Stream } from './printer';

const QUIET_MS = 1000;
const REDRAW_MS = 100;
const ERASE_LINE = '\r\x1b[K';

/** One line on a terminal, once a run has proved long. It uses no timer, since none fires while a stage works. */
export class ProgressLine {
  private nextDraw = Date.now() + QUIET_MS;
  private isShown = false;

  constructor(private readonly stream: Stream) {}

  update({ task, done, total }: Progress): void {
    if (!this.stream.isTTY || Date.now() < this.nextDraw || process.env.TERM === 'dumb') return;
    this.nextDraw = Date.now() + REDRAW_MS;
    this.isShown = true;
    // A line that wraps could not be erased.
    this.stream.write(ERASE_LINE + neutralise(`${task} ${done}/${total}`).slice(0, (this.stream.columns || 80) - 1));
  }

  clear(): void {
    if (this.isShown) this.stream.write(ERASE_LINE);
    this.isShown = false;
  }
}
