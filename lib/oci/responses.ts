import { type DataMap, isMap } from '../core/data';
import { isRetryable, RetryableError } from './failures';
import type { HttpResponse } from './http';

/** This many characters in a row count as a part of a secret. */
const WINDOW = 8;

/** The first entry of a registry's error body. Its message is not yet safe to show. */
export function registryErrorOf({ body }: HttpResponse): { code: string; message: string } {
  const errors = parseMap(body.toString())?.errors;
  const first = Array.isArray(errors) && isMap(errors[0]) ? errors[0] : {};
  return { code: textOf(first.code) ?? '', message: textOf(first.message) ?? '' };
}

/** Throws if the status says that a later attempt may do better. */
export function throwIfRetryable({ status, headers }: HttpResponse, describe: () => string): void {
  if (!isRetryable(status)) return;
  const hint = status === 429 ? 'The registry limits requests. Log in, or try again later.' : 'Try again later.';
  throw new RetryableError(describe(), { hint, retryAfter: headers['retry-after'] });
}

/** Names the proxy of a plain HTTP request too, because the status may be the proxy's own. */
export function describeStatus({ status, proxy }: HttpResponse): string {
  return proxy ? `HTTP ${status} through ${proxy.name}` : `HTTP ${status}`;
}

/** The secrets that were sent to a server, so that no message shows one if the server repeats it. */
export class Secrets {
  private readonly known = new Set<string>();

  add(...secrets: (string | undefined)[]): void {
    for (const secret of secrets) {
      if (secret) this.known.add(secret).add(encodeURIComponent(secret)).add(Buffer.from(secret).toString('base64'));
    }
  }

  /** Such as `HTTP 403, DENIED: no access`. Text that holds even a part of a secret is left out whole. */
  describe(response: HttpResponse): string {
    this.add(...(response.proxy?.secrets ?? []));
    const signed = [...response.url.searchParams].filter(([key, value]) => key !== 'digest' && value.length >= WINDOW);
    const secrets = [...this.known, ...signed.flatMap(([, value]) => [value, encodeURIComponent(value)])];
    const shown = Object.values(registryErrorOf(response))
      .map((text) => text.slice(0, 300))
      .filter((text) => text !== '' && !secrets.some((secret) => overlaps(text, secret)))
      .map((text) => text.replace(/\?\S+/g, '?…').replace(/[\s\p{C}]+/gu, ' '));
    return `${describeStatus(response)}${shown.length > 0 ? `, ${shown.join(': ')}` : ''}`;
  }
}

function overlaps(text: string, secret: string): boolean {
  for (let at = 0; at + WINDOW <= text.length; at++) if (secret.includes(text.slice(at, at + WINDOW))) return true;
  return text.includes(secret);
}

/** Gives no reason for a failure, since the parser's message quotes the text, which may be secret. */
export function parseMap(text: string): DataMap | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isMap(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** The value, if it is text and not empty. */
export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}
