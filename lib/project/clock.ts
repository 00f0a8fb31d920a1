import { fail } from '../core/errors';
import { quote } from '../core/text';
import { parseTimestamp, TIMESTAMP_RULE } from '../core/time';
import type { CommandOptions } from './options';

/** The one place that reads the clock. */
export function clockOf(options: Pick<CommandOptions, 'now'>): Date {
  if (options.now !== undefined) return options.now;
  const fixed = process.env.FLEET_NOW;
  if (fixed === undefined || fixed === '') return new Date();
  return (
    parseTimestamp(fixed) ?? fail(`FLEET_NOW is ${quote(fixed)}, which is not a timestamp`, { hint: TIMESTAMP_RULE })
  );
}
