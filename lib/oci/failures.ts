import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, FleetError, fail } from '../core/errors';
import { error } from '../core/problem';
import type { HttpProxy } from './proxy';

const ATTEMPTS = 5;
const MAX_PAUSE_MS = 30_000;

/** A failure after which another attempt may succeed. `retryAfter` is the response's `Retry-After` header. */
export class RetryableError extends FleetError {
  constructor(
    readonly reason: string,
    readonly options: { readonly hint?: string; readonly retryAfter?: string; readonly attempts?: number } = {},
  ) {
    super([error(reason, { hint: options.hint })]);
  }
}

/** The server did not speak TLS. */
export class NotTlsError extends FleetError {}

/** Repeats a whole step and not a single request, because a failed upload must start again from its POST. */
export async function withRetries<T>(step: () => Promise<T>, firstMs: number, signal: AbortSignal): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await step();
    } catch (thrown) {
      if (!(thrown instanceof RetryableError)) throw thrown;
      const { hint, retryAfter, attempts = ATTEMPTS } = thrown.options;
      if (attempt >= attempts) fail(`${thrown.reason} (tried ${attempt} times)`, { hint });
      await sleep(pauseAfter(attempt, firstMs, retryAfter), undefined, { signal }).catch(() => fail(thrown.reason));
    }
  }
}

/** The pause after a failed attempt. Jitter keeps parallel uploads from retrying at the same time. */
export function pauseAfter(attempt: number, firstMs: number, retryAfter = ''): number {
  const asked = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return Math.min(MAX_PAUSE_MS, Math.max(asked || 0, firstMs * 2 ** (attempt - 1) * (1 + Math.random() / 2)));
}

export function isRetryable(status: number): boolean {
  return status === 408 || status === 429 || status >= 500;
}

/** The other end of a connection, as messages describe it. */
export interface Peer {
  readonly name: string;
  readonly unreachableHint: string;
  readonly notTlsHint: string;
}

export function serverPeer({ host }: URL, proxy: HttpProxy | undefined): Peer {
  return {
    name: proxy ? `${host} through ${proxy.name}` : host,
    unreachableHint: proxy
      ? 'Check the host and port, and that the proxy can reach them.'
      : 'Check the host and port. If this machine needs a proxy for them, check HTTPS_PROXY, HTTP_PROXY and NO_PROXY.',
    notTlsHint: 'If the registry serves plain HTTP, set `insecure: true` beside its repository.',
  };
}

export function proxyPeer({ hostname }: URL, { name, variable }: HttpProxy): Peer {
  return {
    name,
    unreachableHint: `Check ${variable}, or add ${hostname} to NO_PROXY to connect directly.`,
    notTlsHint: `If the proxy itself serves plain HTTP, as most do, start ${variable} with http://.`,
  };
}

/**
 * Explains a network or TLS error. It shows only the code, because a system error's message can quote the request.
 * A peer that has responded before may be restarting, so it is tried again. Any other is more likely mistyped.
 */
export function connectionError(thrown: unknown, peer: Peer, hasResponded: boolean): FleetError {
  if (thrown instanceof FleetError) return thrown;
  const { name, unreachableHint: hint } = peer;
  const code = codeOf(thrown) ?? 'unknown error';
  const problems = (what: string, fix: string) => [error(`${what} (${code})`, { hint: fix })];
  if (/^(EPROTO|ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG))$/.test(code)) {
    return new NotTlsError(problems(`no TLS connection to ${name} could be made`, peer.notTlsHint));
  }
  if (/SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)/.test(code)) {
    const fix = "Give the authority's certificate with --ca-file, or name its file in NODE_EXTRA_CA_CERTS.";
    return new FleetError(problems(`the certificate of ${name} comes from an unknown authority`, fix));
  }
  if (/CERT/.test(code)) {
    return new FleetError(problems(`the certificate of ${name} is not valid`, 'Check its names and its dates.'));
  }
  if (/^(ENOTFOUND|ECONNREFUSED|E(HOST|NET)UNREACH)$/.test(code) && !hasResponded) {
    return new FleetError(problems(`${name} cannot be reached`, hint));
  }
  return new RetryableError(`the connection to ${name} failed (${code})`, { hint });
}

/** Only two attempts, because each takes long. */
export function timeoutError({ name, unreachableHint }: Peer): FleetError {
  return new RetryableError(`${name} did not answer in time`, { hint: unreachableHint, attempts: 2 });
}

/** The proxy responded with `status` in place of connecting to `url`. Its own text is never shown. */
export function proxyError(url: URL, proxy: HttpProxy, status: number, retryAfter?: string): FleetError {
  const { name, unreachableHint: hint } = proxyPeer(url, proxy);
  if (isRetryable(status)) {
    return new RetryableError(`${name} could not connect to ${url.host} (HTTP ${status})`, { hint, retryAfter });
  }
  if (status !== 407)
    return new FleetError([error(`${name} refused to connect to ${url.host} (HTTP ${status})`, { hint })]);
  const reason = proxy.secrets.length > 0 ? 'refused its credentials' : 'requires credentials';
  const login = `Set ${proxy.variable} to http://user:password@host:port. Only basic authentication is supported.`;
  return new FleetError([error(`${name} ${reason} (HTTP 407)`, { hint: login })]);
}
