import { setTimeout as sleep } from 'node:timers/promises';
import { FleetError, fail } from '../../core/errors';
import { error } from '../../core/problem';

const ATTEMPTS = 5;
const MAX_WAIT_MS = 30_000;

interface Advice {
  readonly hint?: string;
  /** The answer's `Retry-After` header. */
  readonly retryAfter?: string;
  /** For a failure that is slow to come. */
  readonly attempts?: number;
}

/** A failure that may pass. */
export class PassingFailure extends FleetError {
  constructor(
    readonly what: string,
    readonly advice: Advice = {},
  ) {
    super([error(what, { hint: advice.hint })]);
  }
}

/** The pause after a failed attempt. Jitter keeps parallel uploads from coming back together. */
export function pauseAfter(attempt: number, firstMs: number, retryAfter = ''): number {
  const asked = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return Math.min(MAX_WAIT_MS, Math.max(asked || 0, firstMs * 2 ** (attempt - 1) * (1 + Math.random() / 2)));
}

export async function withRetries<T>(action: () => Promise<T>, firstMs: number, signal: AbortSignal): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await action();
    } catch (thrown) {
      if (!(thrown instanceof PassingFailure)) throw thrown;
      const { hint, retryAfter, attempts = ATTEMPTS } = thrown.advice;
      if (attempt >= attempts) fail(`${thrown.what} (tried ${attempt} times)`, { hint });
      await sleep(pauseAfter(attempt, firstMs, retryAfter), undefined, { signal }).catch(() => fail(thrown.what));
    }
  }
}
