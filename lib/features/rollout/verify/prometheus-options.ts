import type { VerifyContext } from '../../../config/verify';
import { DURATION_RULE, parseDuration } from '../../../core/duration';
import { fail } from '../../../core/errors';
import { quote, suggest } from '../../../core/text';

export interface PrometheusQueryContext extends VerifyContext {
  /** A quoted pattern that matches exactly these texts, for `label=~${oneOf(texts)}`. */
  oneOf(texts: readonly string[]): string;
}

export interface PrometheusOptions {
  /** The address that `/api/v1/query` is added to. Only `promote` needs it, so it may come from the environment. */
  readonly url: string | undefined;
  /** PromQL that gives a number or an instant vector. Every series must be within `min` and `max`. */
  readonly query: string | ((context: PrometheusQueryContext) => string);
  readonly min?: number;
  readonly max?: number;
  /** How long the wave must have run the release before it is asked, such as `5m`. @default the query's longest range */
  readonly delay?: string;
  /** A bearer token. Read it from the environment. */
  readonly token?: string | undefined;
  /** More headers, such as `X-Scope-OrgID`. */
  readonly headers?: Readonly<Record<string, string>>;
}

const KEYS: readonly (keyof PrometheusOptions)[] = ['url', 'query', 'min', 'max', 'delay', 'token', 'headers'];

/** In plain code, since it runs whenever the fleet is loaded. */
export function checkPrometheusOptions(options: PrometheusOptions): void {
  const { query, min, max, delay } = options ?? {};
  for (const key of Object.keys(options ?? {})) {
    if (!KEYS.some((known) => known === key))
      fail(`prometheus() has no setting ${quote(key)}`, { hint: suggest(key, KEYS) });
  }
  if (typeof query !== 'function' && (typeof query !== 'string' || query.trim() === '')) {
    fail('prometheus() has no query', { hint: 'Give `query` as PromQL, or as a function that returns it.' });
  }
  const bounds = [min, max].filter((bound) => bound !== undefined);
  if (bounds.length === 0 || !bounds.every(Number.isFinite) || Number(min) > Number(max)) {
    fail(`prometheus() has the min ${quote(min)} and the max ${quote(max)}`, {
      hint: 'Give a number for one or both, with `min` no greater than `max`.',
    });
  }
  if (delay !== undefined && parseDuration(String(delay)) === undefined) {
    fail(`prometheus() has the delay ${quote(delay)}`, { hint: DURATION_RULE });
  }
}
