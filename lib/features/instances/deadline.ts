import { DURATION_RULE, parseDuration } from '../../core/duration';
import { fail } from '../../core/errors';
import { quote } from '../../core/text';
import { formatTimestamp, parseTimestamp, TIMESTAMP_RULE } from '../../core/time';

interface Lifetime {
  readonly ttl?: string;
  readonly expiresAt?: string | Date;
}

/** The time that a ttl or a deadline gives, which must be in the future. */
export function deadlineOf({ ttl, expiresAt }: Lifetime, now: Date): string | undefined {
  let deadline: Date;
  if (ttl !== undefined) {
    if (expiresAt !== undefined) fail('both a ttl and a deadline were given', { hint: 'Give one of them.' });
    const length = parseDuration(String(ttl)) ?? fail(`${quote(ttl)} is not a duration`, { hint: DURATION_RULE });
    deadline = new Date(now.getTime() + length);
  } else if (expiresAt !== undefined) {
    const text = typeof expiresAt === 'string' ? expiresAt : String(expiresAt.toJSON());
    deadline = parseTimestamp(text) ?? fail(`${quote(expiresAt)} is not a timestamp`, { hint: TIMESTAMP_RULE });
  } else return undefined;
  if (deadline <= now) {
    fail(`the instance would expire at once: its deadline is ${formatTimestamp(deadline)}`, {
      hint: `Give one after ${formatTimestamp(now)}.`,
    });
  }
  return formatTimestamp(deadline);
}
