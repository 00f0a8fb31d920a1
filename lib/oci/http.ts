import { X509Certificate } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import * as fs from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import * as tls from 'node:tls';
import { codeOf, FleetError, fail } from '../core/errors';
import { error } from '../core/problem';

export interface ClientOptions {
  /** More certificate authorities to trust. */
  readonly caFile?: string;
  /** How long a server may stay silent. A whole request may take 20 times as long. @default 30000 */
  readonly timeoutMs?: number;
  /** The pause before the first retry. It doubles each time. @default 250 */
  readonly retryMs?: number;
}

export interface Request {
  readonly method: 'GET' | 'HEAD' | 'POST' | 'PUT';
  readonly url: URL;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: Buffer;
  /** The most that the answer may hold. @default 4 MiB */
  readonly maxBytes?: number;
}

export interface Answer {
  /** Who answered, after any redirects. */
  readonly url: URL;
  readonly status: number;
  readonly headers: http.IncomingHttpHeaders;
  readonly body: Buffer;
}

/** The server answered a TLS greeting with something else. */
export class NotTls extends FleetError {}

const MIB = 1024 * 1024;
const MAX_REDIRECTS = 5;

/** Connections, time-outs and redirects. It knows nothing of registries. */
export class Transport {
  private readonly plain = new http.Agent({ keepAlive: true });
  private readonly secure: https.Agent;
  private readonly closing = new AbortController();
  /** A host that has answered once may be restarting. One that never has is more likely misspelt. */
  private readonly answered = new Set<string>();

  constructor(private readonly options: ClientOptions) {
    const trust = options.caFile === undefined ? {} : { secureContext: contextTrusting(options.caFile) };
    this.secure = new https.Agent({ keepAlive: true, ...trust });
    setMaxListeners(0, this.closing.signal);
  }

  retrying<T>(action: () => Promise<T>): Promise<T> {
    return withRetries(action, this.options.retryMs ?? 250, this.closing.signal);
  }

  /** Follows redirects. `authorization` goes to `origin` alone, and so does a body that is secret. */
  async send(request: Request, secret?: { origin: string; authorization?: string; body?: boolean }): Promise<Answer> {
    let { url } = request;
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const trusted = url.origin === secret?.origin;
      if (secret?.body && !trusted) fail(`${request.url.host} redirects a login to another host, ${url.host}`);
      const authorization = trusted && secret.authorization ? { authorization: secret.authorization } : undefined;
      const answer = await this.exchange({ ...request, url, headers: { ...request.headers, ...authorization } });
      if (![301, 302, 307, 308, ...(request.body ? [] : [303])].includes(answer.status)) return answer;
      url = locationOf(answer);
    }
    fail(`${request.url.host} redirects more than ${MAX_REDIRECTS} times`);
  }

  close(): void {
    this.closing.abort();
    this.plain.destroy();
    this.secure.destroy();
  }

  private exchange({ method, url, headers, body, maxBytes = 4 * MIB }: Request): Promise<Answer> {
    if (this.closing.signal.aborted) fail(`the connection to ${url.host} was closed`);
    const timeout = this.options.timeoutMs ?? 30_000;
    const [client, agent] = url.protocol === 'https:' ? [https, this.secure] : [http, this.plain];
    let deadline: NodeJS.Timeout | undefined;
    return new Promise<Answer>((resolve, reject) => {
      const all = { 'user-agent': 'cdk8s-fleet', ...headers, ...(body && { 'content-length': body.length }) };
      const outgoing = client.request(url, { method, headers: all, agent, timeout });
      const stop = (reason: unknown): void => {
        reject(reason);
        outgoing.destroy();
      };
      const late = (): void => stop(new PassingFailure(`${url.host} did not answer in time`, { attempts: 2 }));
      deadline = setTimeout(late, Math.min(timeout * 20, 2 ** 31 - 1));
      outgoing.on('timeout', late).on('error', stop);
      outgoing.on('response', (incoming) => {
        this.answered.add(url.host);
        const chunks: Buffer[] = [];
        let size = 0;
        incoming.on('error', stop).on('data', (chunk: Buffer) => {
          size += chunk.length;
          if (size <= maxBytes) chunks.push(chunk);
          else stop(new FleetError([error(`the answer of ${url.host} is larger than ${maxBytes / MIB} MiB`)]));
        });
        incoming.on('end', () =>
          resolve({ url, status: incoming.statusCode ?? 0, headers: incoming.headers, body: Buffer.concat(chunks) }),
        );
      });
      outgoing.end(body);
    })
      .catch((thrown) => Promise.reject(thrown instanceof FleetError ? thrown : this.explain(thrown, url.host)))
      .finally(() => clearTimeout(deadline));
  }

  /** Shows the code alone, since the message of a system error can quote the request. */
  private explain(thrown: unknown, host: string): FleetError {
    const code = codeOf(thrown) ?? 'unknown error';
    const final = (what: string, hint: string): FleetError => new FleetError([error(`${what} (${code})`, { hint })]);
    if (/^(EPROTO|ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG))$/.test(code)) {
      const hint = 'If the registry serves plain HTTP, set `insecure: true` beside its repository.';
      return new NotTls([error(`no TLS connection to ${host} could be made (${code})`, { hint })]);
    }
    if (/SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)/.test(code)) {
      const hint = "Give the authority's certificate with --ca-file, or name its file in NODE_EXTRA_CA_CERTS.";
      return final(`the certificate of ${host} comes from an unknown authority`, hint);
    }
    if (/CERT/.test(code)) return final(`the certificate of ${host} is not valid`, 'Check its names and its dates.');
    const hint = 'Check the host and port, and that this machine can reach them without a proxy.';
    const unreachable = /^(ENOTFOUND|ECONNREFUSED|E(HOST|NET)UNREACH)$/.test(code);
    if (unreachable && !this.answered.has(host)) return final(`${host} cannot be reached`, hint);
    return new PassingFailure(`the connection to ${host} failed (${code})`, { hint });
  }
}

/** Where an answer points, which may be relative or on another host, but never less secure. */
export function locationOf({ url, headers: { location } }: Answer): URL {
  const target = location && URL.canParse(location, url.href) ? new URL(location, url) : undefined;
  if (!target || !/^https?:$/.test(target.protocol)) fail(`${url.host} answered without a usable Location header`);
  if (url.protocol === 'https:' && target.protocol === 'http:') {
    fail(`${url.host} points from HTTPS to plain HTTP, at ${target.host}`, {
      hint: 'If the registry is behind a proxy, make the proxy send X-Forwarded-Proto.',
    });
  }
  return target;
}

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

/** Trusts the certificates of `caFile` as well as those that Node.js ships and those of NODE_EXTRA_CA_CERTS. */
export function contextTrusting(caFile: string): tls.SecureContext {
  // Naming any authority makes Node.js forget all the others.
  const extra = process.env.NODE_EXTRA_CA_CERTS;
  const others = extra && fs.existsSync(extra) ? [fs.readFileSync(extra)] : [];
  return tls.createSecureContext({ ca: [...tls.rootCertificates, ...others, ...readCertificates(caFile)] });
}

function readCertificates(file: string): string[] {
  try {
    const bytes = fs.readFileSync(file);
    const blocks = bytes.toString().match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [bytes];
    return blocks.map((block) => new X509Certificate(block).toString());
  } catch (thrown) {
    const code = codeOf(thrown) ?? '';
    const what = /^E[A-Z]+$/.test(code) ? `cannot be read (${code})` : 'holds no readable certificate';
    fail(`the CA file ${what}`, { file, hint: "Give the certificate of the registry's authority, as PEM or DER." });
  }
}
