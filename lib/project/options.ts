import { fail } from '../core/errors';
import { quote } from '../core/text';
import { parseTimestamp, TIMESTAMP_RULE } from '../core/time';

/** How far a long run has come. */
export interface Progress {
  /** Such as `Rendering`. */
  readonly task: string;
  readonly done: number;
  readonly total: number;
}

/** What every command takes. */
export interface CommandOptions {
  /** The project's folder, or one inside it. @default the current folder */
  readonly cwd?: string;
  /** The clock that expiry is measured against. @default `FLEET_NOW`, or else the present */
  readonly now?: Date;
  readonly onProgress?: (progress: Progress) => void;
}

/** Narrows a command to some clusters. */
export interface ClusterSelection {
  /** Names of clusters. @default all */
  readonly clusters?: readonly string[];
  /** A label selector over the clusters' labels. */
  readonly where?: string;
}

/** The one place that reads the clock. */
export function clockOf(options: Pick<CommandOptions, 'now'>): Date {
  if (options.now !== undefined) return options.now;
  const fixed = process.env.FLEET_NOW;
  if (fixed === undefined || fixed === '') return new Date();
  return (
    parseTimestamp(fixed) ?? fail(`FLEET_NOW is ${quote(fixed)}, which is not a timestamp`, { hint: TIMESTAMP_RULE })
  );
}
