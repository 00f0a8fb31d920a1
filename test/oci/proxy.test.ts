import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientOptions } from '../../lib/oci/http';
import { proxyFor } from '../../lib/oci/proxy';
import { AUTH, BLOB, challenge, dockerConfig, failureOf, mock, newClient, registryError } from './mock';
import { mockProxy, named } from './mock-proxy';

const SECRET = 's3cret/of@the:proxy';
const USER = `me:${encodeURIComponent(SECRET)}`;
const PAIR = Buffer.from(`me:${SECRET}`).toString('base64');

describe('choosing a proxy', () => {
  const originFor = (url: string, env: NodeJS.ProcessEnv) => proxyFor(new URL(url), env)?.url.origin;

  test.each<[string, NodeJS.ProcessEnv, string | undefined]>([
    ['https://a.test', { HTTPS_PROXY: 'http://p:1', https_proxy: 'http://q:2' }, 'http://p:1'],
    ['https://a.test', { HTTPS_PROXY: '', https_proxy: ' https://q/ ' }, 'https://q'],
    ['https://a.test', { HTTPS_PROXY: 'p.test:3128' }, 'http://p.test:3128'],
    ['https://a.test', { HTTPS_PROXY: `${USER}@[::1]:3128` }, 'http://[::1]:3128'],
    ['https://a.test', { HTTP_PROXY: 'p:1' }, undefined],
    ['http://a.test', { HTTPS_PROXY: 'p:1' }, undefined],
    ['http://a.test', { http_proxy: 'p:1' }, 'http://p:1'],
    ['https://a.test', { HTTPS_PROXY: 'p:1', no_proxy: 'a.test' }, undefined],
    ['https://a.test', { HTTPS_PROXY: 'p:1', NO_PROXY: 'b.test', no_proxy: 'a.test' }, 'http://p:1'],
    ['https://a.test', { HTTPS_PROXY: 'socks5://p:1', NO_PROXY: 'a.test' }, undefined],
  ])('%s with %j goes through %s', (url, env, origin) => {
    expect(originFor(url, env)).toBe(origin);
  });

  test.each(['localhost:5000', 'registry.localhost', '127.1.2.3', '[::1]'])('%s is never proxied', (host) => {
    expect(originFor(`https://${host}`, { HTTPS_PROXY: 'p:1' })).toBeUndefined();
  });

  test.each([
    ['a.test', ['a.test', 'A.test:5000', 'b.a.test'], ['ba.test', 'a.test.b']],
    ['.a.test', ['b.a.test', 'c.b.a.test'], ['a.test', 'ba.test']],
    ['*.a.test', ['b.a.test'], ['a.test']],
    ['a.test:5000', ['a.test:5000', 'b.a.test:5000'], ['a.test', 'a.test:500']],
    ['a.test:443', ['a.test'], ['a.test:5000']],
    [' B.test , a.test c.test,', ['a.test', 'b.test', 'c.test'], ['d.test', 'd.test.']],
    ['b.test,*', ['a.test', '10.0.0.1'], []],
    ['10.0.0.1', ['10.0.0.1:5000'], ['10.0.0.10', '110.0.0.1']],
    ['10.0.0.1:5000', ['10.0.0.1:5000'], ['10.0.0.1']],
    ['10.1.0.0/16', ['10.1.255.1'], ['10.2.0.1', 'a.test', '[fd00::1]']],
    ['fd00::/8', ['[fd12::1]:5000'], ['[fe80::1]', '10.0.0.1']],
    ['fd00:0::1,[fd00::2]:5000', ['[fd00::1]', '[fd00::2]:5000'], ['[fd00::2]']],
    ['10.0.0.0/33,10.0.0.0/,/8,.0.1,:443,.', [], ['10.0.0.1', 'a.test']],
  ])('NO_PROXY=%s covers %j and not %j', (NO_PROXY, covered, others) => {
    const isDirect = (host: string) => !originFor(`https://${host}`, { HTTPS_PROXY: 'p:1', NO_PROXY });
    expect([...covered, ...others].filter(isDirect)).toEqual(covered);
  });

  test.each([
    ['http://me:s3cret/a@p:1', 'https_proxy is not the URL of a proxy'],
    ['http://me:12#s3cret@p:1', 'https_proxy is not the URL of a proxy'],
    ['me:s3cret@', 'https_proxy is not the URL of a proxy'],
    ['socks5://me:s3cret@p:1', 'https_proxy names a socks5:// proxy, which is not supported'],
  ])('%s is refused and not shown', async (https_proxy, message) => {
    const failure = await failureOf(Promise.resolve().then(() => originFor('https://a.test', { https_proxy })));
    expect(failure).toContain(message);
    expect(failure).not.toContain('s3cret');
  });
});

const open = ({ host }: { host: string }, insecure: boolean, options?: ClientOptions) =>
  newClient(options).repository({ repository: `${host}/a`, insecure });

describe('plain HTTP', () => {
  test('each host of a token or a redirect has its own route, and gets only its own credentials', async () => {
    const [proxy, storage] = [await mockProxy(), await mock(() => ({ status: 200, body: BLOB }))];
    const tokens = await mock(() => ({ status: 200, body: { token: 'a-token' } }));
    const registry = await mock(({ method, headers }) => {
      if (!headers.authorization) return challenge(`Bearer realm="http://${named('tokens.test', tokens).host}/"`);
      const location = `http://${named('storage.test', storage).host}/a`;
      return method === 'GET' ? { status: 307, headers: { location } } : undefined;
    });
    const { host } = named('registry.test', registry);
    dockerConfig({ auths: { [host]: { auth: AUTH } } });
    Object.assign(process.env, { http_proxy: `${USER}@${proxy.host}`, no_proxy: 'storage.test' });

    const repository = open({ host }, true);
    expect(await repository.getBlob(await repository.putBlob(BLOB))).toEqual(BLOB);
    expect(proxy.lines()[0]).toBe(`GET http://${host}/v2/`);
    expect(proxy.seen).toHaveLength(registry.seen.length + tokens.seen.length);
    expect(new Set(proxy.seen.map(({ headers }) => headers['proxy-authorization']))).toEqual(
      new Set([`Basic ${PAIR}`]),
    );
    expect(tokens.seen).toMatchObject([{ headers: { authorization: `Basic ${AUTH}` } }]);
    expect(registry.seen[0].headers.host).toBe(host);
    expect(Object.keys(storage.seen[0].headers).filter((name) => name.endsWith('authorization'))).toEqual([]);
  });

  test.each([SECRET, PAIR])("an error that repeats the proxy's credentials as %s is not shown", async (echo) => {
    const registry = await mock(({ url }) => (url === '/v2/' ? undefined : registryError(400, 'INVALID', echo)));
    process.env.HTTP_PROXY = `${USER}@${(await mockProxy()).host}`;
    const failure = await failureOf(open(named('registry.test', registry), true).getManifest('a'));
    expect(failure).toContain('INVALID');
    expect(failure).not.toContain(echo);
  });
});

describe.each([
  ['HTTPS_PROXY', false],
  ['http_proxy', true],
])('a failure names the proxy and %s', (variable, insecure) => {
  async function failureThrough(proxy: { host: string }, prefix = `${USER}@`) {
    process.env[variable] = prefix + proxy.host;
    const registry = await mock();
    const failure = await failureOf(
      open(named('registry.test', registry), insecure, { timeoutMs: 500 }).getManifest('a'),
    );
    expect(failure).toContain(`the proxy at ${proxy.host} (${variable})`);
    expect(failure).not.toMatch(new RegExp(`s3cret|${PAIR}`));
    expect(registry.sockets.size).toBe(0);
    return failure;
  }

  test.each([
    [403, 'HTTP 403', insecure ? 2 : 1],
    [407, 'refused its credentials (HTTP 407)', 1],
    [502, 'HTTP 502', 5],
    ['drop', 'failed (ECONNRESET) (tried 5 times)', 5],
    ['hang', 'did not answer in time (tried 2 times)', 2],
  ] as const)('when it replies %s', async (reply, message, requests) => {
    const proxy = await mockProxy({ reply });
    expect(await failureThrough(proxy)).toContain(message);
    expect(proxy.seen).toHaveLength(requests);
  });

  test('when it wants credentials', async () => {
    expect(await failureThrough(await mockProxy({ reply: 407 }), '')).toContain('requires credentials');
  });

  test('when it is down', async () => {
    const proxy = await mockProxy();
    proxy.stop();
    expect(await failureThrough(proxy)).toMatch(/cannot be reached \(ECONNREFUSED\).*add registry.test to NO_PROXY/s);
  });

  test('when it is taken for HTTPS', async () => {
    expect(await failureThrough(await mockProxy(), 'https://')).toContain(`start ${variable} with http://`);
  });
});

test('a tunnel is asked for with the port, and closing ends the wait for it', async () => {
  const proxy = await mockProxy({ reply: 'hang' });
  process.env.HTTPS_PROXY = proxy.host;
  const client = newClient();
  const read = failureOf(client.repository({ repository: 'registry.test/a', insecure: false }).getManifest('a'));
  while (proxy.seen.length === 0) await sleep(5);
  client.close();
  await once([...proxy.sockets][0], 'end');
  expect([proxy.lines(), await read]).toEqual([['CONNECT registry.test:443'], expect.stringContaining('was closed')]);
});
