import type { DiscoverOptions, DiscoverResult } from './discover';
import type { Reply, SentReplies } from './replies';
import type { WatchOptions } from './watch';

export type { DiscoveredItem, DiscoverOptions, DiscoverResult } from './discover';
export type { Reply, SentReplies } from './replies';
export type { WatchOptions } from './watch';

/** Reads the sources in the fleet's `discovery`, writes what they list to data files of its own, and synthesizes. */
export async function discover(options: DiscoverOptions = {}): Promise<DiscoverResult> {
  return (require('./discover') as typeof import('./discover')).discover(options);
}

/** Says when a source's objects change, until the signal aborts. Functions and pull requests cannot be watched. */
export async function watchSources(options: WatchOptions): Promise<void> {
  return (require('./watch') as typeof import('./watch')).watchSources(options);
}

/** Writes a run's `replies` to the request objects. Call it only once the run's commit is pushed. */
export async function sendReplies(replies: readonly Reply[]): Promise<SentReplies> {
  return (require('./replies') as typeof import('./replies')).sendReplies(replies);
}
