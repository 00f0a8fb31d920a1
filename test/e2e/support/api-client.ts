import https from 'node:https';

export interface ApiResponse {
  readonly status: number;
  /** Parsed if it is JSON, else the text. */
  // biome-ignore lint/suspicious/noExplicitAny: tests read whatever the server sends
  readonly body: any;
  /** The server's `Warning` headers. */
  readonly warnings: readonly string[];
}

export interface Manifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata?: { readonly name?: string; readonly namespace?: string };
}

export interface ApiClient {
  /** A string body is sent as it is, any other as JSON. An error status is returned, not thrown. */
  request(method: string, path: string, body?: unknown, contentType?: string): Promise<ApiResponse>;
  /** The URL path of an object, found by discovery. Throws if the server does not serve its kind. */
  pathOf(object: Manifest): Promise<string>;
  /** Strict server-side apply, with no process started: use it for many objects. */
  apply(object: Manifest, options?: { readonly dryRun?: boolean }): Promise<ApiResponse>;
}

interface Resource {
  readonly name: string;
  readonly kind: string;
  readonly namespaced: boolean;
}

export function createApiClient(
  url: string,
  token: string,
  ca: string,
  extraHeaders: Readonly<Record<string, string>> = {},
): ApiClient & { close(): void } {
  const agent = new https.Agent({ keepAlive: true, maxSockets: 16, ca });
  const resources = new Map<string, Promise<Resource | undefined>>();

  const request: ApiClient['request'] = (method, path, body, contentType = 'application/json') =>
    new Promise((resolve, reject) => {
      const payload = typeof body === 'string' ? body : (JSON.stringify(body) ?? '');
      // Node gives a DELETE no length, and the server would read its body as the start of the next request.
      const content = { 'content-type': contentType, 'content-length': Buffer.byteLength(payload) };
      const headers = { authorization: `Bearer ${token}`, ...content, ...extraHeaders };
      const outgoing = https.request(`${url}${path}`, { method, headers, agent, timeout: 60_000 }, (response) => {
        const chunks: Buffer[] = [];
        response.on('data', (chunk) => chunks.push(chunk)).on('error', reject);
        response.on('end', () => {
          const text = Buffer.concat(chunks).toString();
          resolve({
            status: response.statusCode ?? 0,
            body: response.headers['content-type']?.includes('json') ? JSON.parse(text) : text,
            warnings: response.headersDistinct.warning ?? [],
          });
        });
      });
      outgoing.on('error', reject).on('timeout', () => outgoing.destroy(new Error(`${method} ${path} timed out`)));
      outgoing.end(payload);
    });

  async function discover(base: string, kind: string): Promise<Resource | undefined> {
    const listed: Resource[] = (await request('GET', base)).body.resources ?? [];
    return listed.find((it) => it.kind === kind && !it.name.includes('/'));
  }

  async function pathOf({ apiVersion, kind, metadata }: Manifest): Promise<string> {
    const base = apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
    const key = `${base} ${kind}`;
    if (!resources.has(key)) resources.set(key, discover(base, kind));
    const resource = await resources.get(key);
    if (resource === undefined) {
      resources.delete(key); // Its CRD may come later.
      throw new Error(`the server does not serve ${kind} in ${apiVersion}`);
    }
    const scope = resource.namespaced ? `/namespaces/${encodeURIComponent(metadata?.namespace ?? 'default')}` : '';
    return `${base}${scope}/${resource.name}/${encodeURIComponent(metadata?.name ?? '')}`;
  }

  const apply: ApiClient['apply'] = async (object, { dryRun = false } = {}) => {
    const query = `fieldManager=e2e&fieldValidation=Strict${dryRun ? '&dryRun=All' : ''}`;
    return request('PATCH', `${await pathOf(object)}?${query}`, object, 'application/apply-patch+yaml');
  };

  return { request, pathOf, apply, close: () => agent.destroy() };
}
