import { createHash } from 'node:crypto';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { FleetError } from '../../lib/core/errors';
import type { ClientOptions } from '../../lib/oci/http';
import { RegistryClient } from '../../lib/oci/registry';
import { tempProject } from '../support';

export interface Seen {
  method: string;
  url: string;
  headers: http.IncomingHttpHeaders;
  body: string;
}
export type Reply = { status: number; headers?: http.OutgoingHttpHeaders; body?: unknown } | 'drop' | 'cut' | 'hang';
export type Handler = (request: Seen) => Reply | undefined;

export const TYPE = 'application/vnd.oci.image.manifest.v1+json';
export const MANIFEST = Buffer.from('{"schemaVersion":2}');
export const BLOB = Buffer.from('content');
export const PASSWORD = 'hunter2:a+b/c-0987';
export const AUTH = Buffer.from(`me:${PASSWORD}`).toString('base64');

export const digestOf = (bytes: Buffer) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
export const registryError = (status: number, code: string, message = '') => ({
  status,
  body: { errors: [{ code, message }] },
});
export const challenge = (header: string) => ({ status: 401, headers: { 'www-authenticate': header } });

const stops: (() => void)[] = [];
export const afterTest = (stop: () => void) => void stops.push(stop);
beforeEach(() => {
  dockerConfig();
  for (const name of Object.keys(process.env)) if (/^(https?|no)_proxy$/i.test(name)) delete process.env[name];
});
afterEach(() => {
  for (const stop of stops.splice(0)) stop();
});

/** Points DOCKER_CONFIG at a new folder, which has no config.json unless one is given. */
export function dockerConfig(config?: object | string) {
  const text = typeof config === 'object' ? JSON.stringify(config) : config;
  const project = tempProject(text === undefined ? {} : { 'config.json': text });
  process.env.DOCKER_CONFIG = project.root;
  return project;
}

function asEmptyRegistry({ method, url }: Seen): Reply {
  if (url === '/v2/') return { status: 200 };
  if (method === 'POST') return { status: 202, headers: { location: 'one?state=a%20b~' } };
  return method === 'PUT' ? { status: 201 } : registryError(404, 'MANIFEST_UNKNOWN');
}

/** A server on loopback for one test. What `handler` does not answer is answered as by an empty, open registry. */
export async function mock(handler: Handler = () => undefined, tls?: https.ServerOptions) {
  const seen: Seen[] = [];
  const sockets = new Set<unknown>();
  const listener: http.RequestListener = async (incoming, response) => {
    const { method = '', url = '', headers, socket } = incoming;
    const request = { method, url, headers, body: (await buffer(incoming)).toString() };
    seen.push(request);
    sockets.add(socket);
    const reply = handler(request) ?? asEmptyRegistry(request);
    if (reply === 'drop') socket.destroy();
    else if (reply === 'cut') response.writeHead(200, { 'content-length': 99 }).write('{', () => socket.destroy());
    else if (reply !== 'hang') {
      const body = Buffer.isBuffer(reply.body) ? reply.body : Buffer.from(JSON.stringify(reply.body) ?? '');
      response.writeHead(reply.status, { 'content-length': body.length, ...reply.headers }).end(body);
    }
  };
  const server = tls ? https.createServer(tls, listener) : http.createServer(listener);
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const stop = () => server.close().closeAllConnections();
  stops.push(stop);
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { host, seen, sockets, stop, methods: () => seen.map(({ method }) => method).join(' ') };
}

export function newClient(options: ClientOptions = {}) {
  const client = new RegistryClient({ retryMs: 1, ...options });
  stops.push(() => client.close());
  return client;
}

export function open({ host }: { host: string }, options?: ClientOptions) {
  return newClient(options).repository({ repository: `${host}/acme/fleet`, insecure: false });
}

/** All that the FleetError of a call could show. */
export async function failureOf(call: Promise<unknown>) {
  const thrown = await call.then(
    (value) => `no failure, but ${value}`,
    (reason) => reason,
  );
  expect(thrown).toBeInstanceOf(FleetError);
  return inspect(thrown, { depth: null });
}
