import type { StatusOptions, StatusResult } from './status';

export type { StatusOptions, StatusResult } from './status';

/** Asks each cluster whether it runs what `dist/` holds, and how that is doing. It renders and changes nothing. */
export async function status(options: StatusOptions = {}): Promise<StatusResult> {
  return (require('./status') as typeof import('./status')).status(options);
}
