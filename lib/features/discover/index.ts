import type { DiscoverOptions, DiscoverResult } from './discover';

export type { DiscoveredItem, DiscoverOptions, DiscoverResult } from './discover';

/** Reads the sources in the fleet's `discovery`, writes what they list to data files of its own, and synthesizes. */
export async function discover(options: DiscoverOptions = {}): Promise<DiscoverResult> {
  return (require('./discover') as typeof import('./discover')).discover(options);
}
