import dns from 'node:dns';
import http from 'node:http';
import https from 'node:https';
import net, { type AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import { afterTest } from './mock';

/** Loopback is never proxied, so the tests call their servers by other names. This keeps those on loopback. */
beforeEach(() => {
  const { lookup } = dns;
  const spy = jest.spyOn(dns, 'lookup').mockImplementation(((_host: string, ...rest: [never]) => {
    lookup('127.0.0.1', ...rest);
  }) as never);
  afterTest(() => spy.mockRestore());
});

/** A loopback server's host under another name, such as `registry.test:<port>`. */
export const named = (name: string, { host }: { host: string }) => ({ host: host.replace('127.0.0.1', name) });

interface ProxyOptions {
  /** What it does with every request, in place of passing it on. */
  readonly reply?: number | 'drop' | 'hang';
  readonly tls?: https.ServerOptions;
}

/** A forward proxy for one test. Whatever host it is asked for, it connects to that port on loopback. */
export async function mockProxy({ reply, tls }: ProxyOptions = {}) {
  const seen: { line: string; headers: http.IncomingHttpHeaders }[] = [];
  const sockets = new Set<net.Socket>();
  const server = tls ? https.createServer(tls) : http.createServer();
  const isRefused = ({ method, url, headers, socket }: http.IncomingMessage) => {
    seen.push({ line: `${method} ${url}`, headers });
    sockets.add(socket.on('error', () => {}));
    if (reply === 'drop') socket.end();
    if (typeof reply === 'number') socket.end(`HTTP/1.1 ${reply} No\r\ncontent-length: 0\r\nconnection: close\r\n\r\n`);
    return reply !== undefined;
  };
  server.on('request', (request: http.IncomingMessage, response: http.ServerResponse) => {
    if (isRefused(request)) return;
    const { port, pathname, search } = new URL(request.url ?? '');
    const { 'proxy-authorization': _, ...headers } = request.headers;
    const options = { host: '127.0.0.1', port, path: pathname + search, method: request.method, headers };
    const forwarded = http.request(options, (from) =>
      from.pipe(response.writeHead(from.statusCode ?? 0, from.headers)),
    );
    request.pipe(forwarded.on('error', () => response.destroy()));
  });
  server.on('connect', (request: http.IncomingMessage, socket: net.Socket) => {
    if (isRefused(request)) return void socket.resume();
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(socket, net.connect(Number(request.url?.split(':').at(-1)), '127.0.0.1'), socket, () => {});
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const stop = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  afterTest(stop);
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { host, seen, sockets, stop, lines: () => seen.map(({ line }) => line) };
}
