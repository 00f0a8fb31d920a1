import { X509Certificate } from 'node:crypto';
import { once, setMaxListeners } from 'node:events';
import * as fs from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import { isIP, type Socket } from 'node:net';
import * as tls from 'node:tls';
import { codeOf, FleetError, fail } from '../core/errors';
import { error } from '../core/problem';
import { connectionError, type Peer, proxyError, proxyPeer, serverPeer, timeoutError, withRetries } from './failures';
import { type HttpProxy, proxyFor, withoutBrackets } from './proxy';

export interface ClientOptions {
  /** More certificate authorities to trust, for registries and for a proxy. */
  readonly caFile?: string;
  /** How long a server may stay silent. A whole request may take 20 times as long. @default 30000 */
  readonly timeoutMs?: number;
  /** The pause before the first retry. It doubles each time. @default 250 */
  readonly retryMs?: number;
}

export interface HttpRequest {
  readonly method: 'GET' | 'HEAD' | 'POST' | 'PUT';
  readonly url: URL;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: Buffer;
  /** The limit for the response's body. @default 4 MiB */
  readonly maxBytes?: number;
}

export interface HttpResponse {
  /** After any redirects. */
  readonly url: URL;
  readonly status: number;
  readonly headers: http.IncomingHttpHeaders;
  readonly body: Buffer;
  /** The proxy that forwarded a plain HTTP request. The response may be its own. */
  readonly proxy?: HttpProxy;
}

/** What only `origin` may receive. */
interface Secret {
  readonly origin: string;
  readonly authorization?: string;
  /** The request's body is secret. */
  readonly body?: boolean;
}

const MIB = 1024 * 1024;
const MAX_REDIRECTS = 5;

/** HTTP with proxies, limits and safe redirects. It knows nothing of registries, and throws only `FleetError`s. */
export class HttpClient {
  private readonly plain = new http.Agent({ keepAlive: true });
  private readonly secure: https.Agent;
  /** For HTTPS servers behind a proxy. */
  private readonly tunneled: https.Agent;
  private readonly env = { ...process.env };
  private readonly closing = new AbortController();
  /** The names of the peers that have responded. */
  private readonly responded = new Set<string>();

  constructor(private readonly options: ClientOptions) {
    const trust = options.caFile === undefined ? {} : { secureContext: contextTrusting(options.caFile) };
    this.secure = new https.Agent({ keepAlive: true, ...trust });
    this.tunneled = Object.assign(new https.Agent({ keepAlive: true, ...trust }), {
      createConnection: (target: tls.ConnectionOptions, done: (thrown: unknown, socket?: Socket) => void): void => {
        const secured = this.openTunnel(target).then((socket) => tls.connect({ ...target, socket }));
        secured.then((socket) => done(null, socket), done);
      },
    });
    setMaxListeners(0, this.closing.signal);
  }

  retrying<T>(step: () => Promise<T>): Promise<T> {
    return withRetries(step, this.options.retryMs ?? 250, this.closing.signal);
  }

  /** Follows redirects, but never from HTTPS to plain HTTP, and never with a secret to another origin. */
  async send(request: HttpRequest, secret?: Secret): Promise<HttpResponse> {
    let { url } = request;
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const trusted = url.origin === secret?.origin;
      if (secret?.body && !trusted) fail(`${request.url.host} redirects a login to another host, ${url.host}`);
      const authorization = trusted && secret.authorization ? { authorization: secret.authorization } : undefined;
      const response = await this.sendOnce({ ...request, url, headers: { ...request.headers, ...authorization } });
      if (![301, 302, 307, 308, ...(request.body ? [] : [303])].includes(response.status)) return response;
      url = locationOf(response);
    }
    fail(`${request.url.host} redirects more than ${MAX_REDIRECTS} times`);
  }

  close(): void {
    this.closing.abort();
    for (const agent of [this.plain, this.secure, this.tunneled]) agent.destroy();
  }

  private sendOnce({ method, url, headers, body, maxBytes = 4 * MIB }: HttpRequest): Promise<HttpResponse> {
    const proxy = proxyFor(url, this.env);
    // Plain HTTP is forwarded by the proxy, because many proxies open tunnels to port 443 only.
    const forwarder = url.protocol === 'http:' ? proxy : undefined;
    const peer = forwarder ? proxyPeer(url, forwarder) : serverPeer(url, proxy);
    const options = {
      method,
      headers: { ...headers, ...(body && { 'content-length': body.length }), host: url.host, ...forwarder?.headers },
      ...(forwarder && { path: url.origin + url.pathname + url.search }),
      ...(proxy && !forwarder && { agent: this.tunneled }),
    };
    return this.exchange(forwarder?.url ?? url, options, peer, async (request) => {
      const [response] = (await once(request.end(body), 'response')) as [http.IncomingMessage];
      this.responded.add(peer.name);
      const status = response.statusCode ?? 0;
      if (forwarder && status === 407) throw proxyError(url, forwarder, status);
      const bytes = await readBody(response, maxBytes, url.host);
      return { url, status, headers: response.headers, body: bytes, proxy: forwarder };
    });
  }

  private openTunnel({ host = '', port }: tls.ConnectionOptions): Promise<Socket> {
    const path = `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
    const url = new URL(`https://${path}`);
    const proxy = proxyFor(url, this.env) as HttpProxy;
    const peer = proxyPeer(url, proxy);
    const options = { method: 'CONNECT', path, headers: { host: path, ...proxy.headers } };
    return this.exchange(proxy.url, options, peer, async (request) => {
      const [response, socket] = (await once(request.end(), 'connect')) as [http.IncomingMessage, Socket];
      this.responded.add(peer.name);
      const status = response.statusCode ?? 0;
      if (status >= 200 && status < 300) return socket;
      socket.destroy();
      throw proxyError(url, proxy, status, response.headers['retry-after']);
    });
  }

  /** Starts a request to `server` and has `finish` complete it within the time limits. A failure names `peer`. */
  private async exchange<T>(
    server: URL,
    options: https.RequestOptions,
    peer: Peer,
    finish: (request: http.ClientRequest) => Promise<T>,
  ): Promise<T> {
    if (this.closing.signal.aborted) fail(`the connection to ${peer.name} was closed`);
    const timeout = this.options.timeoutMs ?? 30_000;
    const [client, agent] = server.protocol === 'https:' ? [https, this.secure] : [http, this.plain];
    // Node.js would take the name from the Host header, which for a proxy is another server's.
    const servername = isIP(withoutBrackets(server.hostname)) ? '' : server.hostname;
    const headers = { 'user-agent': 'cdk8s-fleet', ...options.headers };
    let request: http.ClientRequest | undefined;
    let deadline: NodeJS.Timeout | undefined;
    try {
      return await new Promise<T>((resolve, reject) => {
        const late = (): void => reject(timeoutError(peer));
        deadline = setTimeout(late, Math.min(timeout * 20, 2 ** 31 - 1));
        request = client.request(server, { agent, servername, timeout, ...options, headers });
        finish(request.on('timeout', late).on('error', reject)).then(resolve, reject);
      });
    } catch (thrown) {
      request?.destroy();
      if (this.closing.signal.aborted) fail(`the connection to ${peer.name} was closed`);
      throw connectionError(thrown, peer, this.responded.has(peer.name));
    } finally {
      clearTimeout(deadline);
    }
  }
}

async function readBody(response: http.IncomingMessage, maxBytes: number, host: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  response.on('data', (chunk: Buffer) => {
    size += chunk.length;
    if (size <= maxBytes) chunks.push(chunk);
    else response.destroy(new FleetError([error(`the response of ${host} is larger than ${maxBytes / MIB} MiB`)]));
  });
  await once(response, 'end');
  return Buffer.concat(chunks);
}

/** Where a response points, which may be relative or on another host, but never less secure. */
export function locationOf({ url, headers: { location } }: HttpResponse): URL {
  const target = location && URL.canParse(location, url.href) ? new URL(location, url) : undefined;
  if (!target || !/^https?:$/.test(target.protocol)) fail(`${url.host} answered without a usable Location header`);
  if (url.protocol === 'https:' && target.protocol === 'http:') {
    fail(`${url.host} points from HTTPS to plain HTTP, at ${target.host}`, {
      hint: 'If the registry is behind a proxy, make the proxy send X-Forwarded-Proto.',
    });
  }
  return target;
}

/** Trusts the certificates of `caFile` as well as those that Node.js ships and those of NODE_EXTRA_CA_CERTS. */
function contextTrusting(caFile: string): tls.SecureContext {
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
