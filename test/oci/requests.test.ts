import { once } from 'node:events';
import net, { type AddressInfo } from 'node:net';
import { parseRepository } from '../../lib/oci/address';
import { pauseAfter } from '../../lib/oci/failures';
import { tempProject } from '../support';
import {
  afterTest,
  BLOB,
  digestOf,
  failureOf,
  MANIFEST,
  mock,
  newClient,
  open,
  type Reply,
  registryError,
  TYPE,
} from './mock';

const answering = (reply: Reply) => mock(({ url }) => (url === '/v2/' ? undefined : reply));

async function tcpServer(listener: (socket: net.Socket) => unknown) {
  const server = net.createServer((socket) => listener(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close());
  return { server, host: `127.0.0.1:${(server.address() as AddressInfo).port}` };
}

describe('reading', () => {
  test.each(['MANIFEST_UNKNOWN', 'NAME_UNKNOWN', 'NOT_FOUND'])('a 404 with %s means not there', async (code) => {
    expect(await open(await answering(registryError(404, code))).getManifest('a')).toBeUndefined();
  });

  test.each<[string, Reply]>([
    ['HTTP 404', { status: 404, body: Buffer.from('<h1>No route</h1>') }],
    ['refused a request without credentials', registryError(401, 'NAME_UNKNOWN')],
    ['DENIED: not yours', registryError(403, 'DENIED', 'not yours')],
    ['HTTP 500 (tried 5 times)', { status: 500 }],
    ['ECONNRESET', 'cut'],
    ['ECONNRESET', 'drop'],
    ['not a manifest', { status: 200, body: Buffer.from('<h1>Log in</h1>') }],
    ['keeps it as', { status: 200, body: MANIFEST, headers: { 'docker-content-digest': digestOf(BLOB) } }],
    ['larger than 4 MiB', { status: 200, body: Buffer.alloc(5_000_000) }],
    ['redirects more than 5 times', { status: 307, headers: { location: 'a' } }],
    ['usable Location', { status: 307, headers: { location: 'data:,a' } }],
  ])('a manifest that cannot be read is a failure: %s', async (message, reply) => {
    expect(await failureOf(open(await answering(reply)).getManifest('a'))).toContain(message);
  });

  test('a 404 from the host that it redirects to does not mean not there', async () => {
    const other = await mock();
    const registry = await answering({ status: 307, headers: { location: `http://${other.host}/a` } });
    expect(await failureOf(open(registry).getManifest('a'))).toContain('HTTP 404');
  });

  test('content must match the digest that was asked for', async () => {
    const repository = open(await answering({ status: 200, body: MANIFEST }));
    expect(await failureOf(repository.getBlob(digestOf(BLOB)))).toContain('changed or damaged');
    expect(await failureOf(repository.getManifest(digestOf(BLOB)))).toContain('changed or damaged');
    expect(await failureOf(repository.getBlob('../../other'))).toContain('not named by a SHA-256');
    expect(await failureOf(repository.getManifest('a/b'))).toContain('neither a tag');
  });

  test('names a silent host, an unreachable one and one that is no registry', async () => {
    const silent = await answering('hang');
    expect(await failureOf(open(silent, { timeoutMs: 50 }).getManifest('a'))).toContain('did not answer in time');
    silent.stop();
    expect(await failureOf(open(silent).getManifest('a'))).toContain(`${silent.host} cannot be reached`);
    const website = await mock(() => registryError(404, 'NOT_FOUND'));
    expect(await failureOf(open(website).getManifest('a'))).toContain('does not answer as a registry');
  });

  test('waits for a slow server that keeps sending, but not without end', async () => {
    async function trickling(bytes: number) {
      const { host } = await tcpServer(async (socket) => {
        await once(socket, 'data');
        socket.write(`HTTP/1.1 404 No\r\ncontent-length: ${bytes}\r\n\r\n`);
        const timer = setInterval(() => socket.write('x'), 20);
        socket.on('close', () => clearInterval(timer));
      });
      return newClient({ timeoutMs: 150 })
        .repository({ repository: `${host}/a`, insecure: true })
        .getManifest('a');
    }
    const [slow, endless] = await Promise.all([failureOf(trickling(20)), failureOf(trickling(1e6))]);
    expect([slow, endless]).toEqual([expect.stringContaining('HTTP 404'), expect.stringContaining('in time')]);
  });

  test('closing ends a TLS handshake that gets no reply', async () => {
    const client = newClient();
    const { host, server } = await tcpServer((socket) => socket.on('data', () => client.close()));
    const read = failureOf(client.repository({ repository: `${host}/a`, insecure: false }).getManifest('a'));
    const [socket] = await once(server, 'connection');
    const started = Date.now();
    await new Promise((resolve) => socket.on('close', resolve));
    expect([await read, Date.now() - started < 10_000]).toEqual([expect.stringContaining('was closed'), true]);
  });

  test('closing ends a request that waits to be tried again', async () => {
    const client = newClient();
    const { host } = await mock(() => {
      setTimeout(() => client.close(), 20);
      return { status: 429, headers: { 'retry-after': '30' } };
    });
    const read = client.repository({ repository: `${host}/a`, insecure: true }).getManifest('a');
    expect(await failureOf(read)).not.toContain('(tried');
  });
});

describe('pushing', () => {
  test("takes three requests for a blob, once, on one connection, and keeps the Location's query", async () => {
    const registry = await mock();
    const repository = open(registry);
    expect(await Promise.all([repository.putBlob(BLOB), repository.putBlob(BLOB)])).toContain(digestOf(BLOB));
    expect(await repository.putManifest('a', MANIFEST, TYPE)).toBe(digestOf(MANIFEST));
    expect([registry.methods(), registry.sockets.size]).toEqual(['GET HEAD POST PUT PUT', 1]);
    const url = `/v2/acme/fleet/blobs/uploads/one?state=a%20b~&digest=${encodeURIComponent(digestOf(BLOB))}`;
    expect(registry.seen.slice(3)).toMatchObject([{ url, body: 'content' }, { headers: { 'content-type': TYPE } }]);
  });

  test('skips a blob that is there', async () => {
    const registry = await answering({ status: 200 });
    await open(registry).putBlob(BLOB);
    expect(registry.methods()).toBe('GET HEAD');
  });

  test.each<Reply>(['drop', { status: 404 }, { status: 408 }, { status: 429 }, { status: 503 }])(
    'starts an upload again after %j',
    async (reply) => {
      const failures = [reply];
      const registry = await mock(({ method }) => (method === 'PUT' ? failures.pop() : undefined));
      await open(registry).putBlob(BLOB);
      expect(registry.methods()).toBe('GET HEAD POST PUT HEAD POST PUT');
    },
  );

  test('names a missing repository, and does not take a bare 200 for success', async () => {
    const missing = open(await answering(registryError(404, 'NAME_UNKNOWN')));
    expect(await failureOf(missing.putBlob(BLOB))).toContain('the repository does not exist');
    const proxy = open(await answering({ status: 200 }));
    expect(await failureOf(proxy.putManifest('a', MANIFEST, TYPE))).toContain('HTTP 200');
  });

  test('an immutable tag is a failure unless it already has this manifest', async () => {
    const refusal = registryError(
      400,
      'TAG_INVALID',
      'The tag cannot be overwritten because the repository is immutable',
    );
    const repository = open(await mock(({ method }) => (method === 'PUT' ? refusal : { status: 200, body: MANIFEST })));
    expect(await repository.putManifest('a', MANIFEST, TYPE)).toBe(digestOf(MANIFEST));
    expect(await failureOf(repository.putManifest('a', BLOB, TYPE))).toContain('the tag exists and is immutable');
  });
});

test('pauses double, and follow Retry-After up to 30 seconds', () => {
  expect(pauseAfter(3, 250)).toBeGreaterThanOrEqual(1000);
  expect(pauseAfter(3, 250, 'soon')).toBeLessThanOrEqual(1500);
  const pauses = ['7', '3600', 'Fri, 01 Jan 2100 00:00:00 GMT'].map((header) => pauseAfter(1, 250, header));
  expect(pauses).toEqual([7000, 30_000, 30_000]);
});

test.each([
  ['docker.io/acme/fleet', 'docker.io', 'registry-1.docker.io', 'acme/fleet'],
  ['index.docker.io/fleet', 'docker.io', 'registry-1.docker.io', 'library/fleet'],
  ['localhost/a__b/c--d', 'localhost', 'localhost', 'a__b/c--d'],
  ['[::1]:5000/a', '[::1]:5000', '[::1]:5000', 'a'],
])('reads the name %s', (repository, host, apiHost, name) => {
  expect(parseRepository(repository)).toEqual({ host, apiHost, name });
});

test.each([
  'acme/fleet',
  'a.test',
  'oci://a.test/a',
  'a.test/A',
  'a.test/a:1',
  'a.test:99999/a',
  'me:hunter2@a.test/a',
])('refuses the name %s', (repository) =>
  expect(() => parseRepository(repository)).toThrow(/^(?!.*hunter2).*not the name of a repository/s),
);

test('names a CA file that is missing or holds no certificate', () => {
  const project = tempProject({ 'ca.pem': 'text' });
  expect(() => newClient({ caFile: project.path('none.pem') })).toThrow('cannot be read (ENOENT)');
  expect(() => newClient({ caFile: project.path('ca.pem') })).toThrow('holds no readable certificate');
});
