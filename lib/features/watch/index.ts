import type { WatchOptions } from './watch';

export type { WatchEvent, WatchOptions } from './watch';

/** Synthesizes, and again after each change to the project's files, until `signal` ends it. */
export async function watch(options: WatchOptions): Promise<void> {
  return (require('./watch') as typeof import('./watch')).watch(options);
}
